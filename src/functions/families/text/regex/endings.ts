// Rewrites the ends of a pattern into forms that mean the same and that run faster.
import { complement, has, intersection, LINE_TERMINATORS, single, type CharSet } from './char-sets.js';
import {
  canBeEmpty,
  charsIn,
  childrenOf,
  sequence,
  someNode,
  unwrapped,
  type Regex,
  type RegexNode,
} from './syntax.js';

const [LF, CR] = [0x0a, 0x0d];

const chars = (set: CharSet): RegexNode => ({ kind: 'chars', set });

const lastTwo = (root: RegexNode) => (root.kind === 'sequence' ? root.parts.slice(-2) : []);

/**
 * For a search that only asks whether there is a match: a last `$` as the line end that it allows. That would be wrong
 * only after a carriage return, since Java's does not match in the middle of CR LF.
 */
export function withFinalLineEnd(root: RegexNode): RegexNode {
  const [before, last] = lastTwo(root);
  if (!before || last?.kind !== 'anchor' || last.anchor !== 'finalLineEnd' || last.unixLines) return root;
  if (canBeEmpty(before) || has(charsIn(before), CR)) return root;
  const ends = [sequence(chars(single(CR)), chars(single(LF))), chars(LINE_TERMINATORS), sequence()];
  return sequence(...childrenOf(root).slice(0, -1), { kind: 'choice', parts: ends }, { kind: 'anchor', anchor: 'end' });
}

function isOptional(node: RegexNode): boolean {
  const part = unwrapped(node);
  return part.kind === 'group' ? isOptional(part.body) : part.kind === 'repeat' && part.min === 0;
}

/** For a search that only asks whether there is a match: `.*a.*` as `a`. Each such end multiplies the backtracking. */
export function withoutOptionalEnds(regex: Regex): Regex {
  const { root } = regex;
  if (root.kind !== 'sequence' || someNode(root, ({ kind }) => kind === 'reference')) return regex;
  const needed = root.parts.map((part) => !isOptional(part));
  const [first, last] = [needed.indexOf(true), needed.lastIndexOf(true)];
  return first < 0 ? regex : { ...regex, root: sequence(...root.parts.slice(first, last + 1)) };
}

/** A lazy loop over a class, as a greedy one that takes no character of `stop` once it has its minimum. */
function upTo(node: RegexNode, stop: CharSet): RegexNode | undefined {
  const loop = unwrapped(node);
  if (loop.kind === 'group') {
    const body = upTo(loop.body, stop);
    return body && { ...loop, body };
  }
  if (loop.kind !== 'repeat' || !loop.lazy || loop.max < Infinity || loop.body.kind !== 'chars') return undefined;
  const rest = { ...loop, body: chars(intersection(loop.body.set, complement(stop))), min: 0, lazy: false };
  return loop.min === 0 ? rest : sequence({ ...loop, max: loop.min, lazy: false }, rest);
}

/** `"(.*?)"` as `"([^"]*)"`, whose groups RE2 finds without backtracking. */
export function withGreedyEnd(root: RegexNode): RegexNode {
  const [before, last] = lastTwo(root);
  const greedy = before && last?.kind === 'chars' ? upTo(before, last.set) : undefined;
  return greedy && last ? sequence(...childrenOf(root).slice(0, -2), greedy, last) : root;
}
