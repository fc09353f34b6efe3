// PostgreSQL and MariaDB from the system's packages, each in a directory of its own, on loopback.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import mysql from 'mysql2/promise';
import pg from 'pg';
import { eventually } from '../support/eventually.js';
import { freePort } from '../support/ports.js';
import { temporaryDirectory } from '../support/server.js';
import { run, systemProgram } from './tools.js';

export const PASSWORD = "pa'ss w0rd";
const START_LIMIT_MS = 120_000;

/** A directory with a certificate for localhost, and the options to run a program in it. Neither server runs as root. */
async function home() {
  const cwd = temporaryDirectory();
  const idOf = (flag) => Number(execFileSync('id', [flag, 'nobody']));
  const as = { cwd, ...(process.getuid() === 0 && { uid: idOf('-u'), gid: idOf('-g') }) };
  if (as.uid) chownSync(cwd, as.uid, as.gid);
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost';
  await run('openssl', [...request.split(' '), '-addext', 'subjectAltName=DNS:localhost'], as);
  return { as, data: path.join(cwd, 'data'), certificate: path.join(cwd, 'cert.pem'), key: path.join(cwd, 'key.pem') };
}

/** One for the same name that no server has the key of. */
export const strangeCertificate = async () => (await home()).certificate;

/** `signal` is the one that ends the server at once. */
async function started(program, args, as, signal, connect) {
  const child = spawn(program, args, { ...as, stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  const exited = once(child, 'exit');
  const stop = () => (child.kill(signal), exited);
  process.once('exit', stop);
  const admin = await eventually(connect, START_LIMIT_MS).catch(async (cause) => {
    await stop();
    throw new Error(log, { cause });
  });
  return { admin, stop };
}

/** The database `shop`, in which the user `reader` may do anything. */
export async function startPostgres() {
  const root = '/usr/lib/postgresql';
  const directories = existsSync(root) ? readdirSync(root).map((version) => path.join(root, version, 'bin')) : [];
  const [{ as, data, certificate, key }, port] = [await home(), await freePort()];
  const initial = [
    '-D',
    data,
    '-U',
    'admin',
    '-E',
    'UTF8',
    '--no-locale',
    '--no-sync',
    '--auth-host=scram-sha-256',
    '--auth-local=trust',
  ];
  await run(systemProgram('initdb', directories), initial, as);
  // Defaults under which a careless reader gets other values.
  const settings = {
    timezone: 'Asia/Tokyo',
    datestyle: 'German',
    extra_float_digits: -3,
    bytea_output: 'escape',
    standard_conforming_strings: 'off',
  };
  const all = {
    ...settings,
    port,
    listen_addresses: '127.0.0.1',
    unix_socket_directories: as.cwd,
    fsync: 'off',
    ssl: 'on',
    ssl_cert_file: certificate,
    ssl_key_file: key,
  };
  const args = ['-D', data, ...Object.entries(all).map(([name, value]) => `--${name}=${value}`)];
  const connect = async (database) => {
    const client = new pg.Client({ host: as.cwd, port, user: 'admin', database });
    await client.connect();
    return client;
  };
  const { admin: first, stop } = await started(systemProgram('postgres', directories), args, as, 'SIGQUIT', () =>
    connect('postgres'),
  );
  await first.query(`CREATE USER reader SUPERUSER PASSWORD ${pg.escapeLiteral(PASSWORD)}`);
  await first.query('CREATE DATABASE shop');
  await first.end();
  const admin = await connect('shop');
  await admin.query('SET standard_conforming_strings = on');
  return {
    ...{ port, certificate },
    query: async (text, values) => (await admin.query({ text, values, rowMode: 'array' })).rows,
    stop: () => admin.end().finally(stop),
  };
}

/** The database `shop`, in which the user `reader` may do anything. */
export async function startMariadb() {
  const [{ as, data, certificate, key }, port] = [await home(), await freePort()];
  const small = ['--no-defaults', `--datadir=${data}`, '--innodb-log-file-size=8M', '--innodb-flush-method=nosync'];
  await run(
    systemProgram('mariadb-install-db'),
    [...small, '--auth-root-authentication-method=normal', '--skip-test-db', '--skip-name-resolve'],
    as,
  );
  const socketPath = path.join(as.cwd, 'socket');
  const network = [`--port=${port}`, '--bind-address=127.0.0.1', `--socket=${socketPath}`, '--skip-name-resolve'];
  const args = [...small, ...network, `--ssl-cert=${certificate}`, `--ssl-key=${key}`, '--default-time-zone=+09:00'];
  const connect = () =>
    mysql.createConnection({ socketPath, user: 'root', multipleStatements: true, rowsAsArray: true });
  const { admin, stop } = await started(systemProgram('mariadbd'), args, as, 'SIGKILL', connect);
  await admin.query(
    'CREATE DATABASE shop CHARACTER SET utf8mb4; USE shop; GRANT ALL ON shop.* TO reader IDENTIFIED BY ?',
    [PASSWORD],
  );
  return {
    ...{ port, certificate },
    query: async (text, values) => (await admin.query(text, values))[0],
    stop: () => admin.end().finally(stop),
  };
}
