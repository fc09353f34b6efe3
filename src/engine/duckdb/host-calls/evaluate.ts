// Runs a host function over columns. Worker threads and the main thread share this.
import { isNullAt, type ColumnVector } from '../../../core/data/column-batch.js';
import { ByteSink } from '../../../formats/byte-sink.js';
import type { ArgumentType, ByteOutput, HostArgument, HostResult, ResultType } from '../../../functions/host.js';
import { valuesOf, type ArgumentColumn, type Arguments } from './arguments.js';
import { columnOf, valuesFor, writtenColumn } from './results.js';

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
  | { readonly write: (output: ByteOutput) => (...args: HostArgument[]) => null | void }
);

type RunAt = (row: number) => HostResult;

/** The rows in which no argument is NULL, as a column's validity gives them. */
function completeRows(columns: readonly ArgumentColumn[], rowCount: number): Uint8Array {
  const complete = new Uint8Array(Math.ceil(rowCount / 8)).fill(0xff);
  for (const { validity } of columns)
    if (validity) for (let i = 0; i < complete.length; i++) complete[i] = (complete[i] ?? 0) & (validity[i] ?? 0);
  return complete;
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
  const [, second, third] = args as [HostArgument, HostArgument, HostArgument];
  if (first && args.length === 1) return (row) => run(first[row] as HostArgument);
  if (first && args.length === 2) return (row) => run(first[row] as HostArgument, second);
  if (first && args.length === 3) return (row) => run(first[row] as HostArgument, second, third);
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
      if (writeAt(row) === null) return null;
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
  const validity = completeRows(columns, rowCount);
  const values = valuesFor('write' in evaluator ? 'integer' : evaluator.returns, rowCount);
  let length = 0;
  let nextCheck = rowsPerCheck;
  for (let row = 0; row < rowCount; row++) {
    if (row === nextCheck) {
      if (shouldStop()) return undefined;
      nextCheck += rowsPerCheck;
    }
    if (isNullAt(validity, row)) continue;
    const result = runAt(row);
    if (result === null) validity[row >> 3] = (validity[row >> 3] ?? 0) & ~(1 << (row & 7));
    else values[row] = result;
    if (typeof result === 'number') continue;
    if (typeof result === 'string' || result instanceof Uint8Array) checkBatchLength((length += result.length));
  }
  const cells =
    'write' in evaluator ? writtenColumn(values, output.contents()) : columnOf(values, evaluator.returns, length);
  const column = { ...cells, validity: validity.every((bits) => bits === 0xff) ? undefined : validity };
  return { rowCount, column, millis: performance.now() - started };
}
