// INSERT INTO and INSERT OVERWRITE. The rows are staged first, so that writers wait only for each other's merging.
import { executionError, invalid } from '../../../core/errors.js';
import { BIGINT, INT, STRING } from '../../../core/data/types.js';
import { literal, TRUE } from '../../../spi/expr.js';
import type { PartitionFilter } from '../../../spi/table-definition.js';
import type { PendingWrite, WriteRequest } from '../../../spi/write.js';
import { CLUSTER } from '../format/commits.js';
import { recordIntent } from '../intents.js';
import type { TableReader } from '../scan/reader.js';
import type { HudiTable } from '../table.js';
import { afterCommit } from '../upkeep/after-commit.js';
import { applyChanges, type Application } from './apply.js';
import { partitionTest } from './drop-partitions.js';
import { Scratch } from './scratch.js';
import { isUnflagged, StagedRows, stagingTarget } from './staged-rows.js';
import { Transaction } from './transaction.js';
import { checkWritable } from './writability.js';

const staticPart = ({ partition }: WriteRequest): PartitionFilter =>
  [...partition].flatMap(([column, value]) =>
    value === undefined ? [] : { column, value, transform: 'identity', operator: '=' },
  );

/** The partitions whose rows have changed between two versions of a table. */
function changedPartitions(seen: HudiTable, latest: HudiTable): Set<string> {
  // Hudi's concurrent writers complete their commits in any order of times.
  const known = new Set(seen.commits.map(({ time }) => time));
  const changes = latest.commits.filter(({ time, operation }) => !known.has(time) && operation !== CLUSTER);
  return new Set(
    changes.flatMap(({ written, replaced = [] }) => [...written, ...replaced]).map(({ partition }) => partition),
  );
}

/** As in Hive, an overwrite replaces the partitions that it names in full, or else those that get rows. */
function applicationOf(seen: HudiTable, table: HudiTable, request: WriteRequest): Application {
  const { options, config, partitionColumns } = table;
  const upserts = config.keyFields.length > 0 && options.choice('operation') === 'upsert';
  if (!request.overwrite) return { operation: upserts ? 'UPSERT' : 'INSERT', upserts };
  const named = staticPart(request);
  const isStatic = named.length === partitionColumns.length || options.choice('overwriteMode') === 'static';
  const [isNamed, changed] = [partitionTest(table, named), changedPartitions(seen, table)];
  return {
    operation: isStatic && named.length === 0 ? 'INSERT_OVERWRITE_TABLE' : 'INSERT_OVERWRITE',
    upserts,
    replaces(partition, written) {
      const isReplaced = written.has(partition) || (isStatic && isNamed(partition));
      // The new rows may have been made from the old ones, and then the other commit would be lost.
      if (isReplaced && changed.has(partition))
        throw executionError(
          `Another commit changed the rows of ${table.name} that were to be overwritten. Nothing was changed.`,
        );
      return isReplaced;
    },
  };
}

export function beginInsert(seen: TableReader, request: WriteRequest): PendingWrite {
  const { table } = seen;
  checkWritable(table);
  const stray = [...request.partition.keys()].find((name) => !table.config.partitionFields.includes(name));
  if (stray !== undefined) throw invalid(`${stray} is not a partition column of the table ${table.entry.name}`);
  const scratch = new Scratch(table);
  const nowhere = [INT, BIGINT, STRING].map((type) => literal(null, type));
  // Hudi's bulk insert stores rows without looking at them.
  const present =
    table.options.choice('operation') === 'bulk_insert' ? TRUE : isUnflagged(table, request.columns, request);
  const target = stagingTarget(table, [...nowhere, present, ...request.columns], scratch);
  const intent = recordIntent('write', table.entry, table.context);
  return {
    isStaged: true,
    target,
    async commit(files, runner) {
      const committed = await Transaction.run(seen, runner, async (transaction) => {
        const isNamed = partitionTest(table, staticPart(request));
        const { slices } = await transaction.reader.snapshot();
        if (request.ifNotExists && slices.some(({ partition, rows }) => rows !== 0 && isNamed(partition))) return false;
        return applyChanges(
          new StagedRows(files, transaction),
          applicationOf(table, transaction.table, request),
          transaction,
        );
      });
      if (committed) await afterCommit(seen, runner);
    },
    close: () => intent.removeAfter(() => scratch.close()),
  };
}
