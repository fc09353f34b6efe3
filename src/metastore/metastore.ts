import Sqlite from 'better-sqlite3';
import { ErrorCode, semanticError } from '../core/errors.js';
import type { TableName } from '../core/names.js';
import type { Catalog, Database, Table } from '../spi/catalog.js';
import { migrate } from './migrations.js';
import { databaseOf, databaseRow, tableOf, tableRow, type DatabaseRow, type TableRow } from './rows.js';

const TABLE_FIELDS: readonly (keyof TableRow)[] = [
  ...(['database', 'name', 'kind', 'handler', 'columns'] as const),
  ...(['location', 'owner', 'created_at', 'properties'] as const),
];
const TABLE_COLUMNS = TABLE_FIELDS.join(', ');
const TABLE_PARAMETERS = TABLE_FIELDS.map((field) => `@${field}`).join(', ');

/** The catalog, in one SQLite file. */
export class Metastore implements Catalog {
  private readonly db: Sqlite.Database;
  private readonly statements = new Map<string, Sqlite.Statement>();

  constructor(file: string) {
    this.db = new Sqlite(file);
    try {
      this.db.pragma('journal_mode = WAL');
      // WAL's usual NORMAL can lose the last commits in a power cut.
      this.db.pragma('synchronous = FULL');
      this.db.pragma('foreign_keys = ON');
      migrate(this.db);
    } catch (error) {
      this.db.close();
      throw error;
    }
  }

  databaseNames(): string[] {
    return this.all<{ name: string }>('SELECT name FROM databases ORDER BY name').map((row) => row.name);
  }

  database(name: string): Database | undefined {
    return this.all<DatabaseRow>('SELECT * FROM databases WHERE name = ?', name).map(databaseOf)[0];
  }

  createDatabase(database: Database): boolean {
    return this.changes(
      'INSERT INTO databases VALUES (@name, @comment, @location, @owner, @properties) ON CONFLICT DO NOTHING',
      databaseRow(database),
    );
  }

  dropDatabase(name: string): boolean {
    if (this.all('SELECT 1 FROM tables WHERE database = ? LIMIT 1', name).length > 0) return false;
    this.changes('DELETE FROM databases WHERE name = ?', name);
    return true;
  }

  tables(database: string): Table[] {
    return this.tablesWhere('database = ? ORDER BY name', database);
  }

  table({ database, name }: TableName): Table | undefined {
    return this.tablesWhere('database = ? AND name = ?', database, name)[0];
  }

  tablesUnder(location: string): TableName[] {
    // '0' follows '/', so the range is everything below the directory.
    return this.all<TableName>(
      `SELECT database, name FROM tables
       WHERE location = @location OR (location >= @location || '/' AND location < @location || '0')`,
      { location },
    );
  }

  createTable(table: Table): boolean {
    if (!this.database(table.database)) {
      throw semanticError(ErrorCode.databaseNotFound, `Database does not exist: ${table.database}`);
    }
    return this.changes(
      `INSERT INTO tables (${TABLE_COLUMNS}) VALUES (${TABLE_PARAMETERS}) ON CONFLICT DO NOTHING`,
      tableRow(table),
    );
  }

  updateTable(name: TableName, change: (current: Table) => Table | undefined): boolean {
    const current = this.table(name);
    const next = current && change(current);
    if (!next) return false;
    return this.changes(
      `UPDATE tables SET (${TABLE_COLUMNS}) = (${TABLE_PARAMETERS}) WHERE database = @oldDatabase AND name = @oldName`,
      { ...tableRow(next), oldDatabase: name.database, oldName: name.name },
    );
  }

  dropTable({ database, name }: TableName): void {
    this.changes('DELETE FROM tables WHERE database = ? AND name = ?', database, name);
  }

  close(): void {
    this.db.close();
  }

  private tablesWhere(condition: string, ...parameters: unknown[]): Table[] {
    return this.all<TableRow>(`SELECT ${TABLE_COLUMNS} FROM tables WHERE ${condition}`, ...parameters).map(tableOf);
  }

  private all<Row>(text: string, ...parameters: unknown[]): Row[] {
    return this.prepared(text).all(...parameters) as Row[];
  }

  private changes(text: string, ...parameters: unknown[]): boolean {
    return this.prepared(text).run(...parameters).changes > 0;
  }

  private prepared(text: string): Sqlite.Statement {
    const statement = this.statements.get(text) ?? this.db.prepare(text);
    this.statements.set(text, statement);
    return statement;
  }
}
