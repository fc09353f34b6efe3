// Writes the formats that the engine lacks. It streams the rows, in the order of their partitions, to worker threads.
import { rm } from 'node:fs/promises';
import type { DuckDBDataChunk } from '@duckdb/node-api';
import { isFloating } from '../../../core/data/types.js';
import { mapConcurrently } from '../../../core/lists.js';
import { nativeCast } from '../../../functions/duckdb/types.js';
import { identifier, sql, typed, type Sql } from '../../../functions/sql.js';
import type { Plan } from '../../../spi/plan.js';
import type { WriteTarget, WrittenFile } from '../../../spi/write.js';
import { sortKeySql } from '../../relations.js';
import { lowerExpr } from '../lower-expr.js';
import { EncodedFiles, type Run } from '../transcoding/encoded-files.js';
import { HeldChunks } from '../transcoding/held-chunks.js';
import { viewChunk } from '../transcoding/raw-batches.js';
import { mostRowsFrom, withCountedPartitions } from './count-partitions.js';
import { keyText, partitionOf } from './partition-keys.js';
import type { EncodingWriter, RowsToWrite } from './writer.js';

/** The engine's threads stop once this much awaits its turn in the stream, so all but one need room for a row group. */
const STREAM_BUFFER = sql`max_streaming_buffer_size = least(24 * current_setting('threads') - 20, 256) || 'MiB'`;
const MANY_ROWS = 200_000;

const isLarge = (plan: Plan) => mostRowsFrom(plan) > MANY_ROWS;

/** The writer's columns, and then the text of each key. */
function selectOf({ columns }: EncodingWriter, { plan, keys, target, lowering, connection }: RowsToWrite): Sql {
  const [rows, { sortBy = [] }] = [lowering.plan(plan), target];
  // Vector memory is read by these types, so the engine must have exactly them.
  const values = columns.map(({ value }) => nativeCast(value, value.type));
  if (keys.length + sortBy.length === 0) {
    const select = sql`SELECT ${values} FROM (${rows})`;
    // The engine makes an ordered stream on one thread, unless it passes through a common table, which keeps no rows.
    return isLarge(plan) ? sql`WITH written AS MATERIALIZED (${select}) SELECT * FROM written` : select;
  }
  const items: Sql[] = [];
  const kept = (value: Sql) => {
    const name = identifier(`c${items.length}`);
    items.push(sql`${value} AS ${name}`);
    return name;
  };
  const [keptValues, keptKeys] = [values.map(kept), keys.map((key) => typed(kept(key), key.type))];
  const order = [
    // The two zeros sort as equal, and are two partitions.
    ...keptKeys.map((key) => (isFloating(key.type) ? keyText(key) : key)),
    ...sortBy.map((key) => sortKeySql(kept(lowerExpr(key.expr, lowering)), key)),
  ];
  const select = sql`SELECT ${items} FROM (${rows})`;
  const counted = withCountedPartitions(select, plan, keptKeys, target.partitionLimit, connection);
  // The numbers keep equal rows in order. They take one thread, so the rows are made beforehand, by all.
  return sql`WITH written AS MATERIALIZED (${counted})
    SELECT ${[...keptValues, ...keptKeys.map(keyText)]} FROM written ORDER BY ${order}, row_number() OVER ()`;
}

const areEqual = (a: readonly string[], b: readonly string[]) => a.every((key, i) => key === b[i]);

/** Finds where the partitions start in rows that are sorted by them. */
class PartitionFinder {
  private last: readonly string[] | undefined;

  constructor(
    private readonly target: WriteTarget,
    private readonly firstKeyColumn: number,
  ) {}

  runsIn(chunk: DuckDBDataChunk, from: number, to: number): Run[] {
    const vectors = this.target.partitionBy.map((_, i) => chunk.getColumnVector(this.firstKeyColumn + i));
    const keysAt = (row: number) => vectors.map((vector) => String(vector.getItem(row)));
    const runs: Run[] = [];
    while (from < to) {
      const keys = keysAt(from);
      let [inside, outside] = [from, to];
      for (let row = to - 1; row > inside; row = (inside + outside) >> 1) {
        if (areEqual(keysAt(row), keys)) inside = row;
        else outside = row;
      }
      const isNew = !this.last || !areEqual(keys, this.last);
      runs.push({ rows: outside - from, partition: isNew ? partitionOf(keys, this.target) : undefined });
      [from, this.last] = [outside, keys];
    }
    return runs;
  }
}

export async function writeEncoded(writer: EncodingWriter, write: RowsToWrite): Promise<WrittenFile[]> {
  const { target, connection } = write;
  const [{ directory, targetFileBytes }, { writing, extension = '' }] = [target, writer];
  const columns = writer.columns.map(({ name, value }) => ({ name, type: value.type }));
  const types = columns.map(({ type }) => type);
  const files = new EncodedFiles({ directory, extension, writing, columns, targetFileBytes }, connection.signal);
  const partitions = new PartitionFinder(target, columns.length);
  if (isLarge(write.plan)) await connection.set(STREAM_BUFFER);
  const next = await connection.stream(selectOf(writer, write));
  const chunks = new HeldChunks();
  try {
    for (let chunk = await next(); chunk; chunk = await next()) {
      const batches = [...viewChunk(chunk.chunk, types, files.lotBytes / 2)];
      const release = chunks.hold(chunk, batches);
      let from = 0;
      for (const batch of batches) await files.add(batch, partitions.runsIn(chunk, from, (from += batch.rowCount)));
      files.afterwards(release);
    }
    if (files.paths.length === 0 && target.keepsEmptyFile && write.keys.length === 0) files.start([]);
    return await files.finish();
  } catch (error) {
    await files.stop();
    chunks.releaseAll();
    // The statement may be tried again.
    await mapConcurrently(files.paths, (file) => rm(file, { force: true }));
    throw error;
  }
}
