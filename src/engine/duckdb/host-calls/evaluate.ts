// Runs a host function over columns. Worker threads and the main thread share this.
import { isNullAt, type ColumnVector } from '../../../core/data/column-batch.js';
import { ByteSink } from '../../../formats/byte-sink.js';
import type { ArgumentType, ByteOutput, HostArgument, HostResult, ResultType } from '../../../functions/host.js';
import { valuesOf, type ArgumentColumn, type Arguments } from './arguments.js';
import { columnOf, writtenColumn } from './results.js';

/** A batch's results are held together, outside the engine's memory limit. */
const MAX_BATCH_LENGTH = 256 * 1024 * 1024;

export function checkBatchLength(length: number): void {
  if (length > MAX_BATCH_LENGTH)
    throw new Error(`A function's results for one batch of rows have more than ${MAX_BATCH_LENGTH} characters`);
}

export interface Results {
  readonly rowCount: number;
  readonly column: ColumnVector;
  readonly millis: number;
}

export type Evaluator = { readonly takes: readonly ArgumentType[]; readonly returns: ResultType } & (
  | { readonly run: (...args: HostArgument[]) => HostResult; readonly keepsState?: boolean }
  | { readonly write: (output: ByteOutput) => (...args: HostArgument[]) => void }
);

type RunAt = (row: number) => HostResult;

/** The rows in which no argument is NULL, as a column's validity gives them. */
function completeRows(columns: readonly ArgumentColumn[]): Uint8Array | undefined {
  const [first, ...others] = columns.flatMap(({ validity }) => (validity ? [validity] : []));
  return first?.map((bits, i) => others.reduce((all, other) => all & (other[i] ?? 0), bits));
}

/** Whether texts repeat is judged by this many rows, of which one in `REPEATS_EVERY` must have been seen before. */
const [SAMPLED_ROWS, REPEATS_EVERY] = [256, 8];

/** Runs once for each distinct text of a batch, as long as that saves work. Dates, names and user agents repeat. */
function oncePerText(texts: ArrayLike<HostArgument>, runAt: RunAt): RunAt {
  const known = new Map<HostArgument | undefined, HostResult>();
  let [rows, isWorthwhile] = [0, true];
  return (row) => {
    if (++rows === SAMPLED_ROWS) isWorthwhile = (rows - known.size) * REPEATS_EVERY > rows;
    if (!isWorthwhile) return runAt(row);
    let result = known.get(texts[row]);
    if (result === undefined) known.set(texts[row], (result = runAt(row)));
    return result;
  };
}

interface Decoded {
  /** Those of the first row. */
  readonly args: HostArgument[];
  readonly varying: readonly { readonly index: number; readonly values: ArrayLike<HostArgument> }[];
}

function decode(takes: readonly ArgumentType[], columns: readonly ArgumentColumn[]): Decoded {
  const decoded = columns.map((column, i) => valuesOf(column, takes[i] ?? 'binary'));
  return {
    args: decoded.map((values) => values[0] as HostArgument),
    varying: decoded.flatMap((values, index) => (columns[index]?.isConstant ? [] : { index, values })),
  };
}

function callerOf<Result>(
  run: (...args: HostArgument[]) => Result,
  { args, varying }: Decoded,
): (row: number) => Result {
  // Spreading the arguments takes as long as a hash does.
  const first = varying.length === 1 && varying[0]?.index === 0 ? varying[0].values : undefined;
  const second = args[1] as HostArgument;
  if (first && args.length === 1) return (row) => run(first[row] as HostArgument);
  if (first && args.length === 2) return (row) => run(first[row] as HostArgument, second);
  return (row) => {
    for (const { index, values } of varying) args[index] = values[row] as HostArgument;
    return run(...args);
  };
}

/** For a function that writes, a row's result is where its bytes end in `output`. */
function runnerOf(evaluator: Evaluator, decoded: Decoded, output: ByteOutput): RunAt {
  if ('write' in evaluator) {
    const writeAt = callerOf(evaluator.write(output), decoded);
    return (row) => {
      writeAt(row);
      checkBatchLength(output.length);
      return output.length;
    };
  }
  const [runAt, [only, other]] = [callerOf(evaluator.run, decoded), decoded.varying];
  const mayRepeat = only && !other && evaluator.takes[only.index] === 'text' && !evaluator.keepsState;
  return mayRepeat ? oncePerText(only.values, runAt) : runAt;
}

/** Undefined if `shouldStop`, which is asked after every `rowsPerCheck` rows, said so. */
export function evaluate(
  evaluator: Evaluator,
  { rowCount, columns }: Arguments,
  rowsPerCheck = Infinity,
  shouldStop = () => false,
): Results | undefined {
  const started = performance.now();
  const output = new ByteSink();
  const runAt = runnerOf(evaluator, decode(evaluator.takes, columns), output);
  const complete = completeRows(columns);
  const results = new Array<HostResult>(rowCount).fill(null);
  let length = 0;
  for (let row = 0, nextCheck = rowsPerCheck; row < rowCount; row++) {
    if (row === nextCheck) {
      if (shouldStop()) return undefined;
      nextCheck += rowsPerCheck;
    }
    if (isNullAt(complete, row)) continue;
    const result = (results[row] = runAt(row));
    if (typeof result === 'string' || result instanceof Uint8Array) checkBatchLength((length += result.length));
  }
  const column =
    'write' in evaluator ? writtenColumn(results, output.contents()) : columnOf(results, evaluator.returns, length);
  return { rowCount, column, millis: performance.now() - started };
}
