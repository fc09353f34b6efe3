// Clustering: a replace commit whose new file groups hold the rows of the old ones, which stay until they are cleaned.
import { invalid } from '../../../core/errors.js';
import { at, sumOf } from '../../../core/lists.js';
import type { Predicate } from '../../../core/filters/predicate.js';
import { mightMatch } from '../../../core/filters/pruner.js';
import { BIGINT, isPrimitive, STRING, type Field } from '../../../core/data/types.js';
import type { Clustering } from '../../../spi/clustering.js';
import type { PlanRunner } from '../../../spi/row-changes.js';
import type { Compaction } from '../../../spi/versioned-tables.js';
import { joinPath, locationOf } from '../../../fs/location.js';
import { countOf, scanSplits } from '../../plans.js';
import { CLUSTER } from '../format/commits.js';
import { baseFileSuffix, groupKey, inPartition } from '../format/file-names.js';
import { Meta } from '../format/schema.js';
import { nameList } from '../format/table-config.js';
import { keyOf, type Options } from '../options.js';
import { layoutByName, splitOf } from '../scan/layouts.js';
import type { TableReader } from '../scan/reader.js';
import type { Slice } from '../scan/snapshot.js';
import type { HudiTable } from '../table.js';
import { baseFileTarget, checkDistinct, keptFields, newIdPrefix } from '../write/base-files.js';
import { commit, type NewFile } from '../write/commit.js';
import { text } from '../write/row-texts.js';
import { Transaction } from '../write/transaction.js';
import { bytesOf, clusteringGroups } from './clustering-groups.js';

const STRATEGY_CLASS = 'org.apache.hudi.client.clustering.run.strategy.SparkSortAndSizeExecutionStrategy';
const ID_PREFIX: Field = { name: '$prefix', type: STRING };

export interface ClusteringRequest {
  readonly options: Options;
  /** Of the sort columns, for a linear order. */
  readonly directions?: Clustering['directions'];
  /** Partitions that cannot match it are left alone. */
  readonly predicate?: Predicate | undefined;
  /** Leave a group alone if one clustering wrote all of it. */
  readonly skipsClustered?: boolean;
}

export function sortColumns(table: HudiTable, options: Options): Field[] {
  return [...new Set(nameList(options.text('sortColumns')))].map((name) => {
    const [column] = table.columnsNamed([name]);
    if (column && isPrimitive(column.type)) return column;
    throw invalid(`Cannot cluster by '${name}', which is not a primitive column of the table`);
  });
}

async function writeGroups(
  groups: readonly Slice[][],
  { options, directions }: ClusteringRequest,
  transaction: Transaction,
): Promise<NewFile[]> {
  const { table, reader, runner, time } = transaction;
  const fields = keptFields(table);
  const layout = layoutByName(fields);
  const prefixed = groups.map((slices) => ({ prefix: newIdPrefix(), partition: at(slices, 0).partition, slices }));
  const splits = prefixed.flatMap(({ prefix, partition, slices }) =>
    slices.map((slice) =>
      splitOf(table, slice, layout, [
        [ID_PREFIX.name, prefix],
        [Meta.partitionPath.name, partition],
      ]),
    ),
  );
  const scan = () => scanSplits(reader.owner, splits, [...fields, Meta.partitionPath, ID_PREFIX], runner);
  const counted = await runner.values({
    kind: 'aggregate',
    input: scan().plan,
    keys: [],
    calls: [countOf([], runner)],
  });
  const count = Number(counted[0]?.[0]);
  const fitting = Math.ceil((count * options.number('clusteredFileBytes')) / bytesOf(groups.flat()));
  const [rows, fileNumber] = [scan(), runner.newColumn('file', BIGINT)];
  const name = runner.call(
    'concat',
    rows.column(ID_PREFIX),
    runner.cast(fileNumber, STRING),
    text(baseFileSuffix(time)),
  );
  const columns = sortColumns(table, options).map((column) => rows.column(column));
  const written = await runner.write(rows.plan, {
    ...baseFileTarget(transaction, (field) => (field === Meta.fileName ? name : rows.column(field))),
    partitionBy: [rows.column(ID_PREFIX)],
    clustering: {
      curve: columns.length > 0 ? options.curve : 'linear',
      columns,
      directions,
      keys: options.choice('curveKeys'),
      rowsPerFile: Math.max(1, Math.min(options.number('clusteredRows'), fitting, count)),
      fileNumber,
    },
  });
  const partitions = new Map(prefixed.map(({ prefix, partition }) => [prefix, partition]));
  const files = written.map((file) => {
    const [fileId, partition] = [file.partition.join(''), partitions.get(String(file.partition[0])) ?? ''];
    const path = inPartition(partition, fileId + baseFileSuffix(time));
    return { partition, fileId, path, previous: undefined, inserts: file.rows, updates: 0, deletes: 0, written: file };
  });
  checkDistinct(files.map(({ path }) => path));
  return files;
}

