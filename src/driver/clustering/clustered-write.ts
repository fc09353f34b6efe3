import { BIGINT } from '../../core/data/types.js';
import { callSite } from '../../functions/resolve.js';
import type { Clustering } from '../../spi/clustering.js';
import { columnsBeyond } from '../../spi/plan-traversal.js';
import type { Plan } from '../../spi/plan.js';
import type { WriteTarget, WrittenFile } from '../../spi/write.js';
import type { StatementContext } from '../command.js';
import { withPrepared } from '../execution/planning.js';
import { orderWithinFiles } from './curve-order.js';
import { sortKeys, withFileNumbers, type Builder } from './median-splits.js';

/** Its columns get ids that the plan does not use. */
function builderFor(plan: Plan, { fileNumber }: Clustering, context: StatementContext): Builder {
  const newColumn = columnsBeyond(plan, ...(fileNumber ? [fileNumber] : []));
  const { call, cast } = callSite('clustering', context);
  return { call, cast, newColumn: (name) => newColumn(name, BIGINT) };
}

/** The number of rows in all, and in the largest partition. */
function counting(input: Plan, { partitionBy }: WriteTarget, { newColumn }: Builder): Plan {
  const assignments = partitionBy.map((expr) => ({ column: { ...newColumn('key'), type: expr.type }, expr }));
  const rows = newColumn('rows');
  const partitions: Plan = {
    kind: 'aggregate',
    input: assignments.length > 0 ? { kind: 'project', input, assignments } : input,
    keys: assignments.map(({ column }) => column),
    calls: [{ column: rows, name: 'count', args: [], distinct: false }],
  };
  const calls = ['sum', 'max'].map((name) => ({ column: newColumn(name), name, args: [rows], distinct: false }));
  return { kind: 'aggregate', input: partitions, keys: [], calls };
}

/** Reads the rows up to three times: to count them, to see how their values are spread, and to write them. */
export async function writeClustered(
  input: Plan,
  target: WriteTarget,
  clustering: Clustering,
  context: StatementContext,
): Promise<WrittenFile[]> {
  const builder = builderFor(input, clustering, context);
  const values = (plan: Plan) => withPrepared(plan, context, (ready) => context.engine.values(ready, context));
  const { columns, curve, directions, rowsPerFile } = clustering;
  const isCurved = curve !== 'linear' && columns.length > 1;
  context.activity.expectSteps('Count', ...(isCurved ? ['Sample'] : []), 'Cluster');
  const [rows = 0, mostRows = 0] = (await values(counting(input, target, builder))).flat().map(Number);
  context.log('INFO', `Clustering ${rows} rows by ${columns.map(({ name }) => name).join(', ')}: sampling`);
  const order = isCurved ? await orderWithinFiles({ input, rows, values }, clustering, builder) : columns;
  context.log('INFO', `Clustering: splitting into files of at most ${rowsPerFile} rows, and writing`);

  const { plan, file } = withFileNumbers(input, target.partitionBy, clustering, mostRows, builder);
  const sortBy = sortKeys(order, directions);
  const split = { ...target, partitionBy: [...target.partitionBy, file], sortBy };
  const files = await withPrepared(plan, context, (ready) => context.engine.write(ready, split, context));
  context.log('INFO', `Clustering: wrote ${files.length} files`);
  if (clustering.fileNumber) return files;
  return files.map((written) => ({ ...written, partition: written.partition.slice(0, -1) }));
}
