// Chooses the stripes and row groups to read, and decodes them.
import { mapTests, ALWAYS, isAlways, type Predicate } from '../../core/filters/predicate.js';
import { constantSummary, mightMatch, type ColumnSummary } from '../../core/filters/pruner.js';
import { BATCH_BYTES, MAX_BATCH_ROWS, type DecodedBatch, type DecodeRequest, type Decoding } from '../codec.js';
import type { InputFile } from '../files.js';
import { sizeOf } from '../vectors.js';
import { rowReader } from './column-readers.js';
import { Calendar, Stream } from './constants.js';
import type { OrcReadOptions } from './options.js';
import { columnFinder, type ColumnFinder, type Projection } from './projection.js';
import { Message } from '../protobuf.js';
import type { OrcColumn } from './schema.js';
import { Stripe } from './stripe.js';
import { keepsValues, summaryOf } from './summaries.js';
import { readTail, type StripeInformation, type Tail } from './tail.js';

/** Consecutive rows of a stripe, from the start of a row group. */
interface Stretch {
  readonly group: number;
  readonly start: number;
  end: number;
}

// The first batch is small, since nothing is known yet of how large a row is.
const FIRST_BATCH_ROWS = 256;

const columnsOf = ({ column, children }: Projection): OrcColumn[] =>
  column ? [column, ...children.flatMap(columnsOf)] : [];

function isHybridCalendar({ calendar, isFromJava }: Tail, options: OrcReadOptions): boolean {
  // Iceberg stores proleptic days whatever the footer says.
  if (options.matching.by === 'id') return false;
  if (calendar === Calendar.hybrid || calendar === Calendar.proleptic) return calendar === Calendar.hybrid;
  return isFromJava && !options.isProlepticByDefault;
}

export class OrcDecoding implements Decoding {
  readonly types;
  readonly batches = this.decodeStripes();
  private readonly finder: ColumnFinder;
  private readonly projections: readonly Projection[];
  private readonly predicate: Predicate;
  private hasSkipped = false;
  private batchRows = FIRST_BATCH_ROWS;

  constructor(
    private readonly tail: Tail,
    private readonly request: DecodeRequest,
    private readonly options: OrcReadOptions,
  ) {
    this.finder = columnFinder(tail.root, options.matching);
    this.projections = request.columns.map((field) => this.finder.project(field));
    this.types = this.projections.map(({ type }) => type);
    const [rowStatistics] = tail.statistics;
    // The statistics of a column leave out the rows that are NULL as a whole.
    const hasNullRows = rowStatistics !== undefined && new Message(rowStatistics).number(10) === 1;
    this.predicate = mapTests(request.predicate, (test) => {
      if (hasNullRows && test.kind === 'is-null') return ALWAYS;
      const column = this.finder.find(test.column);
      return !column || keepsValues(column.type, test.type) ? test : ALWAYS;
    });
  }

  skippedRows(): boolean {
    return this.hasSkipped;
  }

  private mightMatch(statisticsOf: (column: OrcColumn) => Message | Buffer | undefined): boolean {
    const matches = mightMatch(this.predicate, (name): ColumnSummary => {
      const column = this.finder.find(name);
      if (!column) return constantSummary(null);
      const statistics = statisticsOf(column);
      return summaryOf(statistics instanceof Uint8Array ? new Message(statistics) : statistics, column.type, this.tail);
    });
    this.hasSkipped ||= !matches;
    return matches;
  }

  /** Those whose streams are read, with the root. */
  columns(): OrcColumn[] {
    return [this.tail.root, ...this.projections.flatMap(columnsOf)];
  }

  *chooseStripes(): Generator<{ information: StripeInformation; firstRow: number }> {
    const { tail, request } = this;
    if (!this.mightMatch(({ id }) => tail.statistics[id])) return;
    const statistics = isAlways(this.predicate) || tail.stripes.length < 2 ? [] : tail.stripeStatistics();
    let firstRow = 0;
    for (const [index, information] of tail.stripes.entries()) {
      const { offset, streamBytes, rowCount } = information;
      const overlaps = offset < request.range.end && offset + streamBytes >= request.range.start;
      if (overlaps && rowCount > 0 && this.mightMatch(({ id }) => statistics[index]?.[id]))
        yield { information, firstRow };
      firstRow += rowCount;
    }
  }

  private *decodeStripes(): Generator<DecodedBatch> {
    for (const { information, firstRow } of this.chooseStripes()) yield* this.decodeStripe(information, firstRow);
  }

  /** A range of bytes owns its share of a stripe's row groups, so that several threads can work on one stripe. */
  private chooseRows(stripe: Stripe, { offset, streamBytes, rowCount }: StripeInformation): Stretch[] {
    const { range } = this.request;
    const { root, rowIndexStride } = this.tail;
    const indexed = this.projections.flatMap(columnsOf);
    if (stripe.has(root, Stream.present)) indexed.push(root);
    const canSeek = rowIndexStride > 0 && indexed.every((column) => stripe.has(column, Stream.rowIndex));
    const stride = canSeek && indexed.length > 0 ? rowIndexStride : rowCount;
    const stretches: Stretch[] = [];
    for (let group = 0, start = 0; start < rowCount; group++, start += stride) {
      const place = offset + Math.floor((streamBytes * start) / rowCount);
      if (place < range.start || place >= range.end) continue;
      if (canSeek && !this.mightMatch((column) => stripe.rowIndex(column)[group]?.message(2))) continue;
      const end = Math.min(start + stride, rowCount);
      const last = stretches.at(-1);
      if (last?.end === start) last.end = end;
      else stretches.push({ group, start, end });
    }
    return stretches;
  }

  private *decodeStripe(information: StripeInformation, firstRow: number): Generator<DecodedBatch> {
    const { tail, options } = this;
    const stripe = new Stripe(tail, information);
    const stretches = this.chooseRows(stripe, information);
    if (stretches.length === 0) return;
    const context = { stripe, timeZone: options.timeZone, isHybridCalendar: isHybridCalendar(tail, options) };
    const rows = rowReader(tail.root, this.projections, context);
    for (const { group, start, end } of stretches) {
      if (group > 0) rows.seek(group);
      for (let row = start; row < end;) {
        const rowCount = Math.min(this.batchRows, end - row);
        const columns = rows.read(rowCount);
        const fitting = Math.ceil((BATCH_BYTES * rowCount) / (sizeOf(columns) + 1));
        this.batchRows = Math.min(fitting, MAX_BATCH_ROWS, this.batchRows * 64);
        yield { rowCount, columns, firstRow: firstRow + row };
        row += rowCount;
      }
    }
  }
}

export const decodeOrc = async (file: InputFile, request: DecodeRequest, options: OrcReadOptions): Promise<Decoding> =>
  new OrcDecoding(await readTail(file), request, options);
