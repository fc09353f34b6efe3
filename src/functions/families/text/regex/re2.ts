// Writes a Java pattern for RE2, the engine's matcher, where the two mean the same.
import { complement, writeClass, type CharSet, intersection } from './char-sets.js';
import { canBeEmpty, charsIn, childrenOf, someNode, writeCount } from './syntax.js';
import type { Anchor, Regex, RegexNode } from './syntax.js';

export interface Re2Pattern {
  /** Needs no options. */
  readonly pattern: string;
  /** An RE2 pattern that finds the rare texts on which `pattern` may not act as Java's does. */
  readonly exceptions: string | undefined;
}

const MAX_COUNT = 1000;
// Well below the size at which RE2 refuses to compile.
const MAX_RANGES = 20_000;

const NOT_ASCII = '[^\\x00-\\x7f]';
const NOT_ASCII_BESIDE_WORD = `\\w${NOT_ASCII}|${NOT_ASCII}\\w`;
const ODD_LINES = '[\\r\\x{85}\\x{2028}\\x{2029}]';

const ANCHORS: Readonly<Record<Anchor, readonly [re2: string, exceptions?: string] | undefined>> = {
  start: ['\\A'],
  end: ['\\z'],
  lastMatch: undefined,
  lineStart: ['(?m:^)', `${ODD_LINES}|\\n\\z|\\A\\z`],
  lineEnd: ['(?m:$)', ODD_LINES],
  finalLineEnd: ['\\z', '[\\n\\r\\x{85}\\x{2028}\\x{2029}]\\z'],
  wordBoundary: ['\\b', NOT_ASCII],
  notWordBoundary: ['\\B', NOT_ASCII],
};

function isBeyondRe2(node: RegexNode): boolean {
  if (node.kind === 'anchor') return !ANCHORS[node.anchor];
  // The two disagree on whether a last, empty round of a loop counts.
  if (node.kind === 'repeat') return node.max > 1 && canBeEmpty(node.body);
  return node.kind === 'atomic' || node.kind === 'look' || node.kind === 'reference';
}

/** RE2 copies the body of a counted loop, and limits the copies. */
function isTooLarge(root: RegexNode): boolean {
  let ranges = 0;
  const exceeds = (node: RegexNode, copies: number): boolean => {
    if (node.kind === 'chars') ranges += node.set.length * copies;
    const count = node.kind === 'repeat' ? Math.max(1, node.max === Infinity ? node.min : node.max) : 1;
    return copies > MAX_COUNT || ranges > MAX_RANGES || childrenOf(node).some((part) => exceeds(part, copies * count));
  };
  return exceeds(root, 1);
}

const ASCII_WORD: CharSet = [
  [0x30, 0x39],
  [0x41, 0x5a],
  [0x5f, 0x5f],
  [0x61, 0x7a],
];

/** Whether each match of the node is some of the characters of `\w`. */
const isAsciiWord = (node: RegexNode | undefined) =>
  node !== undefined && !canBeEmpty(node) && intersection(charsIn(node), complement(ASCII_WORD)).length === 0;

/** As in `\bword\b`. One side of such a boundary is known, so only a character that touches a word can confuse RE2. */
function boundariesBesideWords(node: RegexNode): RegexNode[] {
  const parts = childrenOf(node);
  const isBeside = (part: RegexNode, i: number) =>
    part.kind === 'anchor' &&
    part.anchor === 'wordBoundary' &&
    (isAsciiWord(parts[i - 1]) || isAsciiWord(parts[i + 1]));
  return [...(node.kind === 'sequence' ? parts.filter(isBeside) : []), ...parts.flatMap(boundariesBesideWords)];
}

function character(codePoint: number): string {
  const plain = String.fromCodePoint(codePoint);
  return /\w/.test(plain) ? plain : `\\x{${codePoint.toString(16)}}`;
}

/**
 * Undefined when RE2 cannot do what the pattern asks.
 * @param captured The only groups that capture; RE2 numbers them from 1 in their order.
 */
export function toRe2({ root }: Pick<Regex, 'root'>, captured?: readonly number[]): Re2Pattern | undefined {
  if (someNode(root, isBeyondRe2) || isTooLarge(root)) return undefined;
  const exceptions = new Set<string>();
  const besideWords = new Set(boundariesBesideWords(root));
  const write = (node: RegexNode): string => {
    const parts = childrenOf(node).map(write);
    switch (node.kind) {
      case 'chars':
        return writeClass(node.set, character);
      case 'anchor': {
        const [anchor = '', exception] = ANCHORS[node.anchor] ?? [];
        if (exception) exceptions.add(besideWords.has(node) ? NOT_ASCII_BESIDE_WORD : exception);
        return anchor;
      }
      case 'choice':
        return `(?:${parts.join('|')})`;
      case 'group':
        return `(${!captured || captured.includes(node.index) ? '' : '?:'}${parts.join('')})`;
      case 'repeat':
        return `(?:${parts.join('')})${writeCount(node)}`;
      default:
        return parts.join('');
    }
  };
  return { pattern: write(root), exceptions: [...exceptions].join('|') || undefined };
}
