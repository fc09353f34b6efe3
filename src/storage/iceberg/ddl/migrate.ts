// CONVERT TO ICEBERG: describes a native table's files in a first snapshot, and leaves them where they are.
import {
  BIGINT,
  containsType,
  INT,
  isFloating,
  isPrimitive,
  isTimestamp,
  STRING,
  type Field,
} from '../../../core/data/types.js';
import { compareValues, type Value } from '../../../core/data/values.js';
import { executionError, invalid } from '../../../core/errors.js';
import { at, firstDuplicate, mapPages } from '../../../core/lists.js';
import { fullName } from '../../../core/names.js';
import { classify } from '../../../formats/hive-formats.js';
import type { PathGuard } from '../../../fs/path-guard.js';
import { ownsFiles, type Properties } from '../../../spi/catalog.js';
import { literal, type ColumnRef } from '../../../spi/expr.js';
import { DEFAULT_PARTITION } from '../../../spi/partition-values.js';
import type { AggregateCall } from '../../../spi/plan.js';
import type { PlanRunner } from '../../../spi/row-changes.js';
import { wholeTable, type FileLayout, type Split } from '../../../spi/scan.js';
import type { TableHandle } from '../../../spi/storage-handler.js';
import type { Container } from '../../../spi/versioned-files.js';
import type { ColumnStatistics } from '../../../spi/write.js';
import type { StorageContext } from '../../context.js';
import { countOf, scanSplits, select } from '../../plans.js';
import { nextVersion } from '../catalogs/metadata-files.js';
import { changedNothing } from '../catalogs/pointer.js';
import { newEntry } from '../entry.js';
import { Content, type DataFile } from '../format/manifests.js';
import { writeMetadataFile } from '../format/metadata-file.js';
import { currentSchema, MAIN, type TableMetadata } from '../format/metadata.js';
import { currentMapping, mappedNames, withMapping, withNames } from '../format/name-mapping.js';
import { tableFields, type TableField } from '../format/schema.js';
import { checkNewDirectories, directoriesOutside, withOuterDirectories } from '../outer-directories.js';
import { containerNamed } from '../scan/splits.js';
import { metricsModesOf, metricsOf } from '../write/metrics.js';
import { NewFiles } from '../write/new-files.js';
import { addSnapshot } from '../write/snapshots.js';
import { newMetadata } from './create.js';

const LOCATION: Field = { name: '$location', type: STRING };

interface Measured {
  readonly rows: number;
  readonly statistics: readonly (ColumnStatistics & { readonly checksum: Value | undefined })[];
}

async function listSplits(source: TableHandle, guard: PathGuard, { signal }: PlanRunner): Promise<readonly Split[]> {
  const columns = source.columns.map(({ name }) => name);
  const { splits, release } = await source.planScan(wholeTable(signal, columns));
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
  const casts = fields.map((field) => runner.cast(scan.column(field), field.type));
  // Bounds say nothing of nested values, and miss a shift that only some times get, as in a zone's summer.
  const hashes = casts.map((value) =>
    isPrimitive(value.type) && !isTimestamp(value.type) ? literal(0, INT) : runner.call('hash', value),
  );
  const { plan: input, columns } = select(scan.plan, [scan.column(LOCATION), ...casts, ...hashes], runner);
  const aggregate = (name: string, column: ColumnRef, type = column.type): AggregateCall => ({
    column: runner.newColumn(name, type),
    name,
    args: [column],
    distinct: false,
  });
  const calls = fields.flatMap((_, i) => {
    const [column, hash] = [at(columns, 1 + i), at(columns, 1 + fields.length + i)];
    const bounded = isPrimitive(column.type) ? column : hash;
    return [
      countOf([column], runner),
      aggregate('min', bounded),
      aggregate('max', bounded),
      aggregate('sum', hash, BIGINT),
    ];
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
        const [present, lower, upper, checksum] = cells.slice(i * 4, i * 4 + 4).map((cell) => cell ?? undefined);
        // NaN is the greatest value, and hides the greatest number.
        const bounds = isPrimitive(type) &&
          !Number.isNaN(upper) && { lower, upper, nans: isFloating(type) ? 0 : undefined };
        return { path: [name], values: rows, nulls: rows - Number(present), ...bounds, checksum };
      });
      return [location, { rows, statistics }];
    }),
  );
}

function differingColumn(
  native: Measured,
  iceberg: Measured | undefined,
  fields: readonly TableField[],
): TableField | undefined {
  return fields.find((_, i) => {
    const [a, b] = [at(native.statistics, i), iceberg?.statistics[i]];
    const facts = ['values', 'nulls', 'lower', 'upper', 'checksum'] as const;
    return facts.some((fact) => compareValues(a[fact] ?? '', b?.[fact] ?? '') !== 0);
  });
}

