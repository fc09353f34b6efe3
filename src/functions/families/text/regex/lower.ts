// Java's regular expression operations as engine SQL: RE2 where it is exact, and the host elsewhere.
import type { Value } from '../../../../core/data/values.js';
import { bind, join, sql, text, type Operand, type Sql } from '../../../sql.js';
import { FEW_CHARACTERS, replaceEach, stringStruct, textList } from '../shared.js';
import { withFinalLineEnd, withGreedyEnd, withoutOptionalEnds } from './endings.js';
import { hostExtract, hostFinds, hostReplace, hostSplit, regexOf } from './in-host.js';
import { AFTER, BEFORE, conditionsOf, widened, withNarrowedClasses } from './look-arounds.js';
import { parseReplacement, PatternError, type Replacement } from './parse.js';
import { toRe2, type Re2Pattern } from './re2.js';
import { alwaysCaptures, canBeEmpty, literalOf, membersOf, someNode, startsAtStart, unwrapped } from './syntax.js';
import type { Regex, RegexNode } from './syntax.js';

// RE2 names a group in a replacement with one digit.
const MAX_REPLACED_GROUPS = 9;
const MAX_SEPARATORS = 12;

/** Undefined for bad syntax, which the host reports when a row reaches it. */
function unlessInvalid<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch (error) {
    if (error instanceof PatternError) return undefined;
    throw error;
  }
}

function constantRegex({ constant }: Pick<Operand, 'constant'>): Regex | undefined {
  const regex = typeof constant === 'string' ? unlessInvalid(() => regexOf(constant)) : undefined;
  return regex && { ...regex, root: withGreedyEnd(withNarrowedClasses(regex.root)) };
}

/** Half of a surrogate pair, which a pattern can name, is in no text of the engine. */
const isWellFormed = (piece: string) => !/\p{Cs}/u.test(piece);

function unlessExcepted(value: Sql, patterns: readonly Re2Pattern[], native: Sql, host: Sql): Sql {
  const exceptions = [...new Set(patterns.flatMap((pattern) => pattern.exceptions ?? []))].join('|');
  if (exceptions === '') return native;
  return sql`CASE WHEN regexp_matches(${value}, ${text(exceptions)}) THEN ${host} ELSE ${native} END`;
}

function preferRe2(value: Sql, root: RegexNode, groups: readonly number[], native: (re2: Sql) => Sql, host: Sql): Sql {
  const re2 = toRe2({ root }, groups);
  return re2 ? unlessExcepted(value, [re2], native(text(re2.pattern)), host) : host;
}

/**
 * The engine rewrites a row of literals as LIKE, and takes an empty part at either end for an anchor. An empty group is
 * such a part, as in `a()` or a widened look-around. It leaves alone a pattern that is captured as a whole.
 */
function keptFromLike(root: RegexNode, { pattern }: Re2Pattern): string {
  return someNode(root, ({ kind }) => kind === 'group') ? `(${pattern})` : pattern;
}

export function lowerFinds(value: Sql, pattern: Operand): Sql {
  const regex = constantRegex(pattern);
  const host = hostFinds(value, pattern);
  if (!regex)
    return sql`CASE WHEN regexp_full_match(${pattern}, '[\w ]+') THEN contains(${value}, ${pattern}) ELSE ${host} END`;
  const patterns: Re2Pattern[] = [];
  const tests: Sql[] = [];
  for (const condition of conditionsOf(withoutOptionalEnds(regex))) {
    const root = withFinalLineEnd(condition.root);
    const re2 = toRe2({ root }, []);
    if (!re2) return host;
    const found = sql`regexp_matches(${value}, ${text(keptFromLike(root, re2))})`;
    patterns.push(re2);
    tests.push(condition.negated ? sql`NOT ${found}` : found);
  }
  return unlessExcepted(value, patterns, sql`(${join(tests, ' AND ')})`, host);
}

/** Whether the pattern and the group are constants, and the group takes part in every match. */
export function isAlwaysCaptured(
  pattern: Pick<Operand, 'constant'>,
  { constant: group }: Pick<Operand, 'constant'>,
): boolean {
  const regex = constantRegex(pattern);
  return regex !== undefined && typeof group === 'number' && alwaysCaptures(regex.root, group);
}

export function lowerExtract(value: Sql, pattern: Operand, group: Operand): Sql {
  const regex = constantRegex(pattern);
  const host = hostExtract(value, pattern, group);
  const index = group.constant;
  if (!regex || typeof index !== 'number' || index < 0 || index > regex.groupCount) return host;
  const wide = widened(regex);
  if (wide && !wide.findsFirst) return host;
  const renumbered = wide ? 1 : Math.min(index, 1);
  // Only `regexp_extract_all` tells a group that took no part from one that is empty.
  const native = (re2: Sql) =>
    alwaysCaptures(regex.root, index)
      ? sql`regexp_extract(${value}, ${re2}, ${renumbered})`
      : sql`list_append(regexp_extract_all(${value}, ${re2}, 1), left(${value}, 0))[1]`;
  return preferRe2(value, (wide ?? regex).root, [index], native, host);
}

/** For distinct groups that `isAlwaysCaptured`. */
export function lowerExtracts(value: Sql, pattern: Operand, groups: readonly Operand[]): Sql {
  const oneByOne = stringStruct(groups.map((group) => lowerExtract(value, pattern, group)));
  const regex = constantRegex(pattern);
  if (!regex) return oneByOne;
  const indexes = groups.map(({ constant }) => Number(constant));
  const root: RegexNode = { kind: 'group', index: 0, body: regex.root };
  const names = indexes.toSorted((a, b) => a - b).map((index) => text(`c${indexes.indexOf(index)}`));
  const inOrder = (found: Sql) => stringStruct(indexes.map((_, i) => sql`struct_extract(${found}, ${text(`c${i}`)})`));
  return preferRe2(
    value,
    root,
    indexes,
    (re2) => bind(sql`regexp_extract(${value}, ${re2}, [${names}])`, inOrder),
    oneByOne,
  );
}

