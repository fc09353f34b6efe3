// The spellings that Hive reads as values, as regular expressions that mean the same to RE2 and to Java.

export const INTEGER = String.raw`[+-]?(?:\d+\.?\d*|\.\d+)`;
export const NUMBER = String.raw`${INTEGER}(?:[eE][+-]?\d+)?`;
export const FLOATING = `(?:${NUMBER}[dDfF]?|[+-]?(?:NaN|Infinity))`;
export const BASE64 = '(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}(?:==)?|[A-Za-z0-9+/]{3}=?)?';

export const DAY = String.raw`\d{1,4}-\d\d?-\d\d?`;
const CLOCK = String.raw`(?:[01]?\d|2[0-3]):[0-5]?\d:[0-5]?\d`;
const PADDED_DAY = String.raw`\d{4}-\d\d-\d\d`;
const PADDED_MINUTE = String.raw`(?:[01]\d|2[0-3]):[0-5]\d`;
const PADDED_CLOCK = String.raw`${PADDED_MINUTE}:[0-5]\d`;
const FRACTION = String.raw`(?:\.\d+)?`;
const OFFSET = String.raw`[+-]\d\d?:\d\d`;
export const ZONE = String.raw`${OFFSET}|(?:GMT|UTC)${OFFSET}|[A-Z][\w/+-]*`;

export const USUAL = String.raw`${PADDED_DAY} ${PADDED_CLOCK}(?:\.\d{1,6})?`;
export const LOCAL = String.raw`${DAY} ${CLOCK}${FRACTION}|${PADDED_DAY}[Tt](?:${PADDED_MINUTE}|${PADDED_CLOCK}${FRACTION})`;
export const PADDED = String.raw`${PADDED_DAY}(?: ${PADDED_CLOCK}${FRACTION})?`;
/** What a cast to a timestamp with local time zone passes over, and a text table's reader does not. */
export const LOOSE_INSTANT = String.raw`^\s|\.\d{10}|\D\s$`;

/** With no date. */
export const TIME_OF_DAY = String.raw`${PADDED_MINUTE}(?::[0-5]\d(?:\.\d*)?)?`;

/** With no pattern, `unix_timestamp` takes less than a cast does: there must be a time of day, and no zone. */
export const PLAIN_TIMESTAMP = String.raw`\s*(?:\d+-\d\d?-\d\d? (?:[01]?\d|2[0-3])(?::[0-5]?\d){2}|\d{4}-\d\d-\d\dT(?:[01]\d|2[0-3])(?::[0-5]\d){1,2})(?:\.\d{1,9})?\s*`;
