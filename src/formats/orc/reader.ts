// Chooses the stripes and row groups to read, and decodes them.
import { mapTests, ALWAYS, isAlways, type Predicate } from '../../core/filters/predicate.js';
import { constantSummary, mightMatch, type ColumnSummary } from '../../core/filters/pruner.js';
import { BATCH_BYTES, MAX_BATCH_ROWS, type DecodedBatch, type DecodeRequest, type Decoding } from '../codec.js';
import type { InputFile } from '../files.js';
import type { FileRange, Segment } from '../pieces.js';
import { nullVector, sizeOf } from '../vectors.js';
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

interface ChosenStripe {
  readonly information: StripeInformation;
  readonly firstRow: number;
}

// A stripe has dictionaries of its own, but many tiny pieces would cost more than repeating those does.
const MIN_LONE_STRIPE_ROWS = 30_000;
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

// The pieces of a file share what takes long to parse: its tail, and a stripe's row indexes and dictionaries.
const tails = new WeakMap<InputFile, Tail>();
const lastStripes = new WeakMap<Tail, { readonly information: StripeInformation; readonly stripe: Stripe }>();

async function tailOf(file: InputFile): Promise<Tail> {
  const tail = tails.get(file) ?? (await readTail(file));
  tails.set(file, tail);
  return tail;
}

function stripeOf(tail: Tail, information: StripeInformation): Stripe {
  const last = lastStripes.get(tail);
  const stripe = last?.information === information ? last.stripe : new Stripe(tail, information);
  lastStripes.set(tail, { information, stripe });
  return stripe;
}

/** Each row group has a `place`, its share of the way through the stripe's bytes, so that threads can share a stripe. */
function* rowGroupsOf({ rowIndexStride }: Tail, { offset, streamBytes, hasIndex, rowCount }: StripeInformation) {
  const stride = hasIndex && rowIndexStride > 0 ? rowIndexStride : rowCount;
  for (let group = 0, start = 0; start < rowCount; group++, start += stride) {
    const place = offset + Math.floor((streamBytes * start) / rowCount);
    yield { group, place, start, end: Math.min(start + stride, rowCount) };
  }
}

export async function orcSegments(file: InputFile): Promise<Iterable<Segment>> {
  const tail = await tailOf(file);
  return (function* () {
    for (const stripe of tail.stripes) {
      for (const { place, start, end } of rowGroupsOf(tail, stripe))
        yield { start: place, rows: end - start, standsAlone: start === 0 && stripe.rowCount >= MIN_LONE_STRIPE_ROWS };
    }
  })();
}

export class OrcDecoding implements Decoding {
  readonly types;
  readonly batches = this.decodeStripes();
  private readonly finder: ColumnFinder;
  private readonly projections: readonly Projection[];
  private readonly predicate: Predicate;
  private hasSkipped = false;
  private chosen: readonly (ChosenStripe & { readonly stretches: readonly Stretch[] })[] | undefined;
  private batchRows = FIRST_BATCH_ROWS;

  constructor(
    private readonly tail: Tail,
    private readonly request: DecodeRequest,
    private readonly options: OrcReadOptions,
  ) {
    this.finder = columnFinder(tail.root, options.matching);
    this.projections = request.columns.map((field, i) => this.finder.project(field, i));
    this.types = this.projections.map(({ type }) => type);
    const [rowStatistics] = tail.statistics;
    // The statistics of a column leave out the rows that are NULL as a whole.
    const hasNullRows = rowStatistics !== undefined && new Message(rowStatistics).number(10) === 1;
    this.predicate = mapTests(request.predicate, (test) => {
      if (hasNullRows && test.kind === 'is-null') return ALWAYS;
      if (request.columns.filter(({ name }) => name === test.column).length > 1) return ALWAYS;
      const column = this.finder.find(test.column);
      return !column || keepsValues(column.type, test.type) ? test : ALWAYS;
    });
  }

