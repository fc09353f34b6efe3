// The statements of earlier sessions, a line for each. A home that cannot be written just has none.
import { appendFile, readFile, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { secretsIn } from '../../core/settings/redaction.js';

export const HISTORY_SIZE = 1000;

const historyFile = () => process.env.SKEP_HISTORY || path.join(os.homedir(), '.skep_history');

/** The latest first. */
export async function loadHistory(): Promise<string[]> {
  const entries = (await readFile(historyFile(), 'utf8').catch(() => '')).split('\n').filter(Boolean);
  const kept = entries.slice(-HISTORY_SIZE);
  if (entries.length > 2 * HISTORY_SIZE) await writeFile(historyFile(), `${kept.join('\n')}\n`).catch(() => undefined);
  return kept.reverse();
}

export async function saveToHistory(entry: string): Promise<void> {
  if (/^!con/i.test(entry) || secretsIn(entry).length > 0) return;
  await appendFile(historyFile(), `${entry}\n`, { mode: 0o600 }).catch(() => undefined);
}
