// Writes ORC files. A part is one stripe, or a few.
import type { ColumnStatistics } from '../../core/data/column-statistics.js';
import { at, sumOf } from '../../core/lists.js';
import { isPrimitive, structOf } from '../../core/data/types.js';
import { compressor, type Compress } from '../compression.js';
import type { Encoder, EncoderContext, Ending, Part } from '../encoder.js';
import { MessageWriter } from '../protobuf.js';
import { mergeStatistics, NO_STATISTICS, reported, type Statistics } from '../statistics.js';
import { sizeOf, sliceVector, type Vector } from '../vectors.js';
import { encodeColumn, isUnstorable, type Groups } from './column-writers.js';
import { Calendar, COMPRESSIONS, MAGIC, Stream, WriterVersion } from './constants.js';
import type { OrcWriteOptions } from './options.js';
import { OutputStream, type Chunking, type StoredStream } from './output-stream.js';
import { buildSchema, flatten, typeMessage, type OrcColumn } from './schema.js';
import { statisticsMessage } from './statistics.js';

// No id is registered for Skep. Readers take an unknown one for a writer without any of the known faults.
const WRITER_ID = 0x534b;
const FORMAT_VERSION = [0, 12];
// Keeps the sums in statistics exact.
const MAX_SLICE_ROWS = 1 << 20;

interface ColumnTotals {
  readonly statistics: Statistics;
  readonly bytes: number;
}

interface StripeSummary {
  /** The bytes of its indexes, its data and its footer. */
  readonly sizes: readonly number[];
  /** By id. */
  readonly columns: readonly ColumnTotals[];
}

function holdsUnstorable(vector: Vector, zoneOffset: number): boolean {
  if ('children' in vector) return vector.children.some((child) => holdsUnstorable(child, zoneOffset));
  return (
    vector.kind === 'times' &&
    vector.seconds.includes(zoneOffset - 1) &&
    vector.seconds.some((clock, i) => isUnstorable(clock - zoneOffset, vector.nanos[i] ?? 0))
  );
}

/** UTC, unless a timestamp lies in the one second that ORC cannot hold. Another zone moves that second elsewhere. */
function chooseZone(groups: Groups): { name: string; offset: number } {
  const hours = Array.from({ length: 13 }, (_, i) => i);
  const behind = hours.find((hour) => !groups.flat().some((rows) => holdsUnstorable(rows, -3600 * hour))) ?? 0;
  return { name: behind === 0 ? 'UTC' : `Etc/GMT+${behind}`, offset: -3600 * behind };
}

/** Cuts rows into stripes of about equal size, near `stripeBytes`, and those into row groups. */
function* stripesOf(rows: readonly Vector[], { stripeBytes, rowIndexStride }: OrcWriteOptions): Generator<Groups> {
  const [stride, allBytes] = [rowIndexStride || Infinity, sizeOf(rows)];
  const share = allBytes < 1.5 * stripeBytes ? Infinity : allBytes / Math.round(allBytes / stripeBytes);
  let [groups, heldRows, heldBytes]: [Vector[][], number, number] = [[], 0, 0];
  for (const batch of rows) {
    for (let from = 0; from < batch.length;) {
      const inGroup = heldRows % stride;
      if (inGroup === 0) groups.push([]);
      const to = Math.min(batch.length, from + stride - inGroup, from + MAX_SLICE_ROWS);
      const slice = sliceVector(batch, from, to);
      groups.at(-1)?.push(slice);
      from = to;
      heldRows += slice.length;
      heldBytes += sizeOf([slice]);
      if (heldBytes < share) continue;
      yield groups;
      [groups, heldRows, heldBytes] = [[], 0, 0];
    }
  }
  if (heldRows > 0) yield groups;
}

class OrcEncoder implements Encoder<StripeSummary[]> {
  readonly header = Buffer.from(MAGIC);

  constructor(
    private readonly root: OrcColumn,
    private readonly options: OrcWriteOptions,
    private readonly chunking: Chunking,
    private readonly checkpoint: () => void,
  ) {}

  encode({ batches, write }: Part): StripeSummary[] {
    const rows = Array.from(batches, ({ rowCount, columns }): Vector => ({
      kind: 'struct',
      children: columns,
      length: rowCount,
      present: undefined,
    }));
    return Array.from(stripesOf(rows, this.options), (groups) => this.writeStripe(groups, write));
  }