  get skipsRows(): boolean {
    this.chooseAll();
    return this.hasSkipped || this.request.ranges !== undefined;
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

  *chooseStripes(): Generator<ChosenStripe> {
    const { tail, request } = this;
    if (!this.mightMatch(({ id }) => tail.statistics[id])) return;
    const statistics = isAlways(this.predicate) || tail.stripes.length < 2 ? [] : tail.stripeStatistics();
    let nextRow = 0;
    for (const [index, information] of tail.stripes.entries()) {
      const { offset, streamBytes, rowCount } = information;
      const firstRow = (nextRow += rowCount) - rowCount;
      const overlaps = ({ start, end }: FileRange) => offset < end && offset + Math.max(streamBytes, 1) > start;
      if (rowCount === 0 || !overlaps(request.range)) continue;
      const byColumn = statistics[index] ? new Message(statistics[index]).allBytes(1) : [];
      const isWanted = request.ranges?.some(overlaps) ?? true;
      if (isWanted && this.mightMatch(({ id }) => byColumn[id])) yield { information, firstRow };
    }
  }

  private chooseAll() {
    this.chosen ??= [...this.chooseStripes()].map((each) => ({
      ...each,
      stretches: this.chooseRows(each.information),
    }));
    return this.chosen;
  }

  private *decodeStripes(): Generator<DecodedBatch> {
    for (const { stretches, ...stripe } of this.chooseAll()) {
      if (stretches.length > 0) yield* this.decodeStripe(stripe, stretches);
    }
  }

  private canSeek(stripe: Stripe): boolean {
    const { root, rowIndexStride } = this.tail;
    const indexed = [...this.projections.flatMap(columnsOf), ...(stripe.has(root, Stream.present) ? [root] : [])];
    return rowIndexStride > 0 && indexed.every((column) => stripe.has(column, Stream.rowIndex));
  }

  private chooseRows(information: StripeInformation): Stretch[] {
    const { range } = this.request;
    const stripe = isAlways(this.predicate) ? undefined : stripeOf(this.tail, information);
    const indexed = stripe && this.canSeek(stripe) ? stripe : undefined;
    const stretches: Stretch[] = [];
    for (const { group, place, start, end } of rowGroupsOf(this.tail, information)) {
      if (place < range.start || place >= range.end) continue;
      if (indexed && !this.mightMatch((column) => indexed.rowIndex(column)[group]?.message(2))) continue;
      const last = stretches.at(-1);
      if (last?.end === start) last.end = end;
      else stretches.push({ group, start, end });
    }
    return stretches;
  }

  private *decodeStripe(
    { information, firstRow }: ChosenStripe,
    stretches: readonly Stretch[],
  ): Generator<DecodedBatch> {
    const { tail, options } = this;
    const stripe = stripeOf(tail, information);
    const context = { stripe, timeZone: options.timeZone, isHybridCalendar: isHybridCalendar(tail, options) };
    const rows = rowReader(tail.root, this.projections, context);
    const canSeek = this.canSeek(stripe);
    const nothing = { rowCount: 0, columns: this.types.map((type) => nullVector(type, 0)), firstRow };
    for (const { group, start, end } of stretches) {
      if (group > 0 && canSeek) rows.seek(group);
      // Where a column lacks its index there is one stretch, and the rows before it are decoded and dropped.
      for (let row = canSeek ? start : 0; row < end;) {
        const rowCount = Math.min(this.batchRows, (row < start ? start : end) - row);
        const columns = rows.read(rowCount);
        const fitting = Math.ceil((BATCH_BYTES * rowCount) / (sizeOf(columns) + 1));
        this.batchRows = Math.min(fitting, MAX_BATCH_ROWS, this.batchRows * 64);
        yield row < start ? nothing : { rowCount, columns, firstRow: firstRow + row };
        row += rowCount;
      }
    }
  }
}

export const decodeOrc = async (file: InputFile, request: DecodeRequest, options: OrcReadOptions): Promise<Decoding> =>
  new OrcDecoding(await tailOf(file), request, options);
