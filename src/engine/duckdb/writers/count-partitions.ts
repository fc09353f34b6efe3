// COPY takes minutes over very many partitions, and shows none of them for a long time. So their keys are counted on the
// way in, by hash: a collision only makes the count too low.
import { BOOLEAN, DuckDBScalarFunction, INTEGER, type DuckDBDataChunk } from '@duckdb/node-api';
import bindings from '@duckdb/node-bindings';
import { messageOf } from '../../../core/errors.js';
import { at, sumOf } from '../../../core/lists.js';
import { keyword, sql, type Sql } from '../../../functions/sql.js';
import { inputsOf } from '../../../spi/plan-traversal.js';
import type { Plan } from '../../../spi/plan.js';
import type { PartitionLimit } from '../../../spi/write.js';
import { storedRowsOf } from '../../relations.js';
import type { Connection } from '../connection.js';

const NAME = 'skep_count_partition';
const writes = new Map<number, { readonly limit: PartitionLimit; readonly hashes: Set<number> }>();
let lastWrite = 0;

function integersOf({ chunk, rowCount }: DuckDBDataChunk, column: number): Int32Array {
  const { buffer, byteOffset } = bindings.vector_get_data(bindings.data_chunk_get_vector(chunk, column), rowCount * 4);
  return new Int32Array(buffer, byteOffset, rowCount);
}

function count(input: DuckDBDataChunk): void {
  const write = writes.get(integersOf(input, 0)[0] ?? -1);
  if (!write) return;
  const { limit, hashes } = write;
  for (const hash of integersOf(input, 1)) hashes.add(hash);
  if (hashes.size >= limit.surelyTooMany) limit.check(hashes.size);
}

const createCounter = () =>
  DuckDBScalarFunction.create({
    name: NAME,
    parameterTypes: [INTEGER, INTEGER],
    returnType: BOOLEAN,
    volatile: true,
    mainFunction(info, input, output) {
      try {
        count(input);
        for (let row = output.itemCount; row-- > 0;) output.setItem(row, true);
        output.flush();
      } catch (error) {
        info.setError(messageOf(error));
      }
    },
  });

function mostRowsFrom(node: Plan): number {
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
