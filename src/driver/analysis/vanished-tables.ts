// A statement that races with a DROP fails on whichever file it wanted next. This names the cause.
import { executionError, messageOf } from '../../core/errors.js';
import { fullName } from '../../core/names.js';
import { visibleName, type Table } from '../../spi/catalog.js';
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
  const { catalog, handlers, signal } = context;
  const tables = opened.get(signal);
  if (!tables || signal.aborted || messageOf(error).includes('was dropped')) throw error;
  // A native table loses its files a moment before its entry.
  const gone = await handlers.native.store.inTurn(() => tables.find((table) => catalog.table(table)?.id !== table.id));
  if (!gone) throw error;
  const name = fullName(visibleName(gone));
  throw executionError(`The table ${name} was dropped, renamed or replaced while the statement ran`, error);
}
