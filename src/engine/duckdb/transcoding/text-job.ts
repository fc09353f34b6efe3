// Copies a text file to the engine's form, in a worker thread.
import { plainLines } from '../../../formats/text/text-copies.js';
import type { TextOptions } from '../../../formats/text/text-files.js';
import { withOutputFile } from '../../../formats/files.js';
import type { FileJob } from './tasks.js';

export interface TextCopy {
  readonly form: 'plain' | 'plain with offsets';
  readonly options: TextOptions;
}

export const job: FileJob<TextCopy> = (source, target, { form, options }, checkpoint) =>
  withOutputFile(target, async (output) => {
    const pieces = plainLines(source, options, form !== 'plain');
    for await (const piece of pieces) {
      checkpoint();
      output.write(piece);
    }
  });
