// Finds the members of a line that is one object in strict JSON. Each function takes the place of a value's first byte,
// and gives the place after the value, or FAILED.
import type { Cells, Splitter } from './cells.js';

/** A string without escapes, a short number without an exponent, such a number that is whole, true or false, or an array of such strings or whole numbers. */
export type SimpleKind = 'string' | 'number' | 'integer' | 'boolean' | 'strings' | 'integers';

export interface JsonMembers {
  /**
   * Column `i` has two cells. Number `2 * i` has a value of its `simple` kind, without quotes, and the next one has the
   * JSON of any other value but null.
   */
  readonly columns: readonly { readonly name: string; readonly simple: SimpleKind | undefined }[];
  readonly allowsOtherKeys: boolean;
}

const FAILED = -1;
const [QUOTE, BACKSLASH, COMMA, COLON, MINUS, PLUS, POINT, ZERO] = [0x22, 0x5c, 0x2c, 0x3a, 0x2d, 0x2b, 0x2e, 0x30];
const [OPEN_OBJECT, OPEN_ARRAY, CLOSE_OBJECT, CLOSE_ARRAY] = [0x7b, 0x5b, 0x7d, 0x5d];
const [LETTER_E, LETTER_U, LOWER_CASE] = [0x65, 0x75, 0x20];
const [NULL, TRUE, FALSE] = [Buffer.from('null'), Buffer.from('true'), Buffer.from('false')];
const ESCAPED = new Set(Buffer.from('"\\/bfnrt'));
const UNIT_OF_ONE_CHARACTER = /^(?!d[89a-f])[\da-f]{4}$/i;
const MAX_DEPTH = 64;
/** A double keeps this many digits. */
const MAX_SIMPLE_NUMBER_BYTES = 15;
const MAX_REMEMBERED_KEYS = 10_000;

const Found = {
  nothing: 0,
  other: 1,
  string: 2,
  fraction: 3,
  integer: 4,
  boolean: 5,
  strings: 6,
  emptyArray: 7,
  integers: 8,
} as const;
/** The lowest and highest of `Found` that count. */
const FOUND_AS = {
  string: [Found.string, Found.string],
  number: [Found.fraction, Found.integer],
  integer: [Found.integer, Found.integer],
  boolean: [Found.boolean, Found.boolean],
  strings: [Found.strings, Found.emptyArray],
  integers: [Found.emptyArray, Found.integers],
} as const;

interface Key {
  /** With its quotes. */
  readonly spelling: Buffer;
  /** Of its column, or -1. */
  readonly index: number;
  /** The key that came after it last time, which is likely to do so again. */
  next: Key | undefined;
}

class Scanner {
  bytes: Buffer = NULL;
  end = 0;
  /** What the last value was. */
  found: number = Found.nothing;

  byteAt(place: number): number {
    return place < this.end ? (this.bytes[place] ?? 0) : 0;
  }

  blanks(place: number): number {
    for (let byte; (byte = this.byteAt(place)) === 0x20 || byte === 0x09;) place++;
    return place;
  }

  word(place: number, word: Buffer): number {
    const { bytes } = this;
    const { length } = word;
    if (place + length > this.end) return FAILED;
    for (let i = 0; i < length; i++) if (bytes[place + i] !== word[i]) return FAILED;
    return place + length;
  }

  string(place: number): number {
    const { bytes, end } = this;
    if (this.byteAt(place) !== QUOTE) return FAILED;
    this.found = Found.string;
    for (place++; place < end; place++) {
      const byte = bytes[place] ?? 0;
      if (byte > QUOTE && byte !== BACKSLASH) continue;
      if (byte === QUOTE) return place + 1;
      if (byte < 0x20) break;
      if (byte !== BACKSLASH) continue;
      this.found = Found.other;
      const letter = this.byteAt(++place);
      const isKnown =
        letter === LETTER_U
          ? UNIT_OF_ONE_CHARACTER.test(bytes.toString('latin1', place + 1, place + 5))
          : ESCAPED.has(letter);
      if (!isKnown) break;
    }
    return FAILED;
  }

  value(place: number, depth: number): number {
    const first = this.byteAt(place);
    if (first === QUOTE) return this.string(place);
    if (first === OPEN_OBJECT || first === OPEN_ARRAY) return this.collection(place, first === OPEN_OBJECT, depth);
    if (first < OPEN_ARRAY) return this.number(place);
    this.found = first === NULL[0] ? Found.nothing : Found.boolean;
    return this.word(place, first === NULL[0] ? NULL : first === TRUE[0] ? TRUE : FALSE);
  }

  /** From the end of a key to the start of its value. */
  colon(place: number): number {
    if (place === FAILED || this.byteAt((place = this.blanks(place))) !== COLON) return FAILED;
    return this.blanks(place + 1);
  }

  private digits(start: number): number {
    let place = start;
    while ((this.byteAt(place) - ZERO) >>> 0 < 10) place++;
    return place > start ? place : FAILED;
  }

