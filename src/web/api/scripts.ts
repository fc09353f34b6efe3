// The query box.
import { statementsOf } from '../../compiler/parser/split-script.js';
import { toHiveError } from '../../core/errors.js';
import { shortened } from '../../core/shortened.js';
import type { HiveType } from '../../core/data/types.js';
import { formatDouble, formatValue } from '../../core/data/value-text.js';
import { toBytes, type Value } from '../../core/data/values.js';
import { runStatement, withSession } from '../../session/local-session.js';
import type { Call } from './call.js';
import type { Result } from './shapes.js';
import { columnShape } from './tables.js';

const MAX_ROWS = 1000;
const MAX_CELL_LENGTH = 10_000;

/** A fetched cell as text. All but numbers, booleans and binary are text already. */
export function cellText(value: Value, type: HiveType): string | null {
  if (value === null) return null;
  if (value instanceof Uint8Array) return `0x${toBytes(value).toString('hex')}`;
  if (typeof value !== 'number') return String(value);
  return type.kind === 'float'
    ? formatValue(Math.fround(value), type)
    : type.kind === 'double'
      ? formatDouble(value)
      : String(value);
}

export const run: Call<'run'> = (field, { sessions, user, signal }) => {
  const statements = statementsOf(field('script'));
  return withSession(sessions, { user, database: field('database'), signal }, async (session) => {
    const results: Result[] = [];
    try {
      for (const text of statements) {
        signal.throwIfAborted();
        const start = performance.now();
        const { columns, rows, ...facts } = await runStatement(session, text, MAX_ROWS);
        const shown = rows.map((row) =>
          (columns ?? []).map(({ type }, i) => {
            const cell = cellText(row[i] ?? null, type);
            return cell && shortened(cell, MAX_CELL_LENGTH);
          }),
        );
        results.push({ ...facts, columns: columns?.map(columnShape), rows: shown, millis: performance.now() - start });
      }
      return { results, database: session.state.database };
    } catch (error) {
      return { results, database: session.state.database, error: toHiveError(error).message };
    }
  });
};
