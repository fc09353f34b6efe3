// Seeded texts and patterns, for the tests that compare two ways to compute a text function.
import fc from 'fast-check';

const SEED = Number(process.env.SKEP_SEED ?? 7);
const ROUNDS = Number(process.env.SKEP_ROUNDS ?? 1);

export const sample = (arbitrary, count) => fc.sample(arbitrary, { seed: SEED, numRuns: count * ROUNDS });

export const oneOf = (...values) => fc.constantFrom(...values);
export const joined = (part, options, separator = '') => fc.array(part, options).map((parts) => parts.join(separator));
export const inOrder = (...parts) => fc.tuple(...parts).map((pieces) => pieces.join(''));

const COUNT = oneOf('', '', '*', '+', '?', '+?', '{1,2}');
const CHARACTER = oneOf('a', 'b', '.', 'é', '\\w', '\\s', '[^a]', '\\p{L}', '(?i:B)');

/** Java patterns. `openers` start their groups, and `others` are further pieces that take no count. */
export const patternsWith = (openers, others = []) =>
  fc.letrec((tie) => ({
    atom: fc.oneof(
      { maxDepth: 2 },
      CHARACTER,
      inOrder(oneOf(...openers), joined(tie('pattern'), { minLength: 1, maxLength: 2 }, '|'), oneOf(')')),
    ),
    piece: fc.oneof(
      { weight: 4, arbitrary: inOrder(tie('atom'), COUNT) },
      { weight: 1, arbitrary: oneOf('^', '$', '\\b', '(?m)', '(?s)', ...others) },
    ),
    pattern: joined(tie('piece'), { minLength: 1, maxLength: 3 }),
  })).pattern;

export const shortText = joined(oneOf('a', 'a', 'b', ' ', 'é', '😀', '\n', '\r'), { maxLength: 6 });
