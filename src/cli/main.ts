import { readFileSync } from 'node:fs';
import path from 'node:path';
import { messageOf, StartupError, systemCodeOf } from '../core/errors.js';
import { threadIds } from '../core/runtime/thread-priority.js';

const USAGE = `Usage: skep serve [options]     run the server
       skep sql [options]       a SQL shell; see skep sql --help
       skep passwd [options]    keep the password file; see skep passwd --help

Options of skep serve:
  --data-dir DIR         where the metastore and the warehouse are (default: ./skep-data)
  --temporary            use a throwaway data directory, which is removed at exit
  --init-dir DIR         run the *.sql files in DIR on the first start
  --host HOST            the address to listen on (default: 127.0.0.1)
  --port PORT            the Thrift port, binary and HTTP (default: 10000)
  --web-port PORT        the port of the web UI, /health and /metrics (default: 10002)
  --allow-path DIR       let statements read and write under DIR; may be repeated
  --hiveconf KEY=VALUE   override a setting of hive-site.xml; may be repeated`;

function version(): string {
  const manifest = JSON.parse(readFileSync(path.join(import.meta.dirname, '../../package.json'), 'utf8')) as {
    version: string;
  };
  return manifest.version;
}

async function main([command, ...args]: string[]): Promise<void> {
  if (command === 'sql') await (await import('./shell/main.js')).sql(args);
  else if (command === 'passwd') await (await import('./passwd.js')).passwd(args);
  else if (command === undefined || [command, ...args].some((word) => word === '--help' || word === '-h'))
    console.log(USAGE);
  else if (command === '--version') console.log(version());
  else if (command === 'serve') {
    // Before the engine's package loads, which starts more.
    const runtimeThreads = threadIds();
    await (await import('./serve.js')).serve(args, runtimeThreads);
  } else throw new StartupError(`There is no command '${command}'; see skep --help.`);
}

main(process.argv.slice(2)).catch((error: unknown) => {
  const isExpected = error instanceof StartupError || systemCodeOf(error) !== undefined;
  console.error(isExpected ? messageOf(error) : error);
  process.exit(1);
});
