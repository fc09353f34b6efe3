// The `hoodie.properties` of a new table. It has version 6, which every current engine reads.
import { invalid, unsupported } from '../../../core/errors.js';
import { typeName } from '../../../core/data/types.js';
import type { Column, Table } from '../../../spi/catalog.js';
import { isPartitionType } from '../format/partition-paths.js';
import { newSchema } from '../format/schema.js';
import { identityProperties, inferredKeyGenerator, Key, nameList, TableConfig } from '../format/table-config.js';
import { keyOf } from '../options.js';
import { hasTwoKeyForms } from '../write/record-keys.js';
import { isKeyType } from '../write/writability.js';
import { checkDeclarations, declared } from './declarations.js';

const VERSION = '6';
const MODEL = 'org.apache.hudi.common.model';

/** Features that a table has from its start, and that Skep would not keep up. */
const REFUSED = new Map([
  ['hoodie.metadata.enable', /^true$/i],
  ['hoodie.table.cdc.enabled', /^true$/i],
  ['hoodie.schema.on.read.enable', /^true$/i],
  ['hoodie.populate.meta.fields', /^false$/i],
  [Key.dropsPartitionColumns, /^true$/i],
  ['hoodie.index.type', /bucket|global|record/i],
  [keyOf('hasBareKeys'), /^true$/i],
  ['hoodie.payload.delete.field', /./],
  ['hoodie.table.base.file.format', /^(?!parquet$)/i],
]);

function fieldsOf(text: string | undefined, role: string, columns: readonly Column[]): string[] {
  const names = [...new Set(nameList(text))];
  for (const name of names) {
    const column = columns.find((each) => each.name === name);
    if (!column) throw invalid(`The ${role} '${name}' is not a column of the table`);
    if (!isKeyType(column.type)) throw invalid(`The ${role} ${name} cannot have the type ${typeName(column.type)}`);
  }
  return names;
}

function checkFeatures({ properties }: Table, partitionColumns: readonly Column[]): void {
  if ((declared(properties, 'type') ?? 'COPY_ON_WRITE') !== 'COPY_ON_WRITE')
    throw unsupported(`Creating a Hudi table of the type ${declared(properties, 'type')}`, "Use 'cow'.");
  if ((declared(properties, 'version') ?? VERSION) !== VERSION)
    throw unsupported(`Creating a Hudi table of another version than ${VERSION}`);
  for (const [key, value] of properties) {
    if (REFUSED.get(key)?.test(value)) throw unsupported(`Creating a Hudi table with ${key}=${value}`);
  }
  const odd = partitionColumns.find(({ type }) => !isPartitionType(type));
  if (odd) {
    const instead = 'Use a string, integer, date or boolean column.';
    throw unsupported(`Partitioning a Hudi table by ${odd.name}, of the type ${typeName(odd.type)},`, instead);
  }
}

/** `table` has its partition columns apart. */
export function newConfig(table: Table): TableConfig {
  const { properties, partitionColumns, constraints } = table;
  checkFeatures(table, partitionColumns);
  const columns = [...table.columns, ...partitionColumns];
  const constrained = constraints.find(({ kind }) => kind === 'primary-key')?.columns.join();
  const keys = fieldsOf(declared(properties, 'key') ?? constrained, 'primaryKey', columns);
  const ordering = fieldsOf(declared(properties, 'ordering'), 'preCombineField', columns);
  if (ordering.length > 1) throw unsupported('More than one preCombineField');
  const generator = inferredKeyGenerator(keys.length, partitionColumns.length);
  const takesLatest =
    ordering.length === 0 || declared(properties, 'mergeMode')?.toUpperCase() === 'COMMIT_TIME_ORDERING';
  const entries = Object.entries({
    [Key.type]: 'COPY_ON_WRITE',
    [Key.version]: VERSION,
    [Key.recordKey]: keys.join(),
    [Key.precombine]: ordering.join(),
    [Key.partitions]: partitionColumns.map(({ name }) => name).join(),
    [Key.keyGenerator]: declared(properties, 'keyGenerator') ?? `org.apache.hudi.keygen.${generator}KeyGenerator`,
    [Key.payload]:
      declared(properties, 'payload') ??
      `${MODEL}.${takesLatest ? 'OverwriteWithLatestAvro' : 'DefaultHoodieRecord'}Payload`,
    [Key.hiveStyle]: declared(properties, 'hiveStyle')?.toLowerCase() ?? 'true',
    [Key.urlEncode]: declared(properties, 'urlEncode')?.toLowerCase() ?? 'true',
    [Key.dropsPartitionColumns]: 'false',
    [Key.timeZone]: 'UTC',
    'hoodie.timeline.layout.version': '1',
    'hoodie.archivelog.folder': 'archived',
    'hoodie.table.base.file.format': 'PARQUET',
    [Key.createSchema]: newSchema(table.name, columns),
  });
  const config = new TableConfig(
    new Map([...identityProperties(table.database, table.name), ...entries.filter(([, value]) => value !== '')]),
  );
  if (!config.hasPlainPartitions) throw unsupported(`The key generator ${config.keyGenerator}`);
  if (config.plainKeyGenerator !== 'Complex' && config.plainKeyGenerator !== generator)
    throw invalid(`${config.keyGenerator} does not fit the table's key and partition columns. Leave it out.`);
  if (config.mergeRule === 'custom') throw unsupported(`The payload class ${declared(properties, 'payload')}`);
  checkDeclarations(properties, config);
  // Hudi will not write to a table whose keys might have either form, unless it is told that they have the usual one.
  return hasTwoKeyForms(config) ? new TableConfig(new Map(config.properties).set(Key.validatesKeys, 'false')) : config;
}
