import { randomUUID } from 'node:crypto';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Connection } from '../connection.js';

/** The path of a file that is removed when the statement ends. */
export async function scratchPath(connection: Connection): Promise<string> {
  const file = path.join(connection.scratchDirectory, `lines-${randomUUID()}`);
  connection.onClose(() => rm(file, { force: true }));
  await mkdir(connection.scratchDirectory, { recursive: true });
  return file;
}

/** Hands the engine more data than fits in its SQL. The event loop runs between the pieces. */
export async function scratchLines(
  pieces: Iterable<string> | AsyncIterable<string>,
  connection: Connection,
): Promise<string> {
  const file = await scratchPath(connection);
  await writeFile(file, pieces, { signal: connection.signal });
  return file;
}
