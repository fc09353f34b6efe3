// How long a plain backtracking matcher can take on a pattern, whatever the text.
import { intersection, sizeOf, union, type CharSet } from './char-sets.js';
import { canBeEmpty, firstChars, startsAtStart, type RegexNode, type Repeat } from './syntax.js';

interface Cost {
  readonly steps: number;
  /** How many matches from one position can go on. One that the next character refutes does not count. */
  readonly ways: number;
}

const sum = (numbers: readonly number[]) => numbers.reduce((a, b) => a + b, 0);

function choiceCost(parts: readonly RegexNode[], next: CharSet, length: number): Cost {
  const costs = parts.map((part) => costOf(part, next, length));
  const firsts = parts.map((part) => firstChars(part, next));
  const isDecided = sizeOf(union(firsts)) === sum(firsts.map(sizeOf)) && parts.filter(canBeEmpty).length < 2;
  const ways = costs.map((cost) => cost.ways);
  return { steps: sum(costs.map((cost) => cost.steps)), ways: isDecided ? Math.max(...ways) : sum(ways) };
}

function repeatCost({ body, min, max }: Repeat, next: CharSet, length: number): Cost {
  const first = firstChars(body, []);
  const round = costOf(body, max > 1 ? union([first, next]) : next, length);
  const rounds = Math.max(min, Math.min(max, length));
  const paths = round.ways ** rounds;
  const stops = intersection(first, next).length === 0 && !canBeEmpty(body) ? 1 : rounds - min + 1;
  return { steps: paths * rounds * round.steps, ways: paths * stops };
}

/** `next` has the characters that can come after `node` in a match. */
function costOf(node: RegexNode, next: CharSet, length: number): Cost {
  switch (node.kind) {
    case 'chars':
    case 'anchor':
      return { steps: 1, ways: 1 };
    case 'reference':
      return { steps: length, ways: 1 };
    case 'group':
      return costOf(node.body, next, length);
    case 'atomic':
    case 'look':
      return { steps: costOf(node.body, [], length).steps, ways: 1 };
    case 'choice':
      return choiceCost(node.parts, next, length);
    case 'repeat':
      return repeatCost(node, next, length);
    case 'sequence':
      return node.parts.reduceRight(
        (rest, part) => {
          const { steps, ways } = costOf(part, rest.next, length);
          return { steps: steps + ways * rest.steps, ways: ways * rest.ways, next: firstChars(part, rest.next) };
        },
        { steps: 0, ways: 1, next },
      );
  }
}

/** The most steps that finding every match in a text of this length takes, up to a factor of the pattern's size. */
export function worstSteps(root: RegexNode, length: number): number {
  const { steps, ways } = costOf(root, [], length);
  return (steps + ways) * (startsAtStart(root) ? 1 : length + 1);
}
