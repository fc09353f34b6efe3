// Sets of code points. Classes, properties and case folding all reduce to them, so no engine's own tables matter.
import { blockRange } from './blocks.js';

/** Inclusive ranges, sorted, that neither overlap nor touch. */
export type CharSet = readonly (readonly [first: number, last: number])[];

const MAX_CODE_POINT = 0x10ffff;

export const ANY: CharSet = [[0, MAX_CODE_POINT]];

export const single = (codePoint: number): CharSet => [[codePoint, codePoint]];

export function union(sets: readonly CharSet[]): CharSet {
  const merged: [number, number][] = [];
  for (const [first, last] of sets.flat().sort((a, b) => a[0] - b[0])) {
    const previous = merged.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else merged.push([first, last]);
  }
  return merged;
}

export function complement(set: CharSet): CharSet {
  const gaps: [number, number][] = [];
  let next = 0;
  for (const [first, last] of set) {
    if (first > next) gaps.push([next, first - 1]);
    next = last + 1;
  }
  return next > MAX_CODE_POINT ? gaps : [...gaps, [next, MAX_CODE_POINT]];
}

export const intersection = (a: CharSet, b: CharSet): CharSet => complement(union([complement(a), complement(b)]));

export const sizeOf = (set: CharSet): number => set.reduce((size, [first, last]) => size + last - first + 1, 0);

/** As a class in a pattern, with the given spelling of a code point. */
export function writeClass(set: CharSet, character: (codePoint: number) => string): string {
  const ranges = (members: CharSet) =>
    members.map(([first, last]) => character(first) + (first === last ? '' : `-${character(last)}`)).join('');
  return set.length > 0 ? `[${ranges(set)}]` : `[^${ranges(ANY)}]`;
}

export function has(set: CharSet, codePoint: number): boolean {
  for (let low = 0, high = set.length - 1; low <= high;) {
    const middle = (low + high) >> 1;
    const range = set[middle];
    if (range === undefined || codePoint < range[0]) high = middle - 1;
    else if (codePoint > range[1]) low = middle + 1;
    else return true;
  }
  return false;
}

/** From a list such as `a-z_`. */
const listed = (members: string): CharSet =>
  union([...members.matchAll(/(.)(?:-(.))?/gs)].map(([, a = '', b = a]) => [[a.charCodeAt(0), b.charCodeAt(0)]]));

export const LINE_TERMINATORS = listed('\n\r\x85\u2028\u2029');
export const HORIZONTAL_SPACE = listed(' \t\xa0\u1680\u180e\u2000-\u200a\u202f\u205f\u3000');
export const VERTICAL_SPACE = listed('\n-\r\x85\u2028\u2029');

const scanned = new Map<string, CharSet>();
let everyCodePoint: string | undefined;

/** The members of a JavaScript class, or undefined when JavaScript doesn't know it. */
function scan(members: string): CharSet | undefined {
  const known = scanned.get(members);
  if (known) return known;
  let runs: RegExp;
  try {
    runs = new RegExp(`[${members}]+`, 'gu');
  } catch {
    return undefined;
  }
  everyCodePoint ??= Array.from({ length: (MAX_CODE_POINT + 1) / 2048 }, (_, block) =>
    block === 0xd800 / 2048 ? '' : String.fromCodePoint(...Array.from({ length: 2048 }, (_, i) => block * 2048 + i)),
  ).join('');
  const lastOf = (run: string) => [...run.slice(-2)].at(-1)?.codePointAt(0) ?? 0;
  const set = [...everyCodePoint.matchAll(runs)].map(([run]) => [run.codePointAt(0) ?? 0, lastOf(run)] as const);
  scanned.set(members, set);
  return set;
}

const HEX_DIGIT = '\\p{Nd}\\p{Hex_Digit}';

/** Each POSIX class in ASCII, and as it is under the flag `U`. */
const POSIX = new Map<string, readonly [ascii: string, unicode: string]>([
  ['Lower', ['a-z', '\\p{Lowercase}']],
  ['Upper', ['A-Z', '\\p{Uppercase}']],
  ['ASCII', ['\0-\x7f', '\\p{ASCII}']],
  ['Alpha', ['a-zA-Z', '\\p{Alphabetic}']],
  ['Digit', ['0-9', '\\p{Nd}']],
  ['Alnum', ['a-zA-Z0-9', '\\p{Alphabetic}\\p{Nd}']],
  ['Punct', ['!-/:-@[-`{-~', '\\p{P}']],
  ['Graph', ['!-~', '^\\p{White_Space}\\p{Cc}\\p{Cs}\\p{Cn}']],
  ['Print', [' -~', '^\\p{Zl}\\p{Zp}\\p{Cc}\\p{Cs}\\p{Cn}']],
  ['Blank', [' \t', '\\p{Zs}\\t']],
  ['Cntrl', ['\0-\x1f\x7f', '\\p{Cc}']],
  ['XDigit', ['0-9a-fA-F', HEX_DIGIT]],
  ['Space', [' \t-\r', '\\p{White_Space}']],
  ['Word', ['a-zA-Z0-9_', '\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\p{Join_Control}']],
]);

/** The members of `Character.isWhitespace`, as both JavaScript and RE2 read them in a class. */
const JAVA_WHITESPACE = '\t-\r\x1c- \u1680\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f\u3000';