/** With the engine's plain `replace`, for a pattern that is one text or a class of a few characters. */
function replacePlainly(value: Sql, { root }: Regex, replacement: string): Sql | undefined {
  const literal = literalOf(root);
  const searches = literal ? [literal] : membersOf(root, FEW_CHARACTERS);
  if (!searches?.every(isWellFormed)) return undefined;
  return replaceEach(
    value,
    searches.map((search) => [search, replacement]),
  );
}

/**
 * For a pattern such as `\s+`, whose matches in most texts are all single spaces: those texts need no regular expression
 * for each match.
 */
function preferSpaces(value: Sql, root: RegexNode, atSpaces: Sql, general: Sql): Sql {
  const run = unwrapped(root);
  const isRun = run.kind === 'repeat' && run.min === 1;
  const members = isRun ? membersOf(run.body, MAX_SEPARATORS) : undefined;
  if (!members?.includes(' ')) return general;
  const others = members
    .filter((member) => member !== ' ')
    .map((member) => `|\\x{${member.codePointAt(0)?.toString(16)}}`);
  return sql`CASE WHEN regexp_matches(${value}, ${text(`  ${others.join('')}`)}) THEN ${general} ELSE ${atSpaces} END`;
}

function replaceWithRe2(value: Sql, root: RegexNode, pieces: Replacement, host: Sql): Sql {
  const groups = [...new Set(pieces.filter((piece) => typeof piece === 'number'))].sort((a, b) => a - b);
  // RE2 numbers from 1 those that the pattern has, and its 0 is the whole match.
  const captured = groups.filter((index) => someNode(root, (node) => node.kind === 'group' && node.index === index));
  if (captured.length > MAX_REPLACED_GROUPS) return host;
  const rewrite = pieces
    .map((piece) => (typeof piece === 'number' ? `\\${captured.indexOf(piece) + 1}` : piece.replaceAll('\\', '\\\\')))
    .join('');
  return preferRe2(value, root, captured, (re2) => sql`regexp_replace(${value}, ${re2}, ${text(rewrite)}, 'g')`, host);
}

/** For a pattern whose matches are removed. Each match costs RE2 more than its characters do, an empty one too. */
function inRuns(root: RegexNode): RegexNode {
  const only = unwrapped(root);
  if (only.kind === 'chars') return { kind: 'repeat', body: only, min: 1, max: Infinity, lazy: false };
  const isOptionalRun =
    only.kind === 'repeat' && only.min === 0 && only.max > 0 && !only.lazy && !canBeEmpty(only.body);
  return isOptionalRun ? { ...only, min: 1 } : root;
}

export function lowerReplace(value: Sql, pattern: Operand, replacement: Operand): Sql {
  const regex = constantRegex(pattern);
  const host = hostReplace(value, pattern, replacement);
  const { constant } = replacement;
  const pieces = regex && typeof constant === 'string' && unlessInvalid(() => parseReplacement(constant, regex));
  if (!pieces) return host;
  const fixed = pieces.every((piece) => typeof piece === 'string') ? pieces.join('') : undefined;
  const plain = fixed !== undefined && replacePlainly(value, regex, fixed);
  if (plain) return plain;
  const wide = widened(regex);
  if (wide) return wide.findsAll ? replaceWithRe2(value, wide.root, [BEFORE, ...pieces, AFTER], host) : host;
  const root = pieces.length === 0 ? inRuns(regex.root) : regex.root;
  // Java takes an empty match right after another match, and RE2 does not.
  if (pieces.length > 0 && canBeEmpty(root) && !startsAtStart(root)) return host;
  const general = replaceWithRe2(value, root, pieces, host);
  return fixed === undefined
    ? general
    : preferSpaces(value, root, sql`replace(${value}, ' ', ${text(fixed)})`, general);
}

/** The text that a constant pattern matches, when it matches only that and it is not empty. */
export function plainDelimiter(constant: Value | undefined): string | undefined {
  const regex = constantRegex({ constant });
  const literal = regex && literalOf(regex.root);
  return literal && isWellFormed(literal) ? literal : undefined;
}

/** Keeps empty pieces at the end, as Hive does. */
export function lowerSplit(value: Sql, pattern: Operand): Sql {
  const delimiter = plainDelimiter(pattern.constant);
  if (delimiter) return sql`string_split(${value}, ${text(delimiter)})`;
  if (pattern.constant === '') {
    return sql`CASE WHEN ${value} = '' THEN [''] WHEN ${value} <> '' THEN list_append(string_split(${value}, ''), '') END`;
  }
  const regex = constantRegex(pattern);
  const [first, ...others] = (regex && membersOf(regex.root, FEW_CHARACTERS)?.filter(isWellFormed)) ?? [];
  const unified =
    first &&
    replaceEach(
      value,
      others.map((other) => [other, first]),
    );
  if (unified) return sql`string_split(${unified}, ${text(first)})`;
  const host = textList(hostSplit(value, pattern));
  // DuckDB searches what is left after each piece, so an anchor would see the wrong text.
  if (!regex || canBeEmpty(regex.root) || someNode(regex.root, (node) => node.kind === 'anchor')) return host;
  const general = preferRe2(value, regex.root, [], (re2) => sql`string_split_regex(${value}, ${re2})`, host);
  return preferSpaces(value, regex.root, sql`string_split(${value}, ' ')`, general);
}
