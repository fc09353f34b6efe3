import { fork } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';

export interface StartOptions {
  readonly dataDir: string;
  /** By default both ports are free ones. */
  readonly port?: number;
  readonly webPort?: number;
  readonly allowPaths?: readonly string[];
  readonly hiveconf?: Readonly<Record<string, string>>;
}

export interface RunningServer {
  readonly port: number;
  readonly webPort: number;
  readonly jdbcUrl: string;
  readonly pid: number;
  /** Resolves once the process has exited. */
  stop(signal?: NodeJS.Signals): Promise<void>;
}

type Addresses = Pick<RunningServer, 'port' | 'webPort' | 'jdbcUrl'>;

/**
 * Starts a server on loopback, which stops when this process ends. It is a child process because it needs a larger
 * thread pool than a running Node can be given.
 */
export async function startServer({
  dataDir,
  port = 0,
  webPort = 0,
  allowPaths = [],
  hiveconf,
}: StartOptions): Promise<RunningServer> {
  const args = [
    ...['serve', `--data-dir=${dataDir}`, '--host=127.0.0.1', `--port=${port}`, `--web-port=${webPort}`],
    ...allowPaths.map((allowed) => `--allow-path=${allowed}`),
    ...Object.entries({ 'skep.log.level': 'error', ...hiveconf }).map(([key, value]) => `--hiveconf=${key}=${value}`),
  ];
  const entry = path.join(import.meta.dirname, '../bin/skep.cjs');
  const child = fork(entry, args, { execArgv: [], stdio: ['ignore', 'inherit', 'pipe', 'ipc'] });
  let complaint = '';
  const collect = (text: Buffer) => (complaint += text.toString());
  child.stderr?.on('data', collect);
  const closed = once(child, 'close');
  const ready = once(child, 'message').then(([addresses]) => addresses as Addresses);
  const addresses = await Promise.race([ready, closed.then(() => undefined)]);
  if (!addresses || child.pid === undefined) throw new Error(complaint.trim() || 'The server stopped while starting.');
  child.stderr?.off('data', collect).pipe(process.stderr, { end: false });
  return {
    ...addresses,
    pid: child.pid,
    async stop(signal = 'SIGTERM') {
      child.kill(signal);
      await closed;
    },
  };
}
