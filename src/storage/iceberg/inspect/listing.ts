// How a metadata table is declared: its rows, and how each column follows from one.
import { NANOS_PER_MILLI } from '../../../core/data/datetime.js';
import {
  arrayOf,
  BIGINT,
  BOOLEAN,
  INT,
  STRING,
  structOf,
  TIMESTAMPTZ_MICROS,
  type Field,
  type HiveType,
} from '../../../core/data/types.js';
import type { NestedValue } from '../../../spi/versioned-files.js';
import type { SnapshotFiles } from '../scan/snapshot-files.js';

export interface ListedColumn<Row> extends Field {
  readonly value: (row: Row) => NestedValue | undefined;
}

export interface Listing {
  readonly columns: readonly Field[];
  /** Loads the rows, and gives a way to take some of their columns. */
  load(): Promise<(columns: readonly string[]) => Iterable<NestedValue[]>>;
}

/** `files` are those of the snapshot that the statement asks about. */
export type MetadataTable = (files: SnapshotFiles) => Listing;

export const listing = <Row>(
  rows: () => readonly Row[] | Promise<readonly Row[]>,
  columns: readonly ListedColumn<Row>[],
): Listing => ({
  columns: columns.map(({ name, type }) => ({ name, type })),
  async load() {
    const loaded = await rows();
    return function* (names) {
      const wanted = names.flatMap((name) => columns.filter((column) => column.name === name));
      for (const row of loaded) yield wanted.map(({ value }) => value(row) ?? null);
    };
  },
});

export const columnOf =
  (type: HiveType) =>
  <Row>(name: string, value: ListedColumn<Row>['value']): ListedColumn<Row> => ({ name, type, value });

export const [text, int, long, flag] = [columnOf(STRING), columnOf(INT), columnOf(BIGINT), columnOf(BOOLEAN)];

export const instant = <Row>(name: string, millis: (row: Row) => number | undefined): ListedColumn<Row> =>
  columnOf(TIMESTAMPTZ_MICROS)(name, (row: Row) => {
    const time = millis(row);
    return time === undefined ? null : BigInt(time) * NANOS_PER_MILLI;
  });

export const struct = <Row>(name: string, fields: readonly ListedColumn<Row>[]): ListedColumn<Row> => ({
  name,
  type: structOf(fields.map((field) => ({ name: field.name, type: field.type }))),
  value: (row) => fields.map(({ value }) => value(row) ?? null),
});

export const array = <Row, Item>(
  element: ListedColumn<Item>,
  items: (row: Row) => readonly Item[] | undefined,
): ListedColumn<Row> => ({
  name: element.name,
  type: arrayOf(element.type),
  value: (row) => items(row)?.map((item) => element.value(item) ?? null),
});
