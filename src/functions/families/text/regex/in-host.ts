// Java's regular expression operations in JavaScript, for what RE2 cannot do.
import { memoize } from '../../memoize.js';
import { checkResultLength, runWithinLimit, startRow } from '../work-limit.js';
import { hostFunction } from '../../../host.js';
import { withoutOptionalEnds } from './endings.js';
import { parseRegex, parseReplacement, PatternError } from './parse.js';
import { searcherOf, type Searcher } from './search.js';

// Setting a time limit costs more than parsing a pattern of this length can.
const SHORT_PATTERN = 200;
// A short pattern can make a large program.
const MAX_COMPILED = 256;

export const regexOf = memoize((source) => {
  if (source.length <= SHORT_PATTERN) return parseRegex(source);
  startRow(0);
  const parsed = runWithinLimit(() => parseRegex(source));
  if (!parsed) throw new PatternError(`A pattern of ${source.length} characters takes too long to compile`);
  return parsed.result;
}, MAX_COMPILED);

const compiled = memoize((source) => {
  const regex = regexOf(source);
  const replacementOf = memoize((replacement) => parseReplacement(replacement, regex), 8);
  return { groupCount: regex.groupCount, ...searcherOf(regex), replacementOf };
}, MAX_COMPILED);

const compiledForFinding = memoize((source) => searcherOf(withoutOptionalEnds(regexOf(source))), MAX_COMPILED);

const quickWith =
  (compile: (source: string) => Searcher) =>
  (_: unknown, pattern: string | undefined): number => {
    try {
      return pattern !== undefined && pattern.length <= SHORT_PATTERN ? compile(pattern).quickLength : 0;
    } catch (error) {
      if (error instanceof PatternError) return 0;
      throw error;
    }
  };

const quickUpTo = quickWith(compiled);

export const hostFinds = hostFunction({
  name: 'regex_finds',
  takes: ['text', 'text'],
  returns: 'boolean',
  quickUpTo: quickWith(compiledForFinding),
  run: (value, pattern) => compiledForFinding(pattern).search(value).find(),
});

export const hostExtract = hostFunction({
  name: 'regex_extract',
  takes: ['text', 'text', 'integer'],
  returns: 'text',
  quickUpTo,
  run(value, pattern, index) {
    const regex = compiled(pattern);
    const matcher = regex.search(value);
    if (!matcher.find()) return '';
    if (index < 0 || index > regex.groupCount) throw new Error(`No group ${index} in the pattern ${pattern}`);
    return matcher.group(index);
  },
});

export const hostReplace = hostFunction({
  name: 'regex_replace',
  takes: ['text', 'text', 'text'],
  returns: 'text',
  quickUpTo,
  run(value, pattern, replacement) {
    const regex = compiled(pattern);
    const matcher = regex.search(value);
    // As in Java, a bad replacement is an error only when there is a match.
    let pieces;
    let result = '';
    let copied = 0;
    for (; matcher.find(); copied = matcher.end) {
      pieces ??= regex.replacementOf(replacement);
      result += value.slice(copied, matcher.start);
      for (const piece of pieces) result += typeof piece === 'string' ? piece : (matcher.group(piece) ?? '');
      checkResultLength('regexp_replace', result.length);
    }
    return result + value.slice(copied);
  },
});

/** A JSON object of the groups of the first match, as `g0`, `g1` and so on. */
export const hostGroups = hostFunction({
  name: 'regex_match_groups',
  takes: ['text', 'text'],
  returns: 'text',
  quickUpTo,
  run(value, pattern) {
    const regex = compiled(pattern);
    const matcher = regex.search(value);
    if (!matcher.find()) return null;
    const groups = Array.from({ length: regex.groupCount }, (_, i) => [`g${i}`, matcher.group(i + 1)]);
    return JSON.stringify(Object.fromEntries(groups));
  },
});

/** `String.split` with a limit; a negative one keeps every piece. */
function splitText(value: string, pattern: string, limit = -1): string[] {
  const matcher = compiled(pattern).search(value);
  const pieces: string[] = [];
  let copied = 0;
  while (pieces.length !== limit - 1 && matcher.find()) {
    if (matcher.end === 0) continue;
    pieces.push(value.slice(copied, matcher.start));
    copied = matcher.end;
  }
  pieces.push(value.slice(copied));
  return pieces;
}

/** Gives a JSON array. */
export const hostSplit = hostFunction({
  name: 'regex_split',
  takes: ['text', 'text'],
  returns: 'text',
  quickUpTo,
  run: (value, pattern) => JSON.stringify(splitText(value, pattern)),
});

/** The keys and the values of `str_to_map`, as a JSON array of two. A key that repeats has its first place and last value. */
export const hostPairs = hostFunction({
  name: 'regex_pairs',
  takes: ['text', 'text', 'text'],
  returns: 'text',
  quickUpTo: (value, between, within) => Math.min(quickUpTo(value, between), quickUpTo(value, within)),
  run(value, between, within) {
    const pairs = splitText(value, between);
    // Java's `split` drops the empty pieces at the end, unless nothing was split.
    if (pairs.length > 1) while (pairs.at(-1) === '') pairs.pop();
    const entries = new Map<string | undefined, string | undefined>();
    for (const pair of pairs) {
      const [key, item] = splitText(pair, within, 2);
      entries.set(key, item);
    }
    return JSON.stringify([[...entries.keys()], [...entries.values()]]);
  },
});
