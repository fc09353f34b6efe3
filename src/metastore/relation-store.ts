// The rows of relations, the directories that they use, and what one says of another.
import { isDeepStrictEqual } from 'node:util';
import { ddlError, ErrorCode, semanticError } from '../core/errors.js';
import { fullName, type TableName } from '../core/names.js';
import { LruCache } from '../core/runtime/lru-cache.js';
import { isTable, type Constraint, type IndexTable, type Relation, type Table } from '../spi/catalog.js';
import type { Alteration } from '../spi/metastore.js';
import type { Connection } from './connection.js';
import type { PartitionSet } from './partition-store.js';
import { NO_TOTALS } from './partition-writer.js';
import { relationOf, relationRow, type RelationRow } from './rows.js';
import { targetOf, type StoredLocations } from './stored-locations.js';

const MAX_PARSED = 200;
const BASE_ID = `definition ->> '$.index.baseId'`;

const isSame = (a: TableName | undefined, b: TableName) => a?.database === b.database && a.name === b.name;

function directoriesOf(relation: Relation): string[] {
  if (!isTable(relation) || relation.location === '') return [];
  return [relation, ...(relation.outerDirectories ?? [])].map(({ location }) => location);
}

/** Its changes are made within the caller's transaction. */
export class RelationStore {
  /** A statement asks for its table several times. The row is still read each time, so nothing here can be stale. */
  private readonly parsed = new LruCache<{ readonly row: RelationRow; readonly relation: Relation }>(MAX_PARSED);

  constructor(
    private readonly db: Connection,
    private readonly locations: StoredLocations,
  ) {}

  where(condition: string, ...parameters: unknown[]): Relation[] {
    const rows = this.db.all<RelationRow>(
      `SELECT id, database, name, version, definition FROM relations WHERE ${condition}`,
      ...parameters,
    );
    return rows.map((row) => {
      const known = this.parsed.get(row.id);
      if (known?.row.version === row.version && known.row.definition === row.definition && isSame(known.row, row))
        return known.relation;
      return this.parsed.set(row.id, { row, relation: relationOf(row, this.locations) }).relation;
    });
  }

  named({ database, name }: TableName): Relation | undefined {
    return this.where('database = ? AND name = ?', database, name)[0];
  }

  partitionSet(id: string): (PartitionSet & Pick<Relation, 'version'>) | undefined {
    return this.db.get('SELECT key, generation, totals, version FROM relations WHERE id = ?', id);
  }

  indexesOf(id: string): IndexTable[] {
    const found = this.where(`${BASE_ID} = ? ORDER BY definition ->> '$.index.name'`, id);
    return found.filter((relation) => relation.kind === 'index');
  }

  incomplete(): Table[] {
    return this.where(`definition ->> 'unfinished' OR ${BASE_ID} NOT IN (SELECT id FROM relations)`).filter(isTable);
  }

  insert(relation: Relation): boolean {
    this.requireDatabase(relation.database);
    const insert = `INSERT INTO relations (id, database, name, version, definition, generation, totals)
      VALUES (@id, @database, @name, @version, @definition, 0, @totals) ON CONFLICT DO NOTHING`;
    const isNew = this.db.run(insert, { ...relationRow(relation, this.locations), totals: NO_TOTALS }).changes > 0;
    if (isNew) this.recordDirectories(relation);
    return isNew;
  }

  alter(old: Relation, { relation, renamedColumn }: Alteration): void {
    const isRenamed = !isSame(relation, old);
    if (isRenamed) this.requireDatabase(relation.database);
    if (isRenamed && this.named(relation))
      throw ddlError(`Unable to alter table. new table ${fullName(relation)} already exists`);
    this.replace(relation);
    if (!isDeepStrictEqual(directoriesOf(old), directoriesOf(relation))) this.recordDirectories(relation);
    if (!isRenamed && !renamedColumn) return;
    const follow = (columns: readonly string[]) =>
      columns.map((column) => (column === renamedColumn?.from ? renamedColumn.to : column));
    const { database, name } = relation;
    this.redirectForeignKeys(old, ({ columns }) => ({ database, name, columns: follow(columns) }));
    for (const table of renamedColumn ? this.indexesOf(old.id) : [])
      this.replace({ ...table, index: { ...table.index, columns: follow(table.index.columns) } });
  }

  delete(relation: Relation): void {
    this.db.run('DELETE FROM relations WHERE id = ?', relation.id);
    this.redirectForeignKeys(relation, () => undefined);
  }

  private requireDatabase(name: string): void {
    if (!this.db.get('SELECT 1 FROM databases WHERE name = ?', name))
      throw semanticError(ErrorCode.databaseNotFound, `Database does not exist: ${name}`);
  }

  private replace(relation: Relation): void {
    const update = `UPDATE relations SET (database, name, version, definition) = (@database, @name, @version + 1, @definition)
      WHERE id = @id`;
    this.db.run(update, relationRow(relation, this.locations));
  }

  private recordDirectories(relation: Relation): void {
    this.db.run('DELETE FROM directories WHERE relation = ?', relation.id);
    for (const given of directoriesOf(relation)) {
      for (const location of [given, targetOf(given)])
        this.db.run('INSERT OR IGNORE INTO directories VALUES (?, ?)', this.locations.store(location), relation.id);
    }
  }

  /** A key with nowhere to go is dropped. */
  private redirectForeignKeys(
    parent: TableName,
    redirect: (references: NonNullable<Constraint['references']>) => Constraint['references'],
  ): void {
    for (const child of this.where(`instr(definition, '"foreign-key"')`).filter(isTable)) {
      if (!child.constraints.some(({ references }) => isSame(references, parent))) continue;
      const constraints = child.constraints.flatMap((constraint) => {
        if (!constraint.references || !isSame(constraint.references, parent)) return constraint;
        const references = redirect(constraint.references);
        return references ? { ...constraint, references } : [];
      });
      this.replace({ ...child, constraints });
    }
  }
}
