// ANALYZE, and the rewriting of files in place.
import { typeName } from '../../core/data/types.js';
import { executionError, invalid } from '../../core/errors.js';
import { at, sumOf } from '../../core/lists.js';
import { Pacer } from '../../core/runtime/pacer.js';
import { classify, hasManifests } from '../../formats/hive-formats.js';
import type { Table } from '../../spi/catalog.js';
import { storageOf, type Rewrite, type RowCounter, type TableOrPartition } from '../../spi/native-tables.js';
import { filterOf, keyTexts, type PartitionKey } from '../../spi/partition-values.js';
import type { PlanRunner } from '../../spi/row-changes.js';
import { listedAmounts, withAmounts } from '../../spi/statistics.js';
import type { PartitionFilter } from '../../spi/table-definition.js';
import { recording } from './entry-changes.js';
import { NativeHandle } from './handle.js';
import { haveSameFormat } from './layouts.js';
import { selectParts } from './partition-lookup.js';
import { refusePattern, sourceFiles } from './sources.js';
import type { NativeStore } from './store.js';
import { beginWrite } from './write.js';

export async function analyze(
  table: Table,
  filter: PartitionFilter,
  runner: PlanRunner,
  store: NativeStore,
  countRows?: RowCounter,
): Promise<void> {
  const list = (part: TableOrPartition) => sourceFiles(table, part, store);
  const pacer = new Pacer();
  const counted = countRows ? await selectParts(table, filter, store) : [];
  const listings = new Map<string, string>();
  await pacer.mapConcurrently(counted, async (part) => listings.set(part.name, JSON.stringify(await list(part))));
  const counts = await countRows?.(new NativeHandle(table, store, counted));
  runner.beginCommit();
  await store.change(table, async (current) => {
    const parts = await pacer.mapConcurrently(await selectParts(current, filter, store), async (part) => {
      const files = await list(part);
      const amounts = listedAmounts(files, part.properties);
      // A count says nothing about files that have changed since.
      const isCounted = listings.get(part.name) === JSON.stringify(files);
      // A manifest may list a file twice, and its count then has both readings.
      const locations = [...new Set(files.map(({ location }) => location))];
      const rows = isCounted ? sumOf(locations, (location) => counts?.get(location) ?? 0) : amounts.rows;
      return { ...part, properties: withAmounts(part.properties, { ...amounts, rows }) };
    });
    return recording(parts);
  });
}

const columnTypes = ({ columns }: TableOrPartition) => columns.map(({ type }) => typeName(type)).join();

export async function beginRewrite(table: Table, key: PartitionKey, store: NativeStore): Promise<Rewrite> {
  keyTexts(table, key);
  const part = at(await selectParts(table, filterOf(key), store), 0);
  await refusePattern(table, part.location, store);
  if (hasManifests(storageOf(part))) throw invalid('The files that a manifest lists cannot be rewritten');
  // Text may hold what its columns don't show, and rewriting would lose that.
  if (!['orc', 'rc', 'parquet'].includes(classify(storageOf(part)).container))
    throw invalid('Only ORC, RCFile and Parquet files can be rewritten in place. Use INSERT OVERWRITE for others.');
  if (!haveSameFormat(part, table) || columnTypes(part) !== columnTypes(table))
    throw invalid(`The partition ${part.name} differs from its table in format or columns. Use INSERT OVERWRITE.`);
  const list = () => store.dataFiles(part.location);
  const before = await store.catalog.pathLocks.run([part.location], list);
  const checkUnchanged = async () => {
    if (JSON.stringify(await list()) !== JSON.stringify(before))
      throw executionError(`${part.name} was written to while it was being rewritten, so it is left as it is`);
  };
  return {
    fileCount: before.length,
    source: new NativeHandle(table, store, [part]),
    async begin(request) {
      const write = await beginWrite(table, request, store, checkUnchanged);
      return { ...write, target: { ...write.target, isRewrite: true } };
    },
  };
}
