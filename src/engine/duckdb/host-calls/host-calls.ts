// How DuckDB calls a host function. Its binding can call only the main thread, which must answer at once. So `submit`
// takes a batch, and gives each row its result or else a ticket. The engine's own thread then waits until the workers are
// done, and `collect` exchanges the tickets for the results.
import * as duckdb from '@duckdb/node-api';
import bindings, { type DataChunk, type Vector } from '@duckdb/node-bindings';
import { messageOf } from '../../../core/errors.js';
import { makeRoomForBuffers } from '../../../core/runtime/heap-room.js';
import { HOST_ENGINE_TYPES, HOST_STEPS, type HostFunction, type ResultType } from '../../../functions/host.js';
import { EngineColumn } from '../vector-memory.js';
import { copyToVector, writeNulls, writeVector } from '../vector-writing.js';
import { ENCODINGS } from './arguments.js';
import type { Results } from './evaluate.js';
import { Batch, needsTurn, Scheduler } from './scheduler.js';

const RESULT_TYPES: readonly ResultType[] = ['text', 'integer', 'bigint', 'double', 'boolean', 'binary'];
const POLL = 'skep_poll';
const collectName = (type: ResultType) => `skep_collect_${type}`;

/** The pauses between polls. They grow slowly while a batch is likely to end soon, and add up to more than a day. */
const PAUSES_MS = [1, 1, 1, 1, 1, 2, 2, 3, 3, 4, 5, 7, 9, 12, 16, 22, 30, 45, 70, 100, 150, 250, 400, 700].concat(
  Array.from({ length: 16 }, (_, i) => 1200 * 2 ** i),
);

// A ticket is a BIGINT with the row in its low word and the batch in its high one. It is positive while it must wait.
// `submit` puts each in a list; the last row's has the pauses too, since one row waits for all.
const resultMacro = (type: ResultType) => `CREATE MACRO ${HOST_STEPS.result(type)}(submitted) AS invoke(
  lambda s: CASE WHEN s.tickets IS NULL THEN s.result ELSE ${collectName(type)}(list_reduce(s.tickets,
    lambda ticket, pause: CASE WHEN ticket > 0 THEN ${POLL}(ticket, sleep_ms(pause)) ELSE ticket END)) END, submitted)`;

interface Submitted {
  readonly statement: Statement;
  outcome?: { readonly results: readonly Results[] } | { readonly error: unknown };
}

interface Statement {
  readonly functions: Map<string, HostFunction>;
  readonly scheduler: Scheduler;
}

/** What a statement holds for as long as the engine may call its functions. */
export interface HostScope {
  readonly add: (host: HostFunction) => void;
  readonly close: () => void;
}

const argumentOf = (input: DataChunk, index: number) => bindings.data_chunk_get_vector(input, index);

function wordsOf(vector: Vector, rows: number): Int32Array {
  const { buffer, byteOffset } = bindings.vector_get_data(vector, rows * 8);
  return new Int32Array(buffer, byteOffset, rows * 2);
}

function writeTickets(output: Vector, id: number, rows: number, mustWait: boolean): void {
  const pauses = mustWait ? PAUSES_MS : [];
  const [lists, items] = [new Int32Array(4 * rows), new Int32Array(2 * (rows + pauses.length))];
  for (let row = 0; row < rows; row++) {
    lists[4 * row] = items[2 * row] = row;
    lists[4 * row + 2] = 1;
    items[2 * row + 1] = -id;
  }
  lists[4 * rows - 2] = 1 + pauses.length;
  if (mustWait) items[2 * rows - 1] = id;
  pauses.forEach((pause, i) => (items[2 * (rows + i)] = pause));
  bindings.list_vector_reserve(output, rows + pauses.length);
  bindings.list_vector_set_size(output, rows + pauses.length);
  copyToVector(output, 0, lists);
  copyToVector(bindings.list_vector_get_child(output), 0, items);
}

/** The host functions of one DuckDB instance. */
export class HostCalls {
  /** By the id of their connections. */
  private readonly statements = new Map<number, Statement>();
  private readonly submitted = new Map<number, Submitted>();
  private lastId = 0;

