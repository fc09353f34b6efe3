// What every engine must read of an Iceberg or Hudi table's files, and of their deletes.
import { groupBy } from '../core/lists.js';
import { STRING, structOf, withChildTypes, type Field } from '../core/data/types.js';
import { join, sql, type Sql } from '../functions/sql.js';
import type { Split } from '../spi/scan.js';
import { withDescendants, type Deletes, type IdentifiedField } from '../spi/versioned-files.js';

export type DeletesOf<Kind> = Extract<Deletes, { kind: Kind }>;

export const deletesOf = <Kind extends Deletes['kind']>(splits: readonly Split[], kind: Kind): DeletesOf<Kind>[] =>
  [...new Set(splits.flatMap(({ deletes }) => deletes ?? []))].filter(
    (each): each is DeletesOf<Kind> => each.kind === kind,
  );

/** The files of equality deletes that one join can apply. */
export const equalityGroups = (splits: readonly Split[]): Iterable<DeletesOf<'equality'>[]> =>
  groupBy(deletesOf(splits, 'equality'), ({ keys, partition }) =>
    JSON.stringify([partition === undefined, keys.map(({ column, nested }) => [column.id, nested])]),
  ).values();

/** `wanted` are the fields of the columns, and `needed` has those that deletes compare too. */
export function fieldsToRead(
  fields: readonly IdentifiedField[],
  columns: readonly Field[],
  splits: readonly Split[],
): Record<'wanted' | 'needed', IdentifiedField[]> {
  const wanted = columns.flatMap(({ name }) => fields.find((field) => field.name === name) ?? []);
  const keys = deletesOf(splits, 'equality').flatMap((file) =>
    file.keys.map(({ column }) => fields.find(({ id }) => id === column.id) ?? column),
  );
  return { wanted, needed: [...new Map([...keys, ...wanted].map((field) => [field.id, field])).values()] };
}

/** The ids of those of the fields, at any depth, for which splits like this one have fallbacks. */
export const idsWithFallbacks = (fields: readonly IdentifiedField[], { fallbacks }: Split): number[] =>
  fallbacks ? withDescendants(fields).flatMap(({ id }) => (fallbacks.has(id) ? id : [])) : [];

interface FallbackDialect {
  /** The value of the field that goes with a row's file. */
  readonly fallback: (field: IdentifiedField) => Sql;
  readonly fieldOf: (struct: Sql, field: Field) => Sql;
  readonly struct: (fields: readonly Field[], values: readonly Sql[]) => Sql;
}

/** A stored value, with fallbacks in the fields that have these ids. */
export function withFallbacks(
  field: IdentifiedField,
  stored: Sql,
  ids: readonly number[],
  dialect: FallbackDialect,
): Sql {
  if (ids.includes(field.id)) {
    // In a file that lacks the field, the reader has put its initial default.
    const hasDefault = (field.initialDefault ?? null) !== null;
    return hasDefault ? dialect.fallback(field) : sql`coalesce(${stored}, ${dialect.fallback(field)})`;
  }
  const { children } = field;
  const known = withDescendants(children).filter(({ id }) => ids.includes(id));
  if (known.length === 0) return stored;
  const values = children.map((child) => withFallbacks(child, dialect.fieldOf(stored, child), ids, dialect));
  // A fallback shows that the struct is there, even in a file that lacks all of it.
  const tests = [stored, ...known.map(dialect.fallback)].map((value) => sql`${value} IS NOT NULL`);
  return sql`CASE WHEN ${join(tests, ' OR ')} THEN ${dialect.struct(children, values)} END`;
}

/** A node of a Parquet file's schema. */
export interface StoredNode {
  readonly name: string;
  readonly children: readonly StoredNode[];
}

const isNamed = (node: StoredNode, name: string) => node.name.toLowerCase() === name.toLowerCase();

/** Older writers leave out one or both of the groups between a list and its element. */
function elementOf(list: StoredNode): StoredNode {
  const [repeated, other] = list.children;
  if (!repeated || other || repeated.children.length === 0) return list;
  const [element, second] = repeated.children;
  return !element || second || /^array$|_tuple$/.test(repeated.name) ? repeated : element;
}

function namedAs(name: string, node: StoredNode | undefined, field: IdentifiedField): IdentifiedField {
  if (field.type.kind === 'struct') {
    const children = field.children.map((child) => asNamedAmong(node?.children ?? [], child));
    // DuckDB reads no struct without one of its stored fields, so one follows those that are wanted.
    const isMatched = node?.children.some((each) => children.some((child) => isNamed(each, child.name)));
    const anchors = isMatched
      ? []
      : (node?.children.slice(0, 1) ?? []).map((each) => ({ name: each.name, type: STRING }));
    return { ...field, name, type: structOf([...children, ...anchors]), children };
  }
  const nodes = !node ? [] : field.type.kind === 'array' ? [elementOf(node)] : (node.children[0]?.children ?? []);
  const children = field.children.map((child, i) => namedAs(child.name, nodes[i], child));
  const types = children.map(({ type }) => type);
  return { ...field, name, type: withChildTypes(field.type, types), children };
}

/** The field under the mapped names that it has, at every depth, in a Parquet file without ids. */
export function asNamedAmong(nodes: readonly StoredNode[], field: IdentifiedField): IdentifiedField {
  const nodeOf = (name: string) => nodes.find((node) => isNamed(node, name));
  const name = field.names?.find(nodeOf);
  return namedAs(name ?? `no field ${field.id}`, name === undefined ? undefined : nodeOf(name), field);
}
