// Leaves deleted rows out, as anti joins to the table expression `stored`, which has the columns `split` and `place`.
import { at, groupBy } from '../../../core/lists.js';
import { ALWAYS } from '../../../core/filters/predicate.js';
import { BIGINT } from '../../../core/data/types.js';
import { readVector } from '../../../formats/puffin/deletion-vectors.js';
import { join, sql, text, type Sql } from '../../../functions/sql.js';
import type { Split } from '../../../spi/scan.js';
import { DELETED_PATH, DELETED_POSITION } from '../../../spi/versioned-files.js';
import type { FieldPath, IdentifiedField } from '../../../spi/versioned-files.js';
import { deletesOf, equalityGroups, type DeletesOf } from '../../versioned-reads.js';
import type { Connection } from '../connection.js';
import { readById, valueOfFile } from './by-id.js';
import { fileList, type FileScan } from './reader.js';
import { scratchLines } from './scratch-lines.js';

type DeleteFile = DeletesOf<'positions' | 'equality'>;

const numberOfFile = (numbers: readonly (number | undefined)[], fileIndex: Sql) =>
  valueOfFile(
    numbers.map((number) => (number === undefined ? null : BigInt(number))),
    BIGINT,
    fileIndex,
  );

/** The files' rows, as `key0`, `key1` and so on, with the `sequence` and `scope` of each. */
async function readDeleteFiles(
  files: readonly DeleteFile[],
  keys: readonly FieldPath[],
  connection: Connection,
): Promise<Sql> {
  const fields = [...new Map(keys.map(({ column }) => [column.id, column])).values()];
  const selects: Sql[] = [];
  for (const [container, group] of groupBy(files, (file) => file.container)) {
    const layout = { format: 'by-id', container, fields } as const;
    const splits = group.map(({ path, bytes }) => ({ path, location: path, bytes, layout }));
    const rows = await readById(container, fields, { splits, columns: fields, predicate: ALWAYS, connection });
    const valueOf = ({ id }: IdentifiedField) =>
      at(
        rows.values,
        fields.findIndex((field) => field.id === id),
      );
    const sequences = group.map(({ sequence }) => sequence);
    const scopes = group.map((file) => (file.kind === 'equality' ? file.partition : undefined));
    const items = [
      ...keys.map((key, i) => sql`${keyValue(key, valueOf)} AS key${i}`),
      sql`${numberOfFile(sequences, rows.fileIndex)} AS sequence`,
      sql`${numberOfFile(scopes, rows.fileIndex)} AS scope`,
    ];
    selects.push(sql`SELECT ${items} FROM ${rows.from}`);
  }
  return sql`(${join(selects, ' UNION ALL ')})`;
}

const keyValue = ({ column, nested }: FieldPath, valueOf: (column: IdentifiedField) => Sql) =>
  nested.reduce((struct, name) => sql`struct_extract(${struct}, ${text(name)})`, valueOf(column));

async function listedPositions({ splits, connection }: FileScan): Promise<Sql[]> {
  const files = deletesOf(splits, 'positions');
  if (files.length === 0) return [];
  const keys = [DELETED_PATH, DELETED_POSITION].map((column) => ({ column, nested: [] }));
  const targets = splits.flatMap(({ deletes, location, sequence = 0 }, index) =>
    deletes?.some(({ kind }) => kind === 'positions') ? sql`(${index}, ${text(location)}, ${sequence})` : [],
  );
  return [
    sql`SELECT target.split, key1 AS place FROM ${await readDeleteFiles(files, keys, connection)} AS listed
        JOIN (VALUES ${targets}) AS target(split, location, sequence)
        ON key0 = target.location AND listed.sequence >= target.sequence`,
  ];
}

async function* vectorLines(splits: readonly Split[]): AsyncGenerator<string> {
  for (const [index, split] of splits.entries()) {
    for (const vector of deletesOf([split], 'vector')) {
      for (const positions of await readVector(vector.path, vector)) {
        yield `${index},${positions.join(`\n${index},`)}\n`;
      }
    }
  }
}

async function vectorPositions({ splits, connection }: FileScan): Promise<Sql[]> {
  if (deletesOf(splits, 'vector').length === 0) return [];
  const file = fileList([await scratchLines(vectorLines(splits), connection)]);
  const options = sql`header = false, auto_detect = false, hive_partitioning = false`;
  return [sql`SELECT split, place FROM read_csv(${file}, ${options}, columns = {split: 'INTEGER', place: 'BIGINT'})`];
}

/** `valueOf` gives a column of `stored`. */
export async function antiJoins(scan: FileScan, valueOf: (column: IdentifiedField) => Sql): Promise<Sql[]> {
  const { splits, connection } = scan;
  const joins: Sql[] = [];
  const positions = [...(await listedPositions(scan)), ...(await vectorPositions(scan))];
  if (positions.length > 0) {
    const isSameRow = sql`stored.split = gone.split AND stored.place = gone.place`;
    joins.push(sql`ANTI JOIN (${join(positions, ' UNION ALL ')}) AS gone ON ${isSameRow}`);
  }
  const ofSplit = (name: 'sequence' | 'partition') =>
    numberOfFile(
      splits.map((split) => split[name]),
      sql`stored.split`,
    );
  for (const files of equalityGroups(splits)) {
    const { keys, partition } = at(files, 0);
    const gone = sql`gone${joins.length}`;
    const conditions = [
      ...keys.map((key, i) => sql`${keyValue(key, valueOf)} IS NOT DISTINCT FROM ${gone}.key${i}`),
      ...(partition === undefined ? [] : [sql`${ofSplit('partition')} = ${gone}.scope`]),
      sql`${ofSplit('sequence')} < ${gone}.sequence`,
    ];
    const rows = await readDeleteFiles(files, keys, connection);
    joins.push(sql`ANTI JOIN ${rows} AS ${gone} ON ${join(conditions, ' AND ')}`);
  }
  return joins;
}