/** U+FFFD in a bound may stand for bytes that are not UTF-8, which sort elsewhere. */
function withTrueBounds({ lower, upper, ...counts }: ColumnStatistics): ColumnStatistics {
  const isDoubtful = [lower, upper].some((bound) => typeof bound === 'string' && bound.includes('\ufffd'));
  return isDoubtful ? counts : { ...counts, lower, upper };
}

/** Reads the files both ways, since Iceberg finds columns by name alone, and converts no types, zones or calendars. */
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
  const modeOf = metricsModesOf(metadata);
  return splits.flatMap(({ location, bytes, layout, constants }) => {
    const [before, after] = [native.get(location), iceberg.get(location)];
    const differing = before && differingColumn(before, after, fields);
    if (differing) {
      const advice = 'Copy the table with CREATE TABLE … STORED BY ICEBERG AS SELECT.';
      const cause = containsType(differing.type, isTimestamp)
        ? ", as it does not shift a timestamp to its writer's zone, or keep nanoseconds"
        : '';
      throw invalid(
        `Iceberg would read other values for the column ${differing.name} in ${location}${cause}. ${advice}`,
      );
    }
    if (!after) return [];
    const statistics = after.statistics.filter((_, i) => isPrimitive(at(fields, i).type)).map(withTrueBounds);
    return {
      content: Content.data,
      file_path: location,
      file_format: containerOf(layout).toUpperCase(),
      spec_id: 0,
      partition: source.table.partitionColumns.map(({ name }) => constants?.get(name) ?? null),
      ...metricsOf({ rows: after.rows, bytes, statistics }, fields, modeOf),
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
  const indexed = (source.table.kind === 'index' ? source.table : (await catalog.indexesOf(source.table))[0])?.index;
  if (indexed) throw invalid(`${fullName(source.table)} cannot be converted. Drop its index ${indexed.name} first.`);
  const properties = new Map([...source.table.properties, ...given, ['MIGRATED_TO_ICEBERG', 'true']]);
  const table = { ...source.table, handler, properties };
  const fileFormat = given.get('write.format.default') ?? containerNamed(classify(storage).container);
  const empty = newMetadata(
    { table, partitionColumns, partitionTransforms: [], fileFormat, settings: runner.settings },
    true,
  );
  const base = withMapping(empty, currentMapping(withMapping(empty, '[]')));
  const splits = await listSplits(source, guard, runner);
  if (splits.some(({ isBorrowed }) => isBorrowed))
    throw invalid(`${fullName(table)} cannot be converted, since it reads files through a pattern or a manifest`);
  const shared = firstDuplicate(splits.map(({ location }) => location));
  if (shared !== undefined)
    throw invalid(
      `Two partitions of the table ${fullName(table)} share ${shared}, and in Iceberg a file has one partition`,
    );
  const outside = directoriesOutside(
    splits.map(({ location }) => location),
    [table.location],
  );
  const checkDirectories = async () => {
    await checkNewDirectories(table, base, undefined, catalog);
    for (const each of [table.location, ...outside]) await catalog.ownership.checkAdoptable(table, each);
  };
  await checkDirectories();
  const added = await describeFiles(source, splits, base, runner);
  // Until the commit the table is native, and would take files in any visible directory for its data.
  const directory = `${base.location}/_migration`;
  const staged = { ...base, properties: { 'write.metadata.path': directory } };
  await NewFiles.during({ table, metadata: staged, context }, async (files) => {
    const now = base['last-updated-ms'];
    const metadata =
      added.length > 0 ? await addSnapshot(base, MAIN, { operation: 'append', added }, { files, now }) : base;
    runner.beginCommit();
    const version = nextVersion(metadata, undefined, files.id, directory);
    await writeMetadataFile(files.adopt(version.location), metadata, fileStore);
    await files.prepareCommit();
    const spelled = (some: readonly Split[]) => JSON.stringify(some.map((split) => [split.location, split.bytes]));
    const entry = withOuterDirectories(newEntry(table, version), outside, ownsFiles(source.table));
    const convert = async () => {
      await checkDirectories();
      const hasSameFiles = spelled(await listSplits(source, guard, runner)) === spelled(splits);
      const isConverted = await catalog.tryUpdate(
        source.table,
        (current) => (hasSameFiles && current.version === table.version ? entry : undefined),
        (current) => ({
          partitions: { drop: mapPages(catalog.partitions(current), (page) => page.map(({ name }) => name)) },
        }),
      );
      if (!isConverted) throw executionError(`The table ${fullName(table)} changed while it was being converted`);
    };
    await catalog
      .withLock(table, () => catalog.pathLocks.run([table.location, ...outside], convert))
      .catch((error: unknown) => {
        if (!changedNothing(error)) files.keepInDoubt();
        throw error;
      });
    files.keep();
  });
}
