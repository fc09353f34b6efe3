// Clients and keys for the tests of transports and authentication. The Thrift code here is not Skep's.
import { execFileSync } from 'node:child_process';
import { generateKeyPairSync, sign } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import path from 'node:path';
import hive from 'hive-driver';
import thrift from 'thrift';
import service from '../../dist/hs2/generated/TCLIService.js';
import { hashPassword } from '../../dist/session/auth/password-file.js';
import { Client, wire } from '../support/client.js';
import { projectRoot, temporaryDirectory } from '../support/server.js';

export const SKEP = path.join(projectRoot, 'bin/skep.cjs');

export const basic = (user, password) => ({
  authorization: `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`,
});

/** One HTTP exchange on loopback; HTTPS when there is a `ca`. */
export const exchange = (port, { body, ...options } = {}) =>
  new Promise((resolve, reject) => {
    const target = { host: '127.0.0.1', port, path: '/cliservice', method: body ? 'POST' : 'GET', agent: false };
    const request = (options.ca ? https : http).request({ ...target, ...options }, async (response) => {
      const bytes = Buffer.concat(await response.toArray());
      resolve({ status: response.statusCode, headers: response.headers, bytes, text: bytes.toString() });
    });
    request.on('error', reject).end(body);
  });

/** A client on the HTTP transport. A reply other than 200 rejects with its `status`. */
export class HttpClient extends Client {
  constructor(port, options) {
    super();
    this.connection = { connected: true, destroy() {} };
    const send = (method) => async (request) => {
      let body;
      const calls = new service.Client(
        new thrift.TBufferedTransport(undefined, (bytes) => (body = bytes)),
        thrift.TBinaryProtocol,
      );
      const answer = calls[method](request);
      this.reply = await exchange(port, { ...options, body });
      if (this.reply.status !== 200) throw Object.assign(new Error(this.reply.text), { status: this.reply.status });
      const input = new thrift.TBinaryProtocol(new thrift.TFramedTransport(this.reply.bytes));
      const { mtype, rseqid } = input.readMessageBegin();
      calls[`recv_${method}`](input, mtype, rseqid);
      return answer;
    };
    this.thrift = new Proxy({}, { get: (_, method) => send(method) });
  }

  static async connect(port, { configuration, ...options } = {}) {
    const client = new HttpClient(port, options);
    const protocol = wire.TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V10;
    client.opened = await client.call('OpenSession', { client_protocol: protocol, configuration });
    return client;
  }
}

/** Logs in by SASL PLAIN through hive-driver, and gives what `current_user()` says. */
export async function saslSession(port, username, password, options) {
  const { TCLIService, TCLIService_types: types } = hive.thrift;
  const client = new hive.HiveClient(TCLIService, types);
  const login = new hive.auth.PlainTcpAuthentication({ username, password });
  await client.connect({ host: '127.0.0.1', port, options }, new hive.connections.TcpConnection(), login);
  try {
    const session = await client.openSession({ client_protocol: 9, username: 'someone-else' });
    const operation = await session.executeStatement('SELECT current_user() AS name');
    const utilities = new hive.HiveUtils(types);
    await utilities.fetchAll(await utilities.waitUntilReady(operation));
    return utilities.getResult(operation).getValue()[0].name;
  } finally {
    client.close();
  }
}

/** Gets a cookie and a token of the REST catalog, and gives a function that tells the status of a call with each. */
export async function standIns({ port, webPort }, user, password, options) {
  const login = await HttpClient.connect(port, { ...options, headers: basic(user, password) });
  const [cookie] = login.reply.headers['set-cookie'][0].split(';');
  const granted = await exchange(webPort, {
    ...options,
    path: '/iceberg/v1/oauth/tokens',
    headers: { 'content-type': 'application/x-www-form-urlencoded' },
    body: String(new URLSearchParams({ grant_type: 'client_credentials', client_id: user, client_secret: password })),
  });
  const authorization = `Bearer ${JSON.parse(granted.text).access_token}`;
  return async () => [
    await HttpClient.connect(port, { ...options, headers: { cookie } }).then(
      () => 200,
      ({ status }) => status,
    ),
    (await exchange(webPort, { ...options, path: '/iceberg/v1/namespaces', headers: { authorization } })).status,
  ];
}

