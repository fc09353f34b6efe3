// CREATE TABLE with the property `iceberg.catalog`: over a table of that catalog, or else a new table in it.
import { invalid } from '../../../core/errors.js';
import type { Table } from '../../../spi/catalog.js';
import type { TableDefinition } from '../../../spi/table-definition.js';
import type { StorageContext } from '../../context.js';
import { BY_LOCATION, isOwnCatalog, overlaidPointer } from '../catalogs/registry.js';
import { CATALOG, catalogIn, IDENTIFIER, identifierOf, METADATA_LOCATION, newEntry } from '../entry.js';
import { checkNewDirectories } from '../outer-directories.js';
import { checkFits, createTable, definedMetadata, register } from './create.js';
import { refuseCatalogKeys } from './table-properties.js';

const MAX_NAMES_SHOWN = 20;

const named = (table: Table, identifier: string): Table => ({
  ...table,
  properties: new Map(table.properties).set(IDENTIFIER, identifier),
});

const titleOf = (table: Table, catalog: string) =>
  catalog === BY_LOCATION ? `at ${table.location}` : `${identifierOf(table)} in the catalog '${catalog}'`;

/** Hive's names have no case, and those of a REST catalog do. */
async function findIgnoringCase(definition: TableDefinition, catalog: string, context: StorageContext): Promise<Table> {
  const { table, settings } = definition;
  const [, namespace = '', name = ''] = /^(.*\.)(.*)$/s.exec(identifierOf(table)) ?? [];
  const names = (await (await overlaidPointer(table, context, settings)).neighbours?.()) ?? [];
  const [match, rival] = names.filter((each) => each.toLowerCase() === name.toLowerCase());
  if (match !== undefined && rival === undefined) return named(table, namespace + match);
  const shown = names.length > 0 ? ` Beside it are ${names.slice(0, MAX_NAMES_SHOWN).join(', ')}.` : '';
  throw invalid(`There is no Iceberg table ${titleOf(table, catalog)}. Give columns to create it.${shown}`);
}

export async function createOverlay(given: TableDefinition, context: StorageContext): Promise<boolean> {
  const { settings, partitionColumns, hasLocation = false } = given;
  const catalog = catalogIn(given.table.properties) ?? BY_LOCATION;
  if (isOwnCatalog(catalog, settings)) {
    const properties = new Map([...given.table.properties].filter(([key]) => key !== CATALOG));
    return createTable({ ...given, table: { ...given.table, properties } }, context);
  }
  refuseCatalogKeys(given.table.properties);
  if (given.table.properties.has(METADATA_LOCATION)) throw invalid(`Give either ${METADATA_LOCATION} or ${CATALOG}`);
  // The name is stored, so that the entry can be renamed.
  let table = catalog === BY_LOCATION ? given.table : named(given.table, identifierOf(given.table));
  const definition = { ...given, table };
  const pointer = await overlaidPointer(table, context, settings);
  let existing = await pointer.load();
  if (!existing && table.columns.length + partitionColumns.length === 0) {
    table = await findIgnoringCase(definition, catalog, context);
    existing = await (await overlaidPointer(table, context, settings)).load();
  } else if (!existing) {
    const properties = (await pointer.newTableProperties?.(table.properties)) ?? table.properties;
    const metadata = await definedMetadata({ ...definition, table: { ...table, properties } }, context);
    if (hasLocation || catalog === BY_LOCATION) await checkNewDirectories(table, metadata, undefined, context.catalog);
    const first = await pointer.create(metadata, hasLocation);
    if (first) return context.catalog.create(newEntry(table, first));
    existing = await pointer.load();
  }
  if (!existing) throw invalid(`The name of the Iceberg table ${titleOf(table, catalog)} is taken by something else`);
  checkFits(definition, existing, titleOf(table, catalog));
  return register(table, existing, context);
}
