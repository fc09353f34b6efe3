import { at, sumOf } from '../../../core/lists.js';
import { allOf, anyOf, ALWAYS, type Predicate } from '../../../core/filters/predicate.js';
import { BIGINT, BOOLEAN, isFloating, type Field } from '../../../core/data/types.js';
import { TRUE, type Expr } from '../../../spi/expr.js';
import type { WriteTarget, WrittenFile } from '../../../spi/write.js';
import { countOf, scanSplits, selectNamed, type Rows } from '../../plans.js';
import { IS_DELETED, Meta } from '../format/schema.js';
import { FILE, layoutByName, POSITION } from '../scan/layouts.js';
import type { HudiTable } from '../table.js';
import { PARTITION, partitionCode, pathOfCode, type Site } from './row-texts.js';
import type { Scratch } from './scratch.js';
import type { Transaction } from './transaction.js';

/** False for a row that only goes. */
export const PRESENT: Field = { name: '$present', type: BOOLEAN };
/** A change's place among those of the statement. */
export const ORDER: Field = { name: '$order', type: BIGINT };

/** The row that goes, or NULLs, then the row that comes. */
const stagedFields = ({ columns }: HudiTable): Field[] => [FILE, POSITION, Meta.recordKey, PRESENT, ...columns];

/** The columns of `StagedRows.scan`. */
export const changeFields = (table: HudiTable): Field[] => [...stagedFields(table), ORDER, PARTITION];

/** Whether a row with these values for the table's columns is not flagged as deleted. */
export function isUnflagged({ columns }: HudiTable, values: readonly Expr[], { call }: Site): Expr {
  const flag = values[columns.findIndex(({ stored }) => stored.name === IS_DELETED && stored.type.kind === 'boolean')];
  return flag ? call('not', call('<=>', flag, TRUE)) : TRUE;
}

/** `values` are the file, position and record key of the row that goes, whether one comes, and that one's columns. */
export const stagingTarget = (table: HudiTable, values: readonly Expr[], scratch: Scratch): WriteTarget => ({
  directory: scratch.newDirectory(),
  output: { format: 'parquet', compression: 'snappy', fieldIds: [] },
  columns: stagedFields(table).map(({ name }, i) => ({ name, expr: at(values, i) })),
  partitionBy: [],
});

/** A statement's changes, worked out once and kept in a scratch file for the several reads that follow. */
export class StagedRows {
  readonly count: number;
  readonly bytes: number;

  constructor(
    private readonly files: readonly WrittenFile[],
    private readonly transaction: Transaction,
  ) {
    this.count = sumOf(files, ({ rows }) => rows);
    this.bytes = sumOf(files, ({ bytes }) => bytes);
  }

  /** Each call gives a plan with columns of its own. */
  scan(): Rows {
    const { table, reader, runner } = this.transaction;
    const fields = [...stagedFields(table), ORDER];
    const layout = layoutByName(stagedFields(table), ORDER);
    const splits = this.files.map(({ path, bytes, rows }) => ({ path, location: path, bytes, rows, layout }));
    const rows = scanSplits(reader.owner, splits, fields, runner);
    const values = fields.map((field) => [field, rows.column(field)] as const);
    return selectNamed(rows.plan, [...values, [PARTITION, partitionCode(table, rows, runner)]], runner);
  }

  /** The changes that name no row of the table. */
  arrivals(): Rows {
    const rows = this.scan();
    return rows.where(this.transaction.runner.call('isnull', rows.column(FILE)));
  }

  /** The others. */
  edits(): Rows {
    const rows = this.scan();
    return rows.where(this.transaction.runner.call('isnotnull', rows.column(FILE)));
  }

  /** How many rows arrive, and the code of each partition that gets some, by its path. */
  async surveyArrivals(): Promise<{ count: number; codes: Map<string, string> }> {
    const { table, runner } = this.transaction;
    const { plan: input, columns } = this.arrivals();
    const keys = columns.filter(({ name }) => name === PARTITION.name);
    const counts = await runner.values({ kind: 'aggregate', input, keys, calls: [countOf([], runner)] });
    return {
      count: sumOf(counts, ([, count]) => Number(count)),
      codes: new Map(counts.map(([code]) => [pathOfCode(table, String(code)), String(code)])),
    };
  }

  /** Holds for every row whose values in these columns are those of a staged row. */
  range(columns: readonly Field[]): Predicate {
    const rangeIn = ({ statistics }: WrittenFile, { name: column, type }: Field): Predicate => {
      const { lower, upper, nulls } = statistics.find(({ path }) => path.join('.') === column) ?? {};
      if (lower === undefined || upper === undefined || nulls !== 0 || isFloating(type)) return ALWAYS;
      return allOf([
        { column, type, kind: 'compare', operator: '>=', value: lower },
        { column, type, kind: 'compare', operator: '<=', value: upper },
      ]);
    };
    return anyOf(this.files.map((file) => allOf(columns.map((column) => rangeIn(file, column)))));
  }
}
