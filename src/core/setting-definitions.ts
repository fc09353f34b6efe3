// The settings that Skep acts on. Any other key is accepted and kept, since scripts set many that only tune Hadoop.
import { parseDuration, resolveTimeZone } from './setting-values.js';

export interface SettingDefinition {
  readonly default: string;
  readonly description: string;
  /** Returns what a valid value looks like, when `value` is not one. */
  readonly check?: (value: string) => string | undefined;
  /** Fixed when the server starts; a session cannot change it. */
  readonly serverOnly?: boolean;
}

const flag = (value: boolean, description: string): SettingDefinition => ({
  default: String(value),
  description,
  check: (text) => (/^(true|false)$/i.test(text) ? undefined : 'true or false'),
});

const integer = (value: number, min: number, max: number, description: string): SettingDefinition => ({
  default: String(value),
  description,
  check: (text) =>
    /^-?\d+$/.test(text) && Number(text) >= min && Number(text) <= max
      ? undefined
      : `a whole number from ${min} to ${max}`,
});

const duration = (value: string, description: string): SettingDefinition => ({
  default: value,
  description,
  check: (text) => (parseDuration(text, 1) === undefined ? 'a duration such as 30s, 5m or 2h' : undefined),
});

const choice = (values: readonly [string, ...string[]], description: string): SettingDefinition => ({
  default: values[0],
  description,
  check: (text) => (values.some((v) => v.toLowerCase() === text.toLowerCase()) ? undefined : values.join(' or ')),
});

const server = (definition: SettingDefinition): SettingDefinition => ({ ...definition, serverOnly: true });

const MAX_INT = 2 ** 31 - 1;

export const SETTINGS = {
  'hive.server2.thrift.bind.host': server({ default: '127.0.0.1', description: 'The address to listen on.' }),
  'hive.server2.thrift.port': server(integer(10000, 0, 65535, 'The Thrift port; 0 picks a free one.')),
  'hive.server2.webui.port': server(integer(10002, 0, 65535, 'The web port; 0 picks a free one.')),
  'hive.server2.authentication': server(
    choice(['NONE', 'NOSASL'], 'Either value accepts any credentials, with SASL PLAIN or without SASL.'),
  ),
  'hive.server2.transport.mode': server(choice(['binary'], 'The Thrift transport.')),
  'hive.server2.thrift.max.message.size': server(integer(104857600, 1024, MAX_INT, 'The largest request, in bytes.')),
  'hive.server2.thrift.resultset.max.fetch.size': server(integer(10000, 1, MAX_INT, 'The most rows in one fetch.')),
  'hive.server2.async.exec.threads': server(integer(32, 1, MAX_INT, 'How many statements run at once; others queue.')),
  'hive.server2.close.session.on.disconnect': server(flag(true, 'Close a session when its connection drops.')),
  'hive.server2.idle.session.timeout': server(duration('4h', 'Close a session that is idle this long; 0 is never.')),
  'hive.metastore.warehouse.dir': server({
    default: '',
    description: 'Where tables go. Empty means `warehouse` in the data directory.',
  }),
  'skep.log.level': server(choice(['info', 'debug', 'warn', 'error', 'silent'], 'The least severe level logged.')),
  'skep.engine.memory.limit': server({
    default: '',
    description: 'Memory for the engine before it spills to disk, such as `4GB`. Empty means 80% of the machine.',
    check: (text) => (/^(\d+(\.\d+)? ?[KMGT]i?B)?$/i.test(text) ? undefined : 'a size such as 4GB'),
  }),
  'hive.server2.thrift.resultset.default.fetch.size': integer(
    1000,
    1,
    MAX_INT,
    'The fetch size that JDBC starts with.',
  ),
  'hive.server2.long.polling.timeout': duration('500ms', 'How long a status call waits for a running statement.'),
  'hive.query.timeout.seconds': duration('0s', 'Cancel a statement that runs this long; 0 is never.'),
  'hive.variable.substitute': flag(true, 'Replace `${name}` in statements.'),
  'hive.resultset.use.unique.column.names': flag(true, 'Name result columns `table.column`.'),
  'hive.default.nulls.last': flag(true, 'NULL sorts above every value: last ascending, first descending.'),
  'hive.groupby.position.alias': flag(false, 'A number in GROUP BY is a position in the select list.'),
  'hive.orderby.position.alias': flag(true, 'A number in ORDER BY is a position in the select list.'),
  'hive.exec.drop.ignorenonexistent': flag(true, 'Dropping a missing table succeeds.'),
  'hive.local.time.zone': {
    default: 'LOCAL',
    description: "The session's time zone; `LOCAL` is the server's.",
    check: (text) => (resolveTimeZone(text) ? undefined : 'LOCAL, an offset or a zone such as Europe/Paris'),
  },
  'hive.int.timestamp.conversion.in.seconds': flag(
    false,
    'An integer cast to a timestamp is seconds, not milliseconds.',
  ),
  'iceberg.mr.schema.auto.conversion': flag(false, 'Store tinyint and smallint as int, char and varchar as string.'),
} satisfies Record<string, SettingDefinition>;

export type SettingKey = keyof typeof SETTINGS;
