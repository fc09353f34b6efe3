// Turns the values that batches hold as text (times, decimals, complex values) into Arrow's native layouts.
import * as arrow from 'apache-arrow';
import type { HiveType } from '../../core/data/types.js';
import { ByteSink } from '../../formats/byte-sink.js';
import type { TextReader } from './text-reader.js';

const MICRO_DIGITS = 6;
// Its product with 32 bits is still exact in a double.
const MAX_FACTOR = 1e6;

interface Contents {
  readonly offsets?: Int32Array;
  readonly values?: Uint8Array;
  readonly children?: readonly arrow.Data[];
}

/** Arrow's column over these buffers, which it does not copy. */
export function dataOf(type: arrow.DataType, length: number, validity: Uint8Array, contents: Contents): arrow.Data {
  const { offsets: valueOffsets, values: data, children } = contents;
  const parts = { type, length, nullBitmap: validity, valueOffsets, data, children, child: children?.[0] };
  return arrow.makeData(parts);
}

/** Collects the values of one column, or of one level of a complex column. */
abstract class Builder {
  protected length = 0;
  private readonly validity = new ByteSink();

  constructor(readonly type: arrow.DataType) {}

  /** Appends the value at the reader's position, or NULL with no reader. */
  append(text: TextReader | undefined): void {
    appendBit(this.validity, this.length++, text !== undefined);
    this.appendValue(text);
  }

  finish(): arrow.Data {
    return dataOf(this.type, this.length, this.validity.contents(), this.contents());
  }

  protected abstract appendValue(text: TextReader | undefined): void;
  protected abstract contents(): Contents;
}

function appendBit(bits: ByteSink, index: number, isSet: boolean): void {
  if (index % 8 === 0) bits.byte(0);
  if (isSet) bits.buffer[index >> 3] = (bits.buffer[index >> 3] ?? 0) | (1 << (index % 8));
}

/** `write` reads one value into `width` bytes, which start as zeros. */
class FixedBuilder extends Builder {
  private readonly values = new ByteSink();

  constructor(
    type: arrow.DataType,
    private readonly width: number,
    private readonly write: (text: TextReader, out: Buffer, at: number) => void,
  ) {
    super(type);
  }

  protected appendValue(text: TextReader | undefined): void {
    const at = this.values.length;
    const out = this.values.reserve(this.width);
    for (let i = 0; i < this.width; i++) out[at + i] = 0;
    this.values.length += this.width;
    if (!text) return;
    text.accept('"');
    this.write(text, out, at);
    text.accept('"');
  }

  protected contents() {
    return { values: this.values.contents() };
  }
}

class BooleanBuilder extends Builder {
  private readonly bits = new ByteSink();

  protected appendValue(text: TextReader | undefined): void {
    appendBit(this.bits, this.length - 1, text?.token() === 'true');
  }

  protected contents() {
    return { values: this.bits.contents() };
  }
}

class StringBuilder extends Builder {
  private readonly offsets = [0];
  private readonly values = new ByteSink();

  protected appendValue(text: TextReader | undefined): void {
    if (text) this.values.bytes(text.quoted());
    this.offsets.push(this.values.length);
  }

  protected contents() {
    return { offsets: Int32Array.from(this.offsets), values: this.values.contents() };
  }
}

/** An array, or a map, whose items are its entries. */
class ListBuilder extends Builder {
  private readonly offsets = [0];
  private count = 0;

  constructor(
    type: arrow.DataType,
    private readonly items: Builder,
    private readonly closing: string,
    private readonly appendItem: (text: TextReader) => void,
  ) {
    super(type);
  }

  protected appendValue(text: TextReader | undefined): void {
    if (text) text.position++;
    for (; text && text.position < text.end && !text.accept(this.closing); this.count++) {
      this.appendItem(text);
      text.accept(',');
    }
    this.offsets.push(this.count);
  }

  protected contents() {
    return { offsets: Int32Array.from(this.offsets), children: [this.items.finish()] };
  }
}

interface Member {
  readonly name: string;
  readonly builder: Builder;
  /** The number of bytes of punctuation and name before the member's value. */
  readonly lead: number;
  readonly isRequired?: boolean;
}

class StructBuilder extends Builder {
  constructor(
    private readonly members: readonly Member[],
    private readonly trail: number,
  ) {
    super(
      new arrow.Struct(
        members.map(({ name, builder, isRequired }) => new arrow.Field(name, builder.type, !isRequired)),
      ),
    );
  }

