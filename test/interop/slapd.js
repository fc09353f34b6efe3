// A directory on loopback, from Debian's slapd.
import { spawn } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Client } from 'ldapts';
import { until } from '../shell/support.js';
import { freePort } from '../support/ports.js';
import { temporaryDirectory } from '../support/server.js';
import { run, systemProgram } from './tools.js';

export const BASE = 'dc=example,dc=org';

const person = (name, unit) => `dn: uid=${name},ou=${unit},${BASE}
objectClass: account
objectClass: simpleSecurityObject
uid: ${name}
userPassword: ${name}-pw`;

const ENTRIES = [
  `dn: ${BASE}\nobjectClass: domain\ndc: example`,
  ...['people', 'robots'].map((unit) => `dn: ou=${unit},${BASE}\nobjectClass: organizationalUnit\nou: ${unit}`),
  ...[person('ann', 'people'), person('bob', 'people'), person('etl', 'robots'), person('search', 'robots')],
  `dn: cn=analysts,${BASE}\nobjectClass: groupOfNames\ncn: analysts\nmember: uid=ann,ou=people,${BASE}`,
];

/** Each user's password is the name and `-pw`. Like Active Directory, it takes a bind with an empty password. */
export async function startSlapd({ certificateFile, keyFile }) {
  const home = temporaryDirectory();
  const [configuration, data] = ['slapd.conf', 'data'].map((name) => path.join(home, name));
  mkdirSync(data);
  const lines = [
    ...['core', 'cosine'].map((schema) => `include /etc/ldap/schema/${schema}.schema`),
    ...['modulepath /usr/lib/ldap', 'moduleload back_mdb', 'allow bind_anon_dn'],
    ...[`TLSCertificateFile ${certificateFile}`, `TLSCertificateKeyFile ${keyFile}`],
    ...['database mdb', `suffix ${BASE}`, `directory ${data}`, 'access to * by users read by anonymous auth'],
    ...[`rootdn cn=admin,${BASE}`, 'rootpw admin-pw'],
  ];
  writeFileSync(configuration, `${lines.join('\n')}\n`);
  await run(systemProgram('slapadd'), ['-f', configuration], { input: `${ENTRIES.join('\n\n')}\n` });
  const [url, secureUrl] = [`ldap://127.0.0.1:${await freePort()}`, `ldaps://127.0.0.1:${await freePort()}`];
  const child = spawn(systemProgram('slapd'), ['-f', configuration, '-h', `${url} ${secureUrl}`, '-d', 'none']);
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  await until(() => log, /slapd starting/);
  /** Runs `work` with a client that may change any entry. */
  async function administer(work) {
    const client = new Client({ url });
    await client.bind(`cn=admin,${BASE}`, 'admin-pw');
    await work(client).finally(() => client.unbind());
  }
  return { url, secureUrl, administer, stop: () => child.kill() };
}
