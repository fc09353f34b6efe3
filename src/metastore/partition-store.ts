// The partitions of all relations. A row counts from the generation `since` up to, but not in, the generation `until`. So
// a large change is written in slices into the next generation, with other clients served in between, and shows at once.
import { setImmediate } from 'node:timers/promises';
import type { Field } from '../core/data/types.js';
import type { Predicate } from '../core/filters/predicate.js';
import { at } from '../core/lists.js';
import { LruCache } from '../core/runtime/lru-cache.js';
import type { Partition, Properties, Relation } from '../spi/catalog.js';
import type { PartitionTotals } from '../spi/metastore.js';
import type { Amounts } from '../spi/scan.js';
import { recordedAmounts } from '../spi/statistics.js';
import type { Connection } from './connection.js';
import { keyRanges, keysOf, type KeyRange } from './partition-keys.js';
import { detailsJson, detailsOf, layoutOf, type Layout, layoutJson } from './rows.js';
import type { StoredLocations } from './stored-locations.js';

export const PAGE_SIZE = 256;
const MAX_CACHED_LAYOUTS = 1000;
const AMOUNTS = ['files', 'rows', 'bytes'] as const;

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
}

/** The condition on a row `p` of the relation `r`. */
export const IS_CURRENT = 'p.since <= r.generation AND (p.until IS NULL OR p.until > r.generation)';
const COLUMNS = 'p.id, p.name, p.location, p.layout, p.details';
/** SQLite has no statistics here, and would take the index of generations. */
const BY_NAME = 'relations r CROSS JOIN partitions p INDEXED BY partitions_by_name ON p.relation = r.key';

const NONE = { sum: 0, unknown: 0 };
export const NO_TOTALS = JSON.stringify({ files: NONE, rows: NONE, bytes: NONE } satisfies PartitionTotals);

/** Changes the partitions of one relation, within the caller's transactions. */
export class PartitionWriter {
  private readonly totals: Record<keyof Amounts, { sum: number; unknown: number }>;
  private readonly generation: number;
  private lastLayout: (Layout & { readonly id: number }) | undefined;

  constructor(
    private readonly db: Connection,
    private readonly locations: StoredLocations,
    private readonly set: PartitionSet,
    private readonly columns: readonly Field[],
    /** Whether the changes go into the next generation. */
    isStaged: boolean,
  ) {
    this.totals = JSON.parse(set.totals) as typeof this.totals;
    this.generation = set.generation + Number(isStaged);
  }

  drop(name: string): void {
    const old = this.retire(name);
    if (old !== undefined) this.db.run('DELETE FROM partitions WHERE id = ?', old);
  }

  put(partition: Partition): void {
    const { db, set, generation } = this;
    const old = this.retire(partition.name);
    this.count(partition.properties, 1);
    const contents = [this.locations.store(partition.location), this.layoutId(partition), detailsJson(partition)];
    if (old !== undefined) {
      db.run('UPDATE partitions SET (location, layout, details) = (?, ?, ?) WHERE id = ?', ...contents, old);
      return;
    }
    const insert =
      'INSERT INTO partitions (relation, name, since, location, layout, details) VALUES (?, ?, ?, ?, ?, ?)';
    const { lastInsertRowid: id } = db.run(insert, set.key, partition.name, generation, ...contents);
    for (const [rotation, key] of keysOf(partition.values, this.columns).entries())
      db.run('INSERT INTO partition_keys VALUES (?, ?, ?, ?)', id, rotation, set.key, key);
  }

  /** Makes the changes count. */
  finish(): void {
    const update = 'UPDATE relations SET generation = ?, totals = ? WHERE key = ?';
    this.db.run(update, this.generation, JSON.stringify(this.totals), this.set.key);
  }

  /** Takes a partition out of the totals. Gives its row if that may be changed in place, and else ends the row. */
  private retire(name: string): number | undefined {
    const select = 'SELECT id, since, details FROM partitions WHERE relation = ? AND name = ? AND until IS NULL';
    const row = this.db.get<{ id: number; since: number; details: string }>(select, this.set.key, name);
    if (!row) return undefined;
    this.count(detailsOf(row.details).properties, -1);
    if (this.generation === this.set.generation || row.since === this.generation) return row.id;
    this.db.run('UPDATE partitions SET until = ? WHERE id = ?', this.generation, row.id);
    return undefined;
  }

  private count(properties: Properties, sign: number): void {
    const amounts = recordedAmounts(properties);
    for (const unit of AMOUNTS) {
      const [total, amount] = [this.totals[unit], amounts[unit]];
      if (amount === undefined) total.unknown += sign;
      else total.sum += sign * amount;
    }
  }