  protected appendValue(text: TextReader | undefined): void {
    for (const { builder, lead } of this.members) {
      if (text) text.position += lead;
      builder.append(text?.acceptNull() ? undefined : text);
    }
    if (text) text.position += this.trail;
  }

  protected contents() {
    return { children: this.members.map(({ builder }) => builder.finish()) };
  }
}

/** Multiplies a two's complement integer in place, and adds to it. A bigint per value would be far slower. */
function multiplyAdd(out: Buffer, at: number, width: number, factor: number, addend: number): void {
  for (let i = at, carry = addend; i < at + width; i += 4) {
    const product = out.readUInt32LE(i) * factor + carry;
    carry = Math.floor(product / 2 ** 32);
    out.writeUInt32LE(product - carry * 2 ** 32, i);
  }
}

/** Shifts digits into an integer: exactly `count` of them, with zeros past their end, or else all that come next. */
function appendDigits(text: TextReader, sign: number, out: Buffer, at: number, width: number, count?: number): void {
  let factor = 1;
  let digits = 0;
  for (let i = 0; i !== count; i++) {
    const digit = text.digit();
    if (digit < 0 && count === undefined) break;
    factor *= 10;
    digits = digits * 10 + Math.max(digit, 0);
    if (factor < MAX_FACTOR) continue;
    multiplyAdd(out, at, width, factor, sign * digits);
    factor = 1;
    digits = 0;
  }
  if (factor > 1) multiplyAdd(out, at, width, factor, sign * digits);
}

const scaledInteger = (type: arrow.DataType, width: number, scale: number) =>
  new FixedBuilder(type, width, (text, out, at) => {
    const sign = text.accept('-') ? -1 : 1;
    appendDigits(text, sign, out, at, width);
    text.accept('.');
    appendDigits(text, sign, out, at, width, scale);
  });

const timestamp = () =>
  new FixedBuilder(new arrow.TimestampMicrosecond(), 8, (text, out, at) => {
    multiplyAdd(out, at, 8, 0, text.seconds());
    text.accept('.');
    appendDigits(text, 1, out, at, 8, MICRO_DIGITS);
    while (text.digit() >= 0);
  });

const smallInteger = (type: arrow.Int) => {
  const width = type.bitWidth / 8;
  return new FixedBuilder(type, width, (text, out, at) => out.writeIntLE(Number(text.token()), at, width));
};

type Entry = Record<'key' | 'value', arrow.DataType>;

function mapBuilder(key: Builder, value: Builder): Builder {
  const members = [
    { name: 'key', builder: key, lead: 0, isRequired: true },
    { name: 'value', builder: value, lead: ':'.length },
  ];
  const entries = new StructBuilder(members, 0);
  const type = new arrow.Map_(new arrow.Field('entries', entries.type as arrow.Struct<Entry>, false));
  return new ListBuilder(type, entries, '}', (text) => entries.append(text));
}

/** `type` holds no binary, interval or union: their text inside a complex value has no sure end. */
export function builderFor(type: HiveType): Builder {
  switch (type.kind) {
    case 'boolean':
      return new BooleanBuilder(new arrow.Bool());
    case 'tinyint':
      return smallInteger(new arrow.Int8());
    case 'smallint':
      return smallInteger(new arrow.Int16());
    case 'int':
      return smallInteger(new arrow.Int32());
    case 'bigint':
      return scaledInteger(new arrow.Int64(), 8, 0);
    case 'float':
      return new FixedBuilder(new arrow.Float32(), 4, (text, out, at) => out.writeFloatLE(Number(text.token()), at));
    case 'double':
      return new FixedBuilder(new arrow.Float64(), 8, (text, out, at) => out.writeDoubleLE(Number(text.token()), at));
    case 'decimal':
      return scaledInteger(new arrow.Decimal(type.scale, type.precision), 16, type.scale);
    case 'date':
      return new FixedBuilder(new arrow.DateDay(), 4, (text, out, at) => out.writeInt32LE(text.date(), at));
    case 'timestamp':
      return timestamp();
    case 'array': {
      const element = builderFor(type.element);
      const list = new arrow.List(new arrow.Field('element', element.type, true));
      return new ListBuilder(list, element, ']', (text) => element.append(text.acceptNull() ? undefined : text));
    }
    case 'map':
      return mapBuilder(builderFor(type.key), builderFor(type.value));
    case 'struct':
      return new StructBuilder(
        type.fields.map(({ name, type }) => ({
          name,
          builder: builderFor(type),
          lead: Buffer.byteLength(`,"${name}":`),
        })),
        '}'.length,
      );
    default:
      return new StringBuilder(new arrow.Utf8());
  }
}
