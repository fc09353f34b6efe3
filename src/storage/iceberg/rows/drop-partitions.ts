// TRUNCATE and DROP PARTITION.
import { parseDate, parseTimestamp } from '../../../core/data/datetime.js';
import { STRING } from '../../../core/data/types.js';
import type { Value } from '../../../core/data/values.js';
import { ErrorCode, invalid, semanticError } from '../../../core/errors.js';
import { allOf, ALWAYS, anyOf, type Predicate } from '../../../core/filters/predicate.js';
import { constantSummary, mightMatch } from '../../../core/filters/pruner.js';
import { conjunction, literal, type Expr } from '../../../spi/expr.js';
import { projectOnto } from '../../../spi/plan.js';
import type { PlanRunner } from '../../../spi/row-changes.js';
import type { PartitionCondition, PartitionFilter } from '../../../spi/table-definition.js';
import { select, type Rows } from '../../plans.js';
import { transformOf } from '../ddl/layout.js';
import type { DataFile } from '../format/manifests.js';
import { partitioningOf, type PartitionField } from '../format/partitioning.js';
import { transformText } from '../format/transforms.js';
import { transformed } from '../write/data-writer.js';
import { removeFiles, rowChanger } from './row-changer.js';
import { RowWork, type ReadBranch } from './row-work.js';
import { rowIdentity } from './staged-changes.js';

const NANOS_PER_HOUR = 3_600_000_000_000n;

/** A condition on a field that some spec of the table has, with its value in the field's type. */
interface BoundCondition {
  readonly field: PartitionField;
  readonly operator: PartitionCondition['operator'];
  readonly value: Value;
}

/** Reads a value as SHOW PARTITIONS gives it. */
async function valueOf(
  text: string,
  { transform, type }: PartitionField,
  runner: PlanRunner,
): Promise<Value | undefined> {
  const [year = NaN, month = NaN] = /^\d{4}(-\d\d)?$/.test(text) ? text.split('-').map(Number) : [];
  if (transform.kind === 'year') return Number.isNaN(month) ? year - 1970 : undefined;
  if (transform.kind === 'month') return month >= 1 && month <= 12 ? (year - 1970) * 12 + month - 1 : undefined;
  if (transform.kind === 'day') return parseDate(text);
  if (transform.kind === 'hour') {
    const nanos = parseTimestamp(text.replace(/^(.{10})-(\d\d)$/, '$1 $2:00'));
    return nanos === undefined ? undefined : Number(nanos / NANOS_PER_HOUR);
  }
  const { plan } = select(
    { kind: 'values', columns: [], rows: [[]] },
    [runner.cast(literal(text, STRING), type)],
    runner,
  );
  return (await runner.values(plan))[0]?.[0] ?? undefined;
}

const isSameField = (a: PartitionField, b: PartitionField) =>
  a.source.field.id === b.source.field.id && transformText(a.transform) === transformText(b.transform);

async function bind(
  condition: PartitionCondition,
  { metadata, reader }: ReadBranch,
  runner: PlanRunner,
): Promise<BoundCondition> {
  const { column, operator } = condition;
  const [id, wanted] = [reader.fields.find(({ name }) => name === column)?.id, transformText(transformOf(condition))];
  const field = metadata['partition-specs']
    .flatMap((spec) => partitioningOf(metadata, spec['spec-id']))
    .find(({ source, transform, opaque }) => source.field.id === id && transformText(transform) === wanted && !opaque);
  if (!field)
    throw invalid(`The table is not partitioned by ${wanted === 'identity' ? column : `${wanted}(${column})`}`);
  if (wanted === 'identity' || condition.value === null) return { field, operator, value: condition.value };
  const value = await valueOf(String(condition.value), field, runner);
  if (value === undefined || Number.isNaN(value))
    throw invalid(`'${String(condition.value)}' is not a value of ${wanted}(${column})`);
  return { field, operator, value };
}

function predicateOf({ field, operator, value }: BoundCondition): Predicate {
  const column = { column: field.source.column.name, type: field.type };
  if (value === null) return { ...column, kind: operator === '=' ? 'is-null' : 'not-null' };
  return { ...column, kind: 'compare', operator: operator === '!=' ? '<>' : operator, value };
}

function rowCondition({ field, operator, value }: BoundCondition, rows: Rows, { call }: PlanRunner): Expr {
  const subject = transformed(field.transform, rows.column(field.source.column), call);
  if (value === null) return call(operator === '=' ? 'isnull' : 'isnotnull', subject);
  return call(operator, subject, literal(value, subject.type));
}

/** `mustExist` makes it an error that no partition passes. */
export async function dropPartitions(
  branch: ReadBranch,
  filters: readonly PartitionFilter[],
  mustExist: boolean,
  runner: PlanRunner,
): Promise<void> {
  const { reader, metadata } = branch;
  const bound = await Promise.all(
    filters.map((filter) => Promise.all(filter.map((each) => bind(each, branch, runner)))),
  );
  const onRows = (condition: BoundCondition) =>
    condition.field.transform.kind === 'identity' ? predicateOf(condition) : ALWAYS;
  const filter = reader.filter(anyOf(bound.map((conditions) => allOf(conditions.map(onRows)))));
  /** Undefined when the file is of a spec without the field, so that its rows may differ. */
  const holds = (condition: BoundCondition, file: DataFile) => {
    const position = partitioningOf(metadata, file.spec_id).findIndex((field) => isSameField(field, condition.field));
    return position < 0
      ? undefined
      : mightMatch(predicateOf(condition), () => constantSummary(file.partition[position] ?? null));
  };
  const passes = (file: DataFile, unknown: boolean) =>
    bound.some((all) => all.every((each) => holds(each, file) ?? unknown));
  const tasks = (await reader.files.tasks(filter, runner.signal)).filter(({ entry }) => passes(entry.data_file, true));
  if (mustExist && tasks.length === 0) throw semanticError(ErrorCode.partitionNotFound, 'Partition not found');
  await RowWork.run(branch, runner, async (work) => {
    if (tasks.every(({ entry }) => passes(entry.data_file, false))) return removeFiles(work, tasks, filter);
    const rows = work.scan(tasks);
    const condition = bound
      .map((conditions) => conjunction(conditions.map((each) => rowCondition(each, rows, runner))))
      .reduce((a, b) => runner.call('or', a, b));
    const identity = rowIdentity(metadata['format-version']).map((field) => rows.column(field));
    const plan = projectOnto(rows.where(condition).plan, identity);
    await rowChanger(branch).change({ operation: 'delete', plan, identity }, runner);
  });
}
