import { StartupError } from '../../core/errors.js';
import { redactText } from '../../core/settings/redaction.js';
import type { Assignment } from '../configuration.js';

/** `jdbc:hive2://host:port/database;option=value?setting=value#variable=value` */
export interface JdbcUrl {
  /** Empty for the data directory, as it is for Hive's embedded mode. */
  readonly host: string;
  readonly port: number;
  readonly database: string;
  readonly options: ReadonlyMap<string, string>;
  readonly settings: readonly Assignment[];
  readonly variables: readonly Assignment[];
  /** Without secrets. */
  readonly shown: string;
}

const URL_PARTS =
  /^jdbc:hive2:\/\/(\[[^\]]+\]|[^:/;?#,]*)(?::(\d{1,5}))?(?:\/([^;?#]*))?(;[^?#]*)?(?:\?([^#]*))?(?:#(.*))?$/;
const DEFAULT_PORT = 10000;

/** As JDBC's driver does, through `java.net.URI`. */
const decode = (text: string) =>
  text.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());

const pairsOf = (text = ''): Assignment[] =>
  [...text.matchAll(/([^;=]+)=([^;]*)/g)].map(([, key = '', value = '']) => [decode(key), decode(value)]);

export function parseJdbcUrl(text: string): JdbcUrl {
  const shown = redactText(text).replace(/(;jwt=)[^;?#]*/, '$1***');
  if (/;serviceDiscoveryMode=zoo/i.test(text))
    throw new StartupError('ZooKeeper discovery is not supported; name one server.');
  if (/;principal=/.test(text)) throw new StartupError('Kerberos is not supported; connect with a password or a JWT.');
  const [, host, port = DEFAULT_PORT, database, options, settings, variables] = URL_PARTS.exec(text) ?? [];
  if (host === undefined)
    throw new StartupError(`'${shown}' is not a URL such as jdbc:hive2://localhost:10000/default.`);
  return {
    host: host.replace(/^\[|\]$/g, ''),
    port: Number(port),
    database: decode(database ?? '') || 'default',
    options: new Map(pairsOf(options)),
    settings: pairsOf(settings),
    variables: pairsOf(variables),
    shown,
  };
}

export const hasOption = ({ options }: JdbcUrl, name: string, value: string): boolean =>
  options.get(name)?.toLowerCase() === value;
