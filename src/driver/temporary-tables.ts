import { randomUUID } from 'node:crypto';
import type { CatalogService } from '../catalog/catalog-service.js';
import type { TableName } from '../core/names.js';
import type { Database } from '../spi/catalog.js';

/** A session's temporary tables: where the catalog keeps each, by the `database.name` that statements use. */
export class TemporaryTables extends Map<string, TableName> {
  /** It is in the names of the session's hidden databases. */
  readonly id = randomUUID();
  /** Run when the session closes. */
  readonly cleanups: (() => Promise<void>)[] = [];

  async openDatabase(hidden: Database, catalog: CatalogService): Promise<void> {
    if (await catalog.createDatabase(hidden)) this.cleanups.push(() => catalog.dropHiddenDatabase(hidden.name));
  }
}
