// What every engine must read of an Iceberg or Hudi table's files, and of their deletes.
import { groupBy } from '../core/lists.js';
import type { Field } from '../core/data/types.js';
import type { Split } from '../spi/scan.js';
import type { Deletes, IdentifiedField } from '../spi/versioned-files.js';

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
  const keys = deletesOf(splits, 'equality').flatMap((file) => file.keys.map(({ column }) => column));
  return { wanted, needed: [...new Map([...keys, ...wanted].map((field) => [field.id, field])).values()] };
}
