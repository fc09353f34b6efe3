// A write takes minutes over very many partitions, and shows none of them for a long time. So their keys are counted on the
// way in, by hash: a collision only makes the count too low.
import { BOOLEAN, DuckDBScalarFunction, INTEGER } from '@duckdb/node-api';
import bindings, { type DataChunk } from '@duckdb/node-bindings';
import { messageOf } from '../../../core/errors.js';
import { at, sumOf } from '../../../core/lists.js';
import { wordsOf } from '../../../formats/vectors.js';
import { keyword, sql, type Sql } from '../../../functions/sql.js';
import { inputsOf } from '../../../spi/plan-traversal.js';
import type { Plan } from '../../../spi/plan.js';
import type { PartitionLimit } from '../../../spi/write.js';
import { storedRowsOf } from '../../relations.js';
import type { Connection } from '../connection.js';
import { copyToVector } from '../vector-writing.js';

const NAME = 'skep_count_partition';
const writes = new Map<number, { readonly limit: PartitionLimit; readonly hashes: Set<number> }>();
let lastWrite = 0;

const integersOf = (input: DataChunk, column: number, rows: number) =>
  wordsOf(bindings.vector_get_data(bindings.data_chunk_get_vector(input, column), rows * 4));

function count(input: DataChunk, rows: number): void {
  const write = writes.get(integersOf(input, 0, rows)[0] ?? -1);
  if (!write) return;
  const { limit, hashes } = write;
  for (const hash of integersOf(input, 1, rows)) hashes.add(hash);
  if (hashes.size >= limit.surelyTooMany) limit.check(hashes.size);
}

function createCounter(): DuckDBScalarFunction {
  const counter = new DuckDBScalarFunction();
  counter.setName(NAME);
  for (const type of [INTEGER, INTEGER]) counter.addParameter(type);
  counter.setReturnType(BOOLEAN);
  counter.setVolatile();
  bindings.scalar_function_set_function(counter.scalar_function, (info, input, output) => {
    try {
      const rows = bindings.data_chunk_get_size(input);
      count(input, rows);
      copyToVector(output, 0, new Uint8Array(rows).fill(1));
    } catch (error) {
      bindings.scalar_function_set_error(info, messageOf(error));
    }
  });
  return counter;
}

export function mostRowsFrom(node: Plan): number {
  if (node.kind === 'scan') return sumOf(node.planned?.splits ?? [], ({ rows, bytes }) => rows ?? bytes);
  if (node.kind === 'materialize') return mostRowsFrom(storedRowsOf(node).plan);
  if (node.kind === 'values') return node.rows.length;
  const multiplies = node.kind === 'generate' || node.kind === 'join' || (node.kind === 'aggregate' && node.grouping);
  return multiplies ? Infinity : sumOf(inputsOf(node), mostRowsFrom);
}

/** The same rows as `select`, which fail once the columns `keys` have shown too many partitions. */
export function withCountedPartitions(
  select: Sql,
  plan: Plan,
  keys: readonly Sql[],
  limit: PartitionLimit | undefined,
  connection: Connection,
): Sql {
  if (!limit?.keys || mostRowsFrom(plan) < limit.surelyTooMany) return select;
  const id = (lastWrite = (lastWrite + 1) % 2 ** 31);
  writes.set(id, { limit, hashes: new Set() });
  connection.onClose(() => void writes.delete(id));
  connection.provide(NAME, createCounter);
  const counted = sql`${keyword(NAME)}(${id}, CAST(hash(${keys.slice(0, limit.keys)}) >> 34 AS INTEGER))`;
  const first = at(keys, 0);
  return sql`SELECT * REPLACE (CASE WHEN ${counted} THEN ${first} END AS ${first}) FROM (${select})`;
}
