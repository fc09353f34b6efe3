import { arrayOf, BOOLEAN, INT, STRING } from '../../../core/data/types.js';
import { literal, type Expr } from '../../../spi/expr.js';
import { derivedFunction, scalarFunction, type CallSite } from '../../definition.js';
import { literalOperand } from '../../duckdb/types.js';
import { asString, onlyText, signature } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { sql, text, unlessNull } from '../../sql.js';
import { regexOf } from './regex/in-host.js';
import { isAlwaysCaptured, lowerExtract, lowerExtracts, lowerFinds, lowerReplace, lowerSplit } from './regex/lower.js';
import { PatternError } from './regex/parse.js';
import { optional, stringsFor } from './shared.js';

// In Hive a backslash escapes only `%` and `_`; anywhere else it is itself.
const LONE_BACKSLASH = /\\(?![%_])/g;

/** Rejects a constant pattern with bad syntax before any row is read. */
function checkPattern(pattern: Expr, site: CallSite): void {
  try {
    if (pattern.kind === 'literal' && typeof pattern.value === 'string') regexOf(pattern.value);
  } catch (error) {
    if (error instanceof PatternError) site.fail(error.message);
    throw error;
  }
}

const quantifiedLike = (quantifier: 'any' | 'all', connective: 'or' | 'and') =>
  derivedFunction({
    names: [`like${quantifier}`],
    usage: 'str, pattern, ...',
    description: `Whether \`str\` is LIKE ${quantifier} of the patterns; NULL when one of them is NULL.`,
    takes: signature([onlyText, onlyText], { rest: onlyText }),
    expand([value, first, ...others], site) {
      const patterns = [first, ...others];
      const tests = patterns.map((pattern) => site.call('like', value, pattern));
      const test = others.length > 0 ? site.call(connective, ...tests) : site.call('like', value, first);
      return patterns
        .filter((pattern) => pattern.kind !== 'literal' || pattern.value === null)
        .reduce((rest, pattern) => site.call('if', site.call('isnull', pattern), literal(null, BOOLEAN), rest), test);
    },
  });

export const patterns = [
  scalarFunction({
    names: ['like'],
    usage: 'str, pattern',
    description: 'Whether `str` matches `pattern`, in which `%` is any run of characters and `_` any one.',
    takes: [asString, asString],
    returns: BOOLEAN,
    duckdb([value, pattern]) {
      if (typeof pattern.constant !== 'string') {
        const escaped = sql`regexp_replace(replace(${pattern}, '\', '\\'), '\\(\\[%_])', '\1', 'g')`;
        return sql`${value} LIKE ${escaped} ESCAPE '\'`;
      }
      if (!pattern.constant.includes('\\')) return sql`${value} LIKE ${pattern}`;
      return sql`${value} LIKE ${text(pattern.constant.replace(LONE_BACKSLASH, '\\\\'))} ESCAPE '\'`;
    },
    spark([value, pattern]) {
      if (typeof pattern.constant === 'string')
        return sql`${value} LIKE ${spark.text(pattern.constant.replace(LONE_BACKSLASH, '\\\\'))}`;
      return sql`${value} LIKE regexp_replace(${pattern}, ${spark.text(LONE_BACKSLASH.source)}, ${spark.text('$0$0')})`;
    },
  }),
  quantifiedLike('any', 'or'),
  quantifiedLike('all', 'and'),
  scalarFunction({
    names: ['rlike', 'regexp'],
    usage: 'str, regex',
    description: 'Whether some part of `str` matches the Java regular expression. An empty one matches nothing.',
    takes: [onlyText, onlyText],
    returns([, pattern], site) {
      checkPattern(pattern, site);
      return BOOLEAN;
    },
    duckdb: ([value, pattern]) =>
      pattern.constant
        ? lowerFinds(value, pattern)
        : sql`${lowerFinds(value, pattern)} AND (${pattern} <> '' OR nullif(${value} IS NULL, true))`,
    spark: ([value, pattern]) =>
      pattern.constant
        ? sql`${value} RLIKE ${pattern}`
        : unlessNull(value, sql`${pattern} <> '' AND ${value} RLIKE ${pattern}`),
  }),
  scalarFunction({
    names: ['regexp_replace'],
    usage: 'str, regex, replacement',
    description: 'Replaces each match of a Java regular expression. In `replacement`, `$1` is the first group.',
    takes: [STRING, STRING, STRING],
    returns: STRING,
    duckdb: ([value, pattern, replacement]) => lowerReplace(value, pattern, replacement),

    spark: ([value, pattern, replacement]) => sql`regexp_replace(${value}, ${pattern}, ${replacement})`,
  }),
  scalarFunction({
    names: ['regexp_extract'],
    usage: 'str, regex[, group]',
    description: 'A group of the first match, by default group 1; the empty string when nothing matches.',
    takes: signature([STRING, STRING], { optional: [INT] }),
    returns: STRING,
    duckdb: (args) => lowerExtract(args[0], args[1], optional(args)[2] ?? literalOperand(1, INT)),
    spark(args) {
      const [value, pattern] = args;
      const group = optional(args)[2] ?? literalOperand(1, INT);
      // Spark gives the empty string for a group that took no part, and Hive NULL.
      return isAlwaysCaptured(pattern, group) ? sql`regexp_extract(${value}, ${pattern}, ${group})` : undefined;
    },
  }),
  scalarFunction({
    names: ['regexp_extracts'],
    internal: true,
    usage: 'str, regex, group, ...',
    description: 'A struct with what `regexp_extract` gives for each group. They take part in every match.',
    takes: signature([STRING, STRING, INT], { rest: INT }),
    returns: ([, , ...groups]) => stringsFor(groups),
    duckdb: ([value, pattern, ...groups]) => lowerExtracts(value, pattern, groups),
  }),
  scalarFunction({
    names: ['split'],
    usage: 'str, regex',
    description: 'The pieces of `str` around the matches of a Java regular expression, empty ones included.',
    takes: [asString, asString],
    returns([, pattern], site) {
      checkPattern(pattern, site);
      return arrayOf(STRING);
    },
    duckdb: ([value, pattern]) => lowerSplit(value, pattern),
    // At the empty pattern, Spark drops the last piece.
    spark: ([value, pattern]) => sql`split(${value}, CASE WHEN ${pattern} = '' THEN '(?:)' ELSE ${pattern} END)`,
  }),
];
