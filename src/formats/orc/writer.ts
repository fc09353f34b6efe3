// Gathers rows into stripes, and writes the file around them.
import type { ColumnStatistics } from '../../core/data/column-statistics.js';
import { at, sumOf } from '../../core/lists.js';
import { isFloating, isPrimitive, isText, structOf, type Field } from '../../core/data/types.js';
import { toBytes, type PresentValue } from '../../core/data/values.js';
import type { Encoder } from '../codec.js';
import { compressor } from '../compression.js';
import type { OutputFile } from '../files.js';
import { sizeOf, sliceVector, type Batch, type Vector } from '../vectors.js';
import { encodeColumn, isUnstorable, type Groups } from './column-writers.js';
import { Calendar, COMPRESSIONS, MAGIC, Stream, WriterVersion } from './constants.js';
import type { OrcWriteOptions } from './options.js';
import { toChunks, type Chunking } from './output-stream.js';
import { MessageWriter } from '../protobuf.js';
import { buildSchema, flatten, typeMessage, type OrcColumn } from './schema.js';
import { mergeStatistics, NO_STATISTICS, statisticsMessage, type Statistics } from './statistics.js';

// No id is registered for Skep. Readers take an unknown one for a writer without any of the known faults.
const WRITER_ID = 0x534b;
const FORMAT_VERSION = [0, 12];
// Keeps the sums in statistics exact.
const MAX_SLICE_ROWS = 1 << 20;

function holdsUnstorable(vector: Vector, zoneOffset: number): boolean {
  if ('children' in vector) return vector.children.some((child) => holdsUnstorable(child, zoneOffset));
  return (
    vector.kind === 'times' && vector.seconds.some((clock, i) => isUnstorable(clock - zoneOffset, vector.nanos[i] ?? 0))
  );
}

/** UTC, unless a timestamp lies in the one second that ORC cannot hold. Another zone moves that second elsewhere. */
function chooseZone(groups: Groups): { name: string; offset: number } {
  const hours = Array.from({ length: 13 }, (_, i) => i);
  const behind = hours.find((hour) => !groups.flat().some((rows) => holdsUnstorable(rows, -3600 * hour))) ?? 0;
  return { name: behind === 0 ? 'UTC' : `Etc/GMT+${behind}`, offset: -3600 * behind };
}

class OrcEncoder implements Encoder {
  private readonly columns: readonly OrcColumn[];
  private readonly totals: { statistics: Statistics; bytes: number }[];
  private readonly stripes: MessageWriter[] = [];
  private readonly stripeStatistics: MessageWriter[] = [];
  private groups: Vector[][] = [];
  private heldRows = 0;
  private heldBytes = 0;

  constructor(
    private readonly file: OutputFile,
    private readonly root: OrcColumn,
    private readonly options: OrcWriteOptions,
    private readonly chunking: Chunking,
  ) {
    this.columns = flatten(root);
    this.totals = this.columns.map(() => ({ statistics: NO_STATISTICS, bytes: 0 }));
    file.write(Buffer.from(MAGIC));
  }

  write({ rowCount, columns }: Batch): void {
    const rows: Vector = { kind: 'struct', children: columns, length: rowCount, present: undefined };
    const stride = this.options.rowIndexStride || Infinity;
    for (let from = 0; from < rowCount;) {
      const inGroup = this.heldRows % stride;
      if (inGroup === 0) this.groups.push([]);
      const to = Math.min(rowCount, from + stride - inGroup, from + MAX_SLICE_ROWS);
      const slice = sliceVector(rows, from, to);
      this.groups.at(-1)?.push(slice);
      from = to;
      this.heldRows += slice.length;
      this.heldBytes += sizeOf([slice]);
      if (this.heldBytes >= this.options.stripeBytes) this.writeStripe();
    }
  }

  finish(): ColumnStatistics[] {
    if (this.heldRows > 0) this.writeStripe();
    const { file, options, columns, totals } = this;
    const contentBytes = file.size;
    const metadataBytes = this.writeMessage(new MessageWriter().each(1, this.stripeStatistics));
    const statistics = columns.map(({ id, type }) =>
      statisticsMessage(at(totals, id).statistics, type).number(11, at(totals, id).bytes),
    );
    const footer = new MessageWriter()
      .number(1, MAGIC.length)
      .number(2, contentBytes)
      .each(3, this.stripes)
      .each(4, columns.map(typeMessage))
      .number(6, at(totals, 0).statistics.count)
      .each(7, statistics)
      .number(8, options.rowIndexStride)
      .number(9, WRITER_ID)
      // Iceberg's reader would convert the days of a file that says it is proleptic, although they always are.
      .number(11, options.fieldIds ? undefined : Calendar.proleptic)
      .bytes(12, 'Skep');
    const postscript = new MessageWriter()
      .number(1, this.writeMessage(footer))
      .number(2, COMPRESSIONS.indexOf(options.compression))
      .number(3, options.chunkBytes)
      .packed(4, FORMAT_VERSION)
      .number(5, metadataBytes)
      .number(6, WriterVersion.decimalBounds)
      .bytes(8000, MAGIC)
      .finish();
    file.write(Buffer.concat([postscript, Uint8Array.of(postscript.length)]));
    return this.report(this.root, []);
  }

