// Decoding comes before a query, which cannot pause it or stop it. So a scan whose rows are taken one by one is cut into
// portions, small at first, and a portion is decoded only when those before it have not given enough.
import type { BatchStream } from '../../../core/data/column-batch.js';
import { mapConcurrently, sumOf } from '../../../core/lists.js';
import type { Settings } from '../../../core/settings/settings.js';
import type { CodecName } from '../../../formats/codecs.js';
import { codecOfFile } from '../../../formats/hadoop-codecs.js';
import { classify } from '../../../formats/hive-formats.js';
import { PIECE_ROWS, weightOf, type FileRange, type Piece } from '../../../formats/pieces.js';
import { isVolatile } from '../../../functions/registry.js';
import type { ExecutionContext } from '../../../spi/engine.js';
import { someExpr, type Expr } from '../../../spi/expr.js';
import { transformUp } from '../../../spi/plan-traversal.js';
import type { Plan, Scan } from '../../../spi/plan.js';
import { limitedScans, scanLimits } from '../../../spi/scan-limits.js';
import type { FileLayout, Split } from '../../../spi/scan.js';
import { rowCountUpTo, scanBelow, withSplits } from '../../row-steps.js';
import { isCutInWorker } from '../readers/text.js';
import { isPartial, openSource, type PartialSplit } from './source-files.js';
import { PARALLEL_TASKS } from './worker-pool.js';

const GROWTH = 4;
/** This bounds the scratch space that a long stream holds at a time. */
const MAX_PORTION_WEIGHT = 64;
const FILES_AT_ONCE = 16;

const isText = (layout: FileLayout) => layout.format === 'hive' && classify(layout.storage).container === 'text';

/** The splits of a scan that must be decoded, or else looked through and perhaps decompressed, before they are read. */
interface DecodedScan {
  readonly splits: readonly Split[];
  readonly decoderOf: (split: Split) => CodecName | undefined;
}

function decodedScan(scan: Scan | undefined, settings: Settings): DecodedScan | undefined {
  if (!scan?.planned) return undefined;
  const { splits } = scan.planned;
  const columns = scan.columns.map(({ column }) => column);
  const ofLayout = (layout: FileLayout): CodecName | undefined => {
    if (layout.format !== 'hive')
      return layout.format === 'by-id' && layout.container !== 'parquet' ? layout.container : undefined;
    const { container } = classify(layout.storage);
    return container === 'parquet' || (container === 'text' && !isCutInWorker(layout, columns, settings))
      ? undefined
      : container;
  };
  const decoders = new Map(
    [...new Set(splits.map(({ layout }) => layout))].map((layout) => [layout, ofLayout(layout)]),
  );
  const decoderOf = ({ layout, path, ranges }: Split) => {
    const decoder = decoders.get(layout);
    return decoder === 'text' && (ranges || codecOfFile(path)) ? undefined : decoder;
  };
  const isMuchText =
    splits.length > 1 && [...decoders.keys()].some(isText) && weightOf(sumOf(splits, ({ bytes }) => bytes)) > 1;
  return (isMuchText || splits.some(decoderOf)) && !splits.some(isPartial) ? { splits, decoderOf } : undefined;
}

interface Portion {
  readonly splits: readonly Split[];
  readonly isLast: boolean;
}

async function* piecesInOrder({ splits, decoderOf }: DecodedScan, signal: AbortSignal) {
  const piecesOf = async (split: Split): Promise<{ split: Split; piece: Piece }[]> => {
    const codec = decoderOf(split);
    const whole = { start: 0, end: split.bytes, weight: weightOf(split.bytes) };
    const pieces = codec ? (await openSource(split, codec, signal)).pieces : [whole];
    return pieces.map((piece, i) => ({ split, piece: i < pieces.length - 1 ? piece : { ...piece, end: Infinity } }));
  };
  for (let start = 0, count = 1; start < splits.length; start += count, count = Math.min(2 * count, FILES_AT_ONCE))
    yield (await mapConcurrently(splits.slice(start, start + count), piecesOf, PARALLEL_TASKS)).flat();
}

/** There is at least one. */
async function* portionsOf(scan: DecodedScan, signal: AbortSignal): AsyncGenerator<Portion, void> {
  let [chosen, weight, wanted] = [new Map<Split, FileRange>(), 0, 1];
  const partial = ([split, part]: [Split, FileRange]): PartialSplit => ({ ...split, part });
  for await (const some of piecesInOrder(scan, signal)) {
    for (const { split, piece } of some) {
      if (weight >= wanted) {
        yield { splits: [...chosen].map(partial), isLast: false };
        [chosen, weight, wanted] = [new Map<Split, FileRange>(), 0, Math.min(wanted * GROWTH, MAX_PORTION_WEIGHT)];
      }
      chosen.set(split, { start: (chosen.get(split) ?? piece).start, end: piece.end });
      weight += piece.weight;
    }
  }
  yield { splits: [...chosen].map(partial), isLast: true };
}

