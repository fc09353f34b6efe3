// Parquet files whose fields are matched by id, or by their mapped names where a file has no ids.
import { at, groupBy, mapConcurrently } from '../../../core/lists.js';
import { BIGINT, isTimestamp, structOf, withChildTypes, type HiveType } from '../../../core/data/types.js';
import { ELEMENT } from '../../../formats/parquet/ids.js';
import * as spark from '../../../functions/spark/index.js';
import { sql, typed } from '../../../functions/sql.js';
import type { Split } from '../../../spi/scan.js';
import { withDescendants, type IdentifiedField } from '../../../spi/versioned-files.js';
import { asNamedAmong } from '../../versioned-reads.js';
import { readFooter } from '../parquet-footer.js';
import type { Statement } from '../statement.js';
import { converted, numbered, pathsOf, type FileRows } from './reader.js';

const ABSENT: IdentifiedField = { id: 2147483448, name: 'absent', type: { kind: 'int' }, children: [] };

/** The field as Spark reads it: nanoseconds as a number, and under the names that `nameOf` gives. */
function asRead(field: IdentifiedField, nameOf: (field: IdentifiedField) => string): IdentifiedField {
  const children = field.children.map((child) => asRead(child, nameOf));
  const own = isTimestamp(field.type) && field.type.precision === 'nanos' ? BIGINT : field.type;
  const type =
    own.kind === 'struct'
      ? structOf(children)
      : withChildTypes(
          own,
          children.map((child) => child.type),
        );
  return { ...field, name: nameOf(field), type, children };
}

const JSON_NAMES: Readonly<Record<string, string>> = {
  TINYINT: 'byte',
  SMALLINT: 'short',
  INT: 'integer',
  BIGINT: 'long',
};

/** A type in Spark's JSON, the only form of a schema that has room for ids. */
function typeJson(type: HiveType, children: readonly IdentifiedField[], withIds: boolean): unknown {
  const json = (child: IdentifiedField) => typeJson(child.type, child.children, withIds);
  if (type.kind === 'array') return { type: 'array', elementType: json(at(children, 0)), containsNull: true };
  if (type.kind === 'map')
    return { type: 'map', keyType: json(at(children, 0)), valueType: json(at(children, 1)), valueContainsNull: true };
  if (type.kind === 'struct') {
    const metadata = ({ id }: IdentifiedField) => (withIds ? { 'parquet.field.id': id } : {});
    const fields = children.map((child) => ({
      name: child.name,
      type: json(child),
      nullable: true,
      metadata: metadata(child),
    }));
    return { type: 'struct', fields };
  }
  const name = spark.engineType(type).text;
  return JSON_NAMES[name] ?? name.toLowerCase();
}

/** Matches by name if it is given the names. */
function readAlike(
  fields: readonly IdentifiedField[],
  splits: readonly Split[],
  statement: Statement,
  nameOf?: (field: IdentifiedField) => string,
): FileRows {
  // Spark pushes filters into a file by name even so, and a column's name may have been another's in that file.
  const stored = fields.map((field) => asRead(field, nameOf ?? (({ id }) => `skep field ${id}`)));
  const listed = stored.length > 0 ? stored : [ABSENT];
  const from = statement.addView({
    format: 'parquet',
    schema: JSON.stringify(typeJson(structOf(listed), listed, !nameOf && stored.length > 0)),
    options: { datetimeRebaseMode: 'CORRECTED', int96RebaseMode: 'CORRECTED' },
    paths: pathsOf(splits),
    items: [...numbered(stored.map(({ name }) => name)), sql`_metadata.row_index AS place`],
  });
  const values = fields.map(({ type }, i) =>
    converted(typed(sql`stored.value${i}`, at(stored, i).type), type, spark.nativeCast),
  );
  return { splits, from, values };
}

/** Beside the values, the rows have the column `place`: a row's number in its file. */
export async function readById(
  fields: readonly IdentifiedField[],
  splits: readonly Split[],
  statement: Statement,
): Promise<FileRows[]> {
  for (const field of withDescendants(fields)) {
    if ((field.initialDefault ?? null) !== null) spark.refuse(`The default value of ${field.name}`);
    if ('foreignType' in field && typeof field.foreignType === 'string') spark.refuse(`The type ${field.foreignType}`);
  }
  if (fields.some(({ ignoresIds }) => ignoresIds)) return [readAlike(fields, splits, statement, ({ name }) => name)];
  if (!fields.some(({ names }) => names)) return [readAlike(fields, splits, statement)];
  const files = await mapConcurrently(splits, async (split) => {
    const { children } = (await readFooter(split, statement)).schema;
    const hasIds = withDescendants(children).some(({ element }) => element.has(ELEMENT.id));
    const named = hasIds ? undefined : withDescendants(fields.map((field) => asNamedAmong(children, field)));
    return { split, names: named?.map(({ id, name }) => [id, name] as const) };
  });
  return [...groupBy(files, ({ names }) => JSON.stringify(names)).values()].map((alike) => {
    const { names } = at(alike, 0);
    const byId = new Map(names);
    const members = alike.map(({ split }) => split);
    return readAlike(fields, members, statement, names && (({ id, name }) => byId.get(id) ?? name));
  });
}
