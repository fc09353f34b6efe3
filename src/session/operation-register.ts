import { mayManage } from '../core/settings/access.js';
import { permissionError } from '../core/errors.js';
import type { Settings } from '../core/settings/settings.js';
import type { Operation, OperationSummary } from './operation.js';

/** The statements of all sessions: the open ones, and summaries of the latest that were closed. */
export class OperationRegister {
  /** Set once the server is stopping, after which no statement may begin. */
  isDraining = false;
  private readonly open = new Map<string, Operation>();
  private readonly recent: OperationSummary[] = [];
  private readonly listeners: ((summary: OperationSummary) => void)[] = [];

  constructor(private readonly settings: Settings) {}

  add(operation: Operation): void {
    this.open.set(operation.queryId, operation);
    if (this.listeners.length === 0) return;
    void operation.settled().then(() => {
      const summary = operation.summary();
      for (const listener of this.listeners) listener(summary);
    });
  }

  /** Keeps only the summary of an operation that was closed. */
  retire(operation: Operation): void {
    if (!this.open.delete(operation.queryId)) return;
    const count = this.recent.push(operation.summary());
    if (count > this.settings.number('hive.server2.webui.max.historic.queries')) this.recent.shift();
  }

  /** Calls `listener` once for each later statement, when it stops running. A query's rows are fetched after that. */
  onCompleted(listener: (summary: OperationSummary) => void): void {
    this.listeners.push(listener);
  }

  /** The newest first. */
  list(): OperationSummary[] {
    const all = [...this.recent, ...[...this.open.values()].map((operation) => operation.summary())];
    return all.reverse().sort((a, b) => b.startedAt - a.startedAt);
  }

  find(queryId: string): OperationSummary | undefined {
    return this.open.get(queryId)?.summary() ?? this.recent.find((summary) => summary.queryId === queryId);
  }

  /**
   * Cancels the statements with this query id or tag, and returns how many it stopped. With authentication on, `user`
   * must be the one who started them, or an administrator.
   */
  cancel(idOrTag: string, user: string, except?: Operation): number {
    const named = [...this.open.values()].filter(
      (each) => each !== except && each.isCancellable && (each.queryId === idOrTag || each.origin.tag === idOrTag),
    );
    const own = named.filter(({ origin }) => mayManage(this.settings, user, origin.user));
    if (own.length === 0 && named.length > 0) throw permissionError(`${user} cannot kill another user's query`);
    for (const operation of own) operation.cancel(`Query was cancelled by ${user}`);
    return own.length;
  }
}
