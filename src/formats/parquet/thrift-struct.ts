// Reads and edits a struct in Thrift's compact protocol, keeping the fields that it does not know byte for byte.
import type { Pacer } from '../../core/runtime/pacer.js';
import { corrupt } from '../codec.js';
import { encodeThrift, Type, typeOf, type ThriftValue } from './thrift-writer.js';

interface Field {
  readonly type: number;
  readonly raw: Buffer;
}

class Cursor {
  position = 0;

  constructor(private readonly bytes: Buffer) {}

  /** Gives the position before the bytes. */
  pass(length: number): number {
    if (this.position + length > this.bytes.length) throw corrupt('its footer ends too soon');
    return (this.position += length) - length;
  }

  take(length: number): Buffer {
    return this.bytes.subarray(this.pass(length), this.position);
  }

  byte(): number {
    const byte = this.bytes[this.position++];
    if (byte === undefined) throw corrupt('its footer ends too soon');
    return byte;
  }

  /** Exact up to 2^53, which sizes and counts stay below. */
  varint(): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  zigzag(): number {
    const value = this.varint();
    return value % 2 === 0 ? value / 2 : -(value + 1) / 2;
  }

  listHeader(): { type: number; size: number } {
    const header = this.byte();
    return { type: header & 15, size: header >> 4 === 15 ? this.varint() : header >> 4 };
  }

  /** Moves to the value of the field after the one with `previousId`. Undefined at the struct's end. */
  fieldHeader(previousId = 0): { id: number; type: number } | undefined {
    const header = this.byte();
    if (header === 0) return undefined;
    return { id: header >> 4 === 0 ? this.zigzag() : previousId + (header >> 4), type: header & 15 };
  }

  /** A boolean field has its value in its type; in a list it takes a byte. */
  skip(type: number, isField: boolean): void {
    if (type === Type.true || type === Type.false) this.pass(isField ? 0 : 1);
    else if (type === Type.byte) this.byte();
    else if (type >= Type.i16 && type <= Type.i64) this.varint();
    else if (type === Type.double) this.pass(8);
    else if (type === Type.binary) this.pass(this.varint());
    else if (type === Type.struct) for (let field; (field = this.fieldHeader());) this.skip(field.type, true);
    else if (type === Type.list || type === Type.set) {
      const items = this.listHeader();
      for (let i = 0; i < items.size; i++) this.skip(items.type, false);
    } else throw corrupt(`its footer has a value of type ${type}`);
  }

  field(type: number): Field {
    const start = this.position;
    this.skip(type, true);
    return { type, raw: this.bytes.subarray(start, this.position) };
  }

  struct(): Struct {
    const fields = new Map<number, Field>();
    for (let field = this.fieldHeader(); field; field = this.fieldHeader(field.id))
      fields.set(field.id, this.field(field.type));
    return new Struct(fields);
  }
}

const fieldOf = (value: ThriftValue): Field => ({ type: typeOf(value), raw: encodeThrift(value) });

export class Struct {
  constructor(private readonly fields: ReadonlyMap<number, Field>) {}

  static decode(bytes: Buffer): Struct {
    return new Cursor(bytes).struct();
  }

  /** Leaves out the list `id`, and passes over it in slices. */
  static async decodeWithout(id: number, bytes: Buffer, pacer: Pacer): Promise<Struct> {
    const [cursor, fields] = [new Cursor(bytes), new Map<number, Field>()];
    for (let field = cursor.fieldHeader(); field; field = cursor.fieldHeader(field.id)) {
      if (field.id !== id || field.type !== Type.list) {
        fields.set(field.id, cursor.field(field.type));
        continue;
      }
      const items = cursor.listHeader();
      for (let i = 0; i < items.size; i++) {
        if (pacer.isDue()) await pacer.pause();
        cursor.skip(items.type, false);
      }
    }
    return new Struct(fields);
  }

  /** With the number of bytes that it takes. */
  static decodeFirst(bytes: Buffer): [Struct, number] {
    const cursor = new Cursor(bytes);
    return [cursor.struct(), cursor.position];
  }

  has(id: number): boolean {
    return this.fields.has(id);
  }

  flag(id: number): boolean {
    return this.fields.get(id)?.type === Type.true;
  }

  number(id: number): number | undefined {
    return this.fields.get(id)?.type === Type.byte ? this.cursor(id)?.byte() : this.cursor(id)?.zigzag();
  }

  bytes(id: number): Buffer | undefined {
    const cursor = this.cursor(id);
    return cursor?.take(cursor.varint());
  }

  struct(id: number): Struct | undefined {
    return this.cursor(id)?.struct();
  }

  structs(id: number): Struct[] {
    const cursor = this.cursor(id);
    const items: Struct[] = [];
    for (let left = cursor?.listHeader().size ?? 0; cursor && left > 0; left--) items.push(cursor.struct());
    return items;
  }

  /** A number is an i64. */
  with(id: number, value: number | Buffer | Struct | readonly Struct[]): Struct {
    return new Struct(new Map(this.fields).set(id, fieldOf(typeof value === 'number' ? BigInt(value) : value)));
  }

  withInt32(id: number, value: number): Struct {
    return new Struct(new Map(this.fields).set(id, fieldOf(value)));
  }

  without(ids: readonly number[]): Struct {
    return new Struct(new Map([...this.fields].filter(([id]) => !ids.includes(id))));
  }

  encode(): Buffer {
    // The long form of a field's header, which does not depend on the one before. Parquet's ids fit in its one byte.
    const parts = [...this.fields].flatMap(([id, { type, raw }]) =>
      id > 0 && id < 64 ? [Buffer.of(type, 2 * id), raw] : [],
    );
    return Buffer.concat([...parts, Buffer.of(0)]);
  }

  private cursor(id: number): Cursor | undefined {
    const field = this.fields.get(id);
    return field && new Cursor(field.raw);
  }
}