const IGNORABLE = '\\0-\\x08\\x0e-\\x1b\\x7f-\\x9f\\p{Cf}';
const JAVA_IDENTIFIER_START = '\\p{L}\\p{Nl}\\p{Sc}\\p{Pc}';
const UNKNOWN_SCRIPT = '\\p{Cn}\\p{Co}';

const JAVA_PROPERTIES = new Map([
  ['javaLowerCase', '\\p{Lowercase}'],
  ['javaUpperCase', '\\p{Uppercase}'],
  ['javaTitleCase', '\\p{Lt}'],
  ['javaAlphabetic', '\\p{Alphabetic}'],
  ['javaIdeographic', '\\p{Ideographic}'],
  ['javaLetter', '\\p{L}'],
  ['javaDigit', '\\p{Nd}'],
  ['javaLetterOrDigit', '\\p{L}\\p{Nd}'],
  ['javaSpaceChar', '\\p{Z}'],
  ['javaISOControl', '\\p{Cc}'],
  ['javaWhitespace', JAVA_WHITESPACE],
  ['javaDefined', '\\p{Assigned}'],
  ['javaMirrored', '\\p{Bidi_Mirrored}'],
  ['javaIdentifierIgnorable', IGNORABLE],
  ['javaJavaIdentifierStart', JAVA_IDENTIFIER_START],
  ['javaJavaIdentifierPart', `${JAVA_IDENTIFIER_START}\\p{Nd}\\p{Mn}\\p{Mc}${IGNORABLE}`],
  ['javaUnicodeIdentifierStart', '\\p{ID_Start}\\u2e2f'],
  ['javaUnicodeIdentifierPart', `\\p{ID_Continue}\\u2e2f${IGNORABLE}`],
  ['ASCII', '\\p{ASCII}'],
  ['LD', '\\p{L}\\p{Nd}'],
  ['L1', '\\0-\\xff'],
  ['all', '^'],
]);

/** The properties that JavaScript spells otherwise or lacks, by Java's names in lower case. */
const RESPELLED = new Map([
  ['whitespace', '\\p{White_Space}'],
  ['hexdigit', HEX_DIGIT],
  ['hex_digit', HEX_DIGIT],
  ['xdigit', HEX_DIGIT],
  ['joincontrol', '\\p{Join_Control}'],
  ['noncharactercodepoint', '\\p{Noncharacter_Code_Point}'],
  ['titlecase', '\\p{Lt}'],
  ['signwriting', '\\p{Script=SignWriting}'],
  ['unknown', UNKNOWN_SCRIPT],
  ['zzzz', UNKNOWN_SCRIPT],
]);

export function posixSet(name: string, isUnicode: boolean): CharSet | undefined {
  const members = POSIX.get(name);
  return members && (isUnicode ? scan(members[1]) : listed(members[0]));
}

/** The set that `\p{name}` stands for. */
export function propertySet(name: string, isUnicode: boolean): CharSet | undefined {
  const [, prefix = '', rest = ''] = /^(Is|In|\w+=|)([\w -]+)$/.exec(name) ?? [];
  if (/^(In|(blk|block)=)$/i.test(prefix)) {
    const block = blockRange(rest);
    return block && [block];
  }
  if (!/^(Is|(sc|script|gc|general_category)=|)$/i.test(prefix)) return undefined;
  const java = JAVA_PROPERTIES.get(rest);
  if (java !== undefined) return scan(java);
  if (/^[CLMNPSZ][a-zC]?$/.test(rest)) return scan(`\\p{${rest}}`);
  if (prefix === '') return rest === 'Word' ? undefined : posixSet(rest, isUnicode);
  const lower = rest.toLowerCase();
  const respelled = RESPELLED.get(lower);
  if (respelled) return scan(respelled);
  const titled = lower.replace(/(?<=^|_)./g, (letter) => letter.toUpperCase());
  return posixSet(titled, true) ?? scan(`\\p{Script=${titled}}`) ?? scan(`\\p{${titled}}`);
}

const mapSimply = (letter: string, mapped: string) => ([...mapped].length === 1 ? mapped : letter);

/** The same for two letters that differ only in case. */
export function foldCase(codePoint: number, isUnicode: boolean): number {
  if (codePoint < 0x80 || !isUnicode) return codePoint >= 0x41 && codePoint <= 0x5a ? codePoint + 0x20 : codePoint;
  const letter = String.fromCodePoint(codePoint);
  const upper = mapSimply(letter, letter.toUpperCase());
  return upper.toLowerCase().codePointAt(0) ?? codePoint;
}

const caseGroups = new Map<boolean, readonly (readonly number[])[]>();

function groupByCase(isUnicode: boolean): number[][] {
  const groups = new Map<number, number[]>();
  for (const [first, last] of (isUnicode ? scan('\\p{Changes_When_Casemapped}') : listed('a-zA-Z')) ?? []) {
    for (let letter = first; letter <= last; letter++) {
      const folded = foldCase(letter, isUnicode);
      groups.set(folded, [...(groups.get(folded) ?? []), letter]);
    }
  }
  return [...groups.values()];
}

export function withBothCases(set: CharSet, isUnicode: boolean): CharSet {
  const groups = caseGroups.get(isUnicode) ?? groupByCase(isUnicode);
  caseGroups.set(isUnicode, groups);
  const touched = groups.filter((group) => group.some((letter) => has(set, letter)));
  return union([set, ...touched.flat().map(single)]);
}
