// The order of the rows within a file: along a curve through a grid that is fitted to the values.
import { BIGINT, DOUBLE, INT } from '../../core/data/types.js';
import { compareValues, toBigInt, type Value } from '../../core/data/values.js';
import { at } from '../../core/lists.js';
import { bitsPerDimension } from '../../functions/families/general/curves.js';
import type { Clustering } from '../../spi/clustering.js';
import { literal, type ColumnRef, type Expr } from '../../spi/expr.js';
import { type Plan, projectOnto } from '../../spi/plan.js';
import type { Builder } from './median-splits.js';

const SAMPLE_ROWS = 20_000;
const RANK_BITS = 8;
const DIRECT_BITS = 16;

interface Rows {
  readonly input: Plan;
  readonly rows: number;
  readonly values: (plan: Plan) => Promise<Value[][]>;
}

/** A row's place in a grid with this many bits for each column. */
type Coordinates = (rows: Rows, columns: readonly ColumnRef[], bits: number, builder: Builder) => Promise<Expr[]>;

/** The values that cut a column's sample into equal parts. */
function quantiles(sample: readonly Value[], parts: number): Value[] {
  const sorted = sample.filter((value) => value !== null).sort(compareValues);
  if (sorted.length === 0) return [];
  return Array.from({ length: parts - 1 }, (_, i) => at(sorted, Math.ceil(((i + 1) * sorted.length) / parts) - 1));
}

const fromRanks: Coordinates = async ({ input, rows, values }, columns, bits, { call }) => {
  const condition = call('<', call('rand'), literal(SAMPLE_ROWS / Math.max(rows, 1), DOUBLE));
  const drawn: Plan = { kind: 'filter', input, condition };
  const sample = await values(projectOnto(drawn, columns));
  return columns.map((column, i) => {
    const bounds = quantiles(
      sample.map((row) => at(row, i)),
      2 ** bits,
    );
    return call('rank_among', column, ...bounds.map((bound) => literal(bound, column.type)));
  });
};

/** The highest bits of ids and timestamps are all alike, so the grid spans only what lies between the extremes. */
const fromBits: Coordinates = async ({ input, values }, columns, bits, { call, cast, newColumn }) => {
  const bitsOf = (value: Expr) => call('leading_bits', value, literal(bitsPerDimension(1), INT));
  const extremes = columns.flatMap((column) =>
    ['min', 'max'].map((name) => ({
      column: { ...newColumn(name), type: column.type },
      ...{ name, args: [column], distinct: false },
    })),
  );
  const assignments = extremes.map(({ column }) => ({ column: newColumn('bits'), expr: bitsOf(column) }));
  const measured: Plan = { kind: 'aggregate', input, keys: [], calls: extremes };
  const found = (await values({ kind: 'project', input: measured, assignments })).flat();
  const big = (value: bigint) => literal(value, BIGINT);
  return columns.map((column, i) => {
    const [least, most] = [toBigInt(found[2 * i] ?? 0n), toBigInt(found[2 * i + 1] ?? 0n)];
    const span = most > least ? most - least : 0n;
    const distance = call('least', call('greatest', call('-', bitsOf(column), big(least)), big(0n)), big(span));
    const scale = literal((2 ** bits - 1) / Math.max(Number(span), 1), DOUBLE);
    return cast(call('*', cast(distance, DOUBLE), scale), BIGINT);
  });
};

export async function orderWithinFiles(
  rows: Rows,
  { curve, columns, keys }: Clustering,
  builder: Builder,
): Promise<Expr[]> {
  const [coordinatesOf, finest] = keys === 'sample' ? [fromRanks, RANK_BITS] : [fromBits, DIRECT_BITS];
  const bits = Math.min(finest, bitsPerDimension(columns.length));
  const coordinates = await coordinatesOf(rows, columns, bits, builder);
  return [builder.call(`${curve}_key`, literal(bits, INT), ...coordinates), ...columns];
}
