// Opens a data directory, and starts the parts that statements work with.
import { mkdirSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { messageOf, StartupError } from '../core/errors.js';
import { DEFAULT_DATABASE } from '../core/names.js';
import type { Settings } from '../core/settings/settings.js';
import type { Services } from '../driver/command.js';
import { startEngine } from '../engine/start.js';
import { FileStore } from '../fs/file-store.js';
import { isRemote, locationOf, pathOf } from '../fs/location.js';
import { PathGuard } from '../fs/path-guard.js';
import { lockDataDirectory } from '../metastore/data-directory-lock.js';
import { Metastore } from '../metastore/metastore.js';
import { credentialFiles } from '../session/auth/exposure.js';
import { HandlerRegistry } from '../storage/registry.js';
import { configurationDirectory } from './configuration.js';

export interface ServiceOptions {
  readonly dataDirectory: string;
  readonly allowedPaths: readonly string[];
  readonly settings: Settings;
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
    for (const directory of [dataDirectory, ...(isRemote(warehouse) ? [] : [warehouse])])
      mkdirSync(directory, { recursive: true });
    return warehouse;
  } catch (error) {
    throw new StartupError(`Cannot prepare the data directory and the warehouse (${messageOf(error)}).`);
  }
}

export async function openServices({ dataDirectory, allowedPaths, settings }: ServiceOptions): Promise<OpenServices> {
  const warehouse = prepareDirectories(dataDirectory, settings);
  const allowed = allowedPaths.map((location) => givenPath(location, '--allow-path'));
  const unlock = lockDataDirectory(dataDirectory);
  // Before anything is cleared: it refuses the directory of a later Skep.
  const catalog = new Metastore(path.join(dataDirectory, 'metastore.sqlite'));
  const scratchDirectory = path.join(dataDirectory, 'scratch');
  rmSync(scratchDirectory, { recursive: true, force: true });
  mkdirSync(scratchDirectory);

  catalog.createDatabase({
    name: DEFAULT_DATABASE,
    comment: 'Default Hive database',
    location: locationOf(warehouse),
    owner: 'public',
    properties: new Map(),
  });
  const guard = new PathGuard({
    warehouse,
    writable: [os.tmpdir(), ...allowed],
    readable: [process.cwd()],
    forbidden: [dataDirectory, configurationDirectory(), ...credentialFiles(settings, dataDirectory)],
  });
  const fileStore = new FileStore(guard, scratchDirectory, settings);
  const engine = await startEngine({ scratchDirectory, settings, fileStore });
  const handlers = new HandlerRegistry({ catalog, guard, fileStore, scratchDirectory, settings });
  await handlers.recover();
  const services = { catalog, guard, fileStore, engine, handlers, warehouse: locationOf(warehouse) };
  return {
    services,
    async close() {
      await engine.close();
      catalog.close();
      unlock();
    },
  };
}
