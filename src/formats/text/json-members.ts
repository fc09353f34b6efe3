// Finds the members of a line that is one object in strict JSON. Each function takes the place of a value's first byte,
// and gives the place after the value, or FAILED.
import { viewOf } from '../../core/data/column-batch.js';
import { bytesOf } from '../vectors.js';
import { findSpecial } from './byte-search.js';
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
const TAB = 0x09;
const BLANK = 0x20;
const QUOTE = 0x22;
const PLUS = 0x2b;
const COMMA = 0x2c;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const COLON = 0x3a;
const OPEN_ARRAY = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_ARRAY = 0x5d;
const LETTER_E = 0x65;
const LETTER_N = 0x6e;
const LETTER_T = 0x74;
const LETTER_U = 0x75;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
const LOWER_CASE = 0x20;
/** At least four bytes. Asking a DataView for its length is a call. */
interface Word {
  readonly view: DataView;
  readonly length: number;
}

const wordOf = (bytes: Buffer): Word => ({ view: viewOf(bytes), length: bytes.length });
const [NULL, TRUE, FALSE] = [wordOf(Buffer.from('null')), wordOf(Buffer.from('true')), wordOf(Buffer.from('false'))];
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
  fraction: 4,
  integer: 8,
  boolean: 16,
  strings: 32,
  emptyArray: 64,
  integers: 128,
} as const;
const FOUND_AS: Record<SimpleKind, number> = {
  string: Found.string,
  number: Found.fraction | Found.integer,
  integer: Found.integer,
  boolean: Found.boolean,
  strings: Found.strings | Found.emptyArray,
  integers: Found.integers | Found.emptyArray,
};

interface Key {
  /** All from the end of the value before it, or the start of the line, to its own value. */
  readonly spelling: Word;
  /** Of its column, or -1. */
  readonly index: number;
  /** The key that came after it last time, which is likely to do so again. */
  next: Key | undefined;
}

class Scanner {
  text = NULL.view;
  end = 0;
  /** What the last value was. */
  found: number = Found.nothing;

  byteAt(place: number): number {
    return place < this.end ? this.text.getUint8(place) : 0;
  }

  blanks(place: number): number {
    for (let byte; (byte = this.byteAt(place)) === BLANK || byte === TAB;) place++;
    return place;
  }

  word(place: number, { view: word, length }: Word): number {
    const { text } = this;
    if (place + length > this.end) return FAILED;
    const last = length - 4;
    for (let i = 0; i < last; i += 4) if (text.getInt32(place + i, true) !== word.getInt32(i, true)) return FAILED;
    if (text.getInt32(place + last, true) !== word.getInt32(last, true)) return FAILED;
    return place + length;
  }

  string(place: number): number {
    if (this.byteAt(place) !== QUOTE) return FAILED;
    this.found = Found.string;
    for (place++; ; place += 2) {
      place = findSpecial(this.text, place, this.end, QUOTE, BACKSLASH, BLANK);
      const byte = this.byteAt(place);
      if (byte === QUOTE) return place + 1;
      if (byte !== BACKSLASH || !this.isKnownEscape(place + 1)) return FAILED;
      this.found = Found.other;
    }
  }

  value(place: number, depth: number): number {
    const first = this.byteAt(place);
    if (first === QUOTE) return this.string(place);
    if (first === OPEN_OBJECT || first === OPEN_ARRAY) return this.collection(place, first === OPEN_OBJECT, depth);
    if (first < OPEN_ARRAY) return this.number(place);
    this.found = first === LETTER_N ? Found.nothing : Found.boolean;
    return this.word(place, first === LETTER_N ? NULL : first === LETTER_T ? TRUE : FALSE);
  }

  /** From the end of a key to the start of its value. */
  colon(place: number): number {
    if (place === FAILED || this.byteAt((place = this.blanks(place))) !== COLON) return FAILED;
    return this.blanks(place + 1);
  }

  closesLine(place: number): boolean {
    return this.byteAt((place = this.blanks(place))) === CLOSE_OBJECT && this.blanks(place + 1) === this.end;
  }

