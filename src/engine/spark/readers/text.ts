import { containsType } from '../../../core/data/types.js';
import { codecOfFile } from '../../../formats/hadoop-codecs.js';
import { RECORD_DELIMITER } from '../../../formats/text/record-delimiters.js';
import { textOptionsOf } from '../../../formats/text/text-files.js';
import * as spark from '../../../functions/spark/index.js';
import { sql, type Sql } from '../../../functions/sql.js';
import type { HiveLayout } from '../../../spi/scan.js';
import { DelimitedSerde } from '../delimited.js';
import { pathsOf, type FileRows, type FileScan } from './reader.js';

/** Lines have no numbers in Spark, so each file is gathered in one task to count them. */
const withoutEnds = (lines: Sql, header: number, footer: number) => sql`(SELECT * FROM (
  SELECT *, row_number() OVER (PARTITION BY file ORDER BY block, place) AS number,
    count(1) OVER (PARTITION BY file) AS total FROM ${lines}) WHERE number > ${header} AND number <= total - ${footer})`;

/** Spark splits a line as a Java string, which has lost the bytes that are not UTF-8. */
const unlessReplaced = (field: Sql) =>
  sql`CASE WHEN NOT is_valid AND contains(${field}, ${spark.text('\ufffd')})
    THEN ${spark.refuseStrayBytes()} ELSE ${field} END`;

export function readText(
  { storage, columns: declared }: HiveLayout,
  { splits, columns, statement }: FileScan,
): FileRows {
  const serde = new DelimitedSerde(storage, statement.settings);
  const { headerLines, footerLines, recordDelimiter } = textOptionsOf(storage, statement.settings);
  if (recordDelimiter !== undefined) spark.refuse(`The setting ${RECORD_DELIMITER}`);
  // Without the codec, which Hadoop does not ship, Spark would take the compressed bytes for text.
  if (splits.some(({ path }) => codecOfFile(path) === 'lzo')) spark.refuse('Reading text that is compressed with LZO');
  const hasEnds = headerLines + footerLines > 0;
  const items = [
    sql`${serde.fields(sql`make_valid_utf8(value)`, declared.length)} AS fields`,
    sql`is_valid_utf8(value) AS is_valid`,
    ...(hasEnds ? [sql`_metadata.file_block_start AS block`, sql`monotonically_increasing_id() AS place`] : []),
  ];
  const lines = statement.addView({
    format: 'text',
    schema: 'value STRING',
    options: {},
    paths: pathsOf(splits),
    items,
  });
  return {
    splits,
    from: hasEnds ? withoutEnds(lines, headerLines, footerLines) : lines,
    values: columns.map(({ name, type }) => {
      const field = sql`fields[${declared.findIndex((each) => each.name === name)}]`;
      const keepsBytes = containsType(type, ({ kind }) => kind === 'string' || kind === 'binary');
      return serde.decode(keepsBytes ? unlessReplaced(field) : field, type);
    }),
  };
}
