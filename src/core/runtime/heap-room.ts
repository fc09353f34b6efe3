// V8 counts buffers against the growth that it allows its heap. A server's heap is small, so while a large result passes
// through, it would collect the whole heap after every 16 MB, which takes as long as the rest of the work.
import { getHeapStatistics, setFlagsFromString } from 'node:v8';

const SMALL_HEAP_BYTES = 48 * 1024 * 1024;
/** The most that V8 would choose itself. */
const GROWTH_PERCENT = 300;
const KEPT_FOR_MS = 1000;
let isRoomy = false;

/** 0 leaves the choice to V8. */
const allowGrowth = (percent: number) => setFlagsFromString(`--heap-growing-percent=${percent}`);

/** Lasts only a moment, since the room is a share of the heap, which may grow. */
export function makeRoomForBuffers(): void {
  if (isRoomy) return;
  isRoomy = true;
  if (getHeapStatistics().used_heap_size < SMALL_HEAP_BYTES) allowGrowth(GROWTH_PERCENT);
  setTimeout(() => {
    isRoomy = false;
    allowGrowth(0);
  }, KEPT_FOR_MS).unref();
}
