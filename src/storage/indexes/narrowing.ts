// From the offsets of hits to the parts of files that a scan has to read.
import { mapConcurrently, sumOf } from '../../core/lists.js';
import { blocksOf } from '../../formats/blocks.js';
import { codecOfFile } from '../../formats/hadoop-codecs.js';
import { classify } from '../../formats/hive-formats.js';
import { charsetOf, UTF8 } from '../../formats/text/charsets.js';
import { linesAt } from '../../formats/text/line-ranges.js';
import { supports } from '../../fs/schemes.js';
import type { BlockRange, ScanPlan, Split } from '../../spi/scan.js';
import { addAmounts, amountsOf } from '../../spi/statistics.js';

export interface Narrowing {
  /** Undefined for a file that has to be read whole. */
  readonly offsetsIn: (split: Split) => readonly number[] | undefined;
  /** A text file is read whole when the lines that are wanted make up more than this share of it. */
  readonly maxShareOfText: number;
  readonly note: string;
  readonly signal: AbortSignal;
}

type Part = BlockRange & { readonly rows: number };

const bytesOf = (ranges: readonly BlockRange[]) => sumOf(ranges, ({ start, end }) => end - start);

/** Undefined when the file cannot be read in parts, or an offset is not the start of one. */
async function partsAt(split: Split, offsets: readonly number[], narrowing: Narrowing): Promise<Part[] | undefined> {
  const { path, layout } = split;
  if (layout.format !== 'hive' || !supports(path, 'direct-access')) return undefined;
  const { container } = classify(layout.storage);
  const wanted = new Set(offsets);
  if (container === 'parquet' || container === 'orc') {
    const blocks = await blocksOf(path, container);
    const parts = blocks.filter(({ start }) => wanted.has(start)).sort((a, b) => a.start - b.start);
    return parts.length === wanted.size && parts.length < blocks.length ? parts : undefined;
  }
  // The offsets in other text count the bytes that it expands or converts to.
  if (container !== 'text' || codecOfFile(path) || charsetOf(layout.storage) !== UTF8) return undefined;
  const ascending = [...wanted].sort((a, b) => a - b);
  const lines = await linesAt(path, ascending, narrowing.signal);
  if (!lines || bytesOf(lines) > split.bytes * narrowing.maxShareOfText) return undefined;
  return lines.map((line) => ({ ...line, rows: 1 }));
}

/** Leaves out the files without hits, and gives ranges to those that can be read in parts. */
export async function narrowed(whole: ScanPlan, narrowing: Narrowing): Promise<ScanPlan> {
  const found = await mapConcurrently(whole.splits, async (split) => {
    const offsets = narrowing.offsetsIn(split);
    if (offsets?.length === 0) return [];
    const ranges = offsets && (await partsAt(split, offsets, narrowing));
    if (!ranges) return [{ split, amounts: amountsOf([split]) }];
    const amounts = { files: 1, bytes: bytesOf(ranges), rows: sumOf(ranges, ({ rows }) => rows) };
    return [{ split: { ...split, ranges }, amounts }];
  });
  const splits = found.flat().map(({ split }) => split);
  if (splits.length === whole.splits.length && splits.every(({ ranges }) => !ranges)) return whole;
  const kept = addAmounts(found.flat().map(({ amounts }) => amounts));
  return { ...whole, splits, kept, notes: [...(whole.notes ?? []), narrowing.note] };
}
