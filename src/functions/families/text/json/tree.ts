// JSON as Hive's Jackson reads and writes it. JSON.parse would reorder numeric keys, round large integers, and reject
// the sloppy strings that Hive accepts.
import { formatDouble } from '../../../../core/data/value-text.js';
import { wellFormed } from '../../../../core/data/surrogates.js';

/** An integer keeps its digits, and any other number is a double. */
export class JsonInteger {
  constructor(readonly digits: string) {}
}

export type Json = null | boolean | number | JsonInteger | string | Json[] | Map<string, Json>;

/** Given and not thrown: a column may have bad documents in every row, and a throw costs many times a parse. */
export class NotJson {
  constructor(readonly message: string) {}
}

const MAX_DEPTH = 1000;
const ESCAPES: Readonly<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };
const INTEGER = /-?(?:0|[1-9]\d*)/y;
const FRACTION = /\.\d+(?:[eE][+-]?\d+)?|[eE][+-]?\d+/y;
const WORD = /(?:true|false|null)\b/y;
const HEX = /[\da-fA-F]{4}/y;
const [QUOTE, BACKSLASH] = [0x22, 0x5c];

/** Its methods give undefined where the text is not JSON. */
class Reader {
  index = 0;

  constructor(private readonly text: string) {}

  value(depth: number): Json | undefined {
    if (depth > MAX_DEPTH) return undefined;
    if (this.accept('"')) return this.string();
    if (this.accept('[')) return this.array(depth + 1);
    if (this.accept('{')) return this.object(depth + 1);
    const digits = this.take(INTEGER);
    if (digits === undefined) {
      const word = this.take(WORD);
      if (word === undefined) return undefined;
      return word === 'null' ? null : word === 'true';
    }
    const fraction = this.text[this.index] === ',' ? undefined : this.take(FRACTION);
    return fraction === undefined ? new JsonInteger(digits === '-0' ? '0' : digits) : Number(digits + fraction);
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

  private array(depth: number): Json[] | undefined {
    const items: Json[] = [];
    if (this.accept(']')) return items;
    do {
      const item = this.value(depth);
      if (item === undefined) return undefined;
      items.push(item);
    } while (this.accept(','));
    return this.accept(']') ? items : undefined;
  }

  private object(depth: number): Map<string, Json> | undefined {
    const members = new Map<string, Json>();
    if (this.accept('}')) return members;
    do {
      const key = this.accept('"') ? this.string() : undefined;
      const item = key !== undefined && this.accept(':') ? this.value(depth) : undefined;
      if (key === undefined || item === undefined) return undefined;
      members.set(key, item);
    } while (this.accept(','));
    return this.accept('}') ? members : undefined;
  }

  private string(): string | undefined {
    const { text } = this;
    for (let result = ''; ;) {
      let end = this.index;
      while (end < text.length && text.charCodeAt(end) !== QUOTE && text.charCodeAt(end) !== BACKSLASH) end++;
      result += text.slice(this.index, end);
      this.index = end;
      if (this.accept('"')) return result;
      const escaped = text[end + 1];
      if (escaped === undefined) return undefined;
      this.index += 2;
      const hex = escaped === 'u' ? this.take(HEX) : '';
      if (hex === undefined) return undefined;
      result += hex ? String.fromCharCode(parseInt(hex, 16)) : (ESCAPES[escaped] ?? escaped);
    }
  }
}

/** The first value in the text; what follows it is ignored. */
export function parseJson(text: string): Json | NotJson {
  const reader = new Reader(text);
  const value = reader.value(0);
  return value === undefined ? new NotJson(`the text is not JSON at character ${reader.index + 1}`) : value;
}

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
