// Overwrites two partitions and adds a third, and kills itself after the given number of renames.
import fs from 'node:fs';
import path from 'node:path';
import { openStore } from './store.js';

const [directory, renames] = process.argv.slice(2);
const { rename } = fs.promises;
let made = 0;
fs.promises.rename = async (from, to) => {
  await rename(from, to);
  if (++made === Number(renames)) process.kill(process.pid, 'SIGKILL');
};

const { write } = await openStore(path.resolve(directory));
await write({ a: 'new', b: 'new', c: 'new' });
