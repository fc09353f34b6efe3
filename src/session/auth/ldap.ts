// Checks a password by binding to a directory as its user. The keys are Hive's.
import { AndFilter, Client, EqualityFilter, InvalidCredentialsError, OrFilter, type Filter } from 'ldapts';
import { messageOf, StartupError } from '../../core/errors.js';
import type { Settings } from '../../core/settings/settings.js';
import type { PasswordCheck } from './credentials.js';

const PREFIX = 'hive.server2.authentication.ldap.';
const TIMEOUT_MS = 10_000;
// These narrow who may log in, or protect the password, so ignoring one would not be safe.
const UNSUPPORTED = [
  'customLDAPQuery',
  'userSearchFilter',
  'groupSearchFilter',
  'groupDNPattern',
  'userMembershipKey',
  'enableStartTLS',
];
// Nothing that means something in a DN, and no spelling that a directory would take for another name.
const PLAIN_NAME = /^[\p{L}\p{N}_.@'$-]+( [\p{L}\p{N}_.@'$-]+)*$/u;

const foldName = (user: string) => user.normalize('NFKC').toLowerCase();

function readOptions(settings: Settings) {
  const baseDn = settings.text(`${PREFIX}baseDN`);
  const nameKey = settings.text(`${PREFIX}guidKey`);
  const patterns = settings
    .text(`${PREFIX}userDNPattern`)
    .split(':')
    .flatMap((each) => each.trim() || []);
  return {
    urls: settings.text(`${PREFIX}url`).split(/\s+/).filter(Boolean),
    baseDn,
    nameKey,
    // As in Hive, a pattern of one part lies under the base.
    patterns: patterns.map((pattern) => (baseDn && !pattern.includes(',') ? `${pattern},${baseDn}` : pattern)),
    domain: settings.text(`${PREFIX}Domain`),
    searcher: { dn: settings.text(`${PREFIX}binddn`), password: settings.text(`${PREFIX}bindpw`) },
    users: settings.list(`${PREFIX}userFilter`).map(foldName),
    groups: settings.list(`${PREFIX}groupFilter`),
    groupClass: settings.text(`${PREFIX}groupClassKey`),
    memberKey: settings.text(`${PREFIX}groupMembershipKey`),
  };
}

type Options = ReturnType<typeof readOptions>;

const equal = (attribute: string, value: string) => new EqualityFilter({ attribute, value });

async function search(client: Client, { baseDn }: Options, filter: Filter): Promise<string[]> {
  const { searchEntries } = await client.search(baseDn, { scope: 'sub', filter, attributes: ['1.1'] });
  return searchEntries.map(({ dn }) => dn);
}

async function findUser(client: Client, options: Options, user: string): Promise<string[]> {
  const found = await search(client, options, equal(options.nameKey, user));
  return found.length === 1 ? found : [];
}

async function bindNames(client: Client, options: Options, user: string): Promise<string[]> {
  const { patterns, domain, baseDn, nameKey, searcher } = options;
  if (patterns.length > 0) return patterns.map((pattern) => pattern.split('%s').join(user));
  if (domain) return [`${user}@${domain}`];
  if (!searcher.dn) return [`${nameKey}=${user},${baseDn}`];
  await client.bind(searcher.dn, searcher.password);
  return findUser(client, options, user);
}

async function isInGroup(client: Client, options: Options, user: string, boundAs: string): Promise<boolean> {
  const { searcher, groups, groupClass, memberKey } = options;
  if (searcher.dn) await client.bind(searcher.dn, searcher.password);
  const dns = boundAs.includes('=') ? [boundAs] : await findUser(client, options, user);
  const filters = [
    equal('objectClass', groupClass),
    // A posixGroup lists names, and other groups DNs.
    new OrFilter({ filters: [...dns, user].map((member) => equal(memberKey, member)) }),
    new OrFilter({ filters: groups.map((group) => equal('cn', group)) }),
  ];
  return (await search(client, options, new AndFilter({ filters }))).length > 0;
}

async function admits(url: string, options: Options, user: string, password: string): Promise<boolean> {
  const client = new Client({ url, timeout: TIMEOUT_MS, connectTimeout: TIMEOUT_MS });
  try {
    for (const name of await bindNames(client, options, user)) {
      const refusal = await client.bind(name, password).catch((error: unknown) => {
        if (error instanceof InvalidCredentialsError) return error;
        throw error;
      });
      if (!refusal) return options.groups.length === 0 || (await isInGroup(client, options, user, name));
    }
    return false;
  } finally {
    await client.unbind().catch(() => undefined);
  }
}

function checkOptions({ urls, baseDn, patterns, domain, groups, searcher }: Options, settings: Settings): void {
  const unsupported = UNSUPPORTED.find((key) => !['', 'false'].includes(settings.lookup(PREFIX + key) ?? ''));
  if (unsupported) throw new StartupError(`The setting ${PREFIX}${unsupported} is not supported.`);
  if (urls.length === 0 || !urls.every((url) => /^ldaps?:\/\//.test(url) && URL.canParse(url)))
    throw new StartupError(`LDAP authentication needs ldap: or ldaps: URLs in ${PREFIX}url.`);
  if (!baseDn && (groups.length > 0 || (patterns.length === 0 && !domain)))
    throw new StartupError(`LDAP authentication needs ${PREFIX}baseDN.`);
  // Otherwise one account's password would let a client take any name.
  if (patterns.some((pattern) => !pattern.includes('%s')))
    throw new StartupError(`Each DN in ${PREFIX}userDNPattern needs %s for the user's name.`);
  if (searcher.dn && !searcher.password) throw new StartupError(`${PREFIX}binddn needs ${PREFIX}bindpw.`);
}

export function ldapCheck(settings: Settings): PasswordCheck {
  const options = readOptions(settings);
  checkOptions(options, settings);
  const suffix = foldName(`@${options.domain}`);
  return async (given, password) => {
    const folded = foldName(given);
    const user = folded.endsWith(suffix) ? folded.slice(0, -suffix.length) : folded;
    if (!PLAIN_NAME.test(user) || (options.users.length > 0 && !options.users.includes(user))) return undefined;
    const faults: string[] = [];
    for (const url of options.urls) {
      try {
        return (await admits(url, options, user, password)) ? user : undefined;
      } catch (error) {
        faults.push(`${url}: ${messageOf(error)}`);
      }
    }
    throw new Error(`LDAP failed at ${faults.join('; ')}`);
  };
}
