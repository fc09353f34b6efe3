// A decoded column as the JSON that `fromScratch` reads.
import { at } from '../../../core/lists.js';
import { isText, isTimestamp, type HiveType, type TimestampType } from '../../../core/data/types.js';
import { ByteSink } from '../../../formats/byte-sink.js';
import { ColumnWalker } from '../../../formats/rows/walker.js';
import { bytesOf, type Vector } from '../../../formats/vectors.js';
import { storedFields } from '../../../functions/duckdb/types.js';
import { engineText } from '../readers/listed-rows.js';
import { utf8RepairOf } from './parquet-values.js';

function timestampText({ seconds, nanos }: ColumnWalker, type: TimestampType): string {
  const rest = nanos % 1000;
  const micros = engineText(BigInt(seconds) * 1_000_000_000n + BigInt(nanos - rest), type);
  return type.precision === 'nanos' ? JSON.stringify({ micros, nanos: rest }) : micros;
}

function primitiveText(column: ColumnWalker): string {
  const { type } = column;
  if (isText(type)) return utf8RepairOf(type)(bytesOf(column.bytes)).toString();
  if (isTimestamp(type)) return timestampText(column, type);
  if (type.kind === 'binary') return engineText(column.bytes, type);
  return engineText(type.kind === 'bigint' || type.kind === 'decimal' ? BigInt(column.integer) : column.number, type);
}

function nextJson(column: ColumnWalker): string {
  if (!column.next()) return 'null';
  const { type, children } = column;
  const repeated = (item: () => string) => Array.from({ length: column.listLength }, item).join();
  switch (type.kind) {
    case 'array':
      return `[${repeated(() => nextJson(at(children, 0)))}]`;
    case 'map':
      return `{${repeated(() => `${nextKey(at(children, 0))}:${nextJson(at(children, 1))}`)}}`;
    case 'struct':
    case 'uniontype':
      return `{${storedFields(type)
        .map(({ name }, i) => `${JSON.stringify(name)}:${nextJson(at(children, i))}`)
        .join()}}`;
    default:
      return JSON.stringify(primitiveText(column));
  }
}

function nextKey(keys: ColumnWalker): string {
  const key = nextJson(keys);
  if (key === 'null') throw new Error('It has a map with a NULL key, which is not supported');
  return key;
}

export function jsonVector(vector: Vector, type: HiveType): Vector {
  const [column, sink, offsets] = [new ColumnWalker(vector, type), new ByteSink(), [0]];
  for (let row = 0; row < vector.length; row++) {
    const json = nextJson(column);
    if (json === 'null') continue;
    sink.bytes(Buffer.from(json));
    offsets.push(sink.length);
  }
  const { length, present } = vector;
  return { kind: 'bytes', bytes: sink.contents(), offsets: Uint32Array.from(offsets), length, present };
}
