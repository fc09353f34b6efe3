import { sameType, typeName } from '../../../core/data/types.js';
import { invalid, unsupported } from '../../../core/errors.js';
import { Settings } from '../../../core/settings/settings.js';
import { isTaken } from '../../../fs/file-system.js';
import { joinPath } from '../../../fs/location.js';
import { allColumns, type Column, type Table } from '../../../spi/catalog.js';
import type { TableDefinition } from '../../../spi/table-definition.js';
import type { StorageContext } from '../../context.js';
import { describeTable } from '../description.js';
import { columnType, isMetaField } from '../format/schema.js';
import { CONFIG_FILE, formatProperties, META_DIRECTORY, nameList } from '../format/table-config.js';
import { recordIntent } from '../intents.js';
import { Options } from '../options.js';
import { INPUT_FORMAT, isSynced } from '../scan/view.js';
import { HudiTable, readConfig } from '../table.js';
import { sortColumns } from '../upkeep/cluster.js';
import { TEMP } from '../write/scratch.js';
import { checkDeclarations, declared } from './declarations.js';
import { newConfig } from './new-config.js';

const plain = (columns: readonly Column[]) => columns.map(({ name, type, comment }) => ({ name, type, comment }));

/** The catalog's copy of the columns, for the statements that don't open the table. */
export const withOwnColumns = (entry: Table, { columns, partitionColumns }: HudiTable): Table => ({
  ...entry,
  columns: plain(columns.slice(0, columns.length - partitionColumns.length)),
  partitionColumns: plain(partitionColumns),
});

export function checkOptions(table: HudiTable): void {
  checkDeclarations(table.entry.properties, table.config);
  // The table's own alone: neither a SET nor another engine's option should keep it from being declared.
  const options = Options.of(new Settings(), table.entry.properties);
  options.check();
  sortColumns(table, options);
}

/** With the partition columns apart, whichever clause or property named them. */
async function declaredTable(definition: TableDefinition, context: StorageContext): Promise<Table> {
  const { table, partitionColumns, partitionTransforms, writeOrder, fileFormat, inputFormat, like, settings } =
    definition;
  if (partitionTransforms.some(({ transform }) => transform !== 'identity'))
    throw unsupported('A partition transform in a Hudi table');
  if (writeOrder) throw unsupported('WRITE ORDERED BY in a Hudi table', "Set the table's clustering properties.");
  if (fileFormat && !/^parquet(file)?$/.test(fileFormat))
    throw unsupported(`A Hudi table that is STORED AS ${fileFormat}`);
  const model =
    like?.handler === table.handler ? describeTable(await HudiTable.open(like, context, settings)) : undefined;
  const inherited = [...(model?.properties ?? [])].filter(([key]) =>
    /^(primaryKey|preCombineField|hoodie\.|skep\.clustering)/i.test(key),
  );
  const properties = new Map([...table.properties, ...inherited.filter(([key]) => !table.properties.has(key))]);
  if (inputFormat !== undefined) properties.set(INPUT_FORMAT, inputFormat);
  const entry = { ...table, properties, partitionColumns };
  if (partitionColumns.length > 0 || table.columns.length === 0 || isSynced(entry)) return entry;
  const names = [...partitionTransforms.map(({ column }) => column), ...nameList(declared(properties, 'partitions'))];
  const moved = [...new Set(names)].flatMap((name) => table.columns.find((column) => column.name === name) ?? []);
  return { ...entry, columns: table.columns.filter((column) => !moved.includes(column)), partitionColumns: moved };
}

function checkColumns({ entry, columns, config }: HudiTable): void {
  for (const { name, type } of allColumns(entry).filter((column) => !isMetaField(column))) {
    const own = columns.find((column) => column.name === name);
    if (own && sameType(own.type, columnType(type))) continue;
    const fact = own ? `its column ${name} has the type ${typeName(own.type)}` : `it has no column ${name}`;
    throw invalid(
      `There is a Hudi table at ${entry.location} already, and ${fact}. Leave the columns out to use its own.`,
    );
  }
  const names = entry.partitionColumns.map(({ name }) => name).join();
  if (names !== '' && names !== config.partitionFields.join())
    throw invalid(`The Hudi table at ${entry.location} is not partitioned by ${names}`);
}

/** The files were there before the table, so it owns them only if its properties say so. */
async function register(entry: Table, { settings }: TableDefinition, context: StorageContext): Promise<boolean> {
  if (entry.unfinished) throw invalid(`CREATE TABLE AS SELECT cannot use ${entry.location}, which holds a Hudi table`);
  const table = await HudiTable.open(entry, context, settings);
  checkOptions(table);
  if (!isSynced(entry)) checkColumns(table);
  const keepsColumns = isSynced(entry) && entry.columns.length > 0;
  return context.catalog.create({ ...(keepsColumns ? entry : withOwnColumns(entry, table)), isExternal: true });
}

async function createNew(entry: Table, { settings }: TableDefinition, context: StorageContext): Promise<boolean> {
  const { catalog, fileStore, guard } = context;
  if (entry.columns.length === 0 || isSynced(entry))
    throw invalid(`There is no Hudi table at ${entry.location}. Give the columns and STORED BY HUDI to make one.`);
  const root = guard.replaceable(entry.location);
  await catalog.ownership.checkTrackable(entry, root);
  await catalog.foreignTables.checkLocation(root, entry.handler);
  const config = formatProperties(newConfig(entry).properties);
  const intent = recordIntent('create', entry, context);
  let keepsFiles = false;
  try {
    await fileStore.create(joinPath(root, CONFIG_FILE), config).catch((error: unknown) => {
      keepsFiles = isTaken(error);
      throw keepsFiles ? invalid(`Another process has just made a Hudi table at ${entry.location}`) : error;
    });
    for (const directory of [`${META_DIRECTORY}/archived`, TEMP])
      await fileStore.makeDirectory(joinPath(root, directory));
    const table = await HudiTable.open(entry, context, settings);
    checkOptions(table);
    return (keepsFiles = await catalog.create(withOwnColumns(entry, table)));
  } finally {
    if (!keepsFiles) {
      await fileStore.remove([joinPath(root, CONFIG_FILE)]);
      await fileStore.removeEmptyDirectories(root);
    }
    intent.remove();
  }
}

export async function createTable(definition: TableDefinition, context: StorageContext): Promise<boolean> {
  const entry = await declaredTable(definition, context);
  return ((await readConfig(entry.location, context.fileStore)) ? register : createNew)(entry, definition, context);
}
