export type OperationState =
  'compiling' | 'queued' | 'running' | 'finished' | 'failed' | 'canceled' | 'timed-out' | 'closed';

const STOPPED: readonly OperationState[] = ['failed', 'canceled', 'timed-out', 'closed'];

const NEXT_STATES: Readonly<Record<OperationState, readonly OperationState[]>> = {
  compiling: ['queued', ...STOPPED],
  queued: ['running', ...STOPPED],
  running: ['finished', ...STOPPED],
  // Rows are still being produced while a finished query is fetched, and that can fail or be cancelled too.
  finished: ['failed', 'canceled', 'closed'],
  failed: ['closed'],
  canceled: ['closed'],
  'timed-out': ['closed'],
  closed: [],
};

export const canBecome = (from: OperationState, to: OperationState): boolean => NEXT_STATES[from].includes(to);

export const isActive = (state: OperationState): boolean => canBecome(state, 'timed-out');