  private isKnownEscape(place: number): boolean {
    const letter = this.byteAt(place);
    if (letter !== LETTER_U) return ESCAPED.has(letter);
    return UNIT_OF_ONE_CHARACTER.test(bytesOf(this.text).toString('latin1', place + 1, place + 5));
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
export class JsonSplitter implements Splitter {
  private readonly scanner = new Scanner();
  private readonly indexes: ReadonlyMap<string, number>;
  private readonly allowsOtherKeys: boolean;
  private readonly keys = new Map<string, Key>();
  private readonly opening: Key = { spelling: NULL, index: -1, next: undefined };
  /** By column: its value in the current line. */
  private readonly starts: Int32Array;
  private readonly ends: Int32Array;
  private readonly kinds: Int32Array;
  /** By column: a bit for each of `Found` that is of its simple kind. */
  private readonly simpleKinds: Int32Array;

  constructor(
    { columns, allowsOtherKeys }: JsonMembers,
    private readonly cells: Cells,
  ) {
    this.indexes = new Map(columns.map(({ name }, i) => [name.toLowerCase(), i]));
    this.allowsOtherKeys = allowsOtherKeys;
    this.starts = new Int32Array(columns.length);
    this.ends = new Int32Array(columns.length);
    this.kinds = new Int32Array(columns.length);
    this.simpleKinds = Int32Array.from(columns, ({ simple }) => (simple ? FOUND_AS[simple] : 0));
  }

  split(text: DataView, start: number, end: number): boolean {
    const { scanner, cells, kinds } = this;
    scanner.text = text;
    scanner.end = end;
    for (let i = 0; i < kinds.length; i++) kinds[i] = Found.nothing;
    if (!this.findMembers(start)) return false;
    for (let i = 0; i < cells.length; i++) {
      const cell = cells[i];
      if (!cell) continue;
      const column = i >> 1;
      const kind = kinds[column] ?? 0;
      const isSimple = (kind & (this.simpleKinds[column] ?? 0)) !== 0;
      const quotes = isSimple && kind === Found.string ? 1 : 0;
      if (kind === Found.nothing || isSimple !== ((i & 1) === 0)) cell.null();
      else cell.text(text, (this.starts[column] ?? 0) + quotes, (this.ends[column] ?? 0) - quotes);
    }
    return true;
  }

  /** The key after `start`, and after the byte that must come first. */
  private keyAfter(start: number, first: number): Key | undefined {
    const { scanner, keys } = this;
    const opening = scanner.blanks(start);
    if (scanner.byteAt(opening) !== first) return undefined;
    const nameStart = scanner.blanks(opening + 1);
    const nameEnd = scanner.string(nameStart);
    const end = scanner.colon(nameEnd);
    if (end === FAILED || scanner.found !== Found.string) return undefined;
    const bytes = bytesOf(scanner.text);
    const spelled = bytes.toString('latin1', start, end);
    const known = keys.get(spelled);
    if (known) return known;
    const name = bytes.toString('utf8', nameStart + 1, nameEnd - 1);
    const folded = name.toLowerCase();
    const index = this.indexes.get(folded) ?? -1;
    // The engine has its own idea of the lower case of other letters.
    const isPlain = !name.startsWith('_col') && /^\p{ASCII}*$/u.test(folded === name ? '' : name);
    if (!isPlain || (index < 0 && !this.allowsOtherKeys)) return undefined;
    const key = { spelling: wordOf(Buffer.from(spelled, 'latin1')), index, next: undefined };
    if (keys.size < MAX_REMEMBERED_KEYS) keys.set(spelled, key);
    return key;
  }

  private findMembers(place: number): boolean {
    const { scanner, opening } = this;
    for (let last = opening; ;) {
      const isExpected = last.next && scanner.word(place, last.next.spelling) !== FAILED;
      const key = isExpected ? last.next : this.keyAfter(place, last === opening ? OPEN_OBJECT : COMMA);
      if (!key) return last !== opening && scanner.closesLine(place);
      const valueStart = scanner.blanks(place + key.spelling.length);
      if ((place = scanner.value(valueStart, 0)) === FAILED) return false;
      if (key.index >= 0) {
        this.starts[key.index] = valueStart;
        this.ends[key.index] = place;
        this.kinds[key.index] = scanner.found;
      }
      last = last.next = key;
    }
  }
}