  finish(summaries: readonly StripeSummary[][]): Ending {
    const [{ options }, columns, stripes] = [this, flatten(this.root), summaries.flat()];
    const totals = columns.map(({ id }) => {
      const parts = stripes.map((stripe) => at(stripe.columns, id));
      const statistics = parts.map((part) => part.statistics).reduce(mergeStatistics, NO_STATISTICS);
      return { statistics, bytes: sumOf(parts, ({ bytes }) => bytes) };
    });
    const messagesOf = (parts: readonly ColumnTotals[]) =>
      columns.map(({ id, type }) => statisticsMessage(at(parts, id).statistics, type));
    const stripeStatistics = stripes.map((stripe) => new MessageWriter().each(1, messagesOf(stripe.columns)));
    const metadata = this.stored(new MessageWriter().each(1, stripeStatistics));
    let end = MAGIC.length;
    const directory = stripes.map(({ sizes, columns }) => {
      const facts = [end, ...sizes, at(columns, 0).statistics.count];
      end += sumOf(sizes, (size) => size);
      return facts.reduce((message, fact, i) => message.number(i + 1, fact), new MessageWriter());
    });
    const statistics = messagesOf(totals).map((message, id) => message.number(11, at(totals, id).bytes));
    const footer = this.stored(
      new MessageWriter()
        .number(1, MAGIC.length)
        .number(2, end)
        .each(3, directory)
        .each(4, columns.map(typeMessage))
        .number(6, at(totals, 0).statistics.count)
        .each(7, statistics)
        .number(8, options.rowIndexStride)
        .number(9, WRITER_ID)
        // Iceberg's reader would convert the days of a file that says it is proleptic, although they always are.
        .number(11, options.fieldIds ? undefined : Calendar.proleptic)
        .bytes(12, 'Skep'),
    );
    const postscript = new MessageWriter()
      .number(1, footer.bytes)
      .number(2, COMPRESSIONS.indexOf(options.compression))
      .number(3, options.chunkBytes)
      .packed(4, FORMAT_VERSION)
      .number(5, metadata.bytes)
      .number(6, WriterVersion.decimalBounds)
      .bytes(8000, MAGIC)
      .finish();
    return {
      trailer: [...metadata.chunks, ...footer.chunks, postscript, Uint8Array.of(postscript.length)],
      statistics: report(this.root, [], totals),
    };
  }

  private stored(message: MessageWriter): StoredStream {
    const stream = new OutputStream(Stream.data, this.chunking);
    stream.bytes(message.finish());
    return stream.finish();
  }

  private writeStripe(groups: Groups, write: Part['write']): StripeSummary {
    const { options, chunking, checkpoint } = this;
    const zone = chooseZone(groups);
    const indexes: { kind: number; id: number; stored: StoredStream }[] = [];
    const data: typeof indexes = [];
    const encodings: MessageWriter[] = [];
    const columns: ColumnTotals[] = [];
    const settings = {
      chunking,
      dictionaryThreshold: options.dictionaryThreshold,
      zoneOffset: zone.offset,
      checkpoint,
    };
    const bytesIn = (streams: typeof indexes) => sumOf(streams, ({ stored }) => stored.bytes);
    for (const { column, encoding, dictionarySize, streams, statistics } of encodeColumn(this.root, groups, settings)) {
      const { id, type } = column;
      const finished = streams.map((stream) => ({ kind: stream.kind, id, stored: stream.finish() }));
      data.push(...finished);
      encodings.push(new MessageWriter().number(1, encoding).number(2, dictionarySize));
      if (options.rowIndexStride > 0) {
        const entries = statistics.map((group, i) => {
          const positions = streams.flatMap((stream) => stream.positions[i] ?? []);
          return new MessageWriter().packed(1, positions).bytes(2, statisticsMessage(group, type));
        });
        indexes.push({ kind: Stream.rowIndex, id, stored: this.stored(new MessageWriter().each(1, entries)) });
      }
      columns.push({ statistics: statistics.reduce(mergeStatistics), bytes: bytesIn(finished) });
    }

    const message = new MessageWriter();
    for (const { kind, id, stored } of [...indexes, ...data]) {
      stored.chunks.forEach(write);
      message.bytes(1, new MessageWriter().number(1, kind).number(2, id).number(3, stored.bytes));
    }
    const footer = this.stored(message.each(2, encodings).bytes(3, zone.name));
    footer.chunks.forEach(write);
    return { sizes: [bytesIn(indexes), bytesIn(data), footer.bytes], columns };
  }
}

function report(
  { id, type, children }: OrcColumn,
  path: readonly string[],
  totals: readonly ColumnTotals[],
): ColumnStatistics[] {
  if (type.kind === 'struct')
    return children.flatMap((child, i) => report(child, [...path, at(type.fields, i).name], totals));
  const { statistics, bytes } = at(totals, id);
  return isPrimitive(type) ? [{ path, bytes, ...reported(statistics, type, at(totals, 0).statistics.count) }] : [];
}

export async function orcEncoder(
  options: OrcWriteOptions,
  { columns, checkpoint }: EncoderContext,
): Promise<Encoder<StripeSummary[]>> {
  const library = options.compression === 'none' ? undefined : await compressor(options.compression);
  const compress: Compress | undefined =
    library &&
    ((bytes) => {
      checkpoint();
      return library(bytes);
    });
  const chunking = { compress, chunkBytes: options.chunkBytes };
  return new OrcEncoder(buildSchema(structOf(columns), options.fieldIds), options, chunking, checkpoint);
}
