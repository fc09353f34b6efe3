// The values of a partition, as text on their way out of the engine.
import type { Value } from '../../../core/data/values.js';
import { sql, type Operand, type Sql } from '../../../functions/sql.js';
import type { WriteTarget } from '../../../spi/write.js';
import { fromExactText, toExactText } from '../exact-text.js';

/** The prefix tells NULL from any text, which the keys that COPY reports would not. */
export const keyText = (key: Operand): Sql => sql`coalesce('v' || ${toExactText(key)}, 'n')`;

export const partitionOf = (texts: readonly (string | undefined)[], { partitionBy }: WriteTarget): Value[] =>
  partitionBy.map(({ type }, i) => (texts[i]?.startsWith('v') ? fromExactText(texts[i].slice(1), type) : null));
