// A statement that races with a DROP fails on whichever file it wanted next. This names the cause.
import { vanished } from '../../catalog/catalog.js';
import { messageOf } from '../../core/errors.js';
import type { Table } from '../../spi/catalog.js';
import type { StatementContext } from '../command.js';

/** By the statement's signal, which every copy of its context shares. */
const opened = new WeakMap<AbortSignal, Table[]>();

export function noteOpened(table: Table, { signal }: StatementContext): void {
  const tables = opened.get(signal) ?? [];
  // A failed CREATE TABLE AS SELECT drops its own table.
  if (!table.unfinished) tables.push(table);
  opened.set(signal, tables);
}

export async function blameVanishedTable(error: unknown, context: StatementContext): Promise<never> {
  const { catalog, signal } = context;
  const tables = opened.get(signal);
  if (!tables || signal.aborted || messageOf(error).includes('was dropped')) throw error;
  for (const table of tables) if (await catalog.isGone(table)) throw vanished(table, error);
  throw error;
}
