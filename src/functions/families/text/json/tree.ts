// JSON as Hive's Jackson reads and writes it. JSON.parse would reorder numeric keys, round large integers, and reject
// the sloppy strings that Hive accepts.
import { formatDouble } from '../../../../core/data/value-text.js';
import { wellFormed } from '../../../../core/data/surrogates.js';

/** An integer keeps its digits, and any other number is a double. */
export class JsonInteger {
  constructor(readonly digits: string) {}
}

export type Json = null | boolean | number | JsonInteger | string | Json[] | Map<string, Json>;

export class JsonSyntaxError extends Error {}

const MAX_DEPTH = 1000;
const ESCAPES: Readonly<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };
const INTEGER = /-?(?:0|[1-9]\d*)/y;
const FRACTION = /\.\d+(?:[eE][+-]?\d+)?|[eE][+-]?\d+/y;
const WORD = /(?:true|false|null)\b/y;
const HEX = /[\da-fA-F]{4}/y;
const [QUOTE, BACKSLASH] = [0x22, 0x5c];

class Reader {
  private index = 0;

  constructor(private readonly text: string) {}

  value(depth: number): Json {
    if (depth > MAX_DEPTH) this.fail();
    if (this.accept('"')) return this.string();
    if (this.accept('[')) return this.array(depth + 1);
    if (this.accept('{')) return this.object(depth + 1);
    const digits = this.take(INTEGER);
    if (digits === undefined) {
      const word = this.take(WORD) ?? this.fail();
      return word === 'null' ? null : word === 'true';
    }
    const fraction = this.text[this.index] === ',' ? undefined : this.take(FRACTION);
    return fraction === undefined ? new JsonInteger(digits === '-0' ? '0' : digits) : Number(digits + fraction);
  }

  private fail(): never {
    throw new JsonSyntaxError(`the text is not JSON at character ${this.index + 1}`);
  }

  private take(expected: RegExp): string | undefined {
    const start = (expected.lastIndex = this.index);
    if (!expected.test(this.text)) return undefined;
    this.index = expected.lastIndex;
    return this.text.slice(start, this.index);
  }

  private accept(symbol: string): boolean {
    let next = this.text.charCodeAt(this.index);
    while (next === 0x20 || next === 0x0a || next === 0x09 || next === 0x0d) next = this.text.charCodeAt(++this.index);
    if (next !== symbol.charCodeAt(0)) return false;
    this.index++;
    return true;
  }

  private array(depth: number): Json[] {
    const items: Json[] = [];
    if (this.accept(']')) return items;
    do items.push(this.value(depth));
    while (this.accept(','));
    return this.accept(']') ? items : this.fail();
  }

  private object(depth: number): Map<string, Json> {
    const members = new Map<string, Json>();
    if (this.accept('}')) return members;
    do members.set(this.key(), this.value(depth));
    while (this.accept(','));
    return this.accept('}') ? members : this.fail();
  }

  private key(): string {
    const key = this.accept('"') ? this.string() : this.fail();
    return this.accept(':') ? key : this.fail();
  }

  private string(): string {
    const { text } = this;
    for (let result = ''; ;) {
      let end = this.index;
      while (end < text.length && text.charCodeAt(end) !== QUOTE && text.charCodeAt(end) !== BACKSLASH) end++;
      result += text.slice(this.index, end);
      this.index = end;
      if (this.accept('"')) return result;
      const escaped = text[end + 1] ?? this.fail();
      this.index += 2;
      if (escaped === 'u') result += String.fromCharCode(parseInt(this.take(HEX) ?? this.fail(), 16));
      else result += ESCAPES[escaped] ?? escaped;
    }
  }
}

/**
 * The first value in the text; what follows it is ignored.
 * @throws JsonSyntaxError
 */
export const parseJson = (text: string): Json => new Reader(text).value(0);

function quoted(text: string): string {
  if (!/[^ -\ud7ff]|["\\]/.test(text)) return `"${text}"`;
  return JSON.stringify(wellFormed(text)).replace(/\\(?:u(....)|.)/g, (escape, hex?: string) =>
    hex ? `\\u${hex.toUpperCase()}` : escape,
  );
}

function writeJson(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(writeJson).join(',')}]`;
  if (value instanceof Map)
    return `{${[...value].map(([key, item]) => `${quoted(key)}:${writeJson(item)}`).join(',')}}`;
  const isQuoted = typeof value === 'string' || (typeof value === 'number' && !Number.isFinite(value));
  return isQuoted ? quoted(String(value)) : (jsonText(value) ?? 'null');
}

/** A string without its quotes, and any other value as JSON. */
export function jsonText(value: Json): string | null {
  if (value === null) return null;
  if (value instanceof JsonInteger) return value.digits;
  if (typeof value === 'object') return writeJson(value);
  return typeof value === 'number' ? formatDouble(value) : wellFormed(String(value));
}
