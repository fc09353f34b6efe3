// What a URL asks of TLS. Where its parameters or the JDBC drivers disagree, the stricter reading holds.
import type { SecureVersion } from 'node:tls';
import { invalid, unsupported } from '../../../core/errors.js';
import { at } from '../../../core/lists.js';
import type { PathGuard } from '../../../fs/path-guard.js';
import { TLS_MODES, type TlsMode, type TlsPolicy } from '../remote.js';
import { flag, type UrlParameters } from './parameters.js';

/** Whose URL it is: pgjdbc's, Connector/J's or MariaDB Connector/J's. */
export type JdbcDriver = 'postgresql' | 'mysql' | 'mariadb';

/** The names that the drivers have for each mode. */
const MODE_NAMES: Readonly<Record<TlsMode, readonly string[]>> = {
  disable: ['disable', 'disabled', 'false', '0'],
  prefer: ['allow', 'prefer', 'preferred'],
  require: ['require', 'required', 'trust'],
  'verify-ca': ['verify-ca', 'verify_ca'],
  'verify-full': ['verify-full', 'verify_full', 'verify_identity', 'true', '1'],
};

const VERSIONS: readonly SecureVersion[] = ['TLSv1.2', 'TLSv1.3'];

function namedMode(parameters: UrlParameters): TlsMode | undefined {
  const name = parameters.get('sslmode');
  const mode = TLS_MODES.find((each) => MODE_NAMES[each].includes(name?.toLowerCase() ?? ''));
  if (name !== undefined && !mode) throw invalid(`hive.sql.jdbc.url has the unknown sslmode '${name}'`);
  return mode;
}

function modeOf(driver: JdbcDriver, parameters: UrlParameters, hasTrustedFile: boolean): TlsMode {
  const is = (name: string) => flag(parameters, name);
  const named = namedMode(parameters);
  const isOn = [is('ssl'), is('useSSL'), is('requireSSL')].includes(true);
  const isOff = named ? named === 'disable' : !isOn && driver !== 'postgresql' && is('useSSL') === false;
  const trustsAny =
    is('trustServerCertificate') === true ||
    is('verifyServerCertificate') === false ||
    parameters.get('sslmode')?.toLowerCase() === 'trust';
  const asked: TlsMode[] = [named ?? (isOff ? 'disable' : 'prefer')];
  if (hasTrustedFile && !isOff && !trustsAny) asked.push('verify-ca');
  if (is('trustServerCertificate') === false && !isOff) asked.push('verify-ca');
  if (isOn) asked.push('require');
  if (is('verifyServerCertificate')) asked.push('verify-ca');
  if (driver === 'postgresql' && is('ssl') && !named) asked.push('verify-full');
  if (driver === 'mariadb' && isOn && !is('trustServerCertificate'))
    asked.push(is('disableSslHostnameVerification') ? 'verify-ca' : 'verify-full');
  return at(TLS_MODES, Math.max(...asked.map((mode) => TLS_MODES.indexOf(mode))));
}

function versionsOf(parameters: UrlParameters): readonly SecureVersion[] {
  let versions = VERSIONS;
  for (const name of ['tlsVersions', 'enabledTLSProtocols', 'enabledSslProtocolSuites']) {
    const listed = parameters.get(name.toLowerCase())?.split(/[,;\s]+/);
    versions = versions.filter((version) => listed?.includes(version) ?? true);
    if (versions.length === 0)
      throw unsupported(`The parameter ${name} of hive.sql.jdbc.url without ${VERSIONS.join(' or ')}`);
  }
  return versions;
}

export function tlsPolicyOf(driver: JdbcDriver, parameters: UrlParameters, guard: PathGuard): TlsPolicy {
  const [root, server] = [parameters.get('sslrootcert'), parameters.get('serversslcert')];
  if (root !== undefined && server !== undefined) throw invalid('Give either sslrootcert or serverSslCert');
  const trusted = root ?? server;
  // Connector/J has no serverSslCert, so such a URL was written for MariaDB's driver.
  const meant = driver === 'mysql' && server !== undefined ? 'mariadb' : driver;
  return {
    mode: modeOf(meant, parameters, trusted !== undefined),
    trusted: trusted === undefined ? undefined : guard.readableLocal(trusted),
    versions: versionsOf(parameters),
  };
}
