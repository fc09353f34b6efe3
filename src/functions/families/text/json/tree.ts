// JSON as Hive's Jackson reads and writes it. JSON.parse would reorder numeric keys, round large integers, and reject
// the sloppy strings that Hive accepts.
import { formatDouble } from '../../../../core/data/value-text.js';

/** An integer keeps its digits, and any other number is a double. */
export class JsonInteger {
  constructor(readonly digits: string) {}
}

export type Json = null | boolean | number | JsonInteger | string | Json[] | Map<string, Json>;

export class JsonSyntaxError extends Error {}

const MAX_DEPTH = 1000;
const ESCAPES: Readonly<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };
const NUMBER = /-?(?:0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?/y;
const WORD = /(?:true|false|null)\b/y;
const PLAIN_RUN = /[^"\\]*/y;
const HEX = /[\da-fA-F]{4}/y;

class Reader {
  private index = 0;

  constructor(private readonly text: string) {}

  value(depth: number): Json {
    if (depth > MAX_DEPTH) this.fail();
    if (this.accept('"')) return this.string();
    if (this.accept('[')) return this.items(']', () => this.value(depth + 1));
    if (this.accept('{')) return new Map(this.items('}', () => [this.key(), this.value(depth + 1)] as const));
    const number = this.take(NUMBER);
    if (number) return (number[1] ?? number[2]) ? Number(number[0]) : new JsonInteger(number[0].replace(/^-0/, '0'));
    const [word] = this.take(WORD) ?? this.fail();
    return word === 'null' ? null : word === 'true';
  }

  private fail(): never {
    throw new JsonSyntaxError(`the text is not JSON at character ${this.index + 1}`);
  }

  private take(expected: RegExp): RegExpExecArray | null {
    expected.lastIndex = this.index;
    const match = expected.exec(this.text);
    if (match) this.index = expected.lastIndex;
    return match;
  }

  private accept(symbol: string): boolean {
    while (' \t\n\r'.includes(this.text[this.index] ?? symbol)) this.index++;
    if (this.text[this.index] !== symbol) return false;
    this.index++;
    return true;
  }

  private items<T>(closer: string, item: () => T): T[] {
    const items: T[] = [];
    if (this.accept(closer)) return items;
    do items.push(item());
    while (this.accept(','));
    return this.accept(closer) ? items : this.fail();
  }

  private key(): string {
    const key = this.accept('"') ? this.string() : this.fail();
    return this.accept(':') ? key : this.fail();
  }

  private string(): string {
    for (let result = ''; ;) {
      result += this.take(PLAIN_RUN)?.[0] ?? '';
      if (this.accept('"')) return result;
      const escaped = this.text[this.index + 1] ?? this.fail();
      this.index += 2;
      if (escaped === 'u') result += String.fromCharCode(parseInt((this.take(HEX) ?? this.fail())[0], 16));
      else result += ESCAPES[escaped] ?? escaped;
    }
  }
}

/**
 * The first value in the text; what follows it is ignored.
 * @throws JsonSyntaxError
 */
export const parseJson = (text: string): Json => new Reader(text).value(0);

/** Java writes half of a surrogate pair as a question mark. */
const wellFormed = (text: string) => text.replace(/\p{Cs}/gu, '?');

const quoted = (text: string) =>
  JSON.stringify(wellFormed(text)).replace(/\\(?:u(....)|.)/g, (escape, hex?: string) =>
    hex ? `\\u${hex.toUpperCase()}` : escape,
  );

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
