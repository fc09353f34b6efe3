// CONVERT TO ICEBERG: describes a native table's files in a first snapshot, and leaves them where they are.
import { isDeepStrictEqual } from 'node:util';
import { executionError, invalid } from '../../../core/errors.js';
import { at } from '../../../core/lists.js';
import { fullName } from '../../../core/names.js';
import { ALWAYS } from '../../../core/filters/predicate.js';
import { isFloating, isPrimitive, isTimestamp, STRING, type Field } from '../../../core/data/types.js';
import { compareValues, type Value } from '../../../core/data/values.js';
import { classify } from '../../../formats/hive-formats.js';
import { DEFAULT_PARTITION } from '../../native/partition-values.js';
import type { PathGuard } from '../../../fs/path-guard.js';
import type { Properties, Table } from '../../../spi/catalog.js';
import type { AggregateCall } from '../../../spi/plan.js';
import type { PlanRunner } from '../../../spi/row-changes.js';
import type { FileLayout, Split } from '../../../spi/scan.js';
import type { TableHandle } from '../../../spi/storage-handler.js';
import type { Container } from '../../../spi/versioned-files.js';
import type { ColumnStatistics } from '../../../spi/write.js';
import type { StorageContext } from '../../context.js';
import { nextVersion } from '../catalogs/metadata-files.js';
import { newEntry } from '../entry.js';
import { writeMetadataFile } from '../format/metadata-file.js';
import { Content, type DataFile } from '../format/manifests.js';
import { currentSchema, MAIN, type TableMetadata } from '../format/metadata.js';
import { mappedNames, mappingOf, NAME_MAPPING, withNames } from '../format/name-mapping.js';
import { tableFields, type TableField } from '../format/schema.js';
import { countOf, scanSplits, select } from '../../plans.js';
import { containerNamed } from '../scan/splits.js';
import { metricsOf } from '../write/metrics.js';
import { NewFiles } from '../write/new-files.js';
import { addSnapshot } from '../write/snapshots.js';
import { newMetadata } from './create.js';

const LOCATION: Field = { name: '$location', type: STRING };

interface Measured {
  readonly rows: number;
  readonly statistics: readonly ColumnStatistics[];
}

async function listSplits(source: TableHandle, guard: PathGuard, { signal }: PlanRunner): Promise<readonly Split[]> {
  const columns = source.columns.map(({ name }) => name);
  const selectPartitions = (_: unknown, partitions: readonly unknown[]) => Promise.resolve(partitions.map(() => true));
  const { splits, release } = await source.planScan({ columns, predicate: ALWAYS, selectPartitions, signal });
  release?.();
  // A split's path may be a copy that lasts only until the release.
  return splits
    .filter(({ bytes }) => bytes > 0)
    .map((split) => ({
      ...split,
      path: guard.readable(split.location),
      constants: new Map(
        [...(split.constants ?? [])].map(([name, value]) => [name, value === DEFAULT_PARTITION ? null : value]),
      ),
    }));
}

const containerOf = (layout: FileLayout) =>
  containerNamed(layout.format === 'hive' ? classify(layout.storage).container : layout.format);

/** The counts and bounds of each file that has rows, by its location. The files have `stored` for `fields`. */
async function measure(
  source: TableHandle,
  splits: readonly Split[],
  stored: readonly Field[],
  fields: readonly TableField[],
  runner: PlanRunner,
): Promise<Map<Value, Measured>> {
  const located = splits.map((split) => ({
    ...split,
    constants: new Map(split.constants).set(LOCATION.name, split.location),
  }));
  const scan = scanSplits(source, located, [LOCATION, ...stored], runner);
  const casts = fields.map((field) =>
    isPrimitive(field.type) ? runner.cast(scan.column(field), field.type) : scan.column(field),
  );
  const { plan: input, columns } = select(scan.plan, [scan.column(LOCATION), ...casts], runner);
  const calls = columns.slice(1).flatMap((column): AggregateCall[] => {
    const bound = (name: string) => ({
      column: runner.newColumn(name, column.type),
      name,
      args: [column],
      distinct: false,
    });
    const count = () => countOf([column], runner);
    return isPrimitive(column.type) ? [count(), bound('min'), bound('max')] : [count(), count(), count()];
  });
  const results = await runner.values({
    kind: 'aggregate',
    input,
    keys: columns.slice(0, 1),
    calls: [countOf([], runner), ...calls],
  });
  return new Map(
    results.map(([location = null, count, ...cells]) => {
      const rows = Number(count);
      const statistics = fields.map(({ name, type }, i) => {
        const [present, lower, upper] = cells.slice(i * 3).map((cell) => cell ?? undefined);
        // NaN is the greatest value, and hides the greatest number.
        const bounds = isPrimitive(type) &&
          !Number.isNaN(upper) && { lower, upper, nans: isFloating(type) ? 0 : undefined };
        return { path: [name], values: rows, nulls: rows - Number(present), ...bounds };
      });
      return [location, { rows, statistics }];
    }),
  );
}

