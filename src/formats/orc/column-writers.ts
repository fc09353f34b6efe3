// Encodes one column of one stripe, and those nested in it.
import { at } from '../../core/lists.js';
import { allBytes, padded } from '../byte-strings.js';
import { int32Extremes, mergeStatistics, NO_STATISTICS, statisticsOf, type Statistics } from '../statistics.js';
import { bytesOf, expectKind, integerAt, lengthsOf, setWords, wordsOf } from '../vectors.js';
import type { Vector, VectorOf } from '../vectors.js';
import { Encoding, Stream, TIMESTAMP_BASE } from './constants.js';
import { buildDictionary } from './dictionary.js';
import { writeIntegers } from './integer-encoder.js';
import { BooleanStream, OutputStream, writeByteRuns, type Chunking } from './output-stream.js';
import type { OrcColumn } from './schema.js';

/** The rows of a column in a stripe: by row group, then by batch. */
export type Groups = readonly (readonly Vector[])[];

export interface EncodedStreams {
  readonly column: OrcColumn;
  readonly encoding: number;
  readonly dictionarySize?: number | undefined;
  /** In the order of their positions in the row index. */
  readonly streams: readonly OutputStream[];
  /** By row group. */
  readonly statistics: readonly Statistics[];
}

export interface StripeSettings {
  readonly chunking: Chunking;
  readonly dictionaryThreshold: number;
  /** The seconds that the stripe's zone is ahead of UTC. */
  readonly zoneOffset: number;
  readonly checkpoint: () => void;
}

interface ValueWriter {
  readonly encoding: number;
  readonly streams: readonly OutputStream[];
  readonly dictionary?: { readonly size: number; readonly streams: readonly OutputStream[] };
  /** Gives the vector's statistics, if they come cheaper to it than to `statisticsOf`. */
  write(vector: Vector): Statistics | void;
}

const runs = (kind: number, { chunking }: StripeSettings) => new OutputStream(kind, chunking, true);
const plain = (kind: number, { chunking }: StripeSettings) => new OutputStream(kind, chunking);

function stringWriter(groups: Groups, threshold: number, settings: StripeSettings): ValueWriter {
  const parts = groups.flat().map((vector) => expectKind(vector, 'bytes'));
  const dictionary = threshold > 0 ? buildDictionary(parts, threshold, settings.checkpoint) : undefined;
  const lengths = runs(Stream.length, settings);
  if (!dictionary) {
    const data = plain(Stream.data, settings);
    const write = (vector: Vector) => {
      data.bytes(allBytes(expectKind(vector, 'bytes')));
      writeIntegers(lengths, lengthsOf(expectKind(vector, 'bytes').offsets), 'unsigned');
    };
    return { encoding: Encoding.directV2, streams: [data, lengths], write };
  }
  const [data, text] = [runs(Stream.data, settings), plain(Stream.dictionaryData, settings)];
  text.bytes(dictionary.text.contents());
  writeIntegers(lengths, dictionary.lengths, 'unsigned');
  let part = 0;
  return {
    encoding: Encoding.dictionaryV2,
    streams: [data],
    dictionary: { size: dictionary.lengths.length, streams: [lengths, text] },
    write(vector) {
      const indexes = at(dictionary.indexes, part++);
      writeIntegers(data, indexes, 'unsigned');
      return statisticsOf(vector, int32Extremes(indexes));
    },
  };
}

function writeVarints(data: OutputStream, words: Int32Array, width: number): void {
  for (let i = 0; i * width < words.length; i++) data.zigzag(integerAt(words, width, i));
}

function writeDecimals(data: OutputStream, scales: OutputStream, vector: Vector, scale: number): void {
  const { kind, values } = expectKind(vector, 'int64', 'int128');
  const [words, width] = [wordsOf(values), kind === 'int64' ? 2 : 4];
  writeVarints(data, words, width);
  writeIntegers(scales, new Int32Array(words.length / width).fill(scale), 'signed');
}

/** Readers take a second off an instant before 1970 that has milliseconds, so none can be stored in its last second. */
export const isUnstorable = (instant: number, nanos: number): boolean => instant === -1 && nanos > 999_999;

function packTimes(
  seconds: Float64Array,
  nanos: Int32Array,
  zoneOffset: number,
  stored: Int32Array,
  packed: Int32Array,
) {
  for (let i = 0; i < seconds.length; i++) {
    const clock = seconds[i] ?? 0;
    let fraction = (nanos[i] ?? 0) | 0;
    if (isUnstorable(clock - zoneOffset, fraction)) {
      throw new Error('ORC cannot hold an instant between 1969-12-31 23:59:59.001 UTC and the start of 1970');
    }
    setWords(stored, i, clock - TIMESTAMP_BASE + Number(clock < zoneOffset && fraction > 999_999));
    let zeros = 0;
    if (fraction > 0 && fraction % 100 === 0) {
      for (fraction = (fraction / 100) | 0, zeros = 1; fraction % 10 === 0 && zeros < 7; zeros++)
        fraction = (fraction / 10) | 0;
    }
    setWords(packed, i, fraction * 8 + zeros);
  }
}

