// Writes a Java pattern as a JavaScript one, where the two mean the same.
import { LINE_TERMINATORS, single, writeClass } from './char-sets.js';
import {
  alwaysCaptures,
  canBeEmpty,
  groupsIn,
  lengthRange,
  someNode,
  writeCount,
  type Regex,
  type RegexNode,
} from './syntax.js';

// Well below the sizes at which V8 refuses to compile.
const [MAX_JAVA_LENGTH, MAX_LENGTH] = [2000, 100_000];

const WORD_BEFORE = String.raw`(?<=_|[\p{L}\p{Nd}]\p{Mn}{0,30})`;
const WORD_AFTER = String.raw`[_\p{L}\p{Nd}]|(?=\p{Mn})(?<=[\p{L}\p{Nd}]\p{Mn}{0,30})`;

/** Java's `\b`, which knows all letters and their accents. */
export const WORD_BOUNDARY = `(?:${WORD_BEFORE}(?!${WORD_AFTER})|(?!${WORD_BEFORE})(?=${WORD_AFTER}))`;

const character = (codePoint: number) => `\\u{${codePoint.toString(16)}}`;

function writeAnchor({ anchor, unixLines }: Extract<RegexNode, { kind: 'anchor' }>): string {
  const terminator = writeClass(unixLines ? single(10) : LINE_TERMINATORS, character);
  const [pair, outsidePair] = unixLines ? ['', ''] : ['\\r\\n|', '(?!(?<=\\r)\\n)'];
  return {
    start: '^',
    end: '$',
    lastMatch: '',
    lineStart: `(?<=^|${terminator})(?!$)${outsidePair}`,
    lineEnd: `(?=$|${terminator})${outsidePair}`,
    finalLineEnd: `(?=(?:${pair}${terminator})?$)${outsidePair}`,
    wordBoundary: WORD_BOUNDARY,
    notWordBoundary: `(?!${WORD_BOUNDARY})`,
  }[anchor];
}

/** `captured` has the groups that surely hold a text when `node` is reached. */
function differs(node: RegexNode, captured: readonly number[]): boolean {
  const surelyCaptured = (part: RegexNode) => groupsIn(part).filter((index) => alwaysCaptures(part, index));
  switch (node.kind) {
    case 'chars':
      return false;
    case 'anchor':
      return node.anchor === 'lastMatch';
    case 'atomic':
      return true;
    // In JavaScript a group that took no part matches the empty string.
    case 'reference':
      return node.fold !== undefined || !captured.includes(node.index);
    case 'group':
      return differs(node.body, captured);
    // JavaScript matches a look-behind from right to left.
    case 'look': {
      const isOrdered = (part: RegexNode) => part.kind === 'group' || part.kind === 'reference';
      if (node.behind && (someNode(node.body, isOrdered) || lengthRange(node.body)[1] === Infinity)) return true;
      return differs(node.body, captured);
    }
    // JavaScript refuses an empty round, and forgets the groups of the round before.
    case 'repeat': {
      const forgets = node.max > 1 && surelyCaptured(node.body).length < groupsIn(node.body).length;
      return forgets || canBeEmpty(node.body) || differs(node.body, captured);
    }
    case 'choice':
      return node.parts.some((part) => differs(part, captured));
    case 'sequence': {
      const known = [...captured];
      for (const part of node.parts) {
        if (differs(part, known)) return true;
        known.push(...surelyCaptured(part));
      }
      return false;
    }
  }
}

function write(node: RegexNode): string {
  switch (node.kind) {
    case 'chars':
      return writeClass(node.set, character);
    case 'anchor':
      return writeAnchor(node);
    case 'reference':
      return `\\${node.index}`;
    case 'sequence':
      return node.parts.map(write).join('');
    case 'choice':
      return `(?:${node.parts.map(write).join('|')})`;
    case 'group':
    case 'atomic':
      return `(${write(node.body)})`;
    case 'look':
      return `(?${node.behind ? '<' : ''}${node.negated ? '!' : '='}${write(node.body)})`;
    case 'repeat':
      return `(?:${write(node.body)})${writeCount(node)}`;
  }
}

/** A global expression with the same groups. Undefined when JavaScript's would match otherwise. */
export function toRegExp({ source, root }: Regex): RegExp | undefined {
  if (source.length > MAX_JAVA_LENGTH || differs(root, [])) return undefined;
  const written = write(root);
  return written.length > MAX_LENGTH ? undefined : new RegExp(written, 'gu');
}
