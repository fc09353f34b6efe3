import { duration, flag, freeText, secret, server, type SettingDefinition } from '../kinds.js';
import { parseList } from '../values.js';

export const OPEN_METHODS = ['NONE', 'NOSASL'];
const METHODS = ['FILE', 'LDAP', 'JWT'];

function checkMethods(text: string): string | undefined {
  const methods = parseList(text.toUpperCase());
  const allowed = methods.length === 1 ? [...OPEN_METHODS, ...METHODS] : METHODS;
  if (methods.length > 0 && methods.every((method) => allowed.includes(method))) return undefined;
  const note = methods.includes('KERBEROS') ? ' (Kerberos is not supported)' : '';
  return `NONE, NOSASL, or any of FILE, LDAP and JWT${note}`;
}

const fixed = (description: string) => server(freeText(description));

export const SECURITY_SETTINGS = {
  'hive.server2.authentication': server({
    default: 'NONE',
    description: '`NONE` and `NOSASL` let anyone in. Otherwise any of `FILE`, `LDAP` and `JWT`, with commas between.',
    check: checkMethods,
  }),
  'skep.authentication.password.file': fixed('The file of `skep passwd`. Empty means `passwd` in the data directory.'),
  'hive.server2.authentication.ldap.url': fixed('The LDAP servers, with spaces between; they are tried in turn.'),
  'hive.server2.authentication.ldap.baseDN': fixed('Users are `uid=NAME` under this entry, or are searched for there.'),
  'hive.server2.authentication.ldap.userDNPattern': fixed('DNs with `%s` for the name, with colons between.'),
  'hive.server2.authentication.ldap.Domain': fixed('Users bind as `NAME@DOMAIN`, as Active Directory allows.'),
  'hive.server2.authentication.ldap.guidKey': server({
    default: 'uid',
    description: "The attribute of a user's name.",
  }),
  'hive.server2.authentication.ldap.binddn': fixed('The account that searches for users and groups.'),
  'hive.server2.authentication.ldap.bindpw': secret(fixed('The password of that account.')),
  'hive.server2.authentication.ldap.userFilter': fixed('If set, the only LDAP users who may log in.'),
  'hive.server2.authentication.ldap.groupFilter': fixed('If set, LDAP users must be in one of these groups.'),
  'hive.server2.authentication.ldap.groupClassKey': server({
    default: 'groupOfNames',
    description: 'The object class of groups.',
  }),
  'hive.server2.authentication.ldap.groupMembershipKey': server({
    default: 'member',
    description: 'The attribute of a group that lists its members.',
  }),
  'hive.server2.authentication.jwt.jwks.url': fixed('The keys that sign tokens: an `https:` or `file:` URL.'),
  'skep.authentication.jwt.issuer': fixed('If set, the `iss` that a token must have.'),
  'skep.authentication.jwt.audience': server({
    default: 'skep',
    description:
      "A token's `aud` must have one of these, with commas between. `*` is for keys that sign for Skep alone.",
    check: (text) => (parseList(text).length > 0 ? undefined : 'a list of audiences, or * for any'),
  }),
  'hive.server2.thrift.http.cookie.auth.enabled': server(
    flag(false, 'Answer an HTTP login with a cookie that stands in for it. PyHive fails on cookies.'),
  ),
  'hive.server2.thrift.http.cookie.max.age': server(duration('86400s', 'How long such a cookie is good for.', 's')),
  'hive.server2.use.SSL': server(flag(false, 'Require TLS on every port.')),
  'skep.tls.certificate.file': fixed('The certificate chain, in PEM.'),
  'skep.tls.key.file': fixed('The private key, in PEM. Empty means that it is in the certificate file.'),
  'hive.server2.keystore.path': fixed('A PKCS12 keystore, in place of the PEM files.'),
  'hive.server2.keystore.password': secret(fixed('The password of the keystore, or of an encrypted PEM key.')),
  'hive.server2.webui.use.ssl': server(flag(false, 'Require TLS on the web port, even if the others do not.')),
  'hive.server2.webui.keystore.path': fixed("The web port's own PKCS12 keystore, if it has one."),
  'hive.server2.webui.keystore.password': secret(fixed('The password of that keystore.')),
  'skep.http.allowed.hosts': fixed('More names by which HTTP clients may call this server; `*` is any.'),
  'skep.users.readonly': fixed('Users who can read but change nothing.'),
  'skep.users.proxy': fixed('Users who may act as others, through `hive.server2.proxy.user`.'),
  'hive.server2.allow.user.substitution': server(flag(true, 'Without it, nobody may act as another.')),
  'hive.users.in.admin.role': fixed("Users who may see and stop others' queries."),
  'hive.conf.restricted.list': fixed('More keys, or starts of keys, that sessions cannot change.'),
  'hive.conf.locked.list': fixed('Keys whose change by a session is passed over, with a warning.'),
  'hive.security.command.whitelist': server({
    default: 'set,reset,add,list,delete',
    description: 'The commands other than SQL that sessions may run.',
  }),
  'hive.server2.builtin.udf.blacklist': fixed('Functions that no statement may call.'),
  'hive.server2.builtin.udf.whitelist': fixed('If set, the only functions and operators that statements may use.'),
  'skep.exposed.environment': server({
    default: 'USER,HOME',
    description: "The variables of the server's environment that `${env:NAME}` gives.",
  }),
  'hive.conf.hidden.list': fixed('More keys, or starts of keys, that `SET` does not show.'),
  'hive.server2.authentication.*': fixed('Other authentication keys, which are kept but not acted on.'),
} satisfies Record<string, SettingDefinition>;
