// Turns rows that arrive into changes of the rows that have their keys. A key is unique within its partition.
import { INT, type Field } from '../../../core/data/types.js';
import { literal, TRUE, type Expr } from '../../../spi/expr.js';
import type { PlanRunner } from '../../../spi/row-changes.js';
import { joinOn, numbered, Rows, scanSplits, selectNamed, unionAll } from '../../plans.js';
import { FILE, layoutByName, POSITION, splitOf } from '../scan/layouts.js';
import type { Slice } from '../scan/snapshot.js';
import { PARTITION } from './row-texts.js';
import { changeFields, ORDER, PRESENT, type StagedRows } from './staged-rows.js';
import type { Transaction } from './transaction.js';

export const PLACE = [FILE, POSITION];

export interface Upsert {
  readonly staged: StagedRows;
  /** Whether the statement also updates or deletes rows. */
  readonly hasEdits: boolean;
  /** The slices that may hold the keys. */
  readonly candidates: readonly Slice[];
  /** By partition path. */
  readonly codes: ReadonlyMap<string, string>;
}

export const without = (rows: Rows, gone: Rows, runner: PlanRunner): Rows =>
  new Rows(joinOn('anti', rows, gone, PLACE, runner), rows.columns);

const only = (rows: Rows, fields: readonly Field[], runner: PlanRunner) =>
  selectNamed(
    rows.plan,
    fields.map((field) => [field, rows.column(field)]),
    runner,
  );

/** Of those with one key, the one with the largest ordering value, and then the last. */
function distinctArrivals(staged: StagedRows, { table, runner }: Transaction): Rows {
  const arrivals = staged.arrivals();
  const columnsOf = (names: readonly string[]) => names.map((name) => arrivals.column({ name }));
  const order = columnsOf([...table.config.orderingFields, ORDER.name]).map((expr) => ({
    expr,
    descending: true,
    nullsFirst: false,
  }));
  const { rows, number } = numbered(arrivals, columnsOf([PARTITION.name, ...table.config.keyFields]), order, runner);
  return rows.where(runner.call('=', number, literal(1, INT)));
}

/** The keys, ordering values and places of the candidates' rows, after the statement's edits. */
function storedRows({ staged, hasEdits, candidates, codes }: Upsert, { table, reader, runner }: Transaction): Rows {
  const columns = table.columnsNamed([...new Set([...table.config.keyFields, ...table.config.orderingFields])]);
  const layout = layoutByName(columns);
  const splits = candidates.map((slice) =>
    splitOf(table, slice, layout, [[PARTITION.name, codes.get(slice.partition) ?? null]]),
  );
  const fields = [...columns, PARTITION, ...PLACE];
  const rows = scanSplits(reader.owner, splits, fields, runner);
  if (!hasEdits) return rows;
  const edits = staged.edits();
  return unionAll(
    [without(rows, staged.edits(), runner), only(edits.where(edits.column(PRESENT)), fields, runner)],
    runner,
  );
}

/** NULL is the smallest ordering value, and a tie goes to the new row. */
function supersedes(arrival: Rows, stored: Rows, { table: { config }, runner: { call } }: Transaction): Expr {
  if (config.mergeRule === 'latest') return TRUE;
  const isNewer = config.orderingFields.reduceRight<Expr>((onTie, name) => {
    const [ours, theirs] = [arrival.column({ name }), stored.column({ name })];
    return call(
      'when',
      call('<=>', ours, theirs),
      onTie,
      call('coalesce', call('>', ours, theirs), call('isnull', theirs)),
    );
  }, TRUE);
  const [ordering, ...others] = config.orderingFields.map((name) => arrival.column({ name }));
  if (ordering?.type.kind !== 'int' || others.length > 0) return isNewer;
  // To Hudi, the INT 0 in a delete stands for no ordering value, and such a delete always wins.
  const isUnordered = call('and', call('not', arrival.column(PRESENT)), call('<=>', ordering, literal(0, INT)));
  return call('or', isUnordered, isNewer);
}

/** The arrivals that stay, each with the place of the row that it replaces, if there is one. */
function placedArrivals(upsert: Upsert, transaction: Transaction): Rows {
  const { table, runner } = transaction;
  const arrivals = distinctArrivals(upsert.staged, transaction);
  if (upsert.candidates.length === 0) return only(arrivals, changeFields(table), runner);
  const stored = storedRows(upsert, transaction);
  const input = joinOn('left', arrivals, stored, [PARTITION, ...table.columnsNamed(table.config.keyFields)], runner);
  const condition = runner.call(
    'or',
    runner.call('isnull', stored.column(FILE)),
    supersedes(arrivals, stored, transaction),
  );
  const values = changeFields(table).map(
    (field) => [field, (PLACE.includes(field) ? stored : arrivals).column(field)] as const,
  );
  return selectNamed({ kind: 'filter', input, condition }, values, runner);
}

/** All of the statement's changes, in the columns of `changeFields`. The plan gives the same rows each time. */
export function upserted(upsert: Upsert, transaction: Transaction): Rows {
  const { runner } = transaction;
  const arrivals = placedArrivals(upsert, transaction);
  if (!upsert.hasEdits) return arrivals;
  return unionAll([arrivals, without(upsert.staged.edits(), placedArrivals(upsert, transaction), runner)], runner);
}