/** `steps` has one scan. */
const overSplits = (steps: Plan, splits: readonly Split[]) =>
  transformUp(steps, (node) => (node.kind === 'scan' ? withSplits(node, splits) : node));

/** Without a filter or deletes, a decoder stops at a LIMIT by itself. */
const stopsByItself = (limit: Plan, { splits, decoderOf }: DecodedScan) =>
  scanLimits(limit).size > 0 && splits.every((split) => decoderOf(split) && !split.deletes?.length);

/** Each scan below a LIMIT and a filter, with only as many of its first pieces as have the rows that the LIMIT takes. */
export async function shortenedScans(
  plan: Plan,
  evaluate: (count: Plan) => Promise<number>,
  statement: Pick<ExecutionContext, 'settings' | 'signal'>,
): Promise<Map<Scan, Scan>> {
  const shortened = new Map<Scan, Scan>();
  for (const [scan, limit] of limitedScans(plan, scanBelow)) {
    const decoded = decodedScan(scan, statement.settings);
    if (!decoded || stopsByItself(limit, decoded)) continue;
    const taken: Split[][] = [];
    let missing = limit.offset + limit.count;
    for await (const portion of portionsOf(decoded, statement.signal)) {
      taken.push([...portion.splits]);
      if (!portion.isLast) missing -= await evaluate(rowCountUpTo(missing, overSplits(limit.input, portion.splits)));
      if (missing === 0) break;
    }
    shortened.set(scan, withSplits(scan, taken.flat()));
  }
  return shortened;
}

/** A sequence, such as that of a seeded `rand`, would start again in each portion. */
const mayKeepState = (expr: Expr) =>
  someExpr(expr, (part) => part.kind === 'call' && isVolatile({ ...part, args: [] }) && !isStateless(part));

const isStateless = ({ name, args }: Expr & { kind: 'call' }) =>
  name === 'uuid' || name === '$variable' || (name === 'rand' && args.length === 0);

/** A query that takes each row of a decoded scan in turn, with or without a LIMIT. */
function streamedParts(plan: Plan, settings: Settings): { scan: DecodedScan; limit: number } | undefined {
  const onlyRenames = plan.kind === 'project' && plan.assignments.every(({ expr }) => expr.kind === 'column');
  const top = onlyRenames && plan.input.kind === 'limit' ? plan.input : plan;
  if (top.kind === 'limit' && top.offset > 0) return undefined;
  const scan = decodedScan(scanBelow(top.kind === 'limit' ? top.input : top, mayKeepState), settings);
  const limit = top.kind === 'limit' ? top.count : Infinity;
  return scan && !(limit <= PIECE_ROWS && stopsByItself(top, scan)) ? { scan, limit } : undefined;
}

type Query = (plan: Plan, context: ExecutionContext) => Promise<BatchStream>;

/** Runs a query a portion at a time where its shape allows that, and else at once. */
export async function queryInPortions(plan: Plan, query: Query, context: ExecutionContext): Promise<BatchStream> {
  const parts = streamedParts(plan, context.settings);
  if (!parts) return query(plan, context);
  const closing = new AbortController();
  const signal = AbortSignal.any([context.signal, closing.signal]);
  const portions = portionsOf(parts.scan, signal);
  let missing = parts.limit;
  const startNext = async (): Promise<BatchStream | undefined> => {
    const { value } = await portions.next();
    if (!value) return undefined;
    const rest = transformUp(plan, (node) => (node.kind === 'limit' ? { ...node, count: missing } : node));
    return query(overSplits(rest, value.splits), { ...context, signal });
  };
  let current = await startNext();
  let following: Promise<BatchStream | undefined> | undefined;
  let closed: Promise<void> | undefined;
  return {
    async next() {
      while (current) {
        const batch = await current.next();
        missing -= batch?.rowCount ?? 0;
        if (missing === 0) return batch;
        // Without a LIMIT every portion will be needed, so the next is decoded while the client takes this one.
        if (!batch || missing === Infinity) (following ??= startNext()).catch(() => undefined);
        if (batch) return batch;
        await current.close();
        current = await following;
        following = undefined;
      }
      return undefined;
    },
    close() {
      closing.abort();
      const closeFollowing = following?.then(
        (stream) => stream?.close(),
        () => undefined,
      );
      return (closed ??= Promise.all([current?.close(), closeFollowing]).then(() => undefined));
    },
  };
}
