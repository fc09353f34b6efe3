// A line for each user: the name, a colon, and a salted scrypt hash in the PHC string format.
import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { StartupError, systemCodeOf } from '../../core/errors.js';
import type { Settings } from '../../core/settings/settings.js';
import type { PasswordCheck } from './credentials.js';
import { passwordFilePath } from './exposure.js';

interface Cost {
  readonly logN: number;
  readonly r: number;
  readonly p: number;
}

// Each hash records its own cost, so this can rise without breaking a file.
const COST: Cost = { logN: 15, r: 8, p: 1 };
const HASH_BYTES = 32;
const HASH = /^\$scrypt\$ln=(\d\d?),r=(\d\d?),p=(\d\d?)\$([\w+/]+)\$([\w+/]{43})$/;

// One at a time: a flood of logins must not take the threads that queries and files need.
let lastDerivation: Promise<unknown> = Promise.resolve();

function derive(password: string, salt: Buffer, { logN, r, p }: Cost): Promise<Buffer> {
  const options = { N: 2 ** logN, r, p, maxmem: 2 ** 30 };
  const run = () =>
    new Promise<Buffer>((resolve, reject) =>
      scrypt(password.normalize('NFC'), salt, HASH_BYTES, options, (error, key) =>
        error ? reject(error) : resolve(key),
      ),
    );
  return (lastDerivation = lastDerivation.then(run, run));
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16);
  const encoded = [salt, await derive(password, salt, COST)].map((bytes) =>
    bytes.toString('base64').replace(/=+$/, ''),
  );
  return ['', 'scrypt', `ln=${COST.logN},r=${COST.r},p=${COST.p}`, ...encoded].join('$');
}

/** With no hash it takes as long, so that the time does not tell which users exist. */
async function matches(password: string, stored = ''): Promise<boolean> {
  const [, logN = COST.logN, r = COST.r, p = COST.p, salt = '', hash] = HASH.exec(stored) ?? [];
  const derived = await derive(password, Buffer.from(salt, 'base64'), { logN: +logN, r: +r, p: +p });
  return hash !== undefined && timingSafeEqual(derived, Buffer.from(hash, 'base64'));
}

/** Hashes by user; undefined when there is no such file. */
export async function readPasswordFile(file: string): Promise<Map<string, string> | undefined> {
  const text = await readFile(file, 'utf8').catch((error: unknown) => {
    if (systemCodeOf(error) !== 'ENOENT') throw error;
  });
  if (text === undefined) return undefined;
  const hashes = new Map<string, string>();
  for (const [index, line] of text.split(/\r?\n/).entries()) {
    if (line.trim() === '') continue;
    const [user = '', hash = ''] = line.split(':');
    if (!HASH.test(hash)) throw new StartupError(`Line ${index + 1} of ${file} is not as skep passwd writes it.`);
    hashes.set(user, hash);
  }
  return hashes;
}

export const passwordFileText = (hashes: ReadonlyMap<string, string>): string =>
  [...hashes].map(([user, hash]) => `${user}:${hash}\n`).join('');

/** The file is read at each login, so a change needs no restart. */
export async function passwordFileCheck(settings: Settings, dataDirectory: string): Promise<PasswordCheck> {
  const file = passwordFilePath(settings, dataDirectory);
  if (!(await readPasswordFile(file))) throw new StartupError(`There is no ${file}; add a user with skep passwd.`);
  return async (user, password) =>
    (await matches(password, (await readPasswordFile(file))?.get(user))) ? user : undefined;
}
