// Wires the parts into a server.
import { mkdirSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { messageOf, StartupError } from '../core/errors.js';
import type { Logger } from '../core/logger.js';
import { DEFAULT_DATABASE } from '../core/names.js';
import type { Settings } from '../core/settings.js';
import { DuckDbEngine } from '../engine/duckdb/duckdb-engine.js';
import { localPath, locationOf } from '../fs/location.js';
import { PathGuard } from '../fs/path-guard.js';
import { createThriftServer } from '../hs2/thrift-server.js';
import { lockDataDirectory } from '../metastore/data-directory-lock.js';
import { Metastore } from '../metastore/metastore.js';
import { SessionManager } from '../session/session-manager.js';
import { HandlerRegistry } from '../storage/registry.js';
import { createWebServer } from '../web/web-server.js';
import { configurationDirectory } from './configuration.js';
import { listen } from './listen.js';

export interface ServerOptions {
  readonly dataDirectory: string;
  readonly allowedPaths: readonly string[];
  readonly settings: Settings;
  readonly logger: Logger;
}

export interface Server {
  readonly host: string;
  readonly port: number;
  readonly webPort: number;
  /** Lets commits that are under way finish, and stops all other work. */
  stop(): Promise<void>;
}

function prepareDirectories(dataDirectory: string, settings: Settings): string {
  try {
    const warehouse = localPath(settings.text('hive.metastore.warehouse.dir') || path.join(dataDirectory, 'warehouse'));
    for (const directory of [dataDirectory, warehouse]) mkdirSync(directory, { recursive: true });
    return warehouse;
  } catch (error) {
    throw new StartupError(`Cannot prepare the data directory and the warehouse (${messageOf(error)}).`);
  }
}

export async function runServer({ dataDirectory, allowedPaths, settings, logger }: ServerOptions): Promise<Server> {
  const warehouse = prepareDirectories(dataDirectory, settings);
  const unlock = lockDataDirectory(dataDirectory);
  const scratchDirectory = path.join(dataDirectory, 'scratch');
  rmSync(scratchDirectory, { recursive: true, force: true });
  mkdirSync(scratchDirectory);

  const catalog = new Metastore(path.join(dataDirectory, 'metastore.sqlite'));
  catalog.createDatabase({
    name: DEFAULT_DATABASE,
    comment: 'Default Hive database',
    location: locationOf(warehouse),
    owner: 'public',
    properties: new Map(),
  });
  const guard = new PathGuard({
    warehouse,
    writable: [os.tmpdir(), ...allowedPaths],
    readable: [process.cwd()],
    forbidden: [dataDirectory, configurationDirectory()],
  });
  const engine = await DuckDbEngine.start({ scratchDirectory, memoryLimit: settings.text('skep.engine.memory.limit') });
  const handlers = new HandlerRegistry({ catalog, guard, scratchDirectory });
  await handlers.recover();
  const sessions = new SessionManager(
    { catalog, guard, engine, handlers, warehouse: locationOf(warehouse) },
    settings,
    logger,
  );

  const host = settings.text('hive.server2.thrift.bind.host') || '127.0.0.1';
  const thrift = await listen(
    createThriftServer(sessions, logger),
    host,
    settings.number('hive.server2.thrift.port'),
    '--port',
  );
  const web = await listen(createWebServer(), host, settings.number('hive.server2.webui.port'), '--web-port');
  return {
    host,
    port: thrift.port,
    webPort: web.port,
    async stop() {
      web.close();
      thrift.close();
      await sessions.closeAll();
      await engine.close();
      catalog.close();
      unlock();
    },
  };
}
