// Compiles a pattern to a graph of steps for the backtracking matcher.
import type { CharSet } from './char-sets.js';
import { canBeEmpty, firstChars, lengthRange, someNode, type Regex, type RegexNode, type Repeat } from './syntax.js';

type NodeOf<Kind> = Extract<RegexNode, { kind: Kind }>;

/** Slots hold the bounds of each group, and then the working values of groups and loops. */
export type Step =
  | { readonly op: 'accept' }
  | { readonly op: 'chars'; readonly set: CharSet; readonly next: Step }
  | { readonly op: 'anchor'; readonly node: NodeOf<'anchor'>; readonly next: Step }
  | { readonly op: 'reference'; readonly node: NodeOf<'reference'>; readonly next: Step }
  | { readonly op: 'fork'; readonly next: Step; readonly otherwise: Step }
  | { readonly op: 'mark' | 'enterLoop' | 'countRound' | 'reach'; readonly slot: number; readonly next: Step }
  | { readonly op: 'capture'; readonly slot: number; readonly index: number; readonly next: Step }
  | { readonly op: 'atomic'; readonly body: Step; readonly next: Step }
  | Look
  | Loop;

export interface Look {
  readonly op: 'look';
  readonly body: Step;
  readonly negated: boolean;
  /** How many code points back the body may start. */
  readonly distance: readonly [min: number, max: number];
  readonly slot: number;
  readonly next: Step;
}

/** `slot` counts the rounds, and the one after it holds where the last began. */
export interface Loop {
  readonly op: 'loop';
  /** What happens from here depends on the position alone, so no position needs a second try. */
  readonly isMemoryless: boolean;
  readonly node: Repeat;
  readonly slot: number;
  body: Step;
  readonly next: Step;
}

export interface Program {
  readonly start: Step;
  readonly slotCount: number;
  /** Every match starts with one of these. Absent when a match can be empty. */
  readonly first: CharSet | undefined;
}

const ACCEPT: Step = { op: 'accept' };

export function compile({ root, groupCount }: Regex): Program {
  let slotCount = 2 * (groupCount + 1);
  const link = (node: RegexNode, next: Step, isMemoryless = false): Step => {
    switch (node.kind) {
      case 'chars':
        return { op: 'chars', set: node.set, next };
      case 'anchor':
        return { op: 'anchor', node, next };
      case 'reference':
        // A reference to a group that doesn't exist is legal, and matches nothing.
        return node.index > groupCount ? { op: 'chars', set: [], next } : { op: 'reference', node, next };
      case 'sequence':
        return node.parts.reduceRight((rest, part) => link(part, rest, isMemoryless), next);
      case 'choice':
        return node.parts
          .map((part) => link(part, next, isMemoryless))
          .reduceRight((otherwise, first) => ({ op: 'fork', next: first, otherwise }));
      case 'group': {
        const slot = slotCount++;
        const capture: Step = { op: 'capture', slot, index: node.index, next };
        return { op: 'mark', slot, next: link(node.body, capture, isMemoryless) };
      }
      case 'atomic':
        return { op: 'atomic', body: link(node.body, ACCEPT), next };
      case 'look': {
        const slot = slotCount++;
        const body = link(node.body, node.behind ? { op: 'reach', slot, next: ACCEPT } : ACCEPT);
        const distance = node.behind ? lengthRange(node.body) : ([0, 0] as const);
        return { op: 'look', body, negated: node.negated, distance, slot, next };
      }
      case 'repeat': {
        const slot = (slotCount += 2) - 2;
        const isUncounted = node.min <= 1 && node.max === Infinity && !canBeEmpty(node.body);
        const loop: Loop = { op: 'loop', isMemoryless: isMemoryless && isUncounted, node, slot, body: ACCEPT, next };
        const body = link(node.body, loop, loop.isMemoryless || (isMemoryless && node.max === 1));
        loop.body = { op: 'countRound', slot, next: body };
        return { op: 'enterLoop', slot, next: loop };
      }
    }
  };
  const start = link(root, ACCEPT, !someNode(root, (node) => node.kind === 'reference'));
  return { start, slotCount, first: canBeEmpty(root) ? undefined : firstChars(root, []) };
}
