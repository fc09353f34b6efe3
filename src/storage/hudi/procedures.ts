// Hudi's procedures, with the parameters and columns that they have in Spark.
import { invalid, unsupported } from '../../core/errors.js';
import { ALWAYS, mapTests, type Predicate } from '../../core/filters/predicate.js';
import { BIGINT, INT, STRING, type Field, type HiveType } from '../../core/data/types.js';
import type { Value } from '../../core/data/values.js';
import type { Arguments, Procedure } from '../../spi/procedures.js';
import type { PlanRunner } from '../../spi/row-changes.js';
import type { StorageContext } from '../context.js';
import { totalsOf } from './description.js';
import type { Instant } from './format/timeline.js';
import { readerOf } from './handle.js';
import { keyOf, type Options } from './options.js';
import { HudiTable } from './table.js';
import { clean } from './upkeep/clean.js';
import { cluster } from './upkeep/cluster.js';
import { checkWritable } from './write/writability.js';

type HudiProcedure = Omit<Procedure, 'run'> & {
  run(table: HudiTable, args: Arguments, runner: PlanRunner): Promise<Value[][]> | Value[][];
};

const fields = (names: string, type: HiveType): Field[] => names.split(/\s+/).map((name) => ({ name, type }));

const CLUSTERING_COLUMNS = [
  ...fields('timestamp', STRING),
  ...fields('input_group_size', INT),
  ...fields('state involved_partitions', STRING),
];

const TOTALS = fields(
  `total_bytes_written total_files_added total_files_updated total_partitions_written total_records_written
   total_update_records_written total_errors`,
  BIGINT,
);

async function clusteringRows(table: HudiTable, instants: readonly Instant[], args: Arguments): Promise<Value[][]> {
  const rows: Value[][] = [];
  for (const instant of instants.toReversed()) {
    if (rows.length === (args.number('limit') ?? 20)) break;
    const groups = await table.clusteringPlan(instant);
    if (!groups) continue;
    const partitions = [...new Set(groups.flat().map(({ partition }) => partition))].sort().join(',');
    rows.push([instant.time, groups.length, instant.state, args.flag('show_involved_partition') ? partitions : '*']);
  }
  return rows;
}

/** `keys` gives the option that each parameter sets. The parameter `options` is `key=value,key=value`. */
function optionsOf({ options }: HudiTable, args: Arguments, keys: Readonly<Record<string, string>>): Options {
  const pairs = (args.text('options')?.split(/,(?=[^,=]+=)/) ?? []).filter(Boolean).map((pair) => {
    const [, key, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (key === undefined || value === undefined) throw invalid(`The option '${pair}' is not of the form key=value`);
    return [key.trim(), value] as const;
  });
  const named = Object.entries(keys).flatMap(([parameter, key]) => {
    const value = args.text(parameter);
    return value === undefined ? [] : [[key, value] as const];
  });
  return options.overriddenBy(new Map([...pairs, ...named]));
}

function checkPartitionsOnly(predicate: Predicate, { config }: HudiTable): void {
  mapTests(predicate, ({ column }) => {
    if (config.partitionFields.includes(column)) return ALWAYS;
    throw invalid(`The predicate may name only partition columns, and ${column} is not one`);
  });
}

const PROCEDURES: readonly HudiProcedure[] = [
  {
    name: 'run_clustering',
    parameters: {
      ...{ table: 'table', path: 'location', predicate: 'condition', order: 'string' },
      ...{ show_involved_partition: 'boolean', op: 'string', order_strategy: 'string', options: 'string' },
      ...{ instants: 'string', selected_partitions: 'string' },
    },
    columns: CLUSTERING_COLUMNS,
    async run(table, args, runner) {
      if ((args.text('op')?.toLowerCase() ?? 'scheduleandexecute') !== 'scheduleandexecute' || args.text('instants'))
        throw unsupported('Scheduling a clustering apart from running it', 'Leave out op and instants.');
      const predicate = args.condition('predicate');
      if (predicate) checkPartitionsOnly(predicate, table);
      const options = optionsOf(table, args, {
        order: keyOf('sortColumns'),
        order_strategy: keyOf('strategy'),
        ...(!predicate && { selected_partitions: keyOf('selectedPartitions') }),
      });
      const time = await cluster(readerOf(table, runner), { options, predicate }, runner);
      const after = await table.reopen();
      return clusteringRows(
        after,
        after.commits.filter((commit) => commit.time === time),
        args,
      );
    },
  },
  {
    name: 'show_clustering',
    parameters: { table: 'table', path: 'location', limit: 'int', show_involved_partition: 'boolean' },
    columns: CLUSTERING_COLUMNS,
    run: (table, args) => clusteringRows(table, table.timeline.instants, args),
  },
  {
    name: 'show_commits',
    parameters: { table: 'table', limit: 'int' },
    columns: [...fields('commit_time state_transition_time action', STRING), ...TOTALS],
    run: ({ commits }, args) =>
      commits
        .toReversed()
        .slice(0, args.number('limit') ?? 10)
        .map((commit) => {
          const { time, completedAt = time, action } = commit;
          const totals = totalsOf(commit);
          return [time, completedAt, action, ...TOTALS.map(({ name }) => BigInt(totals[name] ?? 0))];
        }),
  },
  {
    name: 'run_clean',
    parameters: {
      ...{ table: 'table', clean_policy: 'string', retain_commits: 'int', hours_retained: 'int' },
      ...{ file_versions_retained: 'int', options: 'string' },
    },
    columns: [
      ...fields('start_clean_time', STRING),
      ...fields('time_taken_in_millis', BIGINT),
      ...fields('total_files_deleted', INT),
      ...fields('earliest_commit_to_retain', STRING),
    ],
    async run(table, args, runner) {
      checkWritable(table);
      const options = optionsOf(table, args, {
        clean_policy: keyOf('cleanPolicy'),
        retain_commits: keyOf('commitsRetained'),
        hours_retained: keyOf('hoursRetained'),
        file_versions_retained: keyOf('versionsRetained'),
      });
      const done = await clean(readerOf(table, runner), options, runner);
      return done ? [[done.time, BigInt(done.millis), done.files, done.earliestRetained]] : [];
    },
  },
];

export const procedures = (context: StorageContext): Procedure[] =>
  PROCEDURES.map((procedure) => ({
    ...procedure,
    run: async (entry, args, runner) =>
      procedure.run(await HudiTable.open(entry, context, runner.settings), args, runner),
  }));
