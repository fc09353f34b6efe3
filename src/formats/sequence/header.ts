// The header of a SequenceFile, and of an RCFile, which began as one.
import { ByteSink } from '../byte-sink.js';
import { corrupt } from '../codec.js';
import { SYNC_BYTES } from '../encoder.js';
import type { InputFile } from '../files.js';
import { classOfCodec, codecOfClass, type HadoopCodec } from '../hadoop-codecs.js';
import { segmentsAt, uncounted, type Segment } from '../pieces.js';
import { FileCursor, type Cursor } from '../rows/cursor.js';
import { writeInt32, writeText } from './writables.js';

export const MAX_HEADER_BYTES = 1 << 20;
/** Stands in the place of a record's length. */
const SYNC_ESCAPE = -1;
const [SEQUENCE_MAGIC, RC_MAGIC] = ['SEQ\x06', 'RCF\x01'];
const RC_KEY_CLASS = 'org.apache.hadoop.hive.ql.io.RCFile$KeyBuffer';

export const [TEXT_CLASS, BYTES_CLASS] = ['org.apache.hadoop.io.Text', 'org.apache.hadoop.io.BytesWritable'];

export interface Header {
  readonly container: 'sequence' | 'rc';
  readonly valueClass: string;
  readonly codec: HadoopCodec | undefined;
  readonly isBlockCompressed: boolean;
  readonly metadata: ReadonlyMap<string, string>;
  readonly sync: Uint8Array;
}

const NAMES = { sequence: 'a SequenceFile', rc: 'an RCFile' };

function readCodec(cursor: Cursor): HadoopCodec {
  const className = cursor.text();
  const codec = codecOfClass(className);
  if (!codec) throw new Error(`Its compression, ${className.slice(0, 100)}, is not supported`);
  return codec;
}

export function readHeader(cursor: Cursor, container: Header['container']): Header {
  const magic = cursor.take(Math.min(4, cursor.remaining)).toString('latin1');
  const hasClasses = magic === SEQUENCE_MAGIC;
  if (!hasClasses && magic !== RC_MAGIC) throw new Error(`It is not ${NAMES[container]}`);
  const [keyClass, valueClass] = hasClasses ? [cursor.text(), cursor.text()] : [RC_KEY_CLASS, ''];
  const found = keyClass === RC_KEY_CLASS ? 'rc' : 'sequence';
  if (found !== container) throw new Error(`It is ${NAMES[found]}, not ${NAMES[container]}`);
  const isCompressed = cursor.byte() !== 0;
  const isBlockCompressed = hasClasses && cursor.byte() !== 0;
  const codec = isCompressed ? readCodec(cursor) : undefined;
  const metadata = new Map<string, string>();
  for (let count = cursor.int32BE(); count > 0; count--) metadata.set(cursor.text(), cursor.text());
  return { container, valueClass, codec, isBlockCompressed, metadata, sync: cursor.take(SYNC_BYTES) };
}

/** The header, and a cursor after it. */
export function openRecords(input: InputFile, container: Header['container']): { header: Header; file: FileCursor } {
  const file = new FileCursor(input);
  return { header: file.parse(MAX_HEADER_BYTES, (cursor) => readHeader(cursor, container)), file };
}

const markerOf = (sync: Uint8Array) => Buffer.concat([Buffer.alloc(4, 0xff), sync]);

export function segmentsOf(input: InputFile): Iterable<Segment> {
  const { header, file } = openRecords(input, 'sequence');
  return uncounted(header.codec !== undefined, segmentsAt(input, file.position, markerOf(header.sync), 'before'));
}

/** The header's bytes, and those of the marker that may stand between records. */
export function encodeHeader(header: Header): { bytes: Buffer; marker: Buffer } {
  const { container, valueClass, codec, isBlockCompressed, metadata, sync } = header;
  const sink = new ByteSink();
  sink.bytes(Buffer.from(container === 'rc' ? RC_MAGIC : SEQUENCE_MAGIC));
  if (container === 'sequence') for (const name of [BYTES_CLASS, valueClass]) writeText(sink, name);
  sink.byte(Number(codec !== undefined));
  if (container === 'sequence') sink.byte(Number(isBlockCompressed));
  if (codec) writeText(sink, classOfCodec(codec));
  writeInt32(sink, metadata.size);
  for (const text of [...metadata].flat()) writeText(sink, text);
  sink.bytes(sync);
  return { bytes: sink.contents(), marker: markerOf(sync) };
}

/** Moves past a marker, if one is next. */
export function skipSync(file: FileCursor, { sync }: Header): boolean {
  const isSync = file.int32BE() === SYNC_ESCAPE;
  if (!isSync) file.position -= 4;
  else if (!file.take(SYNC_BYTES).equals(sync)) throw corrupt(`the marker before offset ${file.position} is wrong`);
  return isSync;
}
