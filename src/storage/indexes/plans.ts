// The pieces of the plans that build and query an index.
import { arrayOf, BIGINT, INT, STRING, type Field } from '../../core/data/types.js';
import { ALWAYS } from '../../core/filters/predicate.js';
import type { Table } from '../../spi/catalog.js';
import { literal, type ColumnRef, type Expr } from '../../spi/expr.js';
import type { TableOrPartition } from '../../spi/native-tables.js';
import type { AggregateCall, Plan, Scan } from '../../spi/plan.js';
import { type ScanLookup, type ScanPlan, type Split, wholeTable } from '../../spi/scan.js';
import { amountsOf } from '../../spi/statistics.js';
import type { TableHandle } from '../../spi/storage-handler.js';
import { NativeHandle } from '../native/handle.js';
import type { NativeStore } from '../native/store.js';

export const BUCKET_NAME: Field = { name: '_bucketname', type: STRING };
export const OFFSETS: Field = { name: '_offsets', type: arrayOf(BIGINT) };

export type Planner = Omit<ScanLookup, 'conditions'>;

/** Gives `work` the files of some partitions, which stay as they are until it is done. */
export async function withSplits<T>(
  { table, parts }: { readonly table: Table; readonly parts: readonly TableOrPartition[] },
  store: NativeStore,
  signal: AbortSignal,
  work: (splits: readonly Split[]) => Promise<T> | T,
): Promise<T> {
  const { splits, release } = await new NativeHandle(table, store, parts).planScan(wholeTable(signal));
  try {
    return await work(splits);
  } finally {
    release?.();
  }
}

export const scanOf = (table: TableHandle, columns: readonly ColumnRef[]): Scan => ({
  kind: 'scan',
  table,
  columns: columns.map((column) => ({ column })),
  predicate: ALWAYS,
});

/** Reads exactly these files of a table. */
export function scanOfSplits(table: Table, splits: readonly Split[], columns: readonly ColumnRef[]): Scan {
  const planned: ScanPlan = { splits, kept: amountsOf(splits), total: amountsOf(splits) };
  const handle: TableHandle = {
    table,
    columns,
    describe: () => ({ serde: '', inputFormat: '', outputFormat: '', partitionTransforms: [], ...table }),
    pushdown: () => 'inexact',
    planScan: () => Promise.resolve(planned),
  };
  return scanOf(handle, columns);
}

export const aggregateCall = (name: string, column: ColumnRef, ...args: Expr[]): AggregateCall => ({
  column,
  name,
  args,
  distinct: false,
});

export interface Hits {
  /** The values of the keys that the offsets were grouped by. */
  readonly keys: readonly string[];
  /** As many as were found, in no order. NaN stands for one that is NULL. */
  readonly offsets: readonly number[];
}

/** The offsets in the rows of `entries`, grouped by `keys`. Undefined when there are more than `limit`. */
export async function gatherHits(
  entries: Plan,
  { keys, offsets, limit }: { keys: readonly ColumnRef[]; offsets: ColumnRef; limit?: number },
  { call, cast, newColumn, values }: Planner,
): Promise<Hits[] | undefined> {
  const [offset, list] = [newColumn('offset', BIGINT), newColumn('offsets', arrayOf(STRING))];
  const each: Plan = {
    kind: 'generate',
    input: entries,
    name: 'explode',
    args: [offsets],
    columns: [offset],
    outer: true,
  };
  const input: Plan = limit === undefined ? each : { kind: 'limit', input: each, count: limit + 1, offset: 0 };
  const spelled = call('coalesce', cast(offset, STRING), literal('NaN', STRING));
  const grouped: Plan = { kind: 'aggregate', input, keys, calls: [aggregateCall('collect_list', list, spelled)] };
  // One text for each file, since a value that comes from the engine costs far more than a number in a text.
  const outputs = [call('size', list), call('concat_ws', literal(',', STRING), list), ...keys];
  const assignments = outputs.map((expr, i) => ({ column: newColumn('hits', i === 0 ? INT : STRING), expr }));
  const rows = await values({ kind: 'project', input: grouped, assignments });
  if (rows.reduce((total, [count]) => total + Number(count), 0) > (limit ?? Infinity)) return undefined;
  return rows.map(([, text, ...found]) => ({ keys: found.map(String), offsets: String(text).split(',').map(Number) }));
}
