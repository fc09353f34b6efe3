import { corrupt } from '../codec.js';
import { Encoding, Stream } from './constants.js';
import { InputStream, type Positions } from './input-stream.js';
import { IntegerDecoder } from './integer-decoder.js';
import { Message } from '../protobuf.js';
import type { ByteStrings } from '../vectors.js';
import type { OrcColumn } from './schema.js';
import { readMessage, type StripeInformation, type Tail } from './tail.js';

const streamKey = (column: number, kind: number) => `${column}/${kind}`;

/** The streams of one stripe. */
export class Stripe {
  /** Undefined in the files of Hive before 1.2. */
  readonly timeZone: string | undefined;
  /** By column id, once they are decoded. */
  readonly dictionaries = new Map<number, ByteStrings>();
  private readonly places = new Map<string, { start: number; length: number }>();
  private readonly encodings: readonly Buffer[];
  private readonly indexes = new Map<number, Message[]>();

  constructor(
    private readonly tail: Tail,
    { offset, streamBytes, footerBytes }: StripeInformation,
  ) {
    const footer = readMessage(tail, offset + streamBytes, footerBytes);
    let start = offset;
    for (const stream of footer.messages(1)) {
      const length = stream.number(3) ?? 0;
      this.places.set(streamKey(stream.number(2) ?? 0, stream.number(1) ?? 0), { start, length });
      start += length;
    }
    if (start !== offset + streamBytes) throw corrupt('the streams of a stripe do not add up to its length');
    this.encodings = footer.allBytes(2);
    this.timeZone = footer.text(3) || undefined;
  }

  has({ id }: OrcColumn, kind: number): boolean {
    return this.places.has(streamKey(id, kind));
  }

  /** Where all the streams of these columns lie. */
  rangesOf(columns: readonly OrcColumn[]): { offset: number; bytes: number }[] {
    const ids = new Set(columns.map(({ id }) => id));
    return [...this.places].flatMap(([key, { start, length }]) =>
      ids.has(parseInt(key)) ? [{ offset: start, bytes: length }] : [],
    );
  }

  /** A missing stream is empty. */
  stream({ id }: OrcColumn, kind: number): InputStream {
    const { start = 0, length = 0 } = this.places.get(streamKey(id, kind)) ?? {};
    return new InputStream(this.tail, start, length);
  }

  integers(column: OrcColumn, kind: number, sign: 'signed' | 'unsigned'): IntegerDecoder {
    const version = this.encoding(column).kind >= Encoding.directV2 ? 2 : 1;
    return new IntegerDecoder(this.stream(column, kind), sign === 'signed', version);
  }

  /** Undefined unless the column is a dictionary. */
  dictionarySize(column: OrcColumn): number | undefined {
    const { kind, size } = this.encoding(column);
    return kind === Encoding.dictionary || kind === Encoding.dictionaryV2 ? size : undefined;
  }

  /** An entry for each row group. */
  rowIndex(column: OrcColumn): readonly Message[] {
    const entries = this.indexes.get(column.id) ?? new Message(this.stream(column, Stream.rowIndex).all()).messages(1);
    this.indexes.set(column.id, entries);
    return entries;
  }

  positions(column: OrcColumn, group: number): Positions {
    const numbers = this.rowIndex(column)[group]?.numbers(1) ?? [];
    let next = 0;
    return () => {
      const position = numbers[next++];
      if (position === undefined) throw corrupt('its row index lacks a position');
      return position;
    };
  }

  private encoding({ id }: OrcColumn): { kind: number; size: number } {
    const bytes = this.encodings[id];
    const encoding = bytes && new Message(bytes);
    const kind = encoding?.number(1) ?? Encoding.direct;
    if (!encoding || kind > Encoding.dictionaryV2) throw corrupt(`column ${id} has no known encoding`);
    return { kind, size: encoding.number(2) ?? 0 };
  }
}
