import * as types from '../../../core/data/types.js';
import { DOUBLE, INT, STRING, type HiveType } from '../../../core/data/types.js';
import { afterFirst, aggregateFunction, type AggregateContext } from '../../definition.js';
import { castTo, oneOf, signature } from '../../parameters.js';
import { bind, raise, sql, text, type Operand, type Sql } from '../../sql.js';
import { between, elementType, filter, sortedBy, tally, transform } from '../collections/lists.js';
import { constantCount } from './arguments.js';

const WORDS = types.arrayOf(STRING);
const FREQUENCIES = types.arrayOf(
  types.structOf([
    { name: 'ngram', type: WORDS },
    { name: 'estfrequency', type: DOUBLE },
  ]),
);

const isWords = (type: HiveType) => type.kind === 'array' && types.isText(type.element);
const words = castTo(WORDS, 'an array of strings', isWords);
const sentences = oneOf(
  words,
  castTo(types.arrayOf(WORDS), 'an array of those', (type) => type.kind === 'array' && isWords(type.element)),
);

/** Every run of `length` words within a sentence. */
function runsOf(source: Operand, length: Sql): Sql {
  const inSentence = (sentence: Sql) =>
    transform(sql`range(1, len(${sentence}) - ${length} + 2)`, (i) => between(sentence, i, sql`${i} + ${length}`));
  return elementType(source).kind === 'array' ? sql`flatten(${transform(source, inSentence)})` : inSentence(source);
}

/** The counts are exact, so Hive's precision factor has nothing to do. */
function mostFrequent(ngrams: Sql, count: Sql, { gather }: AggregateContext): Sql {
  const ranked = sortedBy(tally(sql`flatten(${gather(ngrams)})`), (run) => sql`-${run}['count']`);
  const top = transform(
    sql`list_slice(${ranked}, 1, ${count})`,
    (run) => sql`{'ngram': ${run}['value'], 'estfrequency': CAST(${run}['count'] AS DOUBLE)}`,
  );
  return bind(top, (found) => sql`CASE WHEN len(${found}) > 0 THEN ${found} END`);
}

export const ngrams = [
  aggregateFunction({
    names: ['ngrams'],
    usage: 'sentences, n, k[, precision]',
    description: 'The `k` most frequent runs of `n` words, each with its count.',
    isConstantAt: afterFirst,
    takes: signature([sentences, INT, INT], { optional: [INT] }),
    returns([, ...counts], site) {
      for (const count of counts) constantCount(count, 'a count', 1, site);
      return FREQUENCIES;
    },
    duckdb: ([source, length, count], context) => mostFrequent(runsOf(source, length), count, context),
  }),
  aggregateFunction({
    names: ['context_ngrams'],
    usage: 'sentences, context, k[, precision]',
    description: 'The `k` most frequent ways in which words fill the NULLs of the array `context`.',
    isConstantAt: afterFirst,
    takes: signature([sentences, words, INT], { optional: [INT] }),
    returns([, , ...counts], site) {
      for (const count of counts) constantCount(count, 'a count', 1, site);
      return FREQUENCIES;
    },
    duckdb([source, pattern, count], context) {
      const fits = (run: Sql) =>
        sql`len(${filter(pattern, (word, i) => sql`${word} IS NOT NULL AND ${word} IS DISTINCT FROM ${run}[${i}]`)}) = 0`;
      const fillings = transform(filter(runsOf(source, sql`len(${pattern})`), fits), (run) =>
        filter(run, (_, i) => sql`${pattern}[${i}] IS NULL`),
      );
      const checked = sql`CASE WHEN list_count(${pattern}) = len(${pattern})
        THEN ${raise(text("context_ngrams needs a context array with at least one 'null' value"))} ELSE ${fillings} END`;
      return mostFrequent(checked, count, context);
    },
  }),
];
