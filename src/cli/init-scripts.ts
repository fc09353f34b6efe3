// The scripts that fill a new data directory. They run before any port is open, so nobody sees half of their work.
import { existsSync } from 'node:fs';
import { readdir, readFile, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { compareText } from '../core/data/values.js';
import { messageOf, StartupError } from '../core/errors.js';
import type { Logger } from '../core/logger.js';
import { redactText } from '../core/settings/redaction.js';
import { shortened } from '../core/shortened.js';
import { flush, makeDirectory, writeFlushed } from '../fs/durable.js';
import { runStatement, withSession } from '../session/local-session.js';
import { SessionManager } from '../session/session-manager.js';
import { METASTORE_FILE } from '../spi/server-state.js';
import { globalInitStatements, readScript } from './global-init.js';
import { openServices, type ServiceOptions } from './services.js';

/** Exists while scripts remain, and lists those that have run to their end. */
const PROGRESS_FILE = 'init-unfinished.json';
const USER = 'hive';
const SHOWN_LENGTH = 200;

async function scriptNames(directory: string): Promise<string[]> {
  try {
    return (await readdir(directory)).filter((name) => /^[^.].*\.sql$/.test(name)).sort(compareText);
  } catch (error) {
    throw new StartupError(`Cannot read the init folder ${directory} (${messageOf(error)}).`);
  }
}

async function saveProgress(file: string, done: readonly string[]): Promise<void> {
  const draft = `${file}.new`;
  await rm(draft, { force: true });
  await writeFlushed(draft, JSON.stringify({ done }));
  await rename(draft, file);
  await flush(path.dirname(file));
}

async function runScript(file: string, sessions: SessionManager): Promise<void> {
  let place = '';
  try {
    const statements = readScript(file);
    await withSession(sessions, { user: USER }, async (session) => {
      for (const [index, text] of statements.entries()) {
        place = ` at statement ${index + 1}, ${shortened(redactText(text).trim(), SHOWN_LENGTH)}`;
        await runStatement(session, text, 1);
      }
    });
  } catch (error) {
    const next = 'What it did before that stays. The next start runs it again from its top, then the scripts after it.';
    throw new StartupError(`The init script ${file} failed${place}\n${messageOf(error)}\n${next}`);
  }
}

/** Does nothing on a data directory that has been started before, unless its scripts did not all finish. */
export async function runInitScripts(directory: string, options: ServiceOptions, logger: Logger): Promise<void> {
  const { dataDirectory, allowedPaths, settings } = options;
  const progress = path.join(dataDirectory, PROGRESS_FILE);
  const isUnfinished = existsSync(progress);
  if (!isUnfinished && existsSync(path.join(dataDirectory, METASTORE_FILE))) return;
  const names = await scriptNames(directory);
  if (!isUnfinished) {
    if (names.length === 0) return;
    await makeDirectory(dataDirectory);
    await saveProgress(progress, []);
  }
  // Scripts may load the files beside them.
  const { services, close } = await openServices({ ...options, allowedPaths: [...allowedPaths, directory] }, logger);
  const sessions = new SessionManager(services, settings, logger, globalInitStatements(settings));
  try {
    const { done } = JSON.parse(await readFile(progress, 'utf8')) as { done: string[] };
    for (const name of names.filter((each) => !done.includes(each))) {
      logger.info({}, `Running the init script ${name}`);
      await runScript(path.join(directory, name), sessions);
      done.push(name);
      await saveProgress(progress, done);
    }
    await rm(progress);
  } finally {
    await sessions.closeAll();
    await close();
  }
}
