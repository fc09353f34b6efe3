// Opens a data directory, and starts the parts that statements work with.
import { mkdirSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { CatalogService, type CatalogParts } from '../catalog/catalog-service.js';
import { Catalog } from '../catalog/catalog.js';
import { ColumnIntents } from '../catalog/column-intents.js';
import { DataDirectory } from '../catalog/data-directory.js';
import { recoverCatalog } from '../catalog/recovery.js';
import { messageOf, StartupError } from '../core/errors.js';
import type { Logger } from '../core/logger.js';
import { DEFAULT_DATABASE } from '../core/names.js';
import { isAuthenticationOn } from '../core/settings/access.js';
import type { Settings } from '../core/settings/settings.js';
import type { Services } from '../driver/command.js';
import { planRunner } from '../driver/execution/plan-runner.js';
import { serverContext } from '../driver/contexts.js';
import { StatementThreads } from '../driver/threads/statement-threads.js';
import { startEngine } from '../engine/start.js';
import { FileStore } from '../fs/file-store.js';
import { locationOf, pathOf } from '../fs/location.js';
import { PathGuard, resolveLinks } from '../fs/path-guard.js';
import { supports } from '../fs/schemes.js';
import { lockDataDirectory } from '../metastore/data-directory-lock.js';
import { openStores } from '../metastore/open.js';
import { credentialFiles } from '../session/auth/exposure.js';
import type { Metastore } from '../spi/metastore.js';
import { HandlerRegistry } from '../storage/registry.js';
import { configurationDirectories } from './configuration.js';
import { formerTablesWarning } from './former-hive.js';
import { globalInitFile } from './global-init.js';

export interface ServiceOptions {
  readonly dataDirectory: string;
  readonly allowedPaths: readonly string[];
  readonly settings: Settings;
  /** Its one user started this process, and can open whatever it can. */
  readonly isEmbedded?: boolean;
}

export interface OpenServices {
  readonly services: Services;
  readonly close: () => Promise<void>;
}

function givenPath(location: string, source: string): string {
  try {
    return pathOf(location);
  } catch (error) {
    throw new StartupError(`${source}: ${messageOf(error).replace(/^.*SemanticException /, '')}`);
  }
}

function prepareDirectories(dataDirectory: string, settings: Settings): string {
  const key = 'hive.metastore.warehouse.dir';
  const warehouse = givenPath(settings.text(key) || path.join(dataDirectory, 'warehouse'), key);
  try {
    for (const directory of [dataDirectory, ...(supports(warehouse, 'direct-access') ? [warehouse] : [])])
      mkdirSync(directory, { recursive: true });
    return warehouse;
  } catch (error) {
    throw new StartupError(`Cannot prepare the data directory and the warehouse (${messageOf(error)}).`);
  }
}

async function createDefaultDatabase(metastore: Metastore, warehouse: string, logger: Logger): Promise<void> {
  if (await metastore.database(DEFAULT_DATABASE)) return;
  const warning = formerTablesWarning(warehouse, configurationDirectories());
  if (warning) logger.warn({}, warning);
  await metastore.createDatabase({
    name: DEFAULT_DATABASE,
    comment: 'Default Hive database',
    location: locationOf(warehouse),
    owner: 'public',
    properties: new Map(),
  });
}

export async function openServices(
  { dataDirectory, allowedPaths, settings, isEmbedded }: ServiceOptions,
  logger: Logger,
): Promise<OpenServices> {
  const warehouse = prepareDirectories(dataDirectory, settings);
  const allowed = allowedPaths.map((location) => givenPath(location, '--allow-path'));
  const unlock = lockDataDirectory(dataDirectory);
  const roots = [...new Set([path.resolve(dataDirectory), resolveLinks(path.resolve(dataDirectory))])];
  // Before anything is cleared: it refuses the directory of a later Skep.
  const { metastore, state, close: closeStores } = openStores(roots, warehouse);
  const scratchDirectory = path.join(dataDirectory, 'scratch');
  rmSync(scratchDirectory, { recursive: true, force: true });
  mkdirSync(scratchDirectory);

  const initFile = globalInitFile(settings);
  // Both hold files of the machine's other programs, which a login is no right to.
  const isOpen = isEmbedded || !isAuthenticationOn(settings);
  const guard = new PathGuard({
    warehouse,
    writable: isOpen ? [os.tmpdir(), ...allowed] : allowed,
    readable: isOpen ? [process.cwd()] : [],
    forbidden: [
      dataDirectory,
      ...configurationDirectories(),
      ...(initFile === undefined ? [] : [initFile]),
      ...credentialFiles(settings, dataDirectory),
    ],
  });
  const fileStore = new FileStore(guard, scratchDirectory, settings);
  const [engine, place] = await Promise.all([
    startEngine({ scratchDirectory, settings, fileStore }),
    DataDirectory.open(roots, metastore, state, guard, settings.flag('skep.copy.takeover')),
    createDefaultDatabase(metastore, warehouse, logger),
  ]);
  fileStore.onRemoteRemoval(async (locations) => engine.forgetFiles?.(locations));
  const threads = new StatementThreads(engine, scratchDirectory);
  const catalog = new Catalog(metastore, state, fileStore);
  const handlers = new HandlerRegistry({ catalog, guard, fileStore, scratchDirectory, settings });
  const columnIntents = new ColumnIntents(catalog, (table, session = settings) =>
    handlers.named(table.handler).open(table, { settings: session }),
  );
  const parts: CatalogParts = {
    ...{ columnIntents, catalog, handlers, fileStore, dataDirectory: place, warehouse: locationOf(warehouse) },
    ...{ abandoned: new Set(), unusable: new Map() },
  };
  const services = {
    catalog: new CatalogService(parts),
    guard,
    fileStore,
    engine,
    threads,
    handlers,
    warehouse: parts.warehouse,
  };
  const context = serverContext(services, settings, logger);
  await recoverCatalog(context.catalog, parts, planRunner(context));
  return {
    services,
    async close() {
      await threads.close();
      await engine.close();
      closeStores();
      unlock();
    },
  };
}
