import { choice, duration, flag, integer, MAX_INT, server, type SettingDefinition } from '../kinds.js';

const forScripts = (directory: string): SettingDefinition => ({
  default: directory,
  description: "For scripts to build paths from. Skep's own scratch files are in the data directory.",
});

export const SERVER_SETTINGS = {
  'hive.server2.thrift.bind.host': server({ default: '127.0.0.1', description: 'The address to listen on.' }),
  'hive.server2.thrift.port': server(integer(10000, 0, 65535, 'The Thrift port; 0 picks a free one.')),
  'hive.server2.webui.port': server(integer(10002, 0, 65535, 'The web port; 0 picks a free one.')),
  'hive.server2.webui.host': server({
    default: '0.0.0.0',
    description:
      "The web port's address, unless this is `0.0.0.0` or the Thrift port is on loopback. Then it has that port's.",
  }),
  'hive.server2.transport.mode': server(
    choice(['binary', 'http', 'all'], 'The Thrift port always speaks both; `http` and `all` open the HTTP port too.'),
  ),
  'hive.server2.thrift.http.port': server(integer(10001, 0, 65535, 'The HTTP port; 0 picks a free one.')),
  'hive.server2.thrift.http.path': server({ default: 'cliservice', description: 'The path of the HTTP transport.' }),
  'hive.server2.thrift.max.message.size': server(integer(104857600, 1024, MAX_INT, 'The largest request, in bytes.')),
  'hive.server2.thrift.resultset.max.fetch.size': server(integer(10000, 1, MAX_INT, 'The most rows in one fetch.')),
  'hive.server2.async.exec.threads': server(
    integer(0, 0, MAX_INT, 'How many statements run at once; others queue. 0 means five for each core, from 10 to 32.'),
  ),
  'hive.server2.async.exec.wait.queue.size': server(
    integer(1000, 0, MAX_INT, 'How many statements may wait for their turn; more are refused.'),
  ),
  'skep.server.max.sessions': server(integer(10000, 1, MAX_INT, 'How many sessions may be open; more are refused.')),
  'hive.server2.limit.connections.per.user': server(integer(0, 0, MAX_INT, 'The same for each user; 0 is no limit.')),
  'hive.server2.limit.connections.per.ipaddress': server(integer(0, 0, MAX_INT, 'The same for each address.')),
  'hive.server2.limit.connections.per.user.ipaddress': server(
    integer(0, 0, MAX_INT, 'The same for each pair of those.'),
  ),
  'hive.server2.global.init.file.location': server({
    default: '',
    description:
      'A script that each session starts with, or the directory of its `.hiverc`. Empty means that of `hive-site.xml`.',
  }),
  'hive.server2.close.session.on.disconnect': server(flag(true, 'Close a session when its connection drops.')),
  'hive.server2.idle.session.timeout': server(
    duration('4h', 'Close a session that is idle this long; 0 is never.', 'ms'),
  ),
  'hive.metastore.warehouse.dir': server({
    default: '',
    description: 'Where tables go. Empty means `warehouse` in the data directory.',
    check: (text) => (text.includes('${') ? 'a location whose variables have values' : undefined),
  }),
  'hadoop.tmp.dir': forScripts('${system:java.io.tmpdir}/hadoop-${system:user.name}'),
  'hive.exec.scratchdir': forScripts('${system:java.io.tmpdir}/hive'),
  'hive.exec.local.scratchdir': forScripts('${system:java.io.tmpdir}/${system:user.name}'),
  'fs.defaultFS': { default: 'file:///', description: 'Where a path with no scheme lies. It must be local.' },
  'skep.copy.takeover': server(
    flag(false, 'A copy of a data directory becomes the owner of the tables outside it, if its original is gone.'),
  ),
  'skep.log.level': server(choice(['info', 'debug', 'warn', 'error', 'silent'], 'The least severe level logged.')),
  'skep.engine.memory.limit': server({
    default: '',
    description:
      'Memory for the engine before it spills to disk, such as `4GB`. Empty means most of the container or machine.',
    check: (text) => (/^(\d+(\.\d+)? ?[KMGT]i?B)?$/i.test(text) ? undefined : 'a size such as 4GB'),
  }),
  'skep.engine.niceness': server(
    integer(15, 0, 19, 'On Linux, how much lower the priority of queries is than that of answering clients.'),
  ),
  'skep.statement.thread.threshold': integer(
    6000,
    0,
    MAX_INT,
    'A statement of more operations than about this gets a thread and an engine of its own, so that it holds up no other.',
  ),
  'hive.server2.thrift.resultset.default.fetch.size': integer(
    1000,
    1,
    MAX_INT,
    'The fetch size that JDBC starts with.',
  ),
  'hive.server2.long.polling.timeout': duration('500ms', 'How long a status call waits for a running statement.', 'ms'),
} satisfies Record<string, SettingDefinition>;
