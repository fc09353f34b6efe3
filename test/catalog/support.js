import { readFileSync } from 'node:fs';
import { filesIn } from '../reliability/disk.js';

export const FORMATS = { native: 'STORED AS PARQUET', iceberg: 'STORED BY ICEBERG', hudi: 'STORED BY HUDI' };

export const EXPIRE = "EXECUTE EXPIRE_SNAPSHOTS('2999-01-01 00:00:00')";
export const DELETE_ORPHANS = "EXECUTE DELETE ORPHAN-FILES OLDER THAN ('2999-01-01 00:00:00')";

/** The local path of a table, or of one of its partitions. */
export async function locationOf(client, tableOrPartition) {
  const rows = await client.rows(`DESCRIBE FORMATTED ${tableOrPartition}`);
  return rows
    .find(([label]) => label.startsWith('Location:'))[1]
    .trim()
    .replace(/^file:/, '');
}

export const contentsOf = (directory) =>
  new Map(filesIn(directory).map((file) => [file, readFileSync(file, 'latin1')]));
