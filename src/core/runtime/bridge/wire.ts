// Messages of any size between two threads, in order, and in slices between which the event loop runs.
import { performance } from 'node:perf_hooks';
import { MessageChannel, receiveMessageOnPort, type MessagePort } from 'node:worker_threads';
import { pack, Unpacker } from './packing.js';

const SLICE_MS = 2;

export interface WireEnd {
  readonly port: MessagePort;
  /** Counts the parts that either end has sent, for a thread that waits without its event loop. */
  readonly bell: Int32Array;
}

export function wireEnds(): [WireEnd, WireEnd] {
  const [{ port1, port2 }, bell] = [new MessageChannel(), new Int32Array(new SharedArrayBuffer(4))];
  return [
    { port: port1, bell },
    { port: port2, bell },
  ];
}

export interface WireOwner<Message> {
  readonly standIn: Parameters<typeof pack>[1];
  readonly restore: (standIn: unknown) => unknown;
  readonly receive: (message: Message) => void;
}

export class Wire<Message extends readonly unknown[]> {
  private readonly unsent: Generator<Buffer>[] = [];
  private readonly unread: Uint8Array[] = [];
  /** Those that came while the thread waited for another. */
  private readonly early: Message[] = [];
  private readonly unpacker: Unpacker;
  private isScheduled = false;

  constructor(
    private readonly end: WireEnd,
    private readonly owner: WireOwner<Message>,
  ) {
    this.unpacker = new Unpacker(owner.restore);
    end.port.on('message', (part: Uint8Array) => {
      this.unread.push(part);
      if (!this.isScheduled) this.work();
    });
  }

  send(message: Message): void {
    this.unsent.push(pack(message, this.owner.standIn));
    this.sendUntil(performance.now() + SLICE_MS);
  }

  /** Sends a message and holds the thread until its answer is there. */
  exchange<Answer extends Message>(message: Message, isAnswer: (reply: Message) => reply is Answer): Answer {
    const { port, bell } = this.end;
    this.send(message);
    this.sendUntil(Infinity);
    for (;;) {
      const rung = Atomics.load(bell, 0);
      const part = this.unread.shift() ?? (receiveMessageOnPort(port)?.message as Uint8Array | undefined);
      if (!part) Atomics.wait(bell, 0, rung);
      const reply = part && this.messageOf(part);
      if (!reply) continue;
      if (isAnswer(reply)) return reply;
      this.early.push(reply);
      this.schedule();
    }
  }

  close(): void {
    this.end.port.close();
  }

  private messageOf(part: Uint8Array): Message | undefined {
    return this.unpacker.take(part) as Message | undefined;
  }

  private sendUntil(deadline: number): void {
    const { port, bell } = this.end;
    for (let parts; (parts = this.unsent[0]);) {
      if (performance.now() > deadline) return this.schedule();
      const part = parts.next();
      if (part.done) this.unsent.shift();
      else port.postMessage(part.value);
      Atomics.add(bell, 0, 1);
      Atomics.notify(bell, 0);
    }
  }

  private work(): void {
    const deadline = performance.now() + SLICE_MS;
    this.isScheduled = false;
    this.sendUntil(deadline);
    while (this.early.length + this.unread.length > 0) {
      if (performance.now() > deadline) return this.schedule();
      const part = this.early.length > 0 ? undefined : this.unread.shift();
      const message = part ? this.messageOf(part) : this.early.shift();
      if (message) this.owner.receive(message);
    }
  }

  private schedule(): void {
    if (!this.isScheduled) setImmediate(() => this.work());
    this.isScheduled = true;
  }
}