export async function writePasswords(file, passwords) {
  const lines = Object.entries(passwords).map(async ([user, password]) => `${user}:${await hashPassword(password)}\n`);
  writeFileSync(file, (await Promise.all(lines)).join(''));
}

export const passwd = (file, user, password, ...flags) =>
  execFileSync(process.execPath, [SKEP, 'passwd', '--file', file, ...flags, user], {
    input: `${password}\n`,
    encoding: 'utf8',
    stdio: 'pipe',
  });

/** A key set in a file, and a way to sign tokens with its key. */
export function tokenIssuer() {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const keys = JSON.stringify({ keys: [{ ...publicKey.export({ format: 'jwk' }), kid: 'one' }] });
  const file = path.join(temporaryDirectory(), 'jwks.json');
  writeFileSync(file, keys);
  const encode = (part) => Buffer.from(JSON.stringify(part)).toString('base64url');
  function token(claims, header = { alg: 'ES256', kid: 'one' }) {
    const signed = `${encode(header)}.${encode(claims)}`;
    const signature = sign('sha256', Buffer.from(signed), { key: privateKey, dsaEncoding: 'ieee-p1363' });
    return `${signed}.${header.alg === 'none' ? '' : signature.toString('base64url')}`;
  }
  return { file, keys, token };
}

function der(tag, ...parts) {
  const body = Buffer.concat(parts);
  const { length } = body;
  const size = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.of(tag, ...size), body]);
}

/** A self-signed certificate for localhost and 127.0.0.1. Node cannot make one, and `npm test` may have no openssl. */
export function selfSigned(passphrase) {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const sequence = (...parts) => der(0x30, ...parts);
  const oid = (hex) => der(0x06, Buffer.from(hex, 'hex'));
  const time = (days) =>
    der(0x18, Buffer.from(new Date(Date.now() + days * 864e5).toISOString().replace(/[-:T]|\.\d+/g, '')));
  const ecdsaWithSha256 = sequence(oid('2a8648ce3d040302'));
  const name = sequence(der(0x31, sequence(oid('550403'), der(0x0c, Buffer.from('localhost')))));
  const names = sequence(der(0x82, Buffer.from('localhost')), der(0x87, Buffer.of(127, 0, 0, 1)));
  const signed = sequence(
    ...[der(0xa0, der(0x02, Buffer.of(2))), der(0x02, Buffer.of(1)), ecdsaWithSha256],
    ...[name, sequence(time(-1), time(1)), name, publicKey.export({ type: 'spki', format: 'der' })],
    der(0xa3, sequence(sequence(oid('551d11'), der(0x04, names)))),
  );
  const certificate = sequence(signed, ecdsaWithSha256, der(0x03, Buffer.of(0), sign('sha256', signed, privateKey)));
  const lines = certificate.toString('base64').match(/.{1,64}/g);
  const ca = ['-----BEGIN CERTIFICATE-----', ...lines, '-----END CERTIFICATE-----', ''].join('\n');
  const directory = temporaryDirectory();
  const [certificateFile, keyFile] = ['certificate.pem', 'key.pem'].map((file) => path.join(directory, file));
  writeFileSync(certificateFile, ca);
  const encryption = passphrase && { cipher: 'aes-256-cbc', passphrase };
  writeFileSync(keyFile, privateKey.export({ type: 'pkcs8', format: 'pem', ...encryption }));
  const hiveconf = {
    'hive.server2.use.SSL': 'true',
    'skep.tls.certificate.file': certificateFile,
    'skep.tls.key.file': keyFile,
    ...(passphrase && { 'hive.server2.keystore.password': passphrase }),
  };
  return { ca, directory, certificateFile, keyFile, hiveconf };
}
