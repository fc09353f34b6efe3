// INSERT into a native table.
import { isDeepStrictEqual } from 'node:util';
import { executionError, invalid, semanticError } from '../../core/errors.js';
import { at, groupBy, mapConcurrently } from '../../core/lists.js';
import { INT, sameType } from '../../core/data/types.js';
import { classify } from '../../formats/hive-formats.js';
import { flush } from '../../fs/durable.js';
import { isRemote } from '../../fs/location.js';
import { allColumns, type Table } from '../../spi/catalog.js';
import { literal } from '../../spi/expr.js';
import type { PendingWrite, WriteRequest, WriteTarget, WrittenFile } from '../../spi/write.js';
import { partitionLimit } from '../partition-limit.js';
import { writtenFileName } from './data-files.js';
import { findPartition, holderFor, partitionIndex } from './holders.js';
import { install, uploadAhead, type Delivery } from './install.js';
import { effectiveStorage, haveSameBuckets, haveSameFormat, isPartition, storageOf, type Holder } from './layouts.js';
import { isSet } from './ownership.js';
import { partitionText } from './partition-values.js';
import { nameOf, type NativeStore } from './store.js';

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

/** `format` is the table or partition whose storage and buckets the files get. */
function targetOf(table: Table, format: Holder, fixedCount: number, request: WriteRequest) {
  const names = allColumns(table).map(({ name }) => name);
  const column = (name: string) => at(request.columns, names.indexOf(name));
  const { buckets } = format;
  const version = table.properties.get('bucketing_version') === '2' ? 2 : 1;
  const bucket =
    buckets &&
    request.call('bucket_number', literal(version, INT), literal(buckets.count, INT), ...buckets.columns.map(column));
  return {
    columns: table.columns.map(({ name }) => ({ name, expr: column(name) })),
    partitionBy: [...request.columns.slice(table.columns.length + fixedCount), ...(bucket ? [bucket] : [])],
    sortBy: buckets?.sortedBy.map((key) => ({ ...key, expr: column(key.column) })) ?? [],
  } satisfies Omit<WriteTarget, 'directory' | 'output'>;
}

/** Whether `holder` would read files as they were meant that have the columns of `table` in the storage of `format`. */
function canRead(holder: Holder, table: Table, format: Holder): boolean {
  const typesMatter = classify(storageOf(format)).encoding === 'binary';
  const typesAgree = holder.columns.every(({ type }, i) => sameType(type, table.columns[i]?.type ?? type));
  return haveSameFormat(holder, format) && (typesAgree || !typesMatter);
}

/** The holder as it is once it has the new files. As in Hive, a partition keeps its columns. */
async function receiving(holder: Holder, table: Table, format: Holder, overwrite: boolean, store: NativeStore) {
  const keepsFiles = async () => !overwrite && (await store.dataFiles(holder.location)).length > 0;
  if (isSet(table.properties, 'immutable') && (await keepsFiles()))
    throw semanticError(IMMUTABLE, `Inserting into a non-empty immutable table is not allowed ${nameOf(table)}`);
  const isReadable = canRead(holder, table, format);
  if (isReadable && haveSameBuckets(holder, format)) return holder;
  if (!isPartition(holder)) throw executionError(`The table ${nameOf(table)} was altered while the statement ran`);
  if (!(await keepsFiles())) {
    const adopted = { ...holder, storage: format.storage, buckets: format.buckets };
    return canRead(adopted, table, format) ? adopted : { ...adopted, columns: table.columns };
  }
  // Files bucketed in two ways are not bucketed.
  if (isReadable) return { ...holder, buckets: undefined };
  throw executionError(
    `The partition ${holder.name} is stored otherwise than the rest of ${nameOf(table)}. Overwrite it, or name it in full in the PARTITION clause.`,
  );
}

const isRecorded = (holder: Holder, table: Table, { catalog }: NativeStore) =>
  !isPartition(holder) || isDeepStrictEqual(holder, catalog.partition(table, holder.name));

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
  const named = dynamic.length === 0 && fixed.length > 0 ? findPartition(table, fixed, store) : undefined;
  const format = named && !overwrite && !haveSameFormat(named, table) ? named : table;
  const target = targetOf(table, format, fixed.length, request);
  const output = { format: 'hive', storage: await effectiveStorage(table, format, store.fileStore) } as const;

  const limit = partitionLimit('hive.exec.max.dynamic.partitions', settings, dynamic.length);
  const defaultName = settings.text('hive.exec.default.partition.name');
  const valuesOf = (file: WrittenFile) => [
    ...fixed,
    ...dynamic.map(({ type }, i) => partitionText(at(file.partition, i), type, defaultName)),
  ];
  const staged = (file: WrittenFile) => ({
    ...file,
    name: writtenFileName(file, Number(file.partition[dynamic.length] ?? 0)),
  });
  const deliveries = async (current: Table, files: readonly WrittenFile[]): Promise<Delivery[]> => {
    if (ifNotExists && fixed.length > 0 && findPartition(current, fixed, store)) return [];
    const groups =
      dynamic.length > 0 ? [...groupBy(files, (file) => JSON.stringify(valuesOf(file))).values()] : [files];
    limit.check(groups.length);
    return mapConcurrently(groups, async (group) => {
      const holder = holderFor(current, group[0] ? valuesOf(group[0]) : fixed, store);
      return { holder: await receiving(holder, table, format, overwrite, store), files: group.map(staged), overwrite };
    });
  };

  const transaction = store.begin();
  const close = () => store.close(transaction);
  try {
    const directory = await store.stage(table, transaction);
    const commit = async (files: readonly WrittenFile[]) => {
      const latest = store.current(table);
      if (isRemote(latest.location)) await uploadAhead(await deliveries(latest, files), transaction);
      else await mapConcurrently(files, (file) => flush(file.path));
      await store.commit(transaction, async () => {
        const current = store.current(table);
        await precondition?.();
        const planned = await deliveries(current, files);
        transaction.changesOnlyStatistics =
          !precondition &&
          planned.every(({ holder }) => !isRemote(holder.location) && isRecorded(holder, current, store));
        return install(current, planned, transaction, store);
      });
    };
    return { target: { ...target, output, directory, partitionLimit: limit }, commit, close };
  } catch (error) {
    await close();
    throw error;
  }
}
