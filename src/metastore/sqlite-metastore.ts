import type { Field } from '../core/data/types.js';
import { ALWAYS } from '../core/filters/predicate.js';
import { chunksOf } from '../core/lists.js';
import type { TableName } from '../core/names.js';
import { KeyedLock } from '../core/runtime/keyed-lock.js';
import { giveWay } from '../core/runtime/pacer.js';
import { isTable } from '../spi/catalog.js';
import type { Database, IndexTable, Partition, Relation, RelationRef, Table } from '../spi/catalog.js';
import type { Alteration, LocationUse, Metastore, Pages, PartitionChanges, PartitionTotals } from '../spi/metastore.js';
import type { Connection } from './connection.js';
import { IS_CURRENT, PAGE_SIZE, PartitionStore, type PartitionSet } from './partition-store.js';
import { NO_TOTALS, PartitionWriter } from './partition-writer.js';
import { RelationStore } from './relation-store.js';
import { databaseOf, databaseRow, type DatabaseRow } from './rows.js';
import type { StoredLocations } from './stored-locations.js';

/** SQLite answers at once, and the contract wants its failures as rejections. */
const promised = <T>(work: () => T): Promise<T> => new Promise((resolve) => resolve(work()));

/** The items, if they fit in one page. Else all of them in pages. */
async function fewOrPages<T>(
  items: readonly T[] | Pages<T>,
): Promise<{ few?: readonly T[]; pages: Pages<T> | Iterable<readonly T[]> }> {
  if (!(Symbol.asyncIterator in items))
    return { ...(items.length <= PAGE_SIZE && { few: items }), pages: chunksOf(items, PAGE_SIZE) };
  const rest = items[Symbol.asyncIterator]();
  const first: T[] = [];
  while (first.length <= PAGE_SIZE) {
    const page = await rest.next();
    if (page.done) return { few: first, pages: [first] };
    first.push(...page.value);
  }
  async function* pages() {
    yield first;
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  return { pages: pages() };
}

interface UseRow {
  /** Of a partition. */
  id: number;
  location: string;
  relation: string;
  partition: string | null;
}

/** A metastore in SQLite. No call holds the thread for longer than a page of partitions takes. */
export class SqliteMetastore implements Metastore {
  private readonly relationStore: RelationStore;
  private readonly partitionStore: PartitionStore;
  /** By a relation's id. Only one change at a time may be staged in the next generation of its partitions. */
  private readonly writers = new KeyedLock();
  private readonly sweeping = new Set<string>();

  constructor(
    private readonly db: Connection,
    private readonly locations: StoredLocations,
  ) {
    this.relationStore = new RelationStore(db, locations);
    this.partitionStore = new PartitionStore(db, locations);
    for (const { id } of db.all<{ id: string }>('SELECT id FROM unswept')) this.sweepLater(id);
  }

  databaseNames(): Promise<string[]> {
    return promised(() => this.db.all<DatabaseRow>('SELECT name FROM databases ORDER BY name').map(({ name }) => name));
  }

  database(name: string): Promise<Database | undefined> {
    return promised(() => {
      const row = this.db.get<DatabaseRow>('SELECT * FROM databases WHERE name = ?', name);
      return row && databaseOf(row, this.locations);
    });
  }

  createDatabase(database: Database): Promise<boolean> {
    const insert = 'INSERT INTO databases VALUES (@name, @definition) ON CONFLICT DO NOTHING';
    return this.commit(() => this.db.run(insert, databaseRow(database, this.locations)).changes > 0);
  }

  alterDatabase(database: Database): Promise<void> {
    const update = 'UPDATE databases SET definition = @definition WHERE name = @name';
    return this.commit(() => void this.db.run(update, databaseRow(database, this.locations)));
  }

  dropDatabase(name: string): Promise<boolean> {
    return this.commit(() => {
      const isEmpty = !this.db.get('SELECT 1 FROM relations WHERE database = ? LIMIT 1', name);
      if (isEmpty) this.db.run('DELETE FROM databases WHERE name = ?', name);
      return isEmpty;
    });
  }

  async relations(database: string): Promise<Relation[]> {
    const condition = `database = ? AND name > ? ORDER BY name LIMIT ${PAGE_SIZE}`;
    const relations: Relation[] = [];
    for (;;) {
      const page = this.relationStore.where(condition, database, relations.at(-1)?.name ?? '');
      relations.push(...page);
      if (page.length < PAGE_SIZE) return relations;
      await giveWay();
    }
  }

  relation(name: TableName): Promise<Relation | undefined> {
    return promised(() => this.relationStore.named(name));
  }

  relationById(id: string): Promise<Relation | undefined> {
    return promised(() => this.find(id));
  }

  indexesOf({ id }: RelationRef): Promise<IndexTable[]> {
    return promised(() => this.relationStore.indexesOf(id));
  }

  incompleteTables(): Promise<Table[]> {
    return promised(() => this.relationStore.incomplete());
  }

  createRelation(relation: Relation): Promise<boolean> {
    return this.commit(() => this.relationStore.insert(relation));
  }

  async alterRelation(alteration: Alteration): Promise<boolean> {
    const { relation, partitions, takenFrom } = alteration;
    const edits = [
      ...(partitions ? [{ id: relation.id, ...partitions }] : []),
      ...(takenFrom ? [{ id: takenFrom.relation.id, drop: takenFrom.names }] : []),
    ];
    const ids = edits.map(({ id }) => id);
    return this.writers.runAll(ids, async () => {
      try {
        const finishers: (() => void)[] = [];
        for (const edit of edits) finishers.push(await this.stage(edit.id, edit, relation.partitionColumns));
        return this.db.transaction(() => {
          const old = this.find(relation.id);
          if (old?.version !== relation.version) return false;
          this.relationStore.alter(old, alteration);
          for (const finish of finishers) finish();
          return true;
        });
      } finally {
        for (const id of ids) if (this.unsweptKey(id) !== undefined) this.sweepLater(id);
      }
    });
  }

  async dropRelation({ id }: RelationRef): Promise<void> {
    const hasLeftovers = await this.commit(() => {
      const [relation, set] = [this.find(id), this.relationStore.partitionSet(id)];
      if (!relation || !set) return false;
      this.relationStore.delete(relation);
      // One page of partitions, then their layouts.
      const isLarge = [1, 2, 3].every(() => this.partitionStore.clear(set.key));
      if (isLarge) this.markUnswept(id, set);
      return isLarge;
    });
    if (hasLeftovers) this.sweepLater(id);
  }

  partition({ id }: RelationRef, name: string): Promise<Partition | undefined> {
    return promised(() => this.partitionStore.named(id, name));
  }

  partitions(relation: Relation, filter = ALWAYS): Pages<Partition> {
    return this.partitionStore.pages(relation, filter);
  }

  partitionTotals({ id }: RelationRef): Promise<PartitionTotals> {
    return promised(() => JSON.parse(this.relationStore.partitionSet(id)?.totals ?? NO_TOTALS) as PartitionTotals);
  }

  usesAt(locations: readonly string[]): Pages<LocationUse> {
    const stored = locations.map((location) => this.locations.store(location));
    return this.usesIn(stored.map((location) => [location, `${location}\0`]));
  }

  usesBelow(location: string): Pages<LocationUse> {
    return this.usesIn(this.locations.rangesBelow(location));
  }

  private async *usesIn(ranges: readonly (readonly [from: string, before: string])[]): AsyncGenerator<LocationUse[]> {
    const ofTables =
      'SELECT location, relation, NULL AS partition FROM directories WHERE location >= ? AND location < ?';
    // Rows that do not count are fetched too, so that a page takes a bounded time.
    const ofPartitions = (
      column: string,
    ) => `SELECT p.id, p.${column} AS location, iif(${IS_CURRENT}, r.id, '') AS relation, p.name AS partition
      FROM partitions p INDEXED BY partitions_by_${column} LEFT JOIN relations r ON r.key = p.relation
      WHERE (p.${column}, p.id) > (?, ?) AND p.${column} < ? ORDER BY p.${column}, p.id LIMIT ${PAGE_SIZE}`;
    const tables = new Map<string, Relation | undefined>();
    const usesOf = (rows: readonly UseRow[]) =>
      rows.flatMap(({ location, relation: id, partition }) => {
        if (!tables.has(id)) tables.set(id, this.find(id));
        const table = tables.get(id);
        if (!table || !isTable(table)) return [];
        return { table, partition: partition ?? undefined, location: this.locations.load(location) };
      });
    for (const [from, before] of ranges) {
      const own = this.db.all<UseRow>(ofTables, from, before);
      if (own.length > 0) yield usesOf(own);
      for (const select of ['location', 'target'].map(ofPartitions)) {
        for (let after: Pick<UseRow, 'location' | 'id'> | undefined = { location: from, id: 0 }; after;) {
          const rows: UseRow[] = this.db.all(select, after.location, after.id, before);
          if (rows.length > 0) yield usesOf(rows);
          after = rows[PAGE_SIZE - 1];
          if (after) await giveWay();
        }
      }
    }
  }

  private find(id: string): Relation | undefined {
    return this.relationStore.where('id = ?', id)[0];
  }

  private commit<T>(work: () => T): Promise<T> {
    return promised(() => this.db.transaction(work));
  }

  /** Writes many changes ahead, unseen. Gives what is left to do within the commit. */
  private async stage(id: string, changes: PartitionChanges, columns: readonly Field[]) {
    const set = this.relationStore.partitionSet(id);
    if (!set) return () => undefined;
    while (this.unsweptKey(id) !== undefined && this.db.transaction(() => this.partitionStore.rollBack(set), false))
      await giveWay();
    const [dropped, added] = [await fewOrPages(changes.drop ?? []), await fewOrPages(changes.put ?? [])];
    const [drop, put] = [dropped.few, added.few];
    if (drop && put) {
      return () => {
        const writer = new PartitionWriter(this.db, this.locations, set, columns, false);
        for (const name of drop) writer.drop(name);
        for (const partition of put) writer.put(partition);
        writer.finish();
      };
    }
    const writer = new PartitionWriter(this.db, this.locations, set, columns, true);
    const inSlices = async <T>(pages: Pages<T> | Iterable<readonly T[]>, write: (item: T) => void) => {
      for await (const page of pages) {
        const slice = () => {
          this.markUnswept(id, set);
          page.forEach(write);
        };
        this.db.transaction(slice, false);
        await giveWay();
      }
    };
    await inSlices(dropped.pages, (name) => writer.drop(name));
    await inSlices(added.pages, (partition) => writer.put(partition));
    return () => writer.finish();
  }

  private markUnswept(id: string, { key }: PartitionSet): void {
    this.db.run('INSERT OR IGNORE INTO unswept VALUES (?, ?)', id, key);
  }

  private unsweptKey(id: string): number | undefined {
    return this.db.get<{ key: number }>('SELECT key FROM unswept WHERE id = ?', id)?.key;
  }

  /** Clears a slice of the rows that a staged change or a dropped relation has left. False once there are none. */
  private sweepSlice(id: string): boolean {
    const key = this.unsweptKey(id);
    if (key !== undefined && this.partitionStore.clear(key)) return true;
    this.db.run('DELETE FROM unswept WHERE id = ?', id);
    return false;
  }

  /** Changes to the relation get their turn between slices. If it fails, the next such change or start takes it up. */
  private sweepLater(id: string): void {
    if (this.sweeping.has(id)) return;
    this.sweeping.add(id);
    const slice = () => promised(() => this.db.transaction(() => this.sweepSlice(id), false));
    const sweep = async () => {
      do await giveWay();
      while (await this.writers.run(id, slice));
    };
    sweep()
      .catch(() => undefined)
      .finally(() => this.sweeping.delete(id));
  }
}
