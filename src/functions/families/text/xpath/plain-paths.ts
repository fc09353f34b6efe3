// The XPath that most queries use, on a plain document: steps down by name, each with at most one simple predicate.
import { NAME, type PlainDocument, type PlainNode } from './plain-xml.js';

interface NodeTest {
  readonly kind: PlainNode['kind'];
  /** Absent for any name. */
  readonly name: string | undefined;
}

interface Step extends NodeTest {
  /** Follows `//`. */
  readonly isDeep: boolean;
  /** `[2]` or `[last()]` */
  readonly position: number | 'last' | undefined;
  /** `[@a = 'x']` or `[b = 'x']` */
  readonly condition: (NodeTest & { readonly value: string }) | undefined;
}

export type PlainPath = readonly Step[];

const TEST = `text\\(\\)|@?(?:${NAME}|\\*)`;
const STEP = new RegExp(`(//?|^)(${TEST})(?:\\[(?:(\\d+|last\\(\\))|(${TEST}) *= *('[^']*'|"[^"]*"))\\])?`, 'gy');

function nodeTest(written: string): NodeTest {
  if (written === 'text()') return { kind: 'text', name: undefined };
  const name = written.replace('@', '');
  return { kind: name === written ? 'element' : 'attribute', name: name === '*' ? undefined : name };
}

/** Undefined for any other expression. */
export function parsePlainPath(source: string): PlainPath | undefined {
  const steps = [...source.matchAll(STEP)];
  if (source === '' || steps.map(([step]) => step).join('') !== source) return undefined;
  return steps.map(([, slashes, test = '', position, tested, quoted = '']) => ({
    ...nodeTest(test),
    isDeep: slashes === '//',
    position: position === 'last()' ? 'last' : position === undefined ? undefined : Number(position),
    condition: tested === undefined ? undefined : { ...nodeTest(tested), value: quoted.slice(1, -1) },
  }));
}

const endOf = (document: PlainDocument, index: number) => document[index]?.end ?? 0;

function childrenOf(document: PlainDocument, parent: number, { kind, name }: NodeTest): number[] {
  const children: number[] = [];
  for (let index = parent + 1; index < endOf(document, parent); index = endOf(document, index)) {
    const node = document[index];
    if (node?.kind === kind && (name === undefined || node.name === name)) children.push(index);
  }
  return children;
}

export function stringValue(document: PlainDocument, index: number): string {
  let text = document[index]?.value ?? '';
  for (let inner = index + 1; inner < endOf(document, index); inner++) {
    const node = document[inner];
    if (node?.kind === 'text') text += node.value ?? '';
  }
  return text;
}

function withDescendants(document: PlainDocument, parents: readonly number[]): number[] {
  const all: number[] = [];
  let next = 0;
  for (const parent of parents) {
    for (next = Math.max(next, parent); next < endOf(document, parent); next++) all.push(next);
  }
  return all;
}

function takeStep(document: PlainDocument, parents: readonly number[], step: Step): number[] {
  const { position, condition } = step;
  const isWanted = (child: number, i: number, siblings: readonly number[]) =>
    condition
      ? childrenOf(document, child, condition).some((tested) => stringValue(document, tested) === condition.value)
      : position === undefined || i + 1 === (position === 'last' ? siblings.length : position);
  const found: number[] = [];
  for (const parent of step.isDeep ? withDescendants(document, parents) : parents) {
    childrenOf(document, parent, step).forEach((child, i, all) => isWanted(child, i, all) && found.push(child));
  }
  return parents.length > 1 || step.isDeep ? found.sort((a, b) => a - b) : found;
}

/** The positions of the nodes that the path selects, in document order. */
export const selectPlain = (document: PlainDocument, path: PlainPath): number[] =>
  path.reduce((parents, step) => takeStep(document, parents, step), [0]);
