// Lets a worker use the main thread's objects as its own. Plain data is copied. Functions, promises, signals and instances
// of classes stay where they are, and the other thread gets a stand-in, which turns into the original if it is sent back.
//
// The worker waits for each call, and reads each property of an instance once. The main thread never waits: a function
// of the worker's gives it a promise, and an instance of the worker's shows it nothing.
import { Wire, type WireEnd } from './wire.js';

/** For the classes whose instances are copied after all. `pack` gives something to clone, or undefined for any other. */
export interface Copier {
  pack(value: object): unknown;
  unpack(packed: unknown): object;
}

type Kind = 'function' | 'promise' | 'signal' | 'instance';
type StandIn = readonly [Kind | 'yours', id: number] | readonly ['copy', packed: unknown];
type Outcome = readonly ['outcome', id: number, hasSucceeded: boolean, value: unknown];
type Request =
  | readonly ['call', id: number, target: number, args: readonly unknown[]]
  | readonly ['get', id: number, target: number, name: string];

/** The id of the function that the main thread offers from the start. */
const ROOT = 0;

/** Not a plain object, or it would be copied when it is sent back. */
class Borrowed {
  constructor(readonly id: number) {}
}

function kindOf(value: object): Kind {
  if (typeof value === 'function') return 'function';
  return value instanceof Promise ? 'promise' : value instanceof AbortSignal ? 'signal' : 'instance';
}

export class Bridge {
  private readonly wire: Wire<Request | Outcome>;
  /** This side's objects by id. A function is called on the object that it was found in. */
  private readonly lent = new Map<number, { readonly value: object; readonly holder?: object }>();
  private readonly lentIds = new Map<object, number>();
  private readonly borrowed = new Map<number, object>();
  private readonly borrowedIds = new WeakMap<object, number>();
  private readonly pending = new Map<number, (hasSucceeded: boolean, value: unknown) => void>();
  private lastId: number;
  private failure: Error | undefined;

  constructor(
    end: WireEnd,
    private readonly side: 'main' | 'worker',
    private readonly copier: Copier,
    root?: object,
  ) {
    // One side's ids are even, and the other's odd.
    this.lastId = side === 'main' ? ROOT : ROOT + 1;
    if (root) this.lent.set(ROOT, { value: root });
    this.wire = new Wire(end, {
      standIn: (value, holder) => this.standIn(value, holder),
      restore: (standIn) => this.restore(standIn as StandIn),
      receive: (message) => this.receive(message),
    });
  }

  /** For the worker: calls the function that the main thread's side was given. */
  callRoot(...args: unknown[]): unknown {
    return this.call(ROOT, args);
  }

  /** Calls that are under way, and all later ones, fail with `reason`. */
  close(reason: Error): void {
    this.failure ??= reason;
    this.wire.close();
    for (const settle of this.pending.values()) settle(false, reason);
    this.pending.clear();
  }

  private newId(): number {
    return (this.lastId += 2);
  }

  private standIn(value: object, holder: object): StandIn {
    const theirs = this.borrowedIds.get(value);
    if (theirs !== undefined) return ['yours', theirs];
    const packed = this.copier.pack(value);
    if (packed !== undefined) return ['copy', packed];
    const [kind, known] = [kindOf(value), this.lentIds.get(value)];
    const id = known ?? this.newId();
    // A promise is not kept, since it would keep its value.
    if (value instanceof Promise) this.answerWhenSettled(id, value);
    else if (known === undefined) {
      this.lent.set(id, { value, holder });
      // A function may be found in another object next time.
      if (kind !== 'function') this.lentIds.set(value, id);
      if (value instanceof AbortSignal) this.answerWhenSettled(id, abortOf(value));
    }
    return [kind, id];
  }

  private restore([kind, id]: StandIn): unknown {
    if (kind === 'copy') return this.copier.unpack(id);
    if (kind === 'yours') return this.lent.get(id)?.value;
    if (kind === 'promise') return this.outcomeOf(id);
    const standIn = this.borrowed.get(id) ?? this.borrow(kind, id);
    this.borrowed.set(id, standIn);
    this.borrowedIds.set(standIn, id);
    return standIn;
  }

  private borrow(kind: Exclude<Kind, 'promise'>, id: number): object {
    if (kind === 'function') return (...args: unknown[]) => this.call(id, args);
    if (kind === 'instance') return this.side === 'worker' ? this.instance(id) : new Borrowed(id);
    const controller = new AbortController();
    this.pending.set(id, (_, reason) => controller.abort(reason));
    return controller.signal;
  }

  private instance(id: number): object {
    const known = new Map<string, unknown>();
    const get = (target: object, name: string | symbol): unknown => {
      if (name === Symbol.iterator && get(target, 'next')) return () => this.borrowed.get(id);
      if (typeof name === 'symbol') return undefined;
      if (!known.has(name)) known.set(name, this.waitFor(['get', this.newId(), id, name]));
      return known.get(name);
    };
    return new Proxy(new Borrowed(id), { get, has: (target, name) => get(target, name) !== undefined });
  }

  private call(target: number, args: readonly unknown[]): unknown {
    const request: Request = ['call', this.newId(), target, args];
    if (this.side === 'worker') return this.waitFor(request);
    const outcome = this.outcomeOf(request[1]);
    this.wire.send(request);
    return outcome;
  }

  private waitFor(request: Request): unknown {
    if (this.failure) throw this.failure;
    const isAnswer = (reply: Request | Outcome): reply is Outcome => reply[0] === 'outcome' && reply[1] === request[1];
    const [, , hasSucceeded, value] = this.wire.exchange(request, isAnswer);
    if (hasSucceeded) return value;
    throw value;
  }

  private outcomeOf(id: number): Promise<unknown> {
    const outcome = new Promise((resolve, reject: (reason: unknown) => void) => {
      if (this.failure) reject(this.failure);
      else this.pending.set(id, (hasSucceeded, value) => (hasSucceeded ? resolve : reject)(value));
    });
    // The caller may take the function for one that gives nothing.
    outcome.catch(() => undefined);
    return outcome;
  }

  private answerWhenSettled(id: number, promise: Promise<unknown>): void {
    promise.then(
      (value) => this.wire.send(['outcome', id, true, value]),
      (error: unknown) => this.wire.send(['outcome', id, false, error]),
    );
  }

  private receive(message: Request | Outcome): void {
    const [kind, id] = message;
    if (kind === 'outcome') {
      this.pending.get(id)?.(message[2], message[3]);
      this.pending.delete(id);
      return;
    }
    const { value: target = {}, holder } = this.lent.get(message[2]) ?? {};
    try {
      const value: unknown =
        kind === 'get' ? memberOf(target, message[3]) : Reflect.apply(target as () => unknown, holder, message[3]);
      if (this.side === 'main') this.wire.send(['outcome', id, true, value]);
      else this.answerWhenSettled(id, Promise.resolve(value));
    } catch (error) {
      this.wire.send(['outcome', id, false, error]);
    }
  }
}

function memberOf(instance: object, name: string): unknown {
  const member: unknown = Reflect.get(instance, name);
  return typeof member === 'function' ? member.bind(instance) : member;
}

const abortOf = (signal: AbortSignal): Promise<unknown> =>
  new Promise((resolve) => {
    if (signal.aborted) resolve(signal.reason);
    else signal.addEventListener('abort', () => resolve(signal.reason), { once: true });
  });
