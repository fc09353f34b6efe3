// TRUNCATE and DROP PARTITION: a replace commit without new files.
import { ErrorCode, invalid, semanticError } from '../../../core/errors.js';
import { at } from '../../../core/lists.js';
import { constantSummary, mightMatch } from '../../../core/filters/pruner.js';
import type { PlanRunner } from '../../../spi/row-changes.js';
import type { PartitionFilter } from '../../../spi/table-definition.js';
import { partitionTexts, valueOfText } from '../format/partition-paths.js';
import type { TableReader } from '../scan/reader.js';
import type { HudiTable } from '../table.js';
import { afterCommit } from '../upkeep/after-commit.js';
import { commit } from './commit.js';
import { Transaction } from './transaction.js';

/** Whether a partition passes. NULL and the empty string both name the default partition. */
export function partitionTest(
  { partitionColumns, config, entry }: HudiTable,
  filter: PartitionFilter,
): (path: string) => boolean {
  const tests = filter.map(({ column: name, transform, operator, value }) => {
    const index = partitionColumns.findIndex((column) => column.name === name);
    if (index < 0 || transform !== 'identity')
      throw invalid(`${name} is not a partition column of the table ${entry.name}`);
    const column = at(partitionColumns, index);
    return (texts: readonly string[]) => {
      const own = valueOfText(at(texts, index), column);
      if (value === null || value === '') return operator === '=' ? own === null : operator === '!=' && own !== null;
      const test = {
        column: name,
        type: column.type,
        kind: 'compare',
        operator: operator === '!=' ? '<>' : operator,
        value,
      } as const;
      return mightMatch(test, () => constantSummary(own));
    };
  });
  return (path) => {
    const texts = partitionTexts(path, partitionColumns.length, config);
    return tests.every((test) => texts && test(texts));
  };
}

export async function dropPartitions(
  seen: TableReader,
  filters: readonly PartitionFilter[],
  mustExist: boolean,
  runner: PlanRunner,
): Promise<void> {
  const tests = filters.map((filter) => partitionTest(seen.table, filter));
  const operation = filters.some((filter) => filter.length === 0) ? 'INSERT_OVERWRITE_TABLE' : 'DELETE_PARTITION';
  await Transaction.run(seen, runner, async (transaction) => {
    const { slices } = await transaction.reader.snapshot();
    if (mustExist && !tests.every((test) => slices.some(({ partition }) => test(partition))))
      throw semanticError(ErrorCode.partitionNotFound, `Partition not found in ${seen.table.name}`);
    const replaced = slices.filter(({ partition }) => tests.some((test) => test(partition)));
    if (replaced.length > 0) await commit({ operation, files: [], replaced }, transaction);
  });
  await afterCommit(seen, runner);
}
