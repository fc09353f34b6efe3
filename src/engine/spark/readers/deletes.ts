// Leaves deleted rows out, as anti joins to the table expression `stored`.
import { BIGINT, STRING } from '../../../core/data/types.js';
import { at } from '../../../core/lists.js';
import { readVector } from '../../../formats/puffin/deletion-vectors.js';
import { supports } from '../../../fs/schemes.js';
import * as spark from '../../../functions/spark/index.js';
import { join, sql, type Sql } from '../../../functions/sql.js';
import type { Split } from '../../../spi/scan.js';
import { DELETED_PATH, DELETED_POSITION } from '../../../spi/versioned-files.js';
import type { Deletes, FieldPath, IdentifiedField } from '../../../spi/versioned-files.js';
import { deletesOf, equalityGroups } from '../../versioned-reads.js';
import { fileKey, type Statement } from '../statement.js';
import { readById } from './by-id.js';
import { FileFacts } from './file-facts.js';

interface StoredRows {
  readonly splits: readonly Split[];
  readonly facts: FileFacts;
  readonly valueOf: (column: IdentifiedField) => Sql;
  readonly statement: Statement;
}

type DeleteFile = Exclude<Deletes, { kind: 'vector' }>;

/** Spark cannot decode a deletion vector, so its positions travel in the plan. */
const MAX_VECTOR_POSITIONS = 2_000_000;

const numberOf = (facts: FileFacts, name: 'sequence' | 'partition') =>
  facts.column(({ [name]: number }) => (number === undefined ? null : BigInt(number)), BIGINT);

const keyValue = ({ column, nested }: FieldPath, valueOf: StoredRows['valueOf']) =>
  nested.reduce((struct, name) => sql`(${struct}).${spark.identifier(name)}`, valueOf(column));

/** The files' rows, as `key0`, `key1` and so on, with the `sequence` and `scope` of each. */
async function readDeleteFiles(
  files: readonly DeleteFile[],
  keys: readonly FieldPath[],
  statement: Statement,
): Promise<Sql> {
  const fields = [...new Map(keys.map(({ column }) => [column.id, column])).values()];
  const splits = files.map((file): Split => {
    if (file.container !== 'parquet') spark.refuse(`Reading deletes in ${file.container} files`);
    return { ...file, location: file.path, layout: { format: 'by-id', container: 'parquet', fields } };
  });
  const selects = (await readById(fields, splits, statement)).map((rows) => {
    const facts = new FileFacts(rows.splits);
    const valueOf = ({ id }: IdentifiedField) =>
      at(
        rows.values,
        fields.findIndex((field) => field.id === id),
      );
    const items = keys.map((key, i) => sql`${keyValue(key, valueOf)} AS key${i}`);
    return facts.select(
      sql`${items}, ${numberOf(facts, 'sequence')} AS sequence, ${numberOf(facts, 'partition')} AS scope`,
      rows.from,
    );
  });
  return sql`(${join(selects, ' UNION ALL ')})`;
}

async function listedPositions({ splits, facts, statement }: StoredRows): Promise<Sql[]> {
  const files = deletesOf(splits, 'positions');
  if (files.length === 0) return [];
  const keys = [DELETED_PATH, DELETED_POSITION].map((column) => ({ column, nested: [] }));
  return [
    sql`ANTI JOIN ${await readDeleteFiles(files, keys, statement)} AS listed
      ON listed.key0 = ${facts.column(({ location }) => location, STRING)} AND listed.key1 = stored.place
      AND listed.sequence >= ${numberOf(facts, 'sequence')}`,
  ];
}

async function vectorPositions({ splits, facts }: StoredRows): Promise<Sql[]> {
  const rows: Sql[] = [];
  let count = 0;
  for (const split of splits) {
    for (const vector of deletesOf([split], 'vector')) {
      if (!supports(vector.path, 'direct-access')) spark.refuse('Reading a deletion vector in S3');
      for (const positions of await readVector(vector.path, vector)) {
        if ((count += positions.length) > MAX_VECTOR_POSITIONS)
          spark.refuse(`Reading a table with over ${MAX_VECTOR_POSITIONS} rows in deletion vectors`);
        rows.push(sql`(${spark.text(fileKey(split.path))}, ${spark.text(positions.join())})`);
      }
    }
  }
  if (rows.length === 0) return [];
  return [
    sql`ANTI JOIN (SELECT file, explode(split(places, ',')) AS place FROM (VALUES ${rows}) AS vectors(file, places)) AS marked
      ON marked.file = ${facts.column(({ path }) => fileKey(path), STRING)} AND CAST(marked.place AS BIGINT) = stored.place`,
  ];
}

export async function antiJoins(stored: StoredRows): Promise<Sql[]> {
  const { splits, facts, valueOf, statement } = stored;
  const joins = [...(await listedPositions(stored)), ...(await vectorPositions(stored))];
  for (const files of equalityGroups(splits)) {
    const { keys, partition } = at(files, 0);
    const gone = sql`gone${joins.length}`;
    const conditions = [
      ...keys.map((key, i) => sql`${keyValue(key, valueOf)} <=> ${gone}.key${i}`),
      ...(partition === undefined ? [] : [sql`${numberOf(facts, 'partition')} = ${gone}.scope`]),
      sql`${numberOf(facts, 'sequence')} < ${gone}.sequence`,
    ];
    joins.push(
      sql`ANTI JOIN ${await readDeleteFiles(files, keys, statement)} AS ${gone} ON ${join(conditions, ' AND ')}`,
    );
  }
  return joins;
}
