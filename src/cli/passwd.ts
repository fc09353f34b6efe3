// `skep passwd`: keeps the file of salted password hashes.
import { chown, mkdir, open, rename, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import { StartupError, systemCodeOf } from '../core/errors.js';
import { flush } from '../fs/durable.js';
import { resolveLinks } from '../fs/path-guard.js';
import { passwordFilePath } from '../session/auth/exposure.js';
import { hashPassword, passwordFileText, readPasswordFile } from '../session/auth/password-file.js';
import { askSecret } from './ask-secret.js';
import { dataDirectoryOf, readSettings } from './configuration.js';

const USAGE = `Usage: skep passwd [options] USER     add USER, or change the password
       skep passwd [options] --delete USER
       skep passwd [options] --list

The password is asked for on a terminal, and is otherwise the first line of standard input.

  --data-dir DIR   keep the file passwd in DIR (default: ./skep-data)
  --file FILE      keep this file (default: skep.authentication.password.file, if it is set)`;

// HTTP Basic ends a name at a colon, and lists of users at a comma.
const USER_NAME = /^[^\s:,\p{C}]+$/u;

async function newPassword(user: string): Promise<string> {
  if (!process.stdin.isTTY) return (await text(process.stdin)).split(/\r?\n/)[0] ?? '';
  const password = await askSecret(`New password for ${user}: `);
  if (password !== (await askSecret('Once more: '))) throw new StartupError('The passwords differ.');
  return password;
}

/** The next version is written beside the file, and its name keeps a second `skep passwd` out meanwhile. */
async function update(file: string, change: (hashes: Map<string, string>) => void): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true });
  const draft = `${file}.new`;
  const handle = await open(draft, 'wx', 0o600).catch((error: unknown) => {
    if (systemCodeOf(error) !== 'EEXIST') throw error;
    throw new StartupError(`Another skep passwd is at work; if none is, remove ${draft}.`);
  });
  try {
    const existing = await readPasswordFile(file);
    const hashes = existing ?? new Map<string, string>();
    change(hashes);
    await handle.writeFile(passwordFileText(hashes));
    // The server must still be able to read a file that root has changed.
    const { uid, gid, mode } = await stat(existing ? file : path.dirname(file));
    if (process.getuid?.() === 0) await chown(draft, uid, gid);
    if (existing) await handle.chmod(mode);
    await handle.sync();
    await rename(draft, file);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  } finally {
    await handle.close();
  }
  await flush(path.dirname(file));
}

export async function passwd(args: string[]): Promise<void> {
  const { values: flags, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      'data-dir': { type: 'string' },
      file: { type: 'string' },
      delete: { type: 'boolean' },
      list: { type: 'boolean' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (flags.help) return console.log(USAGE);
  const file = resolveLinks(
    path.resolve(flags.file ?? passwordFilePath(readSettings(), dataDirectoryOf(flags['data-dir']))),
  );
  const [user, ...others] = positionals;
  if (flags.list) {
    for (const name of (await readPasswordFile(file))?.keys() ?? []) console.log(name);
  } else if (user === undefined || others.length > 0) {
    throw new StartupError('Name one user; see skep passwd --help.');
  } else if (flags.delete) {
    await update(file, (hashes) => {
      if (!hashes.delete(user)) throw new StartupError(`There is no user ${user} in ${file}.`);
    });
    console.log(`Removed ${user} from ${file}.`);
  } else {
    if (!USER_NAME.test(user)) throw new StartupError("A user's name cannot have a space, a colon or a comma.");
    const password = await newPassword(user);
    if (password === '') throw new StartupError('A password cannot be empty.');
    const hash = await hashPassword(password);
    await update(file, (hashes) => hashes.set(user, hash));
    console.log(`Set the password of ${user} in ${file}.`);
  }
}