  private number(start: number): number {
    const first = this.byteAt(start) === MINUS ? start + 1 : start;
    const isZero = this.byteAt(first) === ZERO;
    let place = isZero ? first + 1 : this.digits(first);
    if (place === FAILED) return FAILED;
    this.found = isZero && first > start ? Found.other : Found.integer;
    if (this.byteAt(place) === POINT) {
      this.found = Found.fraction;
      if ((place = this.digits(place + 1)) === FAILED) return FAILED;
    }
    if (place - start > MAX_SIMPLE_NUMBER_BYTES) this.found = Found.other;
    if ((this.byteAt(place) | LOWER_CASE) !== LETTER_E) return place;
    this.found = Found.other;
    const sign = this.byteAt(++place);
    return this.digits(sign === MINUS || sign === PLUS ? place + 1 : place);
  }

  private collection(start: number, isObject: boolean, depth: number): number {
    if (depth > MAX_DEPTH) return FAILED;
    const closing = isObject ? CLOSE_OBJECT : CLOSE_ARRAY;
    let place = this.blanks(start + 1);
    let found: number = isObject ? Found.other : Found.emptyArray;
    for (let hasMore = this.byteAt(place) !== closing; hasMore;) {
      if (isObject && (place = this.colon(this.string(place))) === FAILED) return FAILED;
      if ((place = this.value(place, depth + 1)) === FAILED) return FAILED;
      const items =
        this.found === Found.string ? Found.strings : this.found === Found.integer ? Found.integers : Found.other;
      found = found === Found.emptyArray || found === items ? items : Found.other;
      hasMore = this.byteAt((place = this.blanks(place))) === COMMA;
      if (hasMore) place = this.blanks(place + 1);
    }
    this.found = found;
    return this.byteAt(place) === closing ? place + 1 : FAILED;
  }
}

/** Declines a line that has a key with an escape, a key that may name a column by position, or a surrogate's escape. */
export function jsonSplitter({ columns, allowsOtherKeys }: JsonMembers, cells: Cells): Splitter {
  const scanner = new Scanner();
  const indexes = new Map(columns.map(({ name }, i) => [name.toLowerCase(), i]));
  const keys = new Map<string, Key>();
  const opening: Key = { spelling: NULL, index: -1, next: undefined };
  const [starts, ends, kinds] = [
    new Int32Array(columns.length),
    new Int32Array(columns.length),
    new Uint8Array(columns.length),
  ];
  const bound = (side: 0 | 1) => Int8Array.from(columns, ({ simple }) => (simple ? FOUND_AS[simple][side] : -1));
  const [lowest, highest] = [bound(0), bound(1)];

  function keyAt(place: number): Key | undefined {
    const end = scanner.string(place);
    if (end === FAILED || scanner.found !== Found.string) return undefined;
    const name = scanner.bytes.toString('utf8', place + 1, end - 1);
    const known = keys.get(name);
    if (known) return known;
    const folded = name.toLowerCase();
    const index = indexes.get(folded) ?? -1;
    // The engine has its own idea of the lower case of other letters.
    const isPlain = !name.startsWith('_col') && /^\p{ASCII}*$/u.test(folded === name ? '' : name);
    if (!isPlain || (index < 0 && !allowsOtherKeys)) return undefined;
    const key = { spelling: Buffer.from(scanner.bytes.subarray(place, end)), index, next: undefined };
    if (keys.size < MAX_REMEMBERED_KEYS) keys.set(name, key);
    return key;
  }

  function findMembers(start: number): boolean {
    let place = scanner.blanks(start);
    if (scanner.byteAt(place) !== OPEN_OBJECT) return false;
    for (let last = opening; last === opening || scanner.byteAt(place) === COMMA;) {
      place = scanner.blanks(place + 1);
      const key = last.next && scanner.word(place, last.next.spelling) !== FAILED ? last.next : keyAt(place);
      if (!key) return false;
      const valueStart = scanner.colon(place + key.spelling.length);
      if (valueStart === FAILED || (place = scanner.value(valueStart, 0)) === FAILED) return false;
      if (key.index >= 0) {
        starts[key.index] = valueStart;
        ends[key.index] = place;
        kinds[key.index] = scanner.found;
      }
      place = scanner.blanks(place);
      last = last.next = key;
    }
    return scanner.byteAt(place) === CLOSE_OBJECT && scanner.blanks(place + 1) === scanner.end;
  }

  return (bytes, start, end) => {
    scanner.bytes = bytes;
    scanner.end = end;
    for (let i = 0; i < kinds.length; i++) kinds[i] = Found.nothing;
    if (!findMembers(start)) return false;
    for (let i = 0; i < cells.length; i++) {
      const cell = cells[i];
      if (!cell) continue;
      const column = i >> 1;
      const kind = kinds[column] ?? 0;
      const isSimple = kind >= (lowest[column] ?? 0) && kind <= (highest[column] ?? 0);
      const quotes = isSimple && kind === Found.string ? 1 : 0;
      if (kind === Found.nothing || isSimple !== (i % 2 === 0)) cell.null();
      else cell.bytes(bytes, (starts[column] ?? 0) + quotes, (ends[column] ?? 0) - quotes);
    }
    return true;
  };
}
