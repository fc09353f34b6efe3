// The automatic route: a scan asks an index where its rows are.
import { STRING } from '../../core/data/types.js';
import { messageOf } from '../../core/errors.js';
import { mapConcurrently, sumOf } from '../../core/lists.js';
import type { Settings } from '../../core/settings/settings.js';
import type { IndexTable, Table } from '../../spi/catalog.js';
import { conjunction, type ColumnRef, type Expr } from '../../spi/expr.js';
import type { ScanLookup, ScanPlan, Split } from '../../spi/scan.js';
import type { IndexedFile } from '../../spi/server-state.js';
import type { NativeStore } from '../native/store.js';
import { keepsEveryKey, keyColumnsOf } from './definitions.js';
import { onKeys, promiseOf } from './key-conditions.js';
import { narrowed } from './narrowing.js';
import { BUCKET_NAME, gatherHits, OFFSETS, scanOfSplits, withSplits } from './plans.js';
import { buildOf, stamper } from './stamps.js';

// Fetching a hit costs about as much as scanning this many bytes.
const BYTES_PER_HIT = 8192;
const [HITS_ALWAYS_TAKEN, MAX_HITS] = [1000, 200_000];
const MAX_SHARE_OF_TEXT = 0.25;
/** No column of a table has upper-case letters. */
const BUILD = 'BUILD';

export interface IndexedScan {
  readonly table: Table;
  readonly whole: ScanPlan;
  readonly lookup: ScanLookup;
  readonly store: NativeStore;
  readonly settings: Settings;
  readonly signal: AbortSignal;
}

interface Candidate {
  readonly index: IndexTable;
  readonly keys: readonly ColumnRef[];
  readonly condition: Expr;
}

/** The most promising comes first. */
async function candidatesFor({ table, lookup, store }: IndexedScan): Promise<Candidate[]> {
  const candidates = (await store.catalog.indexesOf(table)).flatMap((index) => {
    const keys = keyColumnsOf(index).map(({ name, type }) => lookup.newColumn(name, type));
    const condition = onKeys(conjunction(lookup.conditions), keys);
    return condition && keepsEveryKey(index) ? { index, keys, condition } : [];
  });
  const promise = ({ index, condition }: Candidate) => promiseOf(condition, index.index.columns[0]);
  return candidates.sort((a, b) => promise(b) - promise(a));
}

/** The records of the files that have not changed since the index took them in. */
function freshRecords(index: IndexTable, { whole, store, settings }: IndexedScan): Map<Split, IndexedFile> {
  const stampOf = stamper(index, settings);
  const records = new Map<Split, IndexedFile>();
  for (const split of whole.splits) {
    const record = store.catalog.indexStamps.at(index, split.location).find(({ stamp }) => stamp === stampOf(split));
    if (record) records.set(split, record);
  }
  return records;
}

/** The scan as the index narrows it, or else why it does not. */
async function consult({ index, keys, condition }: Candidate, scan: IndexedScan): Promise<ScanPlan | string> {
  const { whole, lookup, store, signal } = scan;
  const records = freshRecords(index, scan);
  const builds = new Map([...records.values()].map(({ partition, build }) => [partition, build]));
  const found = await mapConcurrently([...builds.keys()], async (name) =>
    name ? store.catalog.partition(index, name) : index,
  );
  const parts = found.filter((part) => part !== undefined);
  return withSplits({ table: index, parts }, store, signal, async (listed) => {
    // A rebuild may have committed since the records were read.
    const present = new Set(listed.map(buildOf));
    const covered = new Map([...records].filter(([, { build }]) => build === '' || present.has(build)));
    if (covered.size === 0) return 'it is stale';
    const splits = listed.map((split) => ({ ...split, constants: new Map([[BUILD, buildOf(split)]]) }));
    const [build, file] = [lookup.newColumn(BUILD, STRING), lookup.newColumn(BUCKET_NAME.name, BUCKET_NAME.type)];
    const offsets = lookup.newColumn(OFFSETS.name, OFFSETS.type);
    const input = scanOfSplits(index, splits, [...keys, build, file, offsets]);
    const affordable = Math.floor(sumOf([...covered.keys()], ({ bytes }) => bytes) / BYTES_PER_HIT);
    const limit = Math.min(Math.max(affordable, HITS_ALWAYS_TAKEN), MAX_HITS);
    const hits = await gatherHits(
      { kind: 'filter', input, condition },
      { keys: [build, file], offsets, limit },
      lookup,
    );
    if (!hits) return 'too many rows match';
    const offsetsOf = new Map(hits.map((each) => [each.keys.join(' '), each.offsets]));
    const stale = whole.splits.length - covered.size;
    const plan = await narrowed(whole, {
      offsetsIn(split) {
        const record = covered.get(split);
        return record && (offsetsOf.get(`${record.build} ${split.location}`) ?? []);
      },
      maxShareOfText: MAX_SHARE_OF_TEXT,
      note: `index: ${index.index.name}${stale > 0 ? `, stale for ${stale} of ${whole.splits.length} files` : ''}`,
      signal,
    });
    return plan === whole ? 'it rules nothing out' : plan;
  });
}

function isWorthIndexing({ whole, settings }: IndexedScan): boolean {
  const bytes = sumOf(whole.splits, (split) => split.bytes);
  const most = settings.number('hive.optimize.index.filter.compact.maxsize');
  return bytes > settings.number('hive.optimize.index.filter.compact.minsize') && (most < 0 || bytes < most);
}

/** Narrows the scan by the first index that can. */
export async function lookUp(scan: IndexedScan): Promise<ScanPlan> {
  const { whole, signal } = scan;
  if (!isWorthIndexing(scan)) return whole;
  const notes: string[] = [];
  for (const candidate of await candidatesFor(scan)) {
    // An index that is damaged, or is dropped meanwhile, must not fail a query that can do without it.
    const outcome = await consult(candidate, scan).catch((error: unknown) => {
      signal.throwIfAborted();
      return `the lookup failed: ${messageOf(error)}`;
    });
    if (typeof outcome !== 'string') return outcome;
    notes.push(`index: ${candidate.index.index.name} is not used, since ${outcome}`);
  }
  return { ...whole, notes };
}
