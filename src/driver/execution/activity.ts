// What a statement has done so far, for progress bars and the web UI. It holds text and numbers, never a plan.
import { setImmediate } from 'node:timers/promises';
import { explainPlan } from '../../compiler/explain.js';
import { messageOf } from '../../core/errors.js';
import { fullName } from '../../core/names.js';
import { shortened } from '../../core/shortened.js';
import type { ProgressGauge } from '../../spi/engine.js';
import { scansOf } from '../../spi/plan-traversal.js';
import type { Plan } from '../../spi/plan.js';
import type { Amounts } from '../../spi/scan.js';

const MAX_KEPT_STEPS = 20;
const MAX_PLAN_LINES = 200;
const MAX_LINE_LENGTH = 500;
// An engine's estimate reaches its end before the work does.
const NEARLY_DONE = 0.99;

export interface ScanFacts {
  /** `database.table` */
  readonly table: string;
  readonly kept: Amounts;
  readonly total: Amounts;
}

/** One plan that the engine runs for a statement. */
export interface Step {
  readonly name: string;
  readonly state: 'pending' | 'running' | 'done' | 'stopped';
  /** From 0 to 1. It never falls. */
  readonly progress: number;
  /** The lines of EXPLAIN, cut short when there are many. */
  readonly plan: readonly string[];
  readonly scans: readonly ScanFacts[];
}

export interface ActivityReport {
  /** The latest ones and the expected ones. */
  readonly steps: readonly Step[];
  /** Of the whole statement, from 0 to just below 1. It never falls. */
  readonly progress: number;
}

interface BegunStep extends Step {
  state: Step['state'];
  progress: number;
  plan: Step['plan'];
  gauge?: ProgressGauge | undefined;
  /** The stretch of the statement's progress that the step covers. */
  readonly from: number;
  readonly share: number;
}

function progressOf(step: BegunStep): number {
  step.progress = Math.max(step.progress, Math.min(step.gauge?.() ?? 0, NEARLY_DONE));
  return step.state === 'done' ? 1 : step.progress;
}

function planLines(plan: Plan, redact: (text: string) => string): string[] {
  const lines = explainPlan(plan);
  const kept = lines.slice(0, MAX_PLAN_LINES).map((line) => shortened(redact(line), MAX_LINE_LENGTH));
  return lines.length > kept.length ? [...kept, `… ${lines.length - kept.length} more lines`] : kept;
}

const scanFacts = (plan: Plan): ScanFacts[] =>
  scansOf(plan).flatMap(({ table, planned }) =>
    planned ? [{ table: fullName(table.table), kept: planned.kept, total: planned.total }] : [],
  );

export class Activity {
  private readonly begun: BegunStep[] = [];
  private readonly pending: string[] = [];
  private stepCount = 0;
  /** Of a statement that runs on another thread. */
  private mirrored: ActivityReport | undefined;
  private isStopped = false;

  constructor(private readonly redact: (text: string) => string) {}

  /** Says that the next step is really these, so that progress counts the ones to come. */
  expectSteps(...names: string[]): void {
    this.pending.splice(0, 1, ...names);
  }

  /** Says that this step comes before the next one. */
  insertStep(name: string): void {
    this.pending.splice(0, 1, name, this.pending[0] ?? `Stage ${this.stepCount + 2}`);
  }

  /** Returns the call that ends the step, which is safe to repeat. */
  beginStep(plan: Plan): () => void {
    const previous = this.begun.at(-1);
    const from = previous ? previous.from + previous.share : 0;
    // Any number of steps may follow one that was not announced, so it takes half of what is left.
    const share = (1 - from) / (this.pending.length || 2);
    this.stepCount++;
    const step: BegunStep = {
      name: this.pending.shift() ?? `Stage ${this.stepCount}`,
      from,
      share,
      state: 'running',
      progress: 0,
      plan: [],
      scans: scanFacts(plan),
    };
    // By then the engine has the statement, and this thread has time.
    setImmediate()
      .then(() => (step.plan = planLines(plan, this.redact)))
      .catch((error: unknown) => (step.plan = [this.redact(messageOf(error))]));
    if (this.begun.push(step) > MAX_KEPT_STEPS) this.begun.shift();
    return () => {
      if (step.state === 'running') step.state = 'done';
      step.gauge = undefined;
    };
  }

  /** The statement failed or was cancelled, so its latest step did not get done. */
  stop(): void {
    this.isStopped = true;
    const step = this.begun.at(-1);
    if (step) step.state = 'stopped';
  }

  /** Outside a step the engine only evaluates constants, which is no progress worth showing. */
  readonly watchProgress = (gauge: ProgressGauge): void => {
    const step = this.begun.at(-1);
    if (step?.state === 'running') step.gauge = gauge;
  };

  mirror(report: ActivityReport): void {
    if (!this.isStopped && report.steps.length > 0) this.mirrored = report;
  }

  report(): ActivityReport {
    if (!this.mirrored) return this.ownReport();
    const { steps, progress } = this.mirrored;
    const stopped = this.isStopped ? steps.findLast(({ state }) => state !== 'pending') : undefined;
    return { steps: steps.map((step) => (step === stopped ? { ...step, state: 'stopped' } : step)), progress };
  }

  private ownReport(): ActivityReport {
    const begun = this.begun.map((step) => {
      const { name, state, plan, scans } = step;
      return { name, state, plan, scans, progress: progressOf(step) };
    });
    const pending = this.pending.map((name): Step => ({ name, state: 'pending', progress: 0, plan: [], scans: [] }));
    const last = this.begun.at(-1);
    const progress = last ? Math.min(last.from + last.share * progressOf(last), NEARLY_DONE) : 0;
    return { steps: [...begun, ...pending], progress };
  }
}
