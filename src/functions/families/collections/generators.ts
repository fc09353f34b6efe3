// The functions that make rows of a value.
import { at, chunksOf } from '../../../core/lists.js';
import * as types from '../../../core/data/types.js';
import { INT, type Field, type HiveType } from '../../../core/data/types.js';
import type { Expr } from '../../../spi/expr.js';
import { tableFunction, type Arguments, type CallSite } from '../../definition.js';
import { fieldOf, nullOf, tableRow } from '../../duckdb/types.js';
import { anyArray, anyMap, anyType, castTo, commonTypeOf, oneOf, signature } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { sql, type Sql } from '../../sql.js';
import { arrayOfStructs, elementType, fieldsOfElements, keyType, transform, valueType } from './lists.js';
import { boxKeys, isBoxed, unboxed, unboxedType } from './null-keys.js';

const sparkRow = (cells: readonly Sql[]) => sql`named_struct(${cells.map((cell, i) => sql`'f${i}', ${cell}`)})`;

const numbered = (values: readonly Expr[]): Field[] => values.map(({ type }, i) => ({ name: `col${i}`, type }));

/** How many columns `stack` makes of its values. */
function stackWidth([count, ...values]: Arguments<Expr>, site: CallSite): number {
  const rows = count.kind === 'literal' && types.isInteger(count.type) ? Number(count.value) : 0;
  if (rows < 1) site.fail('the number of rows must be a constant integer of at least 1', count);
  return Math.ceil(values.length / rows);
}

/** Lays cells out from left to right, and fills the last row with what `missing` gives. */
export const inRows = <Cell>(
  cells: readonly Cell[],
  columns: readonly HiveType[],
  missing: (type: HiveType) => Cell,
): Cell[][] => [...chunksOf(cells, columns.length)].map((row) => columns.map((type, i) => row[i] ?? missing(type)));

export const generators = [
  tableFunction({
    names: ['explode'],
    usage: 'collection',
    description: 'A row for each element of an array, or for each key and value of a map.',
    takes: [oneOf(anyArray, anyMap)],
    rewrite: boxKeys,
    columns: ([items]) =>
      items.type.kind === 'map'
        ? [
            { name: 'key', type: unboxedType(keyType(items)) },
            { name: 'value', type: valueType(items) },
          ]
        : [{ name: 'col', type: elementType(items) }],
    duckdb: ([items]) =>
      items.type.kind === 'map'
        ? transform(sql`map_entries(${items})`, (entry) =>
            tableRow([unboxed(sql`${entry}['key']`, keyType(items)), sql`${entry}['value']`]),
          )
        : items,
    spark([items]) {
      if (items.type.kind !== 'map') return sql`arrays_zip(${items})`;
      const entries = sql`map_entries(${items})`;
      if (!isBoxed(keyType(items))) return entries;
      return sql`transform(${entries}, entry -> ${sparkRow([unboxed(sql`entry.key`, keyType(items)), sql`entry.value`])})`;
    },
  }),
  tableFunction({
    names: ['posexplode'],
    usage: 'array',
    description: 'A row for each element, with its position from 0.',
    takes: [anyArray],
    columns: ([items]) => [
      { name: 'pos', type: INT },
      { name: 'val', type: elementType(items) },
    ],
    duckdb: ([items]) => transform(items, (element, i) => tableRow([sql`CAST(${i} - 1 AS INTEGER)`, element])),
    spark: ([items]) => sql`transform(${items}, (element, place) -> ${sparkRow([sql`place`, sql`element`])})`,
  }),
  tableFunction({
    names: ['inline'],
    usage: 'array',
    description: 'A row for each struct of an array, with a column for each field.',
    takes: [arrayOfStructs],
    columns: ([items]) => fieldsOfElements(items),
    duckdb: ([items]) =>
      transform(items, (element) => tableRow(fieldsOfElements(items).map((field) => fieldOf(element, field)))),
    spark: ([items]) => items,
  }),
  tableFunction({
    names: ['stack'],
    usage: 'n, a, ...',
    description: 'Lays the values out in `n` rows, left to right, and fills the rest with NULL.',
    isConstantAt: (position) => position === 0,
    takes: {
      min: 2,
      max: Infinity,
      convert(args, site) {
        const [, ...values] = args;
        const width = stackWidth(args, site);
        const columns = Array.from({ length: width }, (_, column) => values.filter((_, i) => i % width === column));
        const columnTypes = columns.map((cells) => commonTypeOf(cells, site));
        return [INT, ...values.map((_, i) => at(columnTypes, i % width))];
      },
    },
    columns: (args, site) => numbered(args.slice(1, 1 + stackWidth(args, site))),
    duckdb([count, ...values], { columns }) {
      const rows = inRows<Sql>(values, columns, nullOf).map(tableRow);
      return rows.length === count.constant ? sql`[${rows}]` : sql`list_resize([${rows}], ${count})`;
    },
    spark([count, ...values], { columns }) {
      const rows = inRows<Sql>(values, columns, spark.nullOf).map(sparkRow);
      return sql`concat(array(${rows}), array_repeat(NULL, ${count} - ${rows.length}))`;
    },
  }),
  tableFunction({
    names: ['replicate_rows'],
    usage: 'n, a, ...',
    description: 'The arguments as a row, `n` times.',
    takes: signature([castTo(types.BIGINT, 'an integer', types.isInteger), anyType], { rest: anyType }),
    columns: numbered,
    duckdb: (args) => sql`repeat([${tableRow(args)}], ${args[0]})`,
    spark: (args) => sql`array_repeat(${sparkRow(args)}, CAST(${args[0]} AS INT))`,
  }),
];
