// What a write does with bytes that are not UTF-8.
import { keepsStrayBytes } from '../../../formats/text/charsets.js';
import { isEscaped } from '../../../functions/duckdb/utf8.js';
import { bind, raise, sql, type Operand, type Sql } from '../../../functions/sql.js';
import type { WriteTarget } from '../../../spi/write.js';
import type { Connection } from '../connection.js';
import { mapStrings, withoutStrayBytes } from '../stray-bytes.js';

type Store = (value: Operand) => Operand;

const asItIs: Store = (value) => value;

const unlessEscaped = (value: Sql) =>
  bind(value, (given) => {
    const problem = sql`'The write would lose bytes that are not UTF-8, in ''' || ${given} ||
      '''. Repair such values with decode(CAST(value AS BINARY), charset).'`;
    return sql`CASE WHEN ${isEscaped(given)} THEN ${raise(problem)} ELSE ${given} END`;
  });

/** For the values of columns, and for the keys of partitions. */
export function storedStrings(
  { output, isRewrite }: WriteTarget,
  connection: Connection,
): Record<'value' | 'key', Store> {
  if (!connection.mayHaveStrayBytes) return { value: asItIs, key: asItIs };
  const key = withoutStrayBytes;
  if (output.format === 'hive' && keepsStrayBytes(output.storage)) return { value: asItIs, key };
  const sources = [...connection.layoutsWithStrayBytes];
  // Iceberg and Hudi rewrite rows that the statement does not change.
  if (isRewrite || (output.format !== 'hive' && sources.some(({ format }) => format !== 'hive')))
    return { value: (value) => mapStrings(value, unlessEscaped), key };
  if (sources.length > 0)
    connection.warn('The source has bytes that are not UTF-8, for which this format gets U+FFFD. ORC would keep them.');
  return { value: withoutStrayBytes, key };
}
