// A Hive Metastore, from version 2.3 on. The numbers are the field ids of hive_metastore.thrift.
import { isReserved, METADATA_LOCATION } from '../entry.js';
import { hiveClasses, metadataFacts } from '../inspect/description.js';
import { flagProperty } from '../properties.js';
import { HiveClient } from './hive-client.js';
import { databaseOf, HiveLikePointer, pointerParameters, shownColumns } from './hive-like.js';
import type { HiveLikeTable, Parameters } from './hive-like.js';
import { withTableLock } from './hive-lock.js';
import type { Pointer, Version } from './pointer.js';
import type { ForeignTable } from './remote.js';
import { bool, entriesOf, fieldOf, int, struct, structs, text, textMap, textOf } from './thrift-values.js';
import type { ThriftValue } from './thrift-values.js';

const Table = { name: 1, database: 2, owner: 3, createTime: 4, storage: 7, partitionKeys: 8, parameters: 9, type: 12 };
const Storage = { columns: 1, location: 2, inputFormat: 3, outputFormat: 4, serde: 7, parameters: 10 };
const DATABASE_LOCATION = 3;
// The longest that every schema of the metastore can hold.
const [MAX_PARAMETER, MAX_COMMENT] = [4000, 256];
const NOT_FOUND = /^NoSuchObject/;

/** The metastore has a copy of the table's properties and totals, for Hive to show. */
function parametersAt(old: Parameters, next: Version, base: Version | undefined): Parameters {
  const copied = ({ metadata }: Version) => ({
    ...Object.fromEntries(Object.entries(metadata.properties).filter(([key]) => !isReserved(key))),
    ...metadataFacts(metadata),
    uuid: metadata['table-uuid'],
  });
  const stale = new Set(base ? Object.keys(copied(base)) : []);
  const kept = Object.entries(old).filter(([key]) => !stale.has(key));
  const fresh = Object.entries(copied(next)).filter(([, value]) => value.length <= MAX_PARAMETER);
  return { ...Object.fromEntries([...kept, ...fresh]), ...pointerParameters(next, base) };
}

function tableAt(old: ThriftValue, next: Version, base?: Version): ThriftValue {
  const columns = shownColumns(next).map(({ name, type, comment }) =>
    struct({ 1: text(name), 2: text(type), 3: comment ? text(comment.slice(0, MAX_COMMENT)) : undefined }),
  );
  const storage = { [Storage.columns]: structs(columns), [Storage.location]: text(next.metadata.location) };
  const changed = {
    [Table.storage]: struct(storage, fieldOf(old, Table.storage)),
    [Table.parameters]: textMap(parametersAt(entriesOf(fieldOf(old, Table.parameters)), next, base)),
  };
  return struct(changed, old);
}

class HiveTable implements HiveLikeTable {
  private readonly client: HiveClient;
  private readonly names: { 1: ThriftValue; 2: ThriftValue };

  constructor(private readonly foreign: ForeignTable) {
    this.client = new HiveClient(foreign.remote);
    this.names = { 1: text(databaseOf(foreign)), 2: text(foreign.name.toLowerCase()) };
  }

  async parameters() {
    const table = await this.table();
    return table && entriesOf(fieldOf(table, Table.parameters));
  }

  async databaseLocation() {
    const database = await this.client.call('get_database', { 1: this.names[1] }, NOT_FOUND);
    return database && textOf(fieldOf(database, DATABASE_LOCATION));
  }

  async insert(first: Version) {
    const { handler, serde, inputFormat, outputFormat } = hiveClasses(first.metadata, this.foreign.remote.settings);
    const blank = struct({
      [Table.name]: this.names[2],
      [Table.database]: this.names[1],
      [Table.owner]: text(this.foreign.owner),
      [Table.createTime]: int(Math.floor(Date.now() / 1000)),
      [Table.partitionKeys]: structs([]),
      [Table.parameters]: textMap({ EXTERNAL: 'TRUE', ...(handler && { storage_handler: handler }) }),
      [Table.type]: text('EXTERNAL_TABLE'),
      [Table.storage]: struct({
        [Storage.inputFormat]: text(inputFormat),
        [Storage.outputFormat]: text(outputFormat),
        [Storage.serde]: struct({ 2: text(serde), 3: textMap({}) }),
        [Storage.parameters]: textMap({}),
      }),
    });
    return (await this.client.call('create_table', { 1: tableAt(blank, first) }, /^AlreadyExists/)) !== undefined;
  }

  exchange(base: Version, next: Version, sending: () => void) {
    const { remote } = this.foreign;
    const usually = remote.settings.flag('iceberg.engine.hive.lock-enabled');
    const locks = flagProperty(base.metadata.properties, 'engine.hive.lock-enabled', usually);
    const alter = () => this.alter(base, next, sending);
    return locks ? withTableLock(this.foreign, this.client, alter) : alter();
  }

  async remove() {
    return (await this.client.call('drop_table', { ...this.names, 3: bool(false) }, NOT_FOUND)) !== undefined;
  }

  private async table(): Promise<ThriftValue | undefined> {
    return fieldOf(await this.client.call('get_table_req', { 1: struct(this.names) }, NOT_FOUND), 1);
  }

  private async alter(base: Version, next: Version, sending: () => void): Promise<boolean> {
    const table = await this.foreign.remote.read(() => this.table());
    if (!table || entriesOf(fieldOf(table, Table.parameters))[METADATA_LOCATION] !== base.location) return false;
    const environment = textMap({
      DO_NOT_UPDATE_STATS: 'true',
      expected_parameter_key: METADATA_LOCATION,
      expected_parameter_value: base.location,
    });
    const args = { ...this.names, 3: tableAt(table, next, base), 4: struct({ 1: environment }) };
    sending();
    const reply = await this.client.call('alter_table_with_environment_context', args, /The table has been modified/);
    return reply !== undefined;
  }
}

export const hivePointer = (foreign: ForeignTable): Pointer => new HiveLikePointer(foreign, new HiveTable(foreign));
