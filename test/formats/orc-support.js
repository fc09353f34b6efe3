// Drives the ORC codec in memory, with rows as plain values.
import { ALWAYS } from '../../dist/core/filters/predicate.js';
import { childTypes } from '../../dist/core/data/types.js';
import { chunksOf } from '../../dist/core/lists.js';
import { memoryFile } from '../../dist/formats/files.js';
import { codec } from '../../dist/formats/orc/codec.js';
import { orcEncoder } from '../../dist/formats/orc/writer.js';
import { orcWriteOptions } from '../../dist/formats/orc/properties.js';
import { readTail } from '../../dist/formats/orc/tail.js';
import { int128At } from '../../dist/formats/vectors.js';

const BILLION = 1_000_000_000n;

// A map is a list of [key, value], a struct a list of its fields, and a union [tag, value]. The rest are core/values.ts's.
function valuesOf(values, type) {
  const children = childTypes(type);
  switch (type.kind) {
    case 'bigint':
    case 'decimal':
      return type.precision > 18
        ? { kind: 'int128', values: BigInt64Array.from(values.flatMap((value) => [value, value >> 64n])) }
        : { kind: 'int64', values: BigInt64Array.from(values) };
    case 'float':
      return { kind: 'float', values: Float32Array.from(values) };
    case 'double':
      return { kind: 'double', values: Float64Array.from(values) };
    case 'string':
    case 'varchar':
    case 'char':
    case 'binary': {
      const parts = values.map((value) => Buffer.from(value));
      let end = 0;
      const offsets = Uint32Array.from([0, ...parts.map((part) => (end += part.length))]);
      return { kind: 'bytes', bytes: Buffer.concat(parts), offsets };
    }
    case 'timestamp':
    case 'timestamptz': {
      const nanos = values.map((value) => ((value % BILLION) + BILLION) % BILLION);
      const seconds = Float64Array.from(values, (value, i) => Number((value - nanos[i]) / BILLION));
      return { kind: 'times', seconds, nanos: Int32Array.from(nanos, Number) };
    }
    case 'array':
    case 'map': {
      const items = values.flat();
      const part = (i) => (type.kind === 'map' ? items.map((item) => item[i]) : items);
      const lengths = Int32Array.from(values, (value) => value.length);
      return { kind: 'list', lengths, children: children.map((child, i) => toVector(part(i), child)) };
    }
    case 'struct':
      return {
        kind: 'struct',
        children: children.map((child, i) =>
          toVector(
            values.map((value) => value[i]),
            child,
          ),
        ),
      };
    case 'uniontype': {
      const members = children.map((child, i) =>
        toVector(
          values.map(([tag, value]) => (tag === i ? value : null)),
          child,
        ),
      );
      return {
        kind: 'struct',
        children: [
          toVector(
            values.map(([tag]) => tag),
            { kind: 'tinyint' },
          ),
          ...members,
        ],
      };
    }
    default:
      return { kind: 'int32', values: Int32Array.from(values, Number) };
  }
}

function toVector(values, type) {
  const present = values.includes(null) ? Uint8Array.from(values, (value) => value !== null) : undefined;
  return {
    ...valuesOf(
      values.filter((value) => value !== null),
      type,
    ),
    length: values.length,
    present,
  };
}

function fromVector(vector, type) {
  const types = type.kind === 'uniontype' ? [{ kind: 'tinyint' }, ...type.members] : childTypes(type);
  const children = types.map((child, i) => fromVector(vector.children[i], child));
  let [next, item] = [0, 0];
  const valueAt = (i) => {
    if (type.kind === 'boolean') return vector.values[i] === 1;
    if (vector.kind === 'int128') return int128At(vector.values, i);
    if (vector.kind === 'times') return BigInt(vector.seconds[i]) * BILLION + BigInt(vector.nanos[i]);
    if (type.kind === 'uniontype') return [children[0][i], children[children[0][i] + 1][i]];
    if (vector.kind === 'struct') return children.map((child) => child[i]);
    if (vector.kind === 'list') {
      const entry = () => (type.kind === 'map' ? [children[0][item], children[1][item++]] : children[0][item++]);
      return Array.from({ length: vector.lengths[i] }, entry);
    }
    if (vector.kind !== 'bytes') return vector.values[i];
    const entry = vector.indexes?.[i] ?? i;
    const bytes = vector.bytes.subarray(vector.offsets[entry], vector.offsets[entry + 1]);
    return type.kind === 'binary' ? Uint8Array.from(bytes) : Buffer.from(bytes).toString();
  };
  return Array.from({ length: vector.length }, (_, row) => (vector.present?.[row] === 0 ? null : valueAt(next++)));
}

/** `options` go over the defaults; `batchRows` is the size of the batches that the encoder gets. */
export async function encode(columns, rows, { batchRows = 2048, ...options } = {}) {
  const context = { columns, checkpoint: () => undefined };
  const encoder = await orcEncoder({ ...orcWriteOptions(() => undefined), ...options }, context);
  const batches = [...chunksOf(rows, batchRows)].map((batch) => ({
    rowCount: batch.length,
    columns: columns.map(({ type }, i) =>
      toVector(
        batch.map((row) => row[i]),
        type,
      ),
    ),
  }));
  const pieces = [encoder.header];
  const summary = encoder.encode({ batches, isFirst: true, write: (bytes) => pieces.push(bytes) });
  const { trailer, statistics } = encoder.finish([summary]);
  return Object.assign(Buffer.concat([...pieces, ...trailer]), { statistics });
}

export const tailOf = (bytes) => readTail(memoryFile(bytes));

export async function columnsOf(bytes) {
  const { type } = (await tailOf(bytes)).root;
  return type.fields ?? [{ name: 'only', type }];
}

export function startDecoding(
  bytes,
  columns,
  { predicate = ALWAYS, range = { start: 0, end: Infinity }, ...options } = {},
) {
  const matching = { by: 'name', columns: columns.map(({ name }) => name) };
  const defaults = { matching, timeZone: 'UTC', isProlepticByDefault: false };
  return codec.decode(memoryFile(bytes), { columns, predicate, range }, { ...defaults, ...options });
}

/** The rows, and the position of each in the file. */
export async function decode(bytes, columns, options) {
  const { types, batches } = await startDecoding(bytes, columns, options);
  const [rows, positions] = [[], []];
  for (const batch of batches) {
    const values = types.map((type, i) => fromVector(batch.columns[i], type));
    for (let row = 0; row < batch.rowCount; row++) {
      rows.push(values.map((column) => column[row]));
      positions.push(batch.firstRow + row);
    }
  }
  return { rows, positions };
}
