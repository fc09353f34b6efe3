import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { startServer } from '../../dist/index.js';
import { Client } from './client.js';

export const projectRoot = path.resolve(import.meta.dirname, '../..');

const temporaryDirectories = [];
process.once('exit', () =>
  temporaryDirectories.forEach((directory) => rmSync(directory, { recursive: true, force: true })),
);

/** Removed when the tests end. */
export function temporaryDirectory() {
  temporaryDirectories.push(realpathSync(mkdtempSync(path.join(os.tmpdir(), 'skep-test-'))));
  return temporaryDirectories.at(-1);
}

/** Runs a server for the enclosing suite. The returned object gets `server` and `client` before the first test. */
export function useServer(options = {}) {
  const clients = [];
  const fixture = {
    async connect(clientOptions) {
      clients.push(await Client.connect(fixture.server.port, clientOptions));
      return clients.at(-1);
    },
    async start() {
      fixture.dataDir ??= temporaryDirectory();
      fixture.warehouse = path.join(fixture.dataDir, 'warehouse');
      fixture.server = await startServer({ dataDir: fixture.dataDir, ...options });
      fixture.client = await fixture.connect();
    },
    async stop(signal) {
      await fixture.server.stop(signal);
      for (const client of clients.splice(0)) client.connection.destroy();
    },
  };
  before(() => fixture.start());
  after(() => fixture.stop());
  return fixture;
}
