const MAX_LINES = 10_000;

/** What a statement tells its user. The client reads it with a cursor of its own. */
export class OperationLog {
  private readonly lines: string[] = [];
  private position = 0;

  add(level: 'INFO' | 'WARN' | 'ERROR', message: string): void {
    if (this.lines.length < MAX_LINES) this.lines.push(`${level.padEnd(5)} : ${message}`);
  }

  read(maxLines: number, fromStart: boolean): string[] {
    const start = fromStart ? 0 : this.position;
    this.position = Math.min(start + maxLines, this.lines.length);
    return this.lines.slice(start, this.position);
  }
}
