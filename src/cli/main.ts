import { readFileSync } from 'node:fs';
import path from 'node:path';
import { messageOf, StartupError, systemCodeOf } from '../core/errors.js';

const USAGE = `Usage: skep serve [options]

  --data-dir DIR         where the metastore and the warehouse are (default: ./skep-data)
  --host HOST            the address to listen on (default: 127.0.0.1)
  --port PORT            the Thrift port (default: 10000)
  --web-port PORT        the web port (default: 10002)
  --allow-path DIR       let statements read and write under DIR; may be repeated
  --hiveconf KEY=VALUE   override a setting of hive-site.xml; may be repeated`;

function version(): string {
  const manifest = JSON.parse(readFileSync(path.join(import.meta.dirname, '../../package.json'), 'utf8')) as {
    version: string;
  };
  return manifest.version;
}

async function main([command, ...args]: string[]): Promise<void> {
  if (command === undefined || [command, ...args].some((word) => word === '--help' || word === '-h'))
    console.log(USAGE);
  else if (command === '--version') console.log(version());
  else if (command === 'serve') await (await import('./serve.js')).serve(args);
  else throw new StartupError(`There is no command '${command}'; see skep --help.`);
}

main(process.argv.slice(2)).catch((error: unknown) => {
  const isExpected = error instanceof StartupError || systemCodeOf(error) !== undefined;
  console.error(isExpected ? messageOf(error) : error);
  process.exit(1);
});
