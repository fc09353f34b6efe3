// A parsed Java pattern. The parser has applied the flags, so a node means the same wherever it stands.
import { ANY, sizeOf, union, type CharSet } from './char-sets.js';

export type Anchor =
  | 'start'
  | 'end'
  | 'lastMatch'
  | 'lineStart'
  | 'lineEnd'
  /** At the end, or before a line terminator that ends the text. */
  | 'finalLineEnd'
  | 'wordBoundary'
  | 'notWordBoundary';

export type RegexNode =
  | { readonly kind: 'chars'; readonly set: CharSet }
  | { readonly kind: 'anchor'; readonly anchor: Anchor; readonly unixLines?: boolean }
  | { readonly kind: 'sequence' | 'choice'; readonly parts: readonly RegexNode[] }
  | { readonly kind: 'group'; readonly body: RegexNode; readonly index: number }
  | { readonly kind: 'atomic'; readonly body: RegexNode }
  | { readonly kind: 'look'; readonly body: RegexNode; readonly behind: boolean; readonly negated: boolean }
  | Reference
  | Repeat;

export interface Reference {
  readonly kind: 'reference';
  readonly index: number;
  readonly fold: 'ascii' | 'unicode' | undefined;
  /** Of its group's text. */
  readonly minLength: number;
}

export interface Repeat {
  readonly kind: 'repeat';
  readonly body: RegexNode;
  readonly min: number;
  readonly max: number;
  readonly lazy: boolean;
}

export interface Regex {
  readonly source: string;
  readonly root: RegexNode;
  readonly groupCount: number;
  readonly groupNames: ReadonlyMap<string, number>;
}

export const childrenOf = (node: RegexNode): readonly RegexNode[] =>
  'parts' in node ? node.parts : 'body' in node ? [node.body] : [];

export const sequence = (...parts: RegexNode[]): RegexNode => ({ kind: 'sequence', parts });

export const charsIn = (node: RegexNode): CharSet =>
  node.kind === 'chars' ? node.set : union(childrenOf(node).map(charsIn));

export const someNode = (node: RegexNode, test: (node: RegexNode) => boolean): boolean =>
  test(node) || childrenOf(node).some((child) => someNode(child, test));

/** The fewest and the most code points that a match can have. */
export function lengthRange(node: RegexNode): readonly [min: number, max: number] {
  switch (node.kind) {
    case 'chars':
      return [1, 1];
    case 'anchor':
    case 'look':
      return [0, 0];
    case 'reference':
      return [node.minLength, Infinity];
    case 'group':
    case 'atomic':
      return lengthRange(node.body);
    case 'repeat': {
      const [min, max] = lengthRange(node.body);
      return [min * node.min, max && node.max && max * node.max];
    }
    case 'sequence':
      return node.parts.map(lengthRange).reduce((a, b) => [a[0] + b[0], a[1] + b[1]], [0, 0]);
    case 'choice':
      return node.parts.map(lengthRange).reduce((a, b) => [Math.min(a[0], b[0]), Math.max(a[1], b[1])]);
  }
}

export const canBeEmpty = (node: RegexNode): boolean => lengthRange(node)[0] === 0;

export const writeCount = ({ min, max, lazy }: Repeat): string =>
  `{${min},${max === Infinity ? '' : max}}${lazy ? '?' : ''}`;

export const groupsIn = (node: RegexNode): number[] =>
  (node.kind === 'group' ? [node.index] : []).concat(childrenOf(node).flatMap(groupsIn));

/** The node without the sequences of one part around it. */
export function unwrapped(node: RegexNode): RegexNode {
  const [only, other] = node.kind === 'sequence' ? node.parts : [];
  return only && !other ? unwrapped(only) : node;
}

export function startsAtStart(node: RegexNode): boolean {
  const first = node.kind === 'sequence' ? node.parts[0] : undefined;
  return first?.kind === 'anchor' && first.anchor === 'start';
}

/** The characters that matching `node` can take first, if `next` has those of what follows it. */
export function firstChars(node: RegexNode, next: CharSet): CharSet {
  switch (node.kind) {
    case 'chars':
      return node.set;
    case 'anchor':
      return next;
    case 'reference':
      return ANY;
    case 'group':
    case 'atomic':
      return firstChars(node.body, next);
    case 'look':
      return node.behind ? next : union([firstChars(node.body, []), next]);
    case 'repeat':
      return union([firstChars(node.body, next), node.min === 0 ? next : []]);
    case 'sequence':
      return node.parts.reduceRight((rest, part) => firstChars(part, rest), next);
    case 'choice':
      return union(node.parts.map((part) => firstChars(part, next)));
  }
}

/** The characters of a pattern that is one class with at most `limit` of them. */
export function membersOf(node: RegexNode, limit: number): string[] | undefined {
  const only = unwrapped(node);
  if (only.kind !== 'chars' || sizeOf(only.set) > limit) return undefined;
  return only.set.flatMap(([first, last]) =>
    Array.from({ length: last - first + 1 }, (_, i) => String.fromCodePoint(first + i)),
  );
}

/** Whether the group takes part in every match of `node`. */
export function alwaysCaptures(node: RegexNode, index: number): boolean {
  if (index === 0 || (node.kind === 'group' && node.index === index)) return true;
  if (node.kind === 'choice' || node.kind === 'look' || (node.kind === 'repeat' && node.min === 0)) return false;
  return childrenOf(node).some((child) => alwaysCaptures(child, index));
}

/** The one text that `node` matches, if it is that plain. */
export function literalOf(node: RegexNode): string | undefined {
  if (node.kind === 'chars') {
    const [range, other] = node.set;
    return range && !other && range[0] === range[1] ? String.fromCodePoint(range[0]) : undefined;
  }
  const parts = node.kind === 'sequence' ? node.parts.map(literalOf) : [undefined];
  return parts.includes(undefined) ? undefined : parts.join('');
}