  async install(connection: duckdb.DuckDBConnection): Promise<void> {
    const register = (
      name: string,
      types: readonly duckdb.DuckDBType[],
      returnType: duckdb.DuckDBType,
      step: (input: DataChunk, rows: number, output: Vector) => void,
    ) => {
      const created = new duckdb.DuckDBScalarFunction();
      created.setName(name);
      for (const type of types) created.addParameter(type);
      created.setReturnType(returnType);
      // Without it, DuckDB assumes that a NULL argument gives a NULL result.
      created.setSpecialHandling();
      // Only `submit` gives a struct, and takes the host function's own arguments.
      if (returnType instanceof duckdb.DuckDBStructType) created.setVarArgs(duckdb.ANY);
      bindings.scalar_function_set_function(created.scalar_function, (info, input, output) => {
        try {
          step(input, bindings.data_chunk_get_size(input), output);
        } catch (error) {
          bindings.scalar_function_set_error(info, messageOf(error));
        }
      });
      connection.registerScalarFunction(created);
    };
    const { BIGINT } = duckdb;
    register(POLL, [BIGINT, duckdb.SQLNULL], BIGINT, (...args) => this.poll(...args));
    for (const type of RESULT_TYPES) {
      const result = duckdb[HOST_ENGINE_TYPES[type]];
      const submitted = duckdb.STRUCT({ result, tickets: duckdb.LIST(BIGINT) });
      register(HOST_STEPS.submit(type), [duckdb.UBIGINT, duckdb.VARCHAR], submitted, (...args) => this.submit(...args));
      register(collectName(type), [BIGINT], result, (...args) => this.collect(type, ...args));
    }
    await connection.run(RESULT_TYPES.map(resultMacro).join(';'));
  }

  open(connection: duckdb.DuckDBConnection, signal: AbortSignal): HostScope {
    const { connectionId } = connection.clientContext;
    const statement = { functions: new Map<string, HostFunction>(), scheduler: new Scheduler(signal) };
    this.statements.set(connectionId, statement);
    return {
      add: (host) => statement.functions.set(host.name, host),
      close: () => {
        this.statements.delete(connectionId);
        for (const [id, each] of this.submitted) if (each.statement === statement) this.submitted.delete(id);
      },
    };
  }

  private submit(input: DataChunk, rows: number, output: Vector): void {
    if (rows === 0) return;
    const statement = this.statements.get(wordsOf(argumentOf(input, 0), 1)[0] ?? 0);
    const name = new EngineColumn(argumentOf(input, 1), 1, 'text').read().bytes.toString();
    const host = statement?.functions.get(name);
    if (!statement || !host) throw new Error(`The statement has no host function ${name}`);
    makeRoomForBuffers();
    const columns = host.takes.map((type, i) => new EngineColumn(argumentOf(input, i + 2), rows, ENCODINGS[type]));
    const evaluation = statement.scheduler.evaluate(host, new Batch(host.takes, columns, rows));
    const [result, tickets] = [
      bindings.struct_vector_get_child(output, 0),
      bindings.struct_vector_get_child(output, 1),
    ];
    if (!(evaluation instanceof Promise) && !needsTurn()) {
      writeVector(result, evaluation, ENCODINGS[host.returns]);
      return writeNulls(tickets, rows);
    }
    writeNulls(result, rows);
    const submitted: Submitted = { statement };
    if (evaluation instanceof Promise) {
      evaluation.then(
        (results) => (submitted.outcome = { results }),
        (error: unknown) => (submitted.outcome = { error }),
      );
    } else submitted.outcome = { results: evaluation };
    this.lastId = (this.lastId % (2 ** 31 - 1)) + 1;
    this.submitted.set(this.lastId, submitted);
    writeTickets(tickets, this.lastId, rows, !submitted.outcome);
  }

  private poll(input: DataChunk, rows: number, output: Vector): void {
    const tickets = wordsOf(argumentOf(input, 0), rows);
    const polled = tickets.map((word, i) => (i % 2 === 1 && this.submitted.get(word)?.outcome ? -word : word));
    copyToVector(output, 0, polled);
  }

  private collect(type: ResultType, input: DataChunk, rows: number, output: Vector): void {
    if (rows === 0) return;
    const tickets = wordsOf(argumentOf(input, 0), rows);
    const id = Math.abs(tickets[1] ?? 0);
    const outcome = this.submitted.get(id)?.outcome;
    this.submitted.delete(id);
    if (!outcome) throw new Error('A function took too long on one batch of rows');
    if ('error' in outcome) throw outcome.error;
    const order = new Uint32Array(rows);
    for (let row = 0; row < rows; row++) order[row] = tickets[2 * row] ?? 0;
    writeVector(output, outcome.results, ENCODINGS[type], order);
  }
}
