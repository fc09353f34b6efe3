import { fork } from 'node:child_process';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import type * as Library from './library.js';

/** What the child reports when it is ready. */
export type Addresses = Omit<Library.RunningServer, 'pid' | 'close' | 'stop'>;

const DEFAULTS = {
  'skep.log.level': 'error',
  'hive.server2.graceful.stop.timeout': '0s',
  // A test suite's other processes would starve the queries that it waits for.
  'skep.engine.niceness': '0',
};

const argumentsOf = ({ dataDir, port = 0, webPort = 0, allowPaths = [], hiveconf, initDir }: Library.StartOptions) => [
  ...['serve', '--host=127.0.0.1', `--port=${port}`, `--web-port=${webPort}`],
  dataDir === undefined ? '--temporary' : `--data-dir=${dataDir}`,
  ...(initDir === undefined ? [] : [`--init-dir=${initDir}`]),
  ...allowPaths.map((allowed) => `--allow-path=${allowed}`),
  ...Object.entries({ ...DEFAULTS, ...hiveconf }).map(([key, value]) => `--hiveconf=${key}=${value}`),
];

// The server is a child process because it needs a larger thread pool than a running Node can be given.
export const startServer: typeof Library.startServer = async (options = {}) => {
  const entry = path.join(import.meta.dirname, '../bin/skep.cjs');
  const child = fork(entry, argumentsOf(options), { execArgv: [], stdio: ['ignore', 'inherit', 'pipe', 'ipc'] });
  let complaint = '';
  const collect = (text: Buffer) => (complaint += text.toString());
  child.stderr?.on('data', collect);
  const closed = once(child, 'close');
  const ready = once(child, 'message').then(([addresses]) => addresses as Addresses);
  const addresses = await Promise.race([ready, closed.then(() => undefined)]);
  if (!addresses || child.pid === undefined) throw new Error(complaint.trim() || 'The server stopped while starting.');
  child.stderr?.off('data', collect).on('data', (text: Buffer) => process.stderr.write(text));

  const stop: Library.RunningServer['stop'] = async (signal = 'SIGTERM') => {
    // A second SIGTERM would end the child before its commits.
    if (!child.killed || signal === 'SIGKILL') child.kill(signal);
    await closed;
    // The child removes it too, unless it is killed.
    if (options.dataDir === undefined) await rm(addresses.dataDir, { recursive: true, force: true });
  };
  return { ...addresses, pid: child.pid, close: () => stop(), stop };
};