function writeTimestamps(data: OutputStream, fractions: OutputStream, vector: Vector, zoneOffset: number): void {
  const { seconds, nanos } = expectKind(vector, 'times');
  const [stored, packed] = [new BigInt64Array(seconds.length), new BigInt64Array(seconds.length)];
  packTimes(seconds, nanos, zoneOffset, wordsOf(stored), wordsOf(packed));
  writeIntegers(data, stored, 'signed');
  writeIntegers(fractions, packed, 'unsigned');
}

const tagsOf = (union: Vector) => expectKind(at(expectKind(union, 'struct').children, 0), 'int32').values;

function valueWriter({ type }: OrcColumn, groups: Groups, settings: StripeSettings): ValueWriter {
  const single = <S extends OutputStream>(encoding: number, stream: S, write: (stream: S, vector: Vector) => void) => ({
    encoding,
    streams: [stream],
    write: (vector: Vector) => write(stream, vector),
  });
  const withSecondary = (data: OutputStream, write: typeof writeDecimals, parameter: number) => {
    const secondary = runs(Stream.secondary, settings);
    return {
      encoding: Encoding.directV2,
      streams: [data, secondary],
      write: (vector: Vector) => write(data, secondary, vector, parameter),
    };
  };
  switch (type.kind) {
    case 'boolean':
      return single(Encoding.direct, new BooleanStream(Stream.data, settings.chunking), (data, vector) =>
        data.write(new Uint8Array(expectKind(vector, 'int32').values)),
      );
    case 'tinyint':
      return single(Encoding.direct, runs(Stream.data, settings), (data, vector) =>
        writeByteRuns(data, new Uint8Array(expectKind(vector, 'int32').values)),
      );
    case 'float':
    case 'double':
      return single(Encoding.direct, plain(Stream.data, settings), (data, vector) =>
        data.bytes(bytesOf(expectKind(vector, 'float', 'double').values)),
      );
    case 'string':
    case 'varchar':
    case 'char':
    case 'binary':
      return stringWriter(groups, type.kind === 'binary' ? 0 : settings.dictionaryThreshold, settings);
    case 'decimal':
      return withSecondary(plain(Stream.data, settings), writeDecimals, type.scale);
    case 'timestamp':
    case 'timestamptz':
      return withSecondary(
        runs(Stream.data, settings),
        writeTimestamps,
        type.kind === 'timestamp' ? settings.zoneOffset : 0,
      );
    case 'array':
    case 'map':
      return single(Encoding.directV2, runs(Stream.length, settings), (data, vector) =>
        writeIntegers(data, expectKind(vector, 'list').lengths, 'unsigned'),
      );
    case 'struct':
      return { encoding: Encoding.direct, streams: [], write: () => undefined };
    case 'uniontype':
      return single(Encoding.direct, runs(Stream.data, settings), (data, vector) =>
        writeByteRuns(data, new Uint8Array(tagsOf(vector))),
      );
    default:
      return single(Encoding.directV2, runs(Stream.data, settings), (data, vector) =>
        writeIntegers(data, expectKind(vector, 'int32', 'int64').values, 'signed'),
      );
  }
}

/** In ORC a member of a union has rows only where it is tagged. */
function memberOf(union: VectorOf<'list' | 'struct'>, member: number): Vector {
  const tags = tagsOf(union);
  const vector = at(union.children, member + 1);
  const present = (vector.present ?? new Uint8Array(vector.length).fill(1)).filter((_, i) => tags[i] === member);
  return { ...vector, length: present.length, present };
}

const mapGroups = (groups: Groups, change: (vector: Vector) => Vector): Groups =>
  groups.map((group) => group.map(change));

/** Yields in the order of the columns' ids. */
export function* encodeColumn(column: OrcColumn, rows: Groups, settings: StripeSettings): Generator<EncodedStreams> {
  const { type } = column;
  const pad = (vector: VectorOf<'bytes'>, length: number) => ({ ...vector, ...padded(vector, length) });
  const groups =
    type.kind === 'char' ? mapGroups(rows, (vector) => pad(expectKind(vector, 'bytes'), type.length)) : rows;
  const hasNulls = groups.some((group) => group.some(({ present }) => present?.includes(0)));
  const presence = hasNulls ? [new BooleanStream(Stream.present, settings.chunking)] : [];
  const writer = valueWriter(column, groups, settings);
  const positioned = [...presence, ...writer.streams];
  const write = (vector: Vector) => {
    settings.checkpoint();
    presence[0]?.write(vector.present ?? new Uint8Array(vector.length).fill(1));
    const known = writer.write(vector);
    for (const stream of positioned) stream.store();
    return known ?? statisticsOf(vector);
  };
  const statistics = groups.map((group) => {
    for (const stream of positioned) stream.startGroup();
    return group.map(write).reduce(mergeStatistics, NO_STATISTICS);
  });
  const { encoding, dictionary } = writer;
  yield {
    column,
    encoding,
    dictionarySize: dictionary?.size,
    streams: [...positioned, ...(dictionary?.streams ?? [])],
    statistics,
  };

  for (const [i, child] of column.children.entries()) {
    const childOf = (vector: Vector) => {
      const parent = expectKind(vector, 'list', 'struct');
      return type.kind === 'uniontype' ? memberOf(parent, i) : at(parent.children, i);
    };
    yield* encodeColumn(child, mapGroups(groups, childOf), settings);
  }
}
