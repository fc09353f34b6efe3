// DELETE, UPDATE and MERGE.
import { executionError } from '../../../core/errors.js';
import { at } from '../../../core/lists.js';
import { BOOLEAN } from '../../../core/data/types.js';
import { conjunction, literal, TRUE, type Expr } from '../../../spi/expr.js';
import type { Plan } from '../../../spi/plan.js';
import { ConflictError, type RowChanger, type RowChanges } from '../../../spi/row-changes.js';
import { Meta } from '../format/schema.js';
import { FILE, POSITION } from '../scan/layouts.js';
import type { TableReader } from '../scan/reader.js';
import type { HudiTable } from '../table.js';
import { afterCommit } from '../upkeep/after-commit.js';
import { applyChanges } from './apply.js';
import { text } from './row-texts.js';
import { isUnflagged, StagedRows, stagingTarget } from './staged-rows.js';
import { Transaction } from './transaction.js';
import { checkWritable } from './writability.js';

const OLD_ROW = [FILE, POSITION, Meta.recordKey].map(({ name }) => name);

const fixedColumns = ({ config }: HudiTable) => [...new Set([...config.keyFields, ...config.partitionFields])];

/** An updated row stays in its file group, which is where every engine looks for its key. */
function refusingMoves({ plan, identity, replacement }: RowChanges, { table, runner: { call } }: Transaction): Plan {
  if (!replacement) return plan;
  const checks = fixedColumns(table).map((name, i) => {
    const [before, after] = [
      at(identity, OLD_ROW.length + i),
      at(
        replacement.columns,
        table.columns.findIndex((column) => column.name === name),
      ),
    ];
    const moves = conjunction([
      replacement.present,
      call('isnotnull', at(identity, 0)),
      call('not', call('<=>', before, after)),
    ]);
    const message = `Cannot change ${name}, which is a key or partition column of ${table.name}. Delete the row and insert another.`;
    return call('$fail_if', moves, text(message), TRUE);
  });
  return checks.length > 0 ? { kind: 'filter', input: plan, condition: conjunction(checks) } : plan;
}

/** Whether a row comes. As in Spark, a row that MERGE updates stays even if it is flagged as deleted. */
function isPresent({ operation, identity, replacement }: RowChanges, { table, runner }: Transaction): Expr {
  if (!replacement) return literal(false, BOOLEAN);
  const unflagged = isUnflagged(table, replacement.columns, runner);
  const isMatched = runner.call('isnotnull', at(identity, 0));
  return conjunction([
    replacement.present,
    operation === 'merge' ? runner.call('or', isMatched, unflagged) : unflagged,
  ]);
}

async function stage(changes: RowChanges, transaction: Transaction): Promise<StagedRows> {
  const { table, runner, scratch } = transaction;
  const { identity, replacement } = changes;
  const values = [
    ...identity.slice(0, OLD_ROW.length),
    isPresent(changes, transaction),
    ...(replacement?.columns ?? table.columns.map(({ type }) => literal(null, type))),
  ];
  const files = await runner.write(refusingMoves(changes, transaction), stagingTarget(table, values, scratch));
  return new StagedRows(files, transaction);
}

/** `handle` is the one that the statement's plan scans. */
export function rowChanger(handle: { reader: TableReader }): RowChanger {
  const { reader: seen } = handle;
  checkWritable(seen.table);
  return {
    rowIdentity: [...OLD_ROW, ...fixedColumns(seen.table)],
    async change(changes, runner) {
      const count = await Transaction.run(seen, runner, async (transaction) => {
        const { table } = transaction;
        if (table.schema !== seen.table.schema)
          throw new ConflictError(executionError(`The columns of ${table.name} changed while the statement waited`));
        handle.reader = transaction.reader;
        const staged = await stage(changes, transaction);
        const operation = changes.operation === 'delete' ? 'DELETE' : 'UPSERT';
        if (staged.count > 0)
          await applyChanges(staged, { operation, upserts: table.config.keyFields.length > 0 }, transaction);
        return staged.count;
      });
      if (count > 0) await afterCommit(seen, runner);
      return count;
    },
  };
}
