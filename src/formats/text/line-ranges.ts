// Single lines of a text file, by their offsets.
import { setImmediate } from 'node:timers/promises';
import { withInputFile, type InputFile } from '../files.js';
import { CR, LF } from './record-delimiters.js';

export interface LineRange {
  readonly start: number;
  /** Past the line break, if there is one. */
  readonly end: number;
}

const GUESSED_LINE_BYTES = 256;
// A blocking read of a line costs a tenth of one through the thread pool, so the event loop gets turns instead.
const READS_PER_TURN = 128;

async function* inTurns<T>(items: readonly T[], signal: AbortSignal): AsyncGenerator<readonly T[]> {
  for (let done = 0; done < items.length; done += READS_PER_TURN) {
    if (done > 0) await setImmediate();
    signal.throwIfAborted();
    yield items.slice(done, done + READS_PER_TURN);
  }
}

function lineAt(file: InputFile, start: number): LineRange | undefined {
  if (start >= file.size) return undefined;
  const from = Math.max(start - 1, 0);
  for (let length = GUESSED_LINE_BYTES; ; length *= 4) {
    const bytes = file.read(from, Math.min(length, file.size - from));
    if (start > 0 && bytes[0] !== LF && (bytes[0] !== CR || bytes[1] === LF)) return undefined;
    let end = start - from;
    while (end < bytes.length && bytes[end] !== LF && bytes[end] !== CR) end++;
    end += bytes[end] === CR && bytes[end + 1] === LF ? 2 : 1;
    if (end < bytes.length || from + bytes.length === file.size) return { start, end: Math.min(from + end, file.size) };
  }
}

/** The lines that start at these offsets. Undefined if there is an offset at which none does. */
export const linesAt = (
  path: string,
  offsets: readonly number[],
  signal: AbortSignal,
): Promise<LineRange[] | undefined> =>
  withInputFile(path, async (file) => {
    const lines: LineRange[] = [];
    for await (const some of inTurns(offsets, signal)) {
      for (const offset of some) {
        const line = lineAt(file, offset);
        if (!line) return undefined;
        lines.push(line);
      }
    }
    return lines;
  });

/** Gives `use` the bytes of the ranges, some at a time. */
export const readRanges = (
  path: string,
  ranges: readonly LineRange[],
  signal: AbortSignal,
  use: (pieces: readonly { readonly start: number; readonly bytes: Buffer }[]) => void,
): Promise<void> =>
  withInputFile(path, async (file) => {
    for await (const some of inTurns(ranges, signal))
      use(some.map(({ start, end }) => ({ start, bytes: file.read(start, end - start) })));
  });