  private layoutId({ columns, storage, buckets }: Layout): number {
    const last = this.lastLayout;
    if (last?.columns === columns && last.storage === storage && last.buckets === buckets) return last.id;
    const values = [this.set.key, layoutJson({ columns, storage, buckets })];
    const id =
      this.db.get<{ id: number }>('SELECT id FROM layouts WHERE relation = ? AND json = ?', ...values)?.id ??
      Number(this.db.run('INSERT INTO layouts (relation, json) VALUES (?, ?)', ...values).lastInsertRowid);
    this.lastLayout = { columns, storage, buckets, id };
    return id;
  }
}

export class PartitionStore {
  /** Partitions with equal layouts share the objects, so a layout can be told by identity. */
  private readonly layouts = new LruCache<Layout>(MAX_CACHED_LAYOUTS);

  constructor(
    private readonly db: Connection,
    private readonly locations: StoredLocations,
  ) {}

  named(id: string, name: string): Partition | undefined {
    const select = `SELECT ${COLUMNS} FROM ${BY_NAME} WHERE r.id = ? AND p.name = ? AND ${IS_CURRENT}`;
    const row = this.db.get<PartitionRow>(select, id, name);
    return row && this.partitionOf(row);
  }

  async *pages({ id, partitionColumns }: Relation, filter: Predicate): AsyncGenerator<Partition[]> {
    const ranges = keyRanges(filter, partitionColumns);
    const seen = new Set<string>();
    let [page, reads]: [Partition[], number] = [[], 0];
    for (const rows of ranges ? this.inRanges(id, ranges) : this.byName(id)) {
      for (const row of rows) {
        // Ranges may overlap, and a row that is replaced meanwhile has another place among the keys.
        if (!ranges || seen.size < seen.add(row.name).size) page.push(this.partitionOf(row));
      }
      if ((reads += 1 + rows.length) < PAGE_SIZE) continue;
      if (page.length > 0) yield page;
      [page, reads] = [[], 0];
      await setImmediate();
    }
    if (page.length > 0) yield page;
  }

  /** Clears up to a page of the rows that no longer count, or never will. False once there are none. */
  clear(key: number): boolean {
    const { db } = this;
    const generation = db.get<PartitionSet>('SELECT generation FROM relations WHERE key = ?', key)?.generation;
    const some = (condition: string) =>
      `id IN (SELECT id FROM partitions WHERE relation = @key AND ${condition} LIMIT ${PAGE_SIZE})`;
    const changes = (text: string) => db.run(text, { key, generation }).changes > 0;
    if (generation === undefined)
      return (
        changes(`DELETE FROM partitions WHERE ${some('true')}`) || changes('DELETE FROM layouts WHERE relation = @key')
      );
    return (
      changes(`DELETE FROM partitions WHERE ${some('since > @generation')}`) ||
      changes(`UPDATE partitions SET until = NULL WHERE ${some('until > @generation')}`) ||
      changes(`DELETE FROM partitions WHERE ${some('until <= @generation')}`)
    );
  }

  private *byName(id: string): Generator<PartitionRow[]> {
    const select = `SELECT ${COLUMNS} FROM ${BY_NAME}
      WHERE r.id = ? AND p.name > ? AND ${IS_CURRENT} ORDER BY p.name LIMIT ${PAGE_SIZE}`;
    for (let after: string | undefined = ''; after !== undefined;) {
      const rows: PartitionRow[] = this.db.all(select, id, after);
      yield rows;
      after = rows[PAGE_SIZE - 1]?.name;
    }
  }

  private *inRanges(id: string, ranges: readonly KeyRange[]): Generator<PartitionRow[]> {
    const select = `SELECT ${COLUMNS}, k.key FROM relations r CROSS JOIN partition_keys k CROSS JOIN partitions p
      WHERE r.id = ? AND k.relation = r.key AND k.rotation = ? AND (k.key, k.partition) > (?, ?) AND k.key < ?
        AND p.id = k.partition AND ${IS_CURRENT}
      ORDER BY k.key, k.partition LIMIT ${PAGE_SIZE}`;
    for (const { rotation, low, high } of ranges) {
      for (let after: { key: Buffer; id: number } | undefined = { key: low, id: 0 }; after;) {
        const rows: (PartitionRow & { key: Buffer })[] = this.db.all(select, id, rotation, after.key, after.id, high);
        yield rows;
        after = rows[PAGE_SIZE - 1];
      }
    }
  }

  private partitionOf({ name, location, layout, details }: PartitionRow): Partition {
    const read = () =>
      layoutOf(at(this.db.all<{ json: string }>('SELECT json FROM layouts WHERE id = ?', layout), 0).json);
    const { columns, storage, buckets } = this.layouts.obtain(String(layout), read);
    const { values, createdAt, properties } = detailsOf(details);
    return { name, values, location: this.locations.load(location), columns, storage, buckets, createdAt, properties };
  }
}
