// The partitions of all relations. A row counts from the generation `since` up to, but not in, the generation `until`. So
// a large change is written in slices into the next generation, with other clients served in between, and shows at once.
import type { Predicate } from '../core/filters/predicate.js';
import { at } from '../core/lists.js';
import { LruCache } from '../core/runtime/lru-cache.js';
import { giveWay } from '../core/runtime/pacer.js';
import type { Partition, Relation } from '../spi/catalog.js';
import type { Connection } from './connection.js';
import { keyRanges, type KeyRange } from './partition-keys.js';
import { detailsOf, layoutOf, type Layout } from './rows.js';
import type { StoredLocations } from './stored-locations.js';

export const PAGE_SIZE = 128;
const MAX_CACHED_LAYOUTS = 1000;

/** Where a relation's partitions are. */
export interface PartitionSet {
  /** Never used for another relation. */
  readonly key: number;
  readonly generation: number;
  readonly totals: string;
}

interface PartitionRow {
  id: number;
  name: string;
  location: string;
  layout: number;
  details: string;
  /** Rows that do not count are fetched too, so that a page takes a bounded time. */
  isCurrent: number;
}

/** The condition on a row `p` of the relation `r`. */
export const IS_CURRENT = 'p.since <= r.generation AND (p.until IS NULL OR p.until > r.generation)';
const COLUMNS = `p.id, p.name, p.location, p.layout, p.details, ${IS_CURRENT} AS isCurrent`;
/** SQLite has no statistics here, and would take the index of generations. */
const BY_NAME = 'relations r CROSS JOIN partitions p INDEXED BY partitions_by_name ON p.relation = r.key';

const somePartitions = (condition: string) =>
  `id IN (SELECT id FROM partitions WHERE relation = @key AND ${condition} LIMIT ${PAGE_SIZE})`;

export class PartitionStore {
  /** Partitions with equal layouts share the objects, so a layout can be told by identity. */
  private readonly layouts = new LruCache<Layout>(MAX_CACHED_LAYOUTS);

  constructor(
    private readonly db: Connection,
    private readonly locations: StoredLocations,
  ) {}

  named(id: string, name: string): Partition | undefined {
    const row = this.rowNamed(id, name);
    return row && this.partitionOf(row);
  }

  async *pages({ id, partitionColumns }: Relation, filter: Predicate): AsyncGenerator<Partition[]> {
    const ranges = keyRanges(filter, partitionColumns);
    const seen = new Set<string>();
    let [page, reads]: [Partition[], number] = [[], 0];
    for (const rows of ranges ? this.inRanges(id, ranges) : this.byName(id)) {
      for (const row of rows) {
        // Ranges may overlap, and a row that is replaced meanwhile has another place among the keys.
        if (row.isCurrent && (!ranges || seen.size < seen.add(row.name).size)) page.push(this.partitionOf(row));
      }
      if ((reads += 1 + rows.length) < PAGE_SIZE) continue;
      if (page.length > 0) yield page;
      [page, reads] = [[], 0];
      await giveWay();
    }
    if (page.length > 0) yield page;
  }

  /** Takes back up to a page of what was staged for a generation that never came. False once there is none. */
  rollBack({ key, generation }: PartitionSet): boolean {
    const changes = (text: string) => this.db.run(text, { key, generation }).changes > 0;
    return (
      changes(`DELETE FROM partitions WHERE ${somePartitions('since > @generation')}`) ||
      changes(`UPDATE partitions SET until = NULL WHERE ${somePartitions('until > @generation')}`)
    );
  }

  /** Clears up to a page of the rows that no longer count, or never will. False once there are none. */
  clear(key: number): boolean {
    const set = this.db.get<PartitionSet>('SELECT key, generation, totals FROM relations WHERE key = ?', key);
    const changes = (text: string) => this.db.run(text, { key, generation: set?.generation }).changes > 0;
    if (set)
      return this.rollBack(set) || changes(`DELETE FROM partitions WHERE ${somePartitions('until <= @generation')}`);
    return (
      changes(`DELETE FROM partitions WHERE ${somePartitions('true')}`) ||
      changes('DELETE FROM layouts WHERE relation = @key')
    );
  }

  /** A name can have several rows, and a page may end among them, so its last name is looked up by itself. */
  private *byName(id: string): Generator<PartitionRow[]> {
    const select = `SELECT ${COLUMNS} FROM ${BY_NAME} WHERE r.id = ? AND p.name > ? ORDER BY p.name LIMIT ${PAGE_SIZE}`;
    for (let after: string | undefined = ''; after !== undefined;) {
      const rows: PartitionRow[] = this.db.all(select, id, after);
      after = rows[PAGE_SIZE - 1]?.name;
      const last = after === undefined ? undefined : this.rowNamed(id, after);
      yield [...rows.filter(({ name }) => name !== after), ...(last ? [last] : [])];
    }
  }

  private *inRanges(id: string, ranges: readonly KeyRange[]): Generator<PartitionRow[]> {
    const select = `SELECT ${COLUMNS}, k.key FROM relations r CROSS JOIN partition_keys k CROSS JOIN partitions p
      WHERE r.id = ? AND k.relation = r.key AND k.rotation = ? AND (k.key, k.partition) > (?, ?) AND k.key < ?
        AND p.id = k.partition ORDER BY k.key, k.partition LIMIT ${PAGE_SIZE}`;
    for (const { rotation, low, high } of ranges) {
      for (let after: { key: Buffer; id: number } | undefined = { key: low, id: 0 }; after;) {
        const rows: (PartitionRow & { key: Buffer })[] = this.db.all(select, id, rotation, after.key, after.id, high);
        yield rows;
        after = rows[PAGE_SIZE - 1];
      }
    }
  }

  private rowNamed(id: string, name: string): PartitionRow | undefined {
    return this.db.get(`SELECT ${COLUMNS} FROM ${BY_NAME} WHERE r.id = ? AND p.name = ? AND ${IS_CURRENT}`, id, name);
  }

  private partitionOf({ name, location, layout, details }: PartitionRow): Partition {
    const read = () =>
      layoutOf(at(this.db.all<{ json: string }>('SELECT json FROM layouts WHERE id = ?', layout), 0).json);
    const { columns, storage, buckets } = this.layouts.obtain(String(layout), read);
    const { values, createdAt, properties } = detailsOf(details);
    return { name, values, location: this.locations.load(location), columns, storage, buckets, createdAt, properties };
  }
}
