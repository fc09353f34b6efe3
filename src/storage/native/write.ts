// INSERT into a native table.
import { isDeepStrictEqual } from 'node:util';
import { INT, sameType } from '../../core/data/types.js';
import { executionError, invalid, semanticError } from '../../core/errors.js';
import { at, groupBy, mapConcurrently } from '../../core/lists.js';
import { refusalProblem, type Settings } from '../../core/settings/settings.js';
import { Pacer } from '../../core/runtime/pacer.js';
import { classify, hasManifests } from '../../formats/hive-formats.js';
import { flush } from '../../fs/durable.js';
import { supports } from '../../fs/schemes.js';
import { allColumns, isSet, nameOf, type Table } from '../../spi/catalog.js';
import { literal } from '../../spi/expr.js';
import { isPartition, storageOf, type TableOrPartition } from '../../spi/native-tables.js';
import { partitionIndex, partitionText } from '../../spi/partition-values.js';
import { bucketingVersion } from '../../spi/table-definition.js';
import type { PendingWrite, WriteRequest, WriteTarget, WrittenFile } from '../../spi/write.js';
import { partitionLimit } from '../partition-limit.js';
import { writtenFileName } from './data-files.js';
import { install, uploadAhead, type Delivery } from './install.js';
import { effectiveStorage, haveSameBuckets, haveSameFormat } from './layouts.js';
import { findPartition, partFor } from './partition-lookup.js';
import type { NativeStore } from './store.js';

const DYNAMIC_BEFORE_STATIC = 10094;
const DYNAMIC_DISABLED = 10095;
const DYNAMIC_STRICT = 10096;
const IMMUTABLE = 10256;

/** The text of the leading partition values that the statement fixes. */
function staticValues(table: Table, { partition, settings }: WriteRequest): string[] {
  for (const column of partition.keys()) partitionIndex(table, column);
  const given = table.partitionColumns.map(({ name, type }) => {
    const value = partition.get(name);
    return value === undefined ? undefined : partitionText(value, type);
  });
  const fixed = given.filter((text) => text !== undefined);
  if (fixed.length === given.length) return fixed;
  if (given.indexOf(undefined) < fixed.length)
    throw semanticError(DYNAMIC_BEFORE_STATIC, 'Dynamic partition cannot be the parent of a static partition');
  if (!settings.flag('hive.exec.dynamic.partition')) {
    const problem = 'Dynamic partition is disabled. Set hive.exec.dynamic.partition=true or give the partition values';
    throw semanticError(DYNAMIC_DISABLED, problem);
  }
  if (fixed.length === 0 && settings.text('hive.exec.dynamic.partition.mode').toLowerCase() === 'strict') {
    const problem = 'Dynamic partition strict mode requires at least one static partition column.';
    throw semanticError(DYNAMIC_STRICT, `${problem} To turn this off set hive.exec.dynamic.partition.mode=nonstrict`);
  }
  return fixed;
}

/** A table may have the settings of ORC and Parquet as properties. Its columns must not be written in the clear. */
function refuseColumnEncryption(properties: ReadonlyMap<string, string>, settings: Settings): void {
  for (const [key, value] of properties) {
    const problem = /^(orc|parquet)\./.test(key) ? refusalProblem(key, value, settings) : undefined;
    if (problem) throw invalid(problem);
  }
}

/** `format` is the table or partition whose storage and buckets the files get. */
function targetOf(table: Table, format: TableOrPartition, fixedCount: number, request: WriteRequest) {
  const names = allColumns(table).map(({ name }) => name);
  const column = (name: string) => at(request.columns, names.indexOf(name));
  const { buckets } = format;
  const version = bucketingVersion(table.properties);
  const bucket =
    buckets &&
    request.call('bucket_number', literal(version, INT), literal(buckets.count, INT), ...buckets.columns.map(column));
  return {
    columns: table.columns.map(({ name }) => ({ name, expr: column(name) })),
    partitionBy: [...request.columns.slice(table.columns.length + fixedCount), ...(bucket ? [bucket] : [])],
    sortBy: buckets?.sortedBy.map((key) => ({ ...key, expr: column(key.column) })) ?? [],
  } satisfies Omit<WriteTarget, 'directory' | 'output'>;
}

/** Whether `part` would read files as they were meant that have the columns of `table` in the storage of `format`. */
function canRead(part: TableOrPartition, table: Table, format: TableOrPartition): boolean {
  const typesMatter = classify(storageOf(format)).encoding === 'binary';
  const typesAgree = part.columns.every(({ type }, i) => sameType(type, table.columns[i]?.type ?? type));
  return haveSameFormat(part, format) && (typesAgree || !typesMatter);
}