  private writeMessage(message: MessageWriter): number {
    const { stored } = toChunks(message.finish(), this.chunking);
    this.file.write(stored);
    return stored.length;
  }

  private writeStripe(): void {
    const { file, options, chunking, groups } = this;
    const zone = chooseZone(groups);
    const indexes: { kind: number; id: number; stored: Uint8Array }[] = [];
    const data: typeof indexes = [];
    const encodings: MessageWriter[] = [];
    const summary = new MessageWriter();
    const settings = { dictionaryThreshold: options.dictionaryThreshold, zoneOffset: zone.offset };
    for (const { column, encoding, dictionarySize, streams, statistics } of encodeColumn(this.root, groups, settings)) {
      const { id, type } = column;
      const finished = streams.map((stream) => ({ kind: stream.kind, id, ...stream.finish(chunking) }));
      data.push(...finished);
      encodings.push(new MessageWriter().number(1, encoding).number(2, dictionarySize));
      if (options.rowIndexStride > 0) {
        const entries = statistics.map((group, i) => {
          const positions = finished.flatMap((stream) => stream.positions[i] ?? []);
          return new MessageWriter().packed(1, positions).bytes(2, statisticsMessage(group, type));
        });
        indexes.push({
          kind: Stream.rowIndex,
          id,
          ...toChunks(new MessageWriter().each(1, entries).finish(), chunking),
        });
      }
      const [whole, total] = [statistics.reduce(mergeStatistics), at(this.totals, id)];
      summary.bytes(1, statisticsMessage(whole, type));
      total.statistics = mergeStatistics(total.statistics, whole);
      total.bytes += sumOf(finished, ({ stored }) => stored.length);
    }

    const offset = file.size;
    const footer = new MessageWriter();
    for (const { kind, id, stored } of [...indexes, ...data]) {
      file.write(stored);
      footer.bytes(1, new MessageWriter().number(1, kind).number(2, id).number(3, stored.length));
    }
    const [indexBytes, dataBytes] = [indexes, data].map((streams) => sumOf(streams, ({ stored }) => stored.length));
    const footerBytes = this.writeMessage(footer.each(2, encodings).bytes(3, zone.name));
    const facts = [offset, indexBytes, dataBytes, footerBytes, this.heldRows];
    this.stripes.push(facts.reduce((message, fact, i) => message.number(i + 1, fact), new MessageWriter()));
    this.stripeStatistics.push(summary);
    [this.groups, this.heldRows, this.heldBytes] = [[], 0, 0];
  }

  private report({ id, type, children }: OrcColumn, path: readonly string[]): ColumnStatistics[] {
    if (type.kind === 'struct')
      return children.flatMap((child, i) => this.report(child, [...path, at(type.fields, i).name]));
    if (!isPrimitive(type)) return [];
    const { statistics, bytes } = at(this.totals, id);
    const toValue = (bound: PresentValue | undefined) => {
      if (bound === undefined || type.kind === 'char') return undefined;
      if (type.kind === 'boolean') return bound === 1;
      return isText(type) ? toBytes(bound).toString() : bound;
    };
    // A field is NULL too where the struct around it is.
    const values = at(this.totals, 0).statistics.count;
    const nans = isFloating(type) ? statistics.nans : undefined;
    return [
      {
        path,
        bytes,
        values,
        nulls: values - statistics.count,
        nans,
        lower: toValue(statistics.lower),
        upper: toValue(statistics.upper),
      },
    ];
  }
}

export async function encodeOrc(
  file: OutputFile,
  columns: readonly Field[],
  options: OrcWriteOptions,
): Promise<Encoder> {
  const compress = options.compression === 'none' ? undefined : await compressor(options.compression);
  return new OrcEncoder(file, buildSchema(structOf(columns), options.fieldIds), options, {
    compress,
    chunkBytes: options.chunkBytes,
  });
}
