// DuckDB's connections, kept between statements: setting one up costs as much as a small query.
import type { DuckDBConnection, DuckDBInstance, DuckDBPreparedStatement } from '@duckdb/node-api';

const MAX_IDLE = 16;

export interface PooledConnection {
  readonly raw: DuckDBConnection;
  /**
   * Streams the query whose text is its parameter. Only a prepared statement can stream, and one that reads files is
   * planned when it is prepared and again when it runs; this way it is planned once. The first stream prepares it.
   */
  select?: DuckDBPreparedStatement;
}

export class ConnectionPool {
  private readonly idle: PooledConnection[] = [];

  constructor(private readonly instance: DuckDBInstance) {}

  async take(): Promise<PooledConnection> {
    return this.idle.pop() ?? this.connect();
  }

  /** A connection that was interrupted, failed or had a setting changed is not reusable. */
  giveBack(connection: PooledConnection, isReusable: boolean): void {
    if (isReusable && this.idle.length < MAX_IDLE) this.idle.push(connection);
    else connection.raw.closeSync();
  }

  close(): void {
    for (const { raw } of this.idle.splice(0)) raw.closeSync();
    this.instance.closeSync();
  }

  private async connect(): Promise<PooledConnection> {
    const raw = await this.instance.connect();
    // The engine measures progress only with its bar on, which cannot be set for all connections at once.
    await raw.run('SET enable_progress_bar_print = false; SET enable_progress_bar = true');
    return { raw };
  }
}
