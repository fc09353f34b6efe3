// Decides what the shell connects to, and with which settings.
import { messageOf, StartupError, systemCodeOf } from '../../core/errors.js';
import { systemUser } from '../../core/settings/system-properties.js';
import { canonicalKey, definitionOf, refusalOf, type Settings } from '../../core/settings/settings.js';
import { bindHost } from '../../session/auth/exposure.js';
import { ANONYMOUS } from '../../session/auth/authenticator.js';
import { dataDirectoryOf, loadSettings, readSettings, type Assignment } from '../configuration.js';
import { jdbcUrlOf, recordedUrl } from '../server-url.js';
import { openChannel } from './channels.js';
import { Connection } from './connection.js';
import { parseJdbcUrl, type JdbcUrl } from './jdbc-url.js';
import type { ShellOptions } from './options.js';

export interface Target {
  readonly url: string | undefined;
  readonly user: string | undefined;
  readonly password: string | undefined;
}

export interface Connected {
  readonly connection: Connection;
  readonly database: string;
}

const PROXY_USER = 'hive.server2.proxy.user';
const UNTRUSTED = /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/;

function configurationOf(url: JdbcUrl, settings: readonly Assignment[], variables: readonly Assignment[]) {
  const proxyUser = url.options.get(PROXY_USER);
  return Object.fromEntries([
    ['use:database', url.database] as const,
    ...(proxyUser ? [[PROXY_USER, proxyUser] as const] : []),
    ...[...url.settings, ...settings].map(([key, value]) => [`set:hiveconf:${key}`, value] as const),
    ...[...url.variables, ...variables].map(([key, value]) => [`set:hivevar:${key}`, value] as const),
  ]);
}

async function remote(url: JdbcUrl, target: Target, { settings, variables }: ShellOptions): Promise<Connected> {
  const user = target.user || url.options.get('user') || ANONYMOUS;
  const password = target.password || url.options.get('password') || ANONYMOUS;
  const endpoint = { name: url.shown, dial: () => openChannel(url, { user, password }) };
  try {
    const connection = await Connection.open(endpoint, {
      user,
      configuration: configurationOf(url, settings, variables),
    });
    return { connection, database: url.database };
  } catch (cause) {
    const code = String(systemCodeOf(cause));
    const hint = UNTRUSTED.test(code) ? '; name its certificate with sslTrustStore=FILE' : '';
    // A name with several addresses fails with no message.
    throw new StartupError(`Could not connect to ${url.shown}: ${messageOf(cause) || code}${hint}`, { cause });
  }
}

/** A refused key is one too, so that the command line can take back what a file asks for. */
function isServerSetting([name]: Assignment): boolean {
  const key = canonicalKey(name);
  const { serverOnly, guarded } = definitionOf(key) ?? {};
  return serverOnly || guarded || refusalOf(key) !== undefined;
}

async function embedded(url: JdbcUrl, target: Target, options: ShellOptions): Promise<Connected> {
  const { embeddedEndpoint } = await import('./embedded.js');
  const endpoint = await embeddedEndpoint({
    dataDirectory: dataDirectoryOf(options.dataDirectory),
    allowedPaths: options.allowedPaths,
    settings: loadSettings(options.settings.filter(isServerSetting)),
  });
  const configuration = configurationOf(
    url,
    options.settings.filter((each) => !isServerSetting(each)),
    options.variables,
  );
  return {
    connection: await Connection.open(endpoint, { user: target.user ?? systemUser() ?? ANONYMOUS, configuration }),
    database: url.database,
  };
}

/** The URL of the server that has the data directory open, if one has. */
async function urlOfOwner(dataDirectory: string): Promise<string | undefined> {
  const url = recordedUrl(dataDirectory);
  if (url === undefined) return undefined;
  const { lockDataDirectory } = await import('../../metastore/data-directory-lock.js');
  try {
    lockDataDirectory(dataDirectory)();
    // A server that was killed left it behind.
    return undefined;
  } catch (error) {
    if (error instanceof StartupError) return url;
    throw error;
  }
}

const configuredUrl = (settings: Settings) =>
  jdbcUrlOf({
    host: bindHost(settings),
    port: settings.number('hive.server2.thrift.port'),
    hasTls: settings.flag('hive.server2.use.SSL'),
  });

export async function connect(target: Target, options: ShellOptions): Promise<Connected> {
  const url = parseJdbcUrl(target.url ?? 'jdbc:hive2://');
  if (url.host !== '') return remote(url, target, options);
  const at = (server: string) => {
    const { host, port, shown, options: own } = parseJdbcUrl(server);
    return remote({ ...url, host, port, shown, options: new Map([...own, ...url.options]) }, target, options);
  };
  const owner = await urlOfOwner(dataDirectoryOf(options.dataDirectory));
  if (owner) return at(owner);
  // Whoever names a data directory does not mean the tables of some other server.
  if (target.url === undefined && options.dataDirectory === undefined && !process.env.SKEP_DATA_DIR) {
    try {
      return await at(configuredUrl(readSettings()));
    } catch (error) {
      if (!(error instanceof Error) || systemCodeOf(error.cause) !== 'ECONNREFUSED') throw error;
    }
  }
  return embedded(url, target, options);
}
