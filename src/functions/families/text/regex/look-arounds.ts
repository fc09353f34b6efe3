// Rewrites look-arounds as what RE2 has: a narrower class, or at the ends of a pattern, text that the match takes in.
import { complement, intersection, sizeOf, type CharSet } from './char-sets.js';
import {
  canBeEmpty,
  charsIn,
  childrenOf,
  firstChars,
  groupsIn,
  lengthRange,
  startsAtStart,
  unwrapped,
  sequence,
} from './syntax.js';
import type { Regex, RegexNode } from './syntax.js';

type Look = Extract<RegexNode, { kind: 'look' }>;

/** A pattern whose match is the original one, as the group 0, between the groups `BEFORE` and `AFTER`. */
export interface Widened {
  readonly root: RegexNode;
  /** Whether its first match holds the first of the original. Otherwise it tells only whether there is one. */
  readonly findsFirst: boolean;
  /** Whether its matches hold all those of the original, because no two of them can overlap. */
  readonly findsAll: boolean;
}

export const [BEFORE, AFTER] = [-1, Infinity];

const START: RegexNode = { kind: 'anchor', anchor: 'start' };

const overlap = (a: CharSet, b: CharSet) => intersection(a, b).length > 0;
const isWithin = (a: CharSet, b: CharSet) => sizeOf(intersection(a, b)) === sizeOf(a);

/** The same as `look` and then `next`, if the look-ahead is at one character and `next` starts with a class. */
function narrowed(look: RegexNode | undefined, next: RegexNode): RegexNode | undefined {
  if (look?.kind !== 'look' || look.behind) return undefined;
  const seen = unwrapped(look.body);
  const first = next.kind === 'repeat' && next.min > 0 ? next.body : next;
  if (seen.kind !== 'chars' || first.kind !== 'chars') return undefined;
  const one: RegexNode = {
    kind: 'chars',
    set: intersection(first.set, look.negated ? complement(seen.set) : seen.set),
  };
  return next.kind === 'repeat' ? sequence(one, { ...next, min: next.min - 1, max: next.max - 1 }) : one;
}

/** `(?!0)\d+` becomes `[1-9]\d*`. */
export function withNarrowedClasses(node: RegexNode): RegexNode {
  if ('body' in node) return { ...node, body: withNarrowedClasses(node.body) };
  if (!('parts' in node)) return node;
  const parts: RegexNode[] = [];
  for (const part of node.parts.map(withNarrowedClasses)) {
    const merged = node.kind === 'sequence' ? narrowed(parts.at(-1), part) : undefined;
    if (merged) parts.pop();
    parts.push(merged ?? part);
  }
  return { ...node, parts };
}

/** The text that stands where the look-around holds. The look-around itself if that cannot be told. */
function contextOf(look: Look): RegexNode {
  if (!look.negated) return look.body;
  const body = unwrapped(look.body);
  if (body.kind !== 'chars') return look;
  const edge: RegexNode = look.behind ? START : { kind: 'anchor', anchor: 'end' };
  return { kind: 'choice', parts: [edge, { kind: 'chars', set: complement(body.set) }] };
}

/** A match of `[abc]+` stops at a character outside the class, so no such context can reach back into it. */
function takesWholeRuns(core: RegexNode, context: CharSet): boolean {
  const run = unwrapped(core);
  if (run.kind !== 'repeat' || run.lazy || run.max !== Infinity) return false;
  const body = unwrapped(run.body);
  return body.kind === 'chars' && isWithin(context, body.set);
}

/** Undefined when the pattern has no look-around at an end, or one with a group. */
export function widened({ root }: Regex): Widened | undefined {
  const parts = root.kind === 'sequence' ? [...root.parts] : [];
  const [first, last] = [parts.at(0), parts.at(-1)];
  const behind = first?.kind === 'look' && first.behind ? first : undefined;
  const ahead = last?.kind === 'look' && !last.behind ? last : undefined;
  if (!behind && !ahead) return undefined;
  const before = behind ? contextOf(behind) : sequence();
  const after = ahead ? contextOf(ahead) : sequence();
  if (groupsIn(sequence(before, after)).length > 0) return undefined;
  const core = sequence(...parts.slice(behind ? 1 : 0, ahead ? -1 : undefined));
  const group = (index: number, body: RegexNode): RegexNode => ({ kind: 'group', index, body });
  const whole = sequence(group(BEFORE, before), group(0, core), group(AFTER, after));
  const [shortest, longest] = lengthRange(behind?.body ?? before);
  const reachesBack = overlap(charsIn(before), charsIn(core)) && (ahead || !takesWholeRuns(core, charsIn(before)));
  const reachesOn = overlap(charsIn(after), firstChars(whole, []));
  return {
    root: whole,
    findsFirst: shortest === longest,
    findsAll: shortest === longest && !canBeEmpty(core) && !reachesBack && !reachesOn,
  };
}

/** The pattern is found exactly when each of these is, or is not if negated. `^(?=a)(?!b)c` makes three. */
export function conditionsOf(regex: Regex): { readonly root: RegexNode; readonly negated: boolean }[] {
  const { root } = regex;
  const rest = startsAtStart(root) ? childrenOf(root).slice(1) : [];
  const looks: Look[] = [];
  for (const part of rest) {
    if (part.kind !== 'look' || part.behind) break;
    looks.push(part);
  }
  const remainder = looks.length > 0 ? sequence(START, ...rest.slice(looks.length)) : root;
  return [
    ...looks.map(({ body, negated }) => ({ root: sequence(START, body), negated })),
    { root: widened({ ...regex, root: remainder })?.root ?? remainder, negated: false },
  ];
}