const planOf = (groups: readonly Slice[][], columns: readonly string[], options: Options, { root }: HudiTable) => ({
  version: 1,
  inputGroups: groups.map((slices) => ({
    version: 1,
    numOutputFileGroups: Math.ceil(bytesOf(slices) / options.number('clusteredFileBytes')),
    metrics: {},
    slices: slices.map(({ path, fileId, partition }) => ({
      ...{ version: 1, fileId, partitionPath: partition, deltaFilePaths: [], bootstrapFilePath: '' },
      dataFilePath: locationOf(joinPath(root, path)),
    })),
  })),
  strategy: {
    version: 1,
    strategyClassName: STRATEGY_CLASS,
    strategyParams: columns.length > 0 ? { [keyOf('sortColumns')]: columns.join(',') } : {},
  },
  extraMetadata: {},
  preserveHoodieMetadata: true,
});

/** Returns the commit's time, or undefined when no files need to be rewritten. */
async function clusterIn(transaction: Transaction, request: ClusteringRequest): Promise<string | undefined> {
  const { table, reader, runner } = transaction;
  const { options, predicate, skipsClustered } = request;
  options.check();
  const names = sortColumns(table, options).map(({ name }) => name);
  const reserved = await transaction.reservedGroups();
  const free = (await reader.snapshot()).slices.filter(
    (slice) =>
      !reserved.has(groupKey(slice)) &&
      (!predicate || mightMatch(predicate, reader.view.factsOf(slice.partition).summaryOf)),
  );
  const isTooLarge = ({ bytes, rows = 0 }: Slice) =>
    bytes > options.number('clusteredFileBytes') || rows > options.number('clusteredRows');
  const groups = clusteringGroups(free, options, (group) => {
    const isClustered = group.every(({ commit: by }) => by?.operation === CLUSTER && by === group[0]?.commit);
    return !(skipsClustered && isClustered) && (group.length > 1 || names.length > 0 || group.some(isTooLarge));
  });
  if (groups.length === 0) {
    runner.log('INFO', 'No files need to be rewritten');
    return undefined;
  }
  const [files, replaced] = [await writeGroups(groups, request, transaction), groups.flat()];
  const clusteringPlan = planOf(groups, names, options, table);
  await commit({ operation: CLUSTER, files, replaced, clusteringPlan, sortColumns: names }, transaction);
  const rows = sumOf(files, ({ inserts }) => inserts);
  runner.log('INFO', `Clustered ${rows} rows of ${table.name} from ${replaced.length} data files into ${files.length}`);
  return transaction.time;
}

export const cluster = (
  seen: TableReader,
  request: ClusteringRequest,
  runner: PlanRunner,
): Promise<string | undefined> => Transaction.run(seen, runner, (transaction) => clusterIn(transaction, request));

function isDue({ commits, options }: HudiTable): boolean {
  const since = commits.length - 1 - commits.findLastIndex(({ operation }) => operation === CLUSTER);
  return since >= Math.max(1, options.number('commitsPerClustering'));
}

export async function clusterIfDue(seen: TableReader, runner: PlanRunner): Promise<void> {
  if (!isDue(await seen.table.reopen())) return;
  await Transaction.run(seen, runner, async (transaction) => {
    const { table } = transaction;
    if (isDue(table)) await clusterIn(transaction, { options: table.options, skipsClustered: true });
  });
}

/** OPTIMIZE TABLE rewrites whole partitions, whatever the limits for a plan are. A minor one keeps to small files. */
export function optimization(
  { minor, predicate, orderBy, curve }: Compaction,
  { options }: HudiTable,
): ClusteringRequest {
  const columns = curve?.columns ?? orderBy.map(({ column }) => column);
  const unlimited = String(Number.MAX_SAFE_INTEGER);
  const overrides = {
    [keyOf('groupBytes')]: unlimited,
    [keyOf('maxGroups')]: unlimited,
    ...(!minor && { [keyOf('candidateBytes')]: unlimited }),
    ...(columns.length > 0 && {
      [keyOf('sortColumns')]: columns.join(','),
      [keyOf('strategy')]: curve?.curve ?? 'linear',
    }),
  };
  return { options: options.overriddenBy(new Map(Object.entries(overrides))), predicate, directions: orderBy };
}
