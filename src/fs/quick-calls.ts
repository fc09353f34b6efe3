// A trip to the thread pool costs many times a call on a file's metadata, and a short statement would wait for several in
// a row. So the first few in each turn of the event loop are made on its thread, as the guard's checks of the same paths are.
import { readdirSync, statSync, unlinkSync, type Dirent, type Stats } from 'node:fs';
import { readdir, stat, unlink } from 'node:fs/promises';

const PER_TURN = 32;
/** File systems give a directory a size that grows with its entries; this is a few hundred of them. */
const SMALL_DIRECTORY_BYTES = 4096;
let made = 0;

function mayBlock(): boolean {
  if (made === 0) setImmediate(() => (made = 0));
  return ++made <= PER_TURN;
}

export const quickStat = async (entry: string): Promise<Stats> => (mayBlock() ? statSync(entry) : stat(entry));

/** Only for a link: deleting a file's contents can take long. */
export const quickUnlink = async (link: string): Promise<void> => (mayBlock() ? unlinkSync(link) : unlink(link));

export async function quickEntries(directory: string): Promise<Dirent[]> {
  const { size } = mayBlock() ? statSync(directory) : { size: 0 };
  const isSmall = size > 0 && size <= SMALL_DIRECTORY_BYTES;
  return isSmall ? readdirSync(directory, { withFileTypes: true }) : readdir(directory, { withFileTypes: true });
}
