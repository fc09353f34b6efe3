// Beeline's progress bar, which has the nine columns of a Tez job. A step is a vertex whose 100 tasks are percentages.
import type { Step } from '../driver/execution/activity.js';
import { isActive } from '../session/operation-state.js';
import type { Operation, OperationSummary } from '../session/operation.js';
import wire from './generated/TCLIService_types.js';
import { toInt64 } from './int64.js';

const { TJobExecutionStatus: Status } = wire;
const HEADERS = ['VERTICES', 'MODE', 'STATUS', 'TOTAL', 'COMPLETED', 'RUNNING', 'PENDING', 'FAILED', 'KILLED'];
const TASKS = 100;
const NAME_WIDTH = 16;

function statusOf(step: Step, { state }: OperationSummary): string {
  if (state === 'finished') return 'SUCCEEDED';
  const stopped = state === 'failed' ? 'FAILED' : 'KILLED';
  return { pending: 'INITED', running: 'RUNNING', done: 'SUCCEEDED', stopped }[step.state];
}

function rowOf(step: Step, summary: OperationSummary): string[] {
  const status = statusOf(step, summary);
  const completed = status === 'SUCCEEDED' ? TASKS : Math.floor(step.progress * TASKS);
  const running = status === 'RUNNING' ? 1 : 0;
  const counts = [TASKS, completed, running, TASKS - completed - running, 0, 0];
  return [step.name.slice(0, NAME_WIDTH), 'engine', status, ...counts.map(String)];
}

const wasShown = new WeakSet<Operation>();

/** Undefined when there is no bar to draw, as for a statement that ends before a client sees it running. */
export function progressUpdate(operation: Operation): wire.TProgressUpdateResp | undefined {
  if (!isActive(operation.state) && !wasShown.has(operation)) return undefined;
  const summary = operation.summary();
  if (summary.steps.length === 0) return undefined;
  wasShown.add(operation);
  const rows = summary.steps.map((step) => rowOf(step, summary));
  const twoDigits = ({ length }: readonly unknown[]) => String(length).padStart(2, '0');
  return new wire.TProgressUpdateResp({
    headerNames: HEADERS,
    rows,
    progressedPercentage: summary.progress,
    status: isActive(summary.state) ? Status.IN_PROGRESS : Status.COMPLETE,
    footerSummary: `VERTICES: ${twoDigits(rows.filter((row) => row[2] === 'SUCCEEDED'))}/${twoDigits(rows)}`,
    startTime: toInt64(summary.startedAt),
  });
}
