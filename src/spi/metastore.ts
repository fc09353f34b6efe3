// The contract of a metastore. It keeps Hive's metadata and nothing else, so that it can be another process.
import type { Predicate } from '../core/filters/predicate.js';
import type { TableName } from '../core/names.js';
import type { Database, IndexTable, Partition, Relation, RelationRef, Table } from './catalog.js';
import type { Amounts } from './scan.js';

export type Pages<Item> = AsyncIterable<readonly Item[]>;

/** Partitions to drop, then partitions to add or to replace by name. Pages may be read from the relation itself. */
export interface PartitionChanges {
  readonly drop?: readonly string[] | Pages<string>;
  readonly put?: readonly Partition[] | Pages<Partition>;
}

/** One conditional update. */
export interface Alteration {
  /** It replaces the relation of its id, if that still has its version. Foreign keys follow a new name. */
  readonly relation: Relation;
  readonly partitions?: PartitionChanges | undefined;
  /** The keys of indexes, and the foreign keys that refer to the relation, follow it. */
  readonly renamedColumn?: { readonly from: string; readonly to: string } | undefined;
  /** Partitions that another relation loses in the same step, as in EXCHANGE PARTITION. */
  readonly takenFrom?: { readonly relation: RelationRef; readonly names: readonly string[] } | undefined;
}

/** A directory that a table or one of its partitions has files in. */
export interface LocationUse {
  readonly table: Table;
  readonly partition?: string | undefined;
  readonly location: string;
}

/** Sums over all partitions of a table, each with the number of partitions that do not record it. */
export type PartitionTotals = Readonly<Record<keyof Amounts, { readonly sum: number; readonly unknown: number }>>;

/** Each change is whole and durable when its call returns. A listing in pages need not be of one moment. */
export interface Metastore {
  /** Sorted. */
  databaseNames(): Promise<string[]>;
  database(name: string): Promise<Database | undefined>;
  /** False when the name is taken. */
  createDatabase(database: Database): Promise<boolean>;
  alterDatabase(database: Database): Promise<void>;
  /** False when the database still has relations. */
  dropDatabase(name: string): Promise<boolean>;

  /** Sorted by name. */
  relations(database: string): Promise<Relation[]>;
  relation(name: TableName): Promise<Relation | undefined>;
  relationById(id: string): Promise<Relation | undefined>;
  /** Sorted by the indexes' names. */
  indexesOf(base: RelationRef): Promise<IndexTable[]>;
  /** The tables that are unfinished, and the indexes whose base table is gone. */
  incompleteTables(): Promise<Table[]>;
  /** False when the name is taken. */
  createRelation(relation: Relation): Promise<boolean>;
  /** False, with nothing changed, when the relation is gone or has another version. A taken name throws. */
  alterRelation(alteration: Alteration): Promise<boolean>;
  /** Its partitions and the foreign keys to it go too. */
  dropRelation(relation: RelationRef): Promise<void>;

  partition(relation: RelationRef, name: string): Promise<Partition | undefined>;
  /**
   * The partitions whose values might pass `filter`, which the caller checks, at a cost that follows their number.
   * They are in order of name if the filter rules nothing out.
   */
  partitions(relation: Relation, filter?: Predicate): Pages<Partition>;
  partitionTotals(relation: RelationRef): Promise<PartitionTotals>;

  /** The uses of exactly these locations. */
  usesAt(locations: readonly string[]): Pages<LocationUse>;
  /** The uses of the locations below this one. */
  usesBelow(location: string): Pages<LocationUse>;
}