/** The part as it is once it has the new files. As in Hive, a partition keeps its columns. */
async function receiving(
  part: TableOrPartition,
  table: Table,
  format: TableOrPartition,
  overwrite: boolean,
  store: NativeStore,
) {
  const keepsFiles = async () => !overwrite && (await store.dataFiles(part.location)).length > 0;
  if (isSet(table.properties, 'immutable') && (await keepsFiles()))
    throw semanticError(IMMUTABLE, `Inserting into a non-empty immutable table is not allowed ${nameOf(table)}`);
  const isReadable = canRead(part, table, format);
  if (isReadable && haveSameBuckets(part, format)) return part;
  if (!isPartition(part)) throw executionError(`The table ${nameOf(table)} was altered while the statement ran`);
  if (!(await keepsFiles())) {
    const adopted = { ...part, storage: format.storage, buckets: format.buckets };
    return canRead(adopted, table, format) ? adopted : { ...adopted, columns: table.columns };
  }
  // Files bucketed in two ways are not bucketed.
  if (isReadable) return { ...part, buckets: undefined };
  throw executionError(
    `The partition ${part.name} is stored otherwise than the rest of ${nameOf(table)}. Overwrite it, or name it in full in the PARTITION clause.`,
  );
}

const isRecorded = async (part: TableOrPartition, table: Table, { catalog }: NativeStore) =>
  !isPartition(part) || isDeepStrictEqual(part, await catalog.partition(table, part.name));

/** `precondition` runs as part of the commit, and stops it by throwing. */
export async function beginWrite(
  table: Table,
  request: WriteRequest,
  store: NativeStore,
  precondition?: () => Promise<void>,
): Promise<PendingWrite> {
  const { overwrite, ifNotExists, settings } = request;
  const fixed = staticValues(table, request);
  const dynamic = table.partitionColumns.slice(fixed.length);
  if (ifNotExists && dynamic.length > 0) throw invalid('Dynamic partitions do not support IF NOT EXISTS');
  const named = dynamic.length === 0 && fixed.length > 0 ? await findPartition(table, fixed, store) : undefined;
  const format = named && !overwrite && !haveSameFormat(named, table) ? named : table;
  if (hasManifests(storageOf(format)) && classify(storageOf(format)).container !== 'text')
    throw invalid(`The files of ${nameOf(table)} are manifests. Use LOAD DATA to add one.`);
  const target = targetOf(table, format, fixed.length, request);
  const output = { format: 'hive', storage: await effectiveStorage(table, format, store.fileStore) } as const;
  refuseColumnEncryption(output.storage.properties, settings);

  const limit = partitionLimit('hive.exec.max.dynamic.partitions', settings, dynamic.length);
  const defaultName = settings.text('hive.exec.default.partition.name');
  const valuesOf = (file: WrittenFile) => [
    ...fixed,
    ...dynamic.map(({ type }, i) => partitionText(at(file.partition, i), type, defaultName)),
  ];
  const staged = (file: WrittenFile) => ({
    ...file,
    name: writtenFileName(file, Number(file.partition[dynamic.length] ?? 0), settings),
  });
  const deliveries = async (current: Table, files: readonly WrittenFile[]): Promise<Delivery[]> => {
    if (ifNotExists && fixed.length > 0 && (await findPartition(current, fixed, store))) return [];
    const groups =
      dynamic.length > 0 ? [...groupBy(files, (file) => JSON.stringify(valuesOf(file))).values()] : [files];
    limit.check(groups.length);
    return new Pacer().mapConcurrently(groups, async (group) => {
      const part = await partFor(current, group[0] ? valuesOf(group[0]) : fixed, store);
      return { part: await receiving(part, table, format, overwrite, store), files: group.map(staged), overwrite };
    });
  };

  const transaction = store.begin();
  const close = () => store.close(transaction);
  try {
    const directory = await store.stage(table, transaction);
    const commit = async (files: readonly WrittenFile[]) => {
      if (supports(table.location, 'atomic-rename')) await mapConcurrently(files, (file) => flush(file.path));
      else await uploadAhead(await deliveries(await store.catalog.current(table), files), transaction);
      await store.commit(table, transaction, async (current) => {
        const planned = await deliveries(current, files);
        const change = await install(current, planned, transaction, store);
        await precondition?.();
        const [only, other] = planned.map(({ part }) => part);
        if (only && !other && !precondition && supports(only.location, 'atomic-rename'))
          transaction.changesOnlyStatistics = await isRecorded(only, current, store);
        return change;
      });
    };
    return { target: { ...target, output, directory, partitionLimit: limit }, commit, close };
  } catch (error) {
    await close();
    throw error;
  }
}
