// Parses the syntax of java.util.regex.Pattern.
import * as sets from './char-sets.js';
import type { CharSet } from './char-sets.js';
import { lengthRange, type Anchor, type Regex, type RegexNode } from './syntax.js';

export class PatternError extends Error {}

const MAX_DEPTH = 200;
const CONTROLS: Readonly<Record<string, number>> = { t: 9, n: 10, f: 12, r: 13, a: 7, e: 27 };
const SHORTHANDS: Readonly<Record<string, string>> = { d: 'Digit', s: 'Space', w: 'Word' };
/** The flag `i` widens only these properties: not a block or a script. */
const NAMES_A_CASE = /^(Is|java|\w+=)?(L[lut]|(Lower|Upper|Title)(case)?)$/i;
const ANCHORS: Readonly<Record<string, Anchor>> = {
  A: 'start',
  z: 'end',
  Z: 'finalLineEnd',
  G: 'lastMatch',
  b: 'wordBoundary',
  B: 'notWordBoundary',
};

const chars = (set: CharSet): RegexNode => ({ kind: 'chars', set });

const LINE_BREAK: RegexNode = {
  kind: 'choice',
  parts: [{ kind: 'sequence', parts: [chars(sets.single(13)), chars(sets.single(10))] }, chars(sets.VERTICAL_SPACE)],
};

/** Rewrites `\Q…\E` as escapes, as Java does before it parses. */
const expandQuotes = (source: string) =>
  source.replace(/\\Q(.*?)(?:\\E|$)|\\./gs, (escape, quoted: string | undefined) =>
    quoted === undefined ? escape : [...quoted].map((each) => `\\x{${each.codePointAt(0)?.toString(16)}}`).join(''),
  );

class Parser {
  readonly groupNames = new Map<string, number>();
  groupCount = 0;
  private readonly groups = new Map<number, RegexNode>();
  private readonly pattern: string;
  private index = 0;
  private depth = 0;

  constructor(
    private readonly source: string,
    private flags: string,
  ) {
    this.pattern = expandQuotes(source);
  }

  parse(): RegexNode {
    const root = this.choice();
    return this.index < this.pattern.length ? this.fail("Unmatched closing ')'") : root;
  }

  private fail(reason: string): never {
    throw new PatternError(`${reason} near index ${Math.max(this.index - 1, 0)} of the pattern ${this.source}`);
  }

  /** Takes what a sticky expression matches here. */
  private take(expected: RegExp): RegExpExecArray | null {
    expected.lastIndex = this.index;
    const match = expected.exec(this.pattern);
    if (match) this.index = expected.lastIndex;
    return match;
  }