/** Hive may read a Parquet timestamp in its writer's zone, and Iceberg never does, so those are only counted. */
function differingColumn(
  native: Measured,
  iceberg: Measured | undefined,
  fields: readonly TableField[],
): TableField | undefined {
  return fields.find(({ type }, i) => {
    const [a, b] = [at(native.statistics, i), iceberg?.statistics[i]];
    const isSame = (bound: 'lower' | 'upper') => compareValues(a[bound] ?? '', b?.[bound] ?? '') === 0;
    return (
      a.values !== b?.values || a.nulls !== b?.nulls || !(isTimestamp(type) || (isSame('lower') && isSame('upper')))
    );
  });
}

/** Reads the files both ways, since Iceberg finds columns by name alone and converts no types. */
async function describeFiles(
  source: TableHandle,
  splits: readonly Split[],
  metadata: TableMetadata,
  runner: PlanRunner,
): Promise<DataFile[]> {
  const names = mappedNames(metadata.properties);
  const fields = tableFields(currentSchema(metadata)).map((field) => withNames(field, names));
  const layouts = new Map<Container, FileLayout>();
  const asIceberg = splits.map((split) => {
    const container = containerOf(split.layout);
    const layout = layouts.get(container) ?? { format: 'by-id', container, fields };
    layouts.set(container, layout);
    return { ...split, layout };
  });
  const native = await measure(source, splits, source.columns, fields, runner);
  const iceberg = await measure(source, asIceberg, fields, fields, runner);
  return splits.flatMap(({ location, bytes, layout, constants }) => {
    const [before, after] = [native.get(location), iceberg.get(location)];
    const differing = before && differingColumn(before, after, fields);
    if (differing) {
      const advice = 'Copy the table with CREATE TABLE … STORED BY ICEBERG AS SELECT.';
      throw invalid(`Iceberg would read other values for the column ${differing.name} in ${location}. ${advice}`);
    }
    if (!after) return [];
    const statistics = after.statistics.filter((_, i) => isPrimitive(at(fields, i).type));
    return {
      content: Content.data,
      file_path: location,
      file_format: containerOf(layout).toUpperCase(),
      spec_id: 0,
      partition: source.table.partitionColumns.map(({ name }) => constants?.get(name) ?? null),
      ...metricsOf({ rows: after.rows, bytes, statistics }, fields, metadata.properties),
    };
  });
}

export async function migrate(
  source: TableHandle,
  given: Properties,
  handler: string,
  context: StorageContext,
  runner: PlanRunner,
): Promise<void> {
  const { catalog, guard, fileStore } = context;
  const { storage, partitionColumns, temporaryIn } = source.table;
  if (!storage || temporaryIn)
    throw invalid(`Only a lasting native table can be converted, and ${fullName(source.table)} is not one`);
  const indexed = source.table.index ?? catalog.indexesOf(source.table)[0]?.index;
  if (indexed) throw invalid(`${fullName(source.table)} cannot be converted. Drop its index ${indexed.name} first.`);
  const properties = new Map([...source.table.properties, ...given, ['MIGRATED_TO_ICEBERG', 'true']]);
  const table = { ...source.table, handler, properties };
  const fileFormat = given.get('write.format.default') ?? containerNamed(classify(storage).container);
  const empty = newMetadata(
    { table, partitionColumns, partitionTransforms: [], fileFormat, settings: runner.settings },
    true,
  );
  const mapping = JSON.stringify(mappingOf(tableFields(currentSchema(empty))));
  const base = { ...empty, properties: { ...empty.properties, [NAME_MAPPING]: mapping } };
  const splits = await listSplits(source, guard, runner);
  const added = await describeFiles(source, splits, base, runner);
  // Until the commit the table is native, and would take files in any visible directory for its data.
  const directory = `${base.location}/_migration`;
  const staged = { ...base, properties: { 'write.metadata.path': directory } };
  await NewFiles.during({ table, metadata: staged, context }, async (files) => {
    const now = base['last-updated-ms'];
    const metadata =
      added.length > 0 ? await addSnapshot(base, MAIN, { operation: 'append', added }, { files, now }) : base;
    runner.beginCommit();
    const version = nextVersion(metadata, undefined, directory, files.id);
    await writeMetadataFile(files.adopt(version.location), metadata, fileStore);
    await files.prepareCommit();
    const spelled = (some: readonly Split[]) => JSON.stringify(some.map((split) => [split.location, split.bytes]));
    // A write that the listing misses has changed the statistics by the time that it is acknowledged.
    const recorded = () => [catalog.table(table), catalog.partitions(table)];
    const beforeListing = recorded();
    const hasSameFiles = spelled(await listSplits(source, guard, runner)) === spelled(splits);
    catalog.atomically(() => {
      const isUnchanged = hasSameFiles && isDeepStrictEqual(recorded(), beforeListing);
      catalog.dropPartitions(
        table,
        catalog.partitions(table).map(({ name }) => name),
      );
      const entry = newEntry(table, version);
      const isSame = ({ id, storage }: Table) => isUnchanged && id === table.id && storage !== undefined;
      if (!catalog.updateTable(table, (current) => (isSame(current) ? entry : undefined))) {
        throw executionError(`The table ${fullName(table)} changed while it was being converted`);
      }
    });
    files.keep();
  });
}
