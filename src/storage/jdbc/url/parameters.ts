// The parameters of a URL. One that bears on security is honoured or refused, since passing over it would connect with
// less protection, with other rights or to another place than the URL asks for.
import { invalid, unsupported } from '../../../core/errors.js';

/** By the name in lower case. */
export type UrlParameters = ReadonlyMap<string, string>;

/** Wide enough for the parameters of pgjdbc, Connector/J and MariaDB Connector/J, and for those that they may gain. */
const BEARS_ON_SECURITY = [
  // Encryption
  /ssl|tls|cert|trust|key(?!update)|cipher|fips|channelbinding|paranoid/,
  // The login and its rights
  /auth|gss|jaas|kerberos|sspi|spnego|principal|credential|ldap|ociconfig|^password\d?$|^user$/,
  /^(options|sessionvariables|initsql|propertiestransform)$/,
  // Where the connection goes
  /socks|proxy|socketfactory|localsocket|dnssrv|^(pg)?(host|port|dbname)$|^(database|address|protocol|path|pipe|service)$/,
];

const HONOURED = `user password ssl usessl requiressl sslmode sslrootcert serversslcert verifyservercertificate
  trustservercertificate disablesslhostnameverification tlsversions enabledtlsprotocols enabledsslprotocolsuites
  allowpublickeyretrieval`.split(/\s+/);

/** The values with which a parameter asks for nothing more than Skep does. */
const SATISFIED: ReadonlyMap<string, readonly string[]> = new Map(
  Object.entries({
    channelbinding: ['disable', 'prefer'],
    dnssrv: ['false'],
    fallbacktosystemtruststore: ['true'],
    fipscompliantjsse: ['false'],
    gssencmode: ['disable', 'allow', 'prefer'],
    paranoid: ['false'],
    sslnegotiation: ['postgres'],
    usespnego: ['false'],
  }),
);

/** No message quotes a value, which may be a secret. */
export function checkedParameters(given: Iterable<readonly [string, string]>): UrlParameters {
  const parameters = new Map<string, string>();
  for (const [name, value] of given) {
    const key = name.trim().toLowerCase();
    if (!key.endsWith('timeout') && BEARS_ON_SECURITY.some((pattern) => pattern.test(key))) {
      if (!HONOURED.includes(key) && !SATISFIED.get(key)?.includes(value.toLowerCase()))
        throw unsupported(`The parameter ${name} of hive.sql.jdbc.url`);
      // The drivers disagree on which one counts.
      if ((parameters.get(key) ?? value) !== value) throw invalid(`hive.sql.jdbc.url has two values for ${name}`);
    }
    parameters.set(key, value);
  }
  return parameters;
}

/** Undefined when it is absent. */
export function flag(parameters: UrlParameters, name: string): boolean | undefined {
  const value = parameters.get(name.toLowerCase());
  if (value === undefined) return undefined;
  if (/^(true|yes|1|)$/i.test(value)) return true;
  if (/^(false|no|0)$/i.test(value)) return false;
  throw invalid(`The parameter ${name} of hive.sql.jdbc.url must be true or false`);
}