  private peek(): string | undefined {
    if (this.has('x')) this.take(/(?:[ \t-\r]|#.*)*/y);
    return this.pattern[this.index];
  }

  private accept(symbol: string): boolean {
    if (this.peek() === undefined || !this.pattern.startsWith(symbol, this.index)) return false;
    this.index += symbol.length;
    return true;
  }

  private has(flag: string): boolean {
    return this.flags.includes(flag);
  }

  private get foldsUnicode(): boolean {
    return this.has('u') || this.has('U');
  }

  private cased(set: CharSet): CharSet {
    return this.has('i') ? sets.withBothCases(set, this.foldsUnicode) : set;
  }

  private nested<T>(parse: () => T): T {
    if (++this.depth > MAX_DEPTH) this.fail('Nested too deeply');
    const result = parse();
    this.depth--;
    return result;
  }

  private choice(): RegexNode {
    const first = this.sequence();
    const parts = [first];
    while (this.accept('|')) parts.push(this.sequence());
    return parts.length > 1 ? { kind: 'choice', parts } : first;
  }

  private sequence(): RegexNode {
    const parts: RegexNode[] = [];
    while (!'|)'.includes(this.peek() ?? ')')) {
      const flags = this.take(/\(\?([idmsuxU]*)(?:-([idmsuxU]*))?\)/y);
      if (flags) this.setFlags(flags);
      else parts.push(this.quantified(this.atom()));
    }
    return { kind: 'sequence', parts };
  }

  private setFlags([, added = '', removed = '']: RegExpExecArray): void {
    this.flags = [...new Set(this.flags + added)].filter((flag) => !removed.includes(flag)).join('');
  }

  private quantified(body: RegexNode): RegexNode {
    if (!'?*+{'.includes(this.peek() ?? ')')) return body;
    const [symbol, from, comma, to] = this.take(/[?*+]|\{(\d+)(,)?(\d+)?\}/y) ?? this.fail('Illegal repetition');
    const min = Number(from ?? symbol === '+');
    const max = symbol === '?' ? 1 : from && !comma ? min : Number(to ?? Infinity);
    if (max < min || min >= 2 ** 31) this.fail('Illegal repetition range');
    const repeat: RegexNode = { kind: 'repeat', body, min, max, lazy: this.accept('?') };
    return !repeat.lazy && this.accept('+') ? { kind: 'atomic', body: repeat } : repeat;
  }

  private anchor(anchor: Anchor): RegexNode {
    return { kind: 'anchor', anchor, unixLines: this.has('d') };
  }

  private atom(): RegexNode {
    if (this.accept('(')) return this.nested(() => this.group());
    if (this.accept('[')) return chars(this.charClass());
    if (this.accept('^')) return this.anchor(this.has('m') ? 'lineStart' : 'start');
    if (this.accept('$')) return this.anchor(this.has('m') ? 'lineEnd' : 'finalLineEnd');
    if (this.accept('.')) {
      return chars(this.has('s') ? sets.ANY : sets.complement(this.has('d') ? sets.single(10) : sets.LINE_TERMINATORS));
    }
    // Java lets a count follow nothing, and then it repeats nothing.
    if (this.peek() === '{') return { kind: 'sequence', parts: [] };
    const dangling = this.take(/[?*+]/y);
    if (dangling) this.fail(`Dangling meta character '${dangling[0]}'`);
    if (this.accept('\\R')) return LINE_BREAK;
    const anchor = ANCHORS[this.take(/\\([AzZGbB])/y)?.[1] ?? ''];
    if (anchor) return this.anchor(anchor);
    return this.reference() ?? chars(this.namedSet() ?? this.cased(sets.single(this.character())));
  }

  private reference(): RegexNode | undefined {
    const [, digit, name] = this.take(/\\([1-9])|\\k<([a-zA-Z][a-zA-Z\d]*)>/y) ?? [];
    if (!digit && !name) return undefined;
    let index = name ? (this.groupNames.get(name) ?? this.fail(`No group is named <${name}>`)) : Number(digit);
    while (digit && /\d/.test(this.pattern.charAt(this.index))) {
      const longer = index * 10 + Number(this.pattern[this.index]);
      if (longer > this.groupCount) break;
      index = longer;
      this.index++;
    }
    const fold = this.has('i') ? (this.foldsUnicode ? 'unicode' : 'ascii') : undefined;
    const group = this.groups.get(index);
    return { kind: 'reference', index, fold, minLength: group ? lengthRange(group)[0] : 0 };
  }

  private group(): RegexNode {
    const outerFlags = this.flags;
    const body = () => {
      const inside = this.choice();
      if (!this.accept(')')) this.fail('Unclosed group');
      this.flags = outerFlags;
      return inside;
    };
    const look = this.take(/\?(<?)([=!])/y);
    if (look) return { kind: 'look', body: body(), behind: look[1] === '<', negated: look[2] === '!' };
    if (this.accept('?>')) return { kind: 'atomic', body: body() };
    const flags = this.take(/\?([idmsuxU]*)(?:-([idmsuxU]*))?:/y);
    if (flags) {
      this.setFlags(flags);
      return body();
    }
    const index = ++this.groupCount;
    const name = this.take(/\?<([a-zA-Z][a-zA-Z\d]*)>/y)?.[1];
    if (name === undefined && this.accept('?')) this.fail('Unknown inline modifier');
    if (name !== undefined && this.groupNames.has(name)) this.fail(`Two groups are named <${name}>`);
    if (name !== undefined) this.groupNames.set(name, index);
    const group: RegexNode = { kind: 'group', index, body: body() };
    this.groups.set(index, group);
    return group;
  }

  private charClass(): CharSet {
    const negated = this.take(/\^/y);
    const operands: CharSet[][] = [[]];
    // A bracket that comes first is a member.
    for (let first = true; first || !this.accept(']'); first = false) {
      if (this.peek() === undefined) this.fail('Unclosed character class');
      if (this.accept('&&')) operands.push([]);
      else operands.at(-1)?.push(this.classMember());
    }
    const present = operands.filter((members) => members.length > 0);
    if (present.length === 0) this.fail('Bad class syntax');
    const set = present.map(sets.union).reduce(sets.intersection);
    return negated ? sets.complement(set) : set;
  }

  private classMember(): CharSet {
    if (this.accept('[')) return this.nested(() => this.charClass());
    const named = this.namedSet();
    if (named) return named;
    const first = this.character();
    const last = this.take(/-(?=[^[\]])/y) ? this.character() : first;
    return last < first ? this.fail('Illegal character range') : this.cased([[first, last]]);
  }

  private namedSet(): CharSet | undefined {
    const match = this.take(/\\([dswhvDSWHV])|\\([pP])(?:\{([^}]*)\}|(.))/y);
    if (!match) return undefined;
    const letter = match[1] ?? match[2] ?? '';
    const set = this.setNamed(letter.toLowerCase(), match[3] ?? match[4] ?? '');
    return letter === letter.toLowerCase() ? set : sets.complement(set);
  }

  private setNamed(letter: string, property: string): CharSet {
    if (letter === 'h') return sets.HORIZONTAL_SPACE;
    if (letter === 'v') return sets.VERTICAL_SPACE;
    const shorthand = SHORTHANDS[letter];
    const set = shorthand ? sets.posixSet(shorthand, this.has('U')) : sets.propertySet(property, this.has('U'));
    if (!set) this.fail(`Unknown or unsupported character property name {${property}}`);
    return this.has('i') && NAMES_A_CASE.test(property) ? sets.withBothCases(set, (set.at(-1)?.[1] ?? 0) > 0x7f) : set;
  }

  private character(): number {
    const plain = this.take(/([^\\])|\\([^a-zA-Z\d])/uy);
    if (plain) return (plain[1] ?? plain[2])?.codePointAt(0) ?? 0;
    const [, high, low] = this.take(/\\u([dD][89abAB][\da-fA-F]{2})\\u([dD][c-fC-F][\da-fA-F]{2})/y) ?? [];
    if (high && low) return String.fromCharCode(parseInt(high, 16), parseInt(low, 16)).codePointAt(0) ?? 0;
    const hex = this.take(/\\(?:x[\da-fA-F]{2}|x\{[\da-fA-F]+\}|u[\da-fA-F]{4})/y);
    if (hex) {
      const codePoint = parseInt(hex[0].replace(/^..\{?/, ''), 16);
      return codePoint > 0x10ffff ? this.fail('Hexadecimal codepoint is too big') : codePoint;
    }
    const [, octal, control, letter = ''] = this.take(/\\(?:0([0-3][0-7]{2}|[0-7]{1,2})|c(.)|(.))/sy) ?? [];
    if (octal) return parseInt(octal, 8);
    if (control) return control.charCodeAt(0) ^ 64;
    return CONTROLS[letter] ?? this.fail('Illegal/unsupported escape sequence');
  }
}

/**
 * @param flags Java's inline flags that hold from the start, such as `is` for CASE_INSENSITIVE and DOTALL.
 * @throws PatternError
 */
export function parseRegex(source: string, flags = ''): Regex {
  const parser = new Parser(source, flags);
  const root = parser.parse();
  return { source, root, groupCount: parser.groupCount, groupNames: parser.groupNames };
}

/** Text to insert, and the numbers of the groups to insert. */
export type Replacement = readonly (string | number)[];

/**
 * Parses the replacement of `Matcher.appendReplacement`.
 * @throws PatternError
 */
export function parseReplacement(source: string, { groupCount, groupNames }: Regex): Replacement {
  const fail = (reason: string) => {
    throw new PatternError(`${reason} in the replacement ${source}`);
  };
  return [...source.matchAll(/\\(.)|\$(\d+)|\$\{(\w+)\}|[^\\$]+|./gsu)].flatMap(([piece, escaped, digits, name]) => {
    if (name) return groupNames.get(name) ?? fail(`No group with name {${name}}`);
    if (piece === '$') return fail('Illegal group reference');
    if (piece === '\\') return fail('Character to be escaped is missing');
    if (!digits) return escaped ?? piece;
    let length = 1;
    while (length < digits.length && Number(digits.slice(0, length + 1)) <= groupCount) length++;
    const index = Number(digits.slice(0, length));
    return index > groupCount ? fail(`No group ${index}`) : [index, digits.slice(length)];
  });
}
