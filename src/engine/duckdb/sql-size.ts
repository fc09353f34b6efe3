import { invalid } from '../../core/errors.js';
import type { Sql } from '../../functions/sql.js';
import { totalMemory } from '../memory-limit.js';

/** About what DuckDB takes to parse SQL, outside its memory limit. Quoted text costs far less. */
const BYTES_PER_CHARACTER = 500;
const QUOTED_OR_SPACES = /'[^']*'|\s{2,}/g;

/** Refuses SQL that would take all memory, and so end the server. */
export function checkSqlSize({ text }: Sql, memory = totalMemory): void {
  const isTooLong = (part: string) => part.length * BYTES_PER_CHARACTER > memory();
  // Asking for the memory reads files.
  if (text.length > 100_000 && isTooLong(text) && isTooLong(text.replace(QUOTED_OR_SPACES, ' ')))
    throw invalid(
      `The statement is too large: planning it would take more than the server's ${Math.round(memory() / 2 ** 20)} MiB of memory. Compute fewer columns or branches at once.`,
    );
}
