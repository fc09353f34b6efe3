import { parseError, type HiveError, type Position } from '../../core/errors.js';
import { at } from '../../core/lists.js';
import type { QualifiedName } from '../syntax/query.js';
import { tokenize, type Token } from './lexer.js';

/** The words that need back quotes to be names. Hive reserves some more; those never make a statement ambiguous. */
const RESERVED = new Set(
  `ALL ALTER AND AS BETWEEN BY CASE CAST CREATE CROSS DISTINCT DROP ELSE END EXCEPT EXISTS FALSE FOR FROM FULL GROUP
   HAVING IN INNER INSERT INTERSECT INTO IS JOIN LATERAL LEFT LIKE MINUS NOT NULL ON OR ORDER OUTER OVER PARTITION
   REGEXP RIGHT RLIKE SELECT SET TABLE TABLESAMPLE THEN TRUE UNION USING VALUES WHEN WHERE WINDOW WITH`.split(/\s+/),
);

/** A cursor over a statement's tokens. Methods that take `words` take keywords and symbols alike. */
export class TokenStream {
  private index = 0;

  constructor(
    readonly source: string,
    private readonly tokens: readonly Token[] = tokenize(source),
  ) {}

  get position(): Position {
    return this.peek().at;
  }

  peek(ahead = 0): Token {
    return at(this.tokens, Math.min(this.index + ahead, this.tokens.length - 1));
  }

  next(): Token {
    const token = this.peek();
    this.index++;
    return token;
  }

  /** The keyword or symbol `ahead` tokens on; empty for a string, a number or a quoted name. */
  word(ahead = 0): string {
    const { kind, value } = this.peek(ahead);
    return kind === 'word' || kind === 'symbol' ? value : '';
  }

  /** Whether these words come next, in this order. */
  sees(...words: string[]): boolean {
    for (let i = 0; i < words.length; i++) if (this.word(i) !== words[i]) return false;
    return true;
  }

  accept(...words: string[]): boolean {
    if (!this.sees(...words)) return false;
    this.index += words.length;
    return true;
  }

  /** Takes whichever one of these words comes next. */
  acceptOneOf<const Word extends string>(...words: Word[]): Word | undefined {
    const next = this.word();
    const word = words.find((each) => each === next);
    if (word !== undefined) this.index++;
    return word;
  }

  expect(...words: string[]): void {
    for (const word of words) this.expectOneOf(word);
  }

  expectOneOf<const Word extends string>(...words: Word[]): Word {
    const word = this.acceptOneOf(...words);
    if (word === undefined) throw this.mismatch(words.join(' or '));
    return word;
  }

  /** Runs `parse`, and rewinds when it returns undefined. */
  attempt<T>(parse: () => T | undefined): T | undefined {
    const start = this.index;
    const result = parse();
    if (result === undefined) this.index = start;
    return result;
  }

  /** Runs `parse`, and gives the text that it consumed as well. */
  withText<T>(parse: () => T): [T, string] {
    const start = this.peek().offset;
    const result = parse();
    const last = this.peek(-1);
    return [result, this.source.slice(start, last.offset + last.text.length)];
  }

  seesName(ahead = 0): boolean {
    const { kind, value } = this.peek(ahead);
    return kind === 'quoted-name' || (kind === 'word' && !RESERVED.has(value));
  }

  /** A name, in lower case. `what` says in an error what it was to name. */
  name(what = 'name'): string {
    if (!this.seesName()) throw this.unrecognized(what);
    return this.anyName(what);
  }

  /** A name in a place where even a reserved word is one, as after a dot. */
  anyName(what: string): string {
    const { kind, value, text } = this.peek();
    if (kind !== 'quoted-name' && kind !== 'word' && !/^\w+$/.test(text)) throw this.unrecognized(what);
    if (value === '' || value.includes('\0')) throw parseError('a name cannot be empty or hold a NUL', this.position);
    this.index++;
    return (kind === 'quoted-name' ? value : text).toLowerCase();
  }

  qualifiedName(): QualifiedName {
    const at = this.position;
    const parts = [this.name('table name')];
    while (parts.length < 3 && this.accept('.')) parts.push(this.anyName('table name'));
    const [first = '', name, part] = parts;
    return name === undefined ? { at, name: first } : { at, database: first, name, part };
  }

  /** Adjacent string literals make one string. */
  string(): string {
    if (this.peek().kind !== 'string') throw this.mismatch('a string');
    let value = '';
    while (this.peek().kind === 'string') value += this.next().value;
    return value;
  }

  /** The string after these words, if they come next. */
  stringAfter(...words: string[]): string | undefined {
    return this.accept(...words) ? this.string() : undefined;
  }

  integer(): number {
    const { text } = this.peek();
    if (!/^\d+$/.test(text) || !Number.isSafeInteger(Number(text))) throw this.mismatch('a whole number');
    return Number(this.next().text);
  }

  /** One or more, separated by commas. */
  list<T>(item: () => T): T[] {
    const items = [item()];
    while (this.accept(',')) items.push(item());
    return items;
  }

  parenthesized<T>(inner: () => T): T {
    this.expect('(');
    const result = inner();
    this.expect(')');
    return result;
  }

  parenthesizedList<T>(item: () => T): T[] {
    return this.parenthesized(() => this.list(item));
  }

  /** `(a, b)`, if a parenthesis comes next. */
  optionalNames(): string[] | undefined {
    return this.sees('(') ? this.parenthesizedList(() => this.name('column name')) : undefined;
  }

  expectEnd(): void {
    while (this.accept(';'));
    if (this.peek().kind === 'end') return;
    throw parseError(`missing EOF at ${this.show(0)} near ${this.show(-1)}`, this.position);
  }

  unrecognized(what: string): HiveError {
    const near = [0, 1, 2].map((ahead) => this.show(ahead)).join(' ');
    return parseError(`cannot recognize input near ${near} in ${what}`, this.position);
  }

  mismatch(expected: string): HiveError {
    const near = this.index > 0 ? ` near ${this.show(-1)}` : '';
    return parseError(`mismatched input ${this.show(0)} expecting ${expected}${near}`, this.position);
  }

  private show(ahead: number): string {
    return `'${this.peek(ahead).text.slice(0, 80) || '<EOF>'}'`;
  }
}
