import type { Field } from '../core/data/types.js';
import type { Partition, Properties } from '../spi/catalog.js';
import type { PartitionTotals } from '../spi/metastore.js';
import type { Amounts } from '../spi/scan.js';
import { recordedAmounts } from '../spi/statistics.js';
import type { Connection } from './connection.js';
import { keysOf } from './partition-keys.js';
import type { PartitionSet } from './partition-store.js';
import { detailsJson, detailsOf, layoutJson, type Layout } from './rows.js';
import { type StoredLocations, targetOf } from './stored-locations.js';

const AMOUNTS = ['files', 'rows', 'bytes'] as const;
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
    const location = this.locations.store(partition.location);
    const target = location && this.locations.store(targetOf(partition.location));
    const contents = [location, target === location ? null : target, this.layoutId(partition), detailsJson(partition)];
    const insert =
      'INSERT INTO partitions (location, target, layout, details, relation, name, since) VALUES (?, ?, ?, ?, ?, ?, ?)';
    if (old !== undefined)
      db.run('UPDATE partitions SET (location, target, layout, details) = (?, ?, ?, ?) WHERE id = ?', ...contents, old);
    const id = old ?? db.run(insert, ...contents, set.key, partition.name, generation).lastInsertRowid;
    // The types of the columns may have changed.
    for (const [rotation, key] of keysOf(partition.values, this.columns).entries())
      db.run(
        `INSERT INTO partition_keys VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET key = excluded.key WHERE key <> excluded.key`,
        id,
        rotation,
        set.key,
        key,
      );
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
