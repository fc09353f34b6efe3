// The entry point of a thread for large statements. It takes one at a time.
import { mkdir } from 'node:fs/promises';
import { parentPort } from 'node:worker_threads';
import { Workload } from '../../compiler/workload.js';
import { Bridge } from '../../core/runtime/bridge/bridge.js';
import type { WireEnd } from '../../core/runtime/bridge/wire.js';
import type { WorkerReply } from '../../core/runtime/worker-pool.js';
import { redactText, secretsIn } from '../../core/settings/redaction.js';
import { startEngine } from '../../engine/start.js';
import type { ExecutionEngine } from '../../spi/engine.js';
import { compileLarge } from '../compile.js';
import { Activity } from '../execution/activity.js';
import { SessionState } from '../session-state.js';
import { COPIER, type Assignment, type Compiled, type Guest } from './protocol.js';

const REPORT_EVERY_MS = 200;

/** One statement's time in this thread. */
class Stay {
  private engine: ExecutionEngine | undefined;
  private report: (() => Promise<void>) | undefined;
  private reporting: Promise<void> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;

  async compile({ source, context, copy, scratchDirectory, report }: Assignment): Promise<Compiled> {
    const session = SessionState.of(copy);
    await mkdir(scratchDirectory);
    const { fileStore } = context;
    const engine = (this.engine = await startEngine({ scratchDirectory, settings: session.serverSettings, fileStore }));
    const secrets = secretsIn(source.text);
    const redact = (text: string) => redactText(text, secrets);
    const activity = new Activity(redact);
    this.report = async () =>
      engine.leaveMemory?.(await report(activity.report(), (await engine.memoryInUse?.()) ?? 0));
    await this.reportNow();
    this.timer = setInterval(() => void this.reportNow(), REPORT_EVERY_MS);
    const compiled = await compileLarge(source, {
      ...context,
      engine,
      activity,
      session,
      workload: new Workload(),
      watchProgress: activity.watchProgress,
      log: (level, message) => context.log(level, redact(message)),
    });
    if ('statement' in compiled) return compiled;
    const stop = (error: unknown) => {
      activity.stop();
      throw error;
    };
    // The metrics take a statement's scans from its steps as soon as it has run.
    const run = () =>
      compiled
        .run()
        .catch(stop)
        .finally(() => this.reportNow());
    return { ...compiled, run };
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.reportNow();
    await this.engine?.close();
  }

  /** One that fails, as when the engine cannot yet give up memory, is made good by the next. */
  private reportNow(): Promise<void> {
    return (this.reporting = this.reporting.then(this.report).catch(() => undefined));
  }
}

const send = (reply: WorkerReply<undefined>) => parentPort?.postMessage(reply);

parentPort?.on('message', (end: WireEnd) => {
  const [bridge, stay] = [new Bridge(end, 'worker', COPIER), new Stay()];
  const leave = () => {
    bridge.close(new Error('The statement has ended'));
    send({ result: undefined });
  };
  const guest: Guest = { compile: (assignment) => stay.compile(assignment), close: () => stay.close().finally(leave) };
  bridge.callRoot(guest);
});
send('ready');
