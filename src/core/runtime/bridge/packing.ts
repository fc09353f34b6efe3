// Copies data between threads in small parts. One structured clone would hold a thread for as long as the data is large,
// and cannot carry what must stay where it is, such as a function.
import { deserialize, serialize } from 'node:v8';
import { at } from '../../lists.js';

/** The members that one part carries. */
const PART_SIZE = 2000;

type Container = unknown[] | Map<unknown, unknown> | Set<unknown> | Record<string, unknown>;

const EMPTY = { array: () => [], map: () => new Map(), set: () => new Set(), record: () => ({}) };
type Shape = keyof typeof EMPTY;

/** An object's number in its message. At its first mention also its shape, its bytes, or what stands for it. */
type Mention = readonly [number, Shape?] | readonly [number, 'bytes' | 'foreign', unknown];

/** The number of a container, a key and a value, over and over. */
type Part = readonly [members: unknown[], isLast: boolean];

const SHAPES = new Map<unknown, Shape>([
  [Array.prototype, 'array'],
  [Map.prototype, 'map'],
  [Set.prototype, 'set'],
  [Object.prototype, 'record'],
]);

const uncopied = new WeakSet<object>();

/** For large data that the other thread only passes back. It gets a stand-in. */
export function withoutCopying<T extends object>(data: T): T {
  uncopied.add(data);
  return data;
}

const isObject = (value: unknown): value is object =>
  typeof value === 'function' || (typeof value === 'object' && value !== null);

const membersOf = (container: Container): Iterable<readonly [unknown, unknown]> =>
  Array.isArray(container) || container instanceof Map || container instanceof Set
    ? container.entries()
    : Object.entries(container);

/** `standIn` gives something that can be cloned for each object that is not plain data. An object that is met twice stays one. */
export function* pack(
  message: readonly unknown[],
  standIn: (value: object, holder: object) => unknown,
): Generator<Buffer> {
  const numbers = new Map<object, number>([[message, 0]]);
  const waiting: [number, Container][] = [[0, [...message]]];
  const mention = (value: unknown, holder: object): unknown => {
    if (!isObject(value)) return value;
    const number = numbers.get(value) ?? numbers.size;
    if (number < numbers.size) return [number];
    numbers.set(value, number);
    if (ArrayBuffer.isView(value)) return [number, 'bytes', value];
    const shape = SHAPES.get(Object.getPrototypeOf(value));
    if (!shape || uncopied.has(value)) return [number, 'foreign', standIn(value, holder)];
    waiting.push([number, value as Container]);
    return [number, shape];
  };
  let members: unknown[] = [];
  for (let next; (next = waiting.pop());) {
    const [number, container] = next;
    for (const [key, value] of membersOf(container)) {
      if (members.push(number, mention(key, container), mention(value, container)) < 3 * PART_SIZE) continue;
      yield serialize([members, false]);
      members = [];
    }
  }
  yield serialize([members, true]);
}

function put(container: Container, key: unknown, value: unknown): void {
  if (Array.isArray(container)) container.push(value);
  else if (container instanceof Map) container.set(key, value);
  else if (container instanceof Set) container.add(value);
  // An assignment would take the key `__proto__` for the prototype.
  else Object.defineProperty(container, String(key), { value, enumerable: true, writable: true, configurable: true });
}

export class Unpacker {
  private objects: unknown[] = [[]];

  constructor(private readonly restore: (standIn: unknown) => unknown) {}

  /** Gives the message once this is its last part. */
  take(part: Uint8Array): unknown[] | undefined {
    const [members, isLast] = deserialize(part) as Part;
    const { objects } = this;
    for (let i = 0; i < members.length; i += 3)
      put(objects[Number(members[i])] as Container, this.valueOf(members[i + 1]), this.valueOf(members[i + 2]));
    if (!isLast) return undefined;
    this.objects = [[]];
    return at(objects, 0) as unknown[];
  }

  private valueOf(member: unknown): unknown {
    if (!Array.isArray(member)) return member;
    const [number, kind, given] = member as unknown as Mention;
    if (kind)
      this.objects[number] = kind === 'bytes' ? given : kind === 'foreign' ? this.restore(given) : EMPTY[kind]();
    return this.objects[number];
  }
}
