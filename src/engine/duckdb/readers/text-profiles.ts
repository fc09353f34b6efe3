// Looks through text files before the engine reads them, on all cores if they are large.
import { stat } from 'node:fs/promises';
import { mapConcurrently } from '../../../core/lists.js';
import { LruCache } from '../../../core/runtime/lru-cache.js';
import { withInputFile } from '../../../formats/files.js';
import { joinProfiles, profileOfRange, type TextProfile } from '../../../formats/text/profile.js';
import { PARALLEL_TASKS, runInWorker } from '../transcoding/worker-pool.js';

const MAX_CACHED_PROFILES = 10_000;
/** This takes the main thread about a millisecond, which is less than a worker takes to start. */
const SMALL_FILE_BYTES = 1 << 20;

const profiles = new LruCache<TextProfile>(MAX_CACHED_PROFILES);

/** Reads a table's file once for as long as it stays the same. */
export async function profileOf(source: string, isCopy: boolean, signal: AbortSignal): Promise<TextProfile> {
  // A file is read under several names, and giving it one moves the change time.
  const { dev, ino, size, birthtimeNs, mtimeNs } = await stat(source, { bigint: true });
  const version = [dev, ino, size, birthtimeNs, mtimeNs].join();
  const inspect = async () => {
    if (size <= SMALL_FILE_BYTES) {
      return withInputFile(source, (file) =>
        Promise.resolve(profileOfRange(file, { start: 0, end: file.size }, isCopy, () => signal.throwIfAborted())),
      );
    }
    const pieces = await runInWorker({ kind: 'cut', source, version, codec: 'text' }, signal);
    const tasks = pieces.map((range) => ({ kind: 'profile', source, range, isCopy }) as const);
    return joinProfiles(await mapConcurrently(tasks, (task) => runInWorker(task, signal), PARALLEL_TASKS));
  };
  return isCopy ? inspect() : (profiles.get(version) ?? profiles.set(version, await inspect()));
}
