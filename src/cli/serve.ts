import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { StartupError } from '../core/errors.js';
import { secretsAmong } from '../core/settings/redaction.js';
import { optimizeOnlyHotCode } from '../core/runtime/late-optimizing.js';
import { favourEventLoop } from '../core/runtime/thread-priority.js';
import type { Addresses } from '../index.js';
import { webHost } from '../session/auth/exposure.js';
import { dataDirectoryOf, loadSettings, parseAssignment, type Assignment } from './configuration.js';
import { createLogger, redacting } from './logging.js';
import { hostNameOf, jdbcUrlOf } from './server-url.js';
import { runServer } from './server.js';

const SETTING_FLAGS = {
  host: 'hive.server2.thrift.bind.host',
  port: 'hive.server2.thrift.port',
  'web-port': 'hive.server2.webui.port',
} as const;

/** Removed when the process exits. */
function temporaryDataDirectory(): string {
  const directory = realpathSync(mkdtempSync(path.join(os.tmpdir(), 'skep-')));
  process.once('exit', () => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

export async function serve(args: string[], runtimeThreads: readonly number[]): Promise<void> {
  const { values: flags } = parseArgs({
    args,
    options: {
      'data-dir': { type: 'string' },
      temporary: { type: 'boolean', default: false },
      'init-dir': { type: 'string', default: process.env.SKEP_INIT_DIR ?? '' },
      host: { type: 'string' },
      port: { type: 'string' },
      'web-port': { type: 'string' },
      'allow-path': { type: 'string', multiple: true, default: [] },
      hiveconf: { type: 'string', multiple: true, default: [] },
    },
  });
  const service = process.env.SERVICE_NAME;
  if (service === 'metastore')
    throw new StartupError('Skep has its metastore built in, so SERVICE_NAME must be hiveserver2.');
  if (flags.temporary && flags['data-dir'] !== undefined)
    throw new StartupError('Give --temporary or --data-dir, not both.');
  // A hive-site.xml that happens to be in the environment must not send a throwaway server to a real warehouse.
  const ownWarehouse: Assignment[] = flags.temporary
    ? [
        ['hive.metastore.warehouse.dir', ''],
        ['hive.metastore.warehouse.external.dir', ''],
      ]
    : [];
  const fromFlags = (['host', 'port', 'web-port'] as const).flatMap((flag): Assignment[] =>
    flags[flag] === undefined ? [] : [[SETTING_FLAGS[flag], flags[flag]]],
  );
  const settings = loadSettings([...ownWarehouse, ...flags.hiveconf.map(parseAssignment), ...fromFlags]);
  favourEventLoop(settings.number('skep.engine.niceness'), runtimeThreads);
  const logger = redacting(await createLogger(settings.text('skep.log.level')), secretsAmong(settings.changed));
  const dataDirectory = flags.temporary ? temporaryDataDirectory() : dataDirectoryOf(flags['data-dir']);
  // Until the server is up, ending at once loses nothing: every write has one commit point.
  let stop = (): void => process.exit(1);
  // `disconnect` comes when the program that called startServer is gone.
  for (const event of ['SIGINT', 'SIGTERM', 'disconnect']) process.once(event, () => stop());

  const options = { dataDirectory, allowedPaths: flags['allow-path'], settings, logger };
  if (flags['init-dir'])
    await (await import('./init-scripts.js')).runInitScripts(path.resolve(flags['init-dir']), options, logger);
  const server = await runServer(options);
  optimizeOnlyHotCode();
  let stopping: Promise<void> | undefined;
  stop = () => void (stopping ??= server.stop().then(() => process.exit(0)));

  const { host, port, httpPort, webPort } = server;
  const jdbcUrl = jdbcUrlOf(server);
  logger.info({ dataDirectory, httpPort, webPort, ms: Math.round(performance.now()) }, `Skep is ready at ${jdbcUrl}`);
  const webUrl = `${server.webHasTls ? 'https' : 'http'}://${hostNameOf(webHost(settings))}:${webPort}/`;
  process.send?.({
    host,
    port,
    httpPort,
    webPort,
    url: jdbcUrl,
    jdbcUrl,
    webUrl,
    dataDir: dataDirectory,
  } satisfies Addresses);
}
