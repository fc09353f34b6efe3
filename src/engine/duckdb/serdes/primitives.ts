// Values from their text in a file, where that differs from a cast.
import type { Settings } from '../../../core/settings/settings.js';
import { isTimestamp, STRING, type HiveType } from '../../../core/data/types.js';
import { lowerStoredText } from '../../../functions/duckdb/cast.js';
import { parseWithPattern } from '../../../functions/families/time/patterns/lower-parse.js';
import { BASE64 } from '../../../functions/spellings.js';
import { bind, sql, text, typed, type Sql } from '../../../functions/sql.js';

/** NULL for text that is no value of the type. A timestamp tries `timestampFormats` before the usual spelling. */
export const fromStoredText = (spelled: Sql, type: HiveType, timestampFormats: readonly string[], settings: Settings) =>
  bind(typed(spelled, STRING), (value) => {
    const usual = lowerStoredText(value, type, settings);
    if (!isTimestamp(type) || timestampFormats.length === 0) return usual;
    return sql`coalesce(${timestampFormats.map((format) => parseWithPattern(value, format, type, settings))}, ${usual})`;
  });

/** Takes it with or without padding. NULL for other text. */
export const fromBase64 = (spelled: Sql): Sql =>
  bind(
    spelled,
    (value) => sql`CASE WHEN regexp_full_match(${value}, ${text(BASE64)})
      THEN from_base64(${value} || repeat('=', (4 - length(${value}) % 4) % 4)) END`,
  );
