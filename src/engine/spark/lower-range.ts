// A RANGE with a distance, by the rules of Hive that `../duckdb/lower-frames.ts` has too.
import { NANOS_PER_SECOND } from '../../core/data/datetime.js';
import { powerOfTen } from '../../core/data/decimals.js';
import * as types from '../../core/data/types.js';
import * as spark from '../../functions/spark/index.js';
import { sql, type Operand, type Sql } from '../../functions/sql.js';
import type { WindowFrame } from '../../spi/plan.js';
import { frameSql, isDistance } from '../relations.js';

interface Range {
  /** What to sort by in place of the key, so that distances can be added to it. */
  readonly measure: Sql;
  readonly rows: Sql;
}

const LAST_ROW = 2 ** 31 - 2;

export const NO_ROWS = frameSql('rows', { unit: 'rows', start: LAST_ROW, end: LAST_ROW });

/** Any distance can be added to a bigint, or to a decimal with as many digits, within this many. */
const WHOLE_DIGITS = 20;

/** The key as a number with a fixed number of places. */
function exactMeasure(key: Operand): { value: Sql; type: types.DecimalType } | undefined {
  const whole = (value: Sql) => ({ value, type: types.decimal(WHOLE_DIGITS, 0) });
  const { type } = key;
  if (types.isInteger(type)) return whole(key);
  if (type.kind === 'date') return whole(sql`unix_date(${key})`);
  // Distances are between whole seconds, and peers have the same fraction too. One number cannot say both.
  if (types.isTimestamp(type))
    return whole(sql`CASE WHEN ${spark.epochNanos(key)} % ${NANOS_PER_SECOND} <> 0
      THEN ${spark.refuseRow('A RANGE with a distance over fractions of seconds')}
      ELSE unix_seconds(${spark.microsOf(key)}) END`);
  if (type.kind !== 'decimal') return undefined;
  const precision = Math.max(type.precision + 1, WHOLE_DIGITS + type.scale);
  return precision > types.MAX_DECIMAL_PRECISION
    ? undefined
    : { value: key, type: types.decimal(precision, type.scale) };
}

export function lowerRange(frame: WindowFrame, key: Operand): Range {
  const { start, end } = frame;
  // A frame that starts n FOLLOWING, or ends n PRECEDING, leaves out the rows at a distance of just n.
  const isOpen = (edge: number) => edge === (edge > 0 ? start : end);
  const exact = exactMeasure(key);
  if (exact) {
    // The fraction of a distance is dropped, so 1.9 is within 1.
    const reach = (edge: number) =>
      BigInt(Math.abs(edge) + 1) * powerOfTen(exact.type.scale) - (isOpen(edge) ? 0n : 1n);
    const rows = frameSql('range', frame, (edge) => spark.literalOperand(reach(edge), exact.type));
    return { measure: spark.nativeCast(exact.value, exact.type), rows: start === end ? NO_ROWS : rows };
  }
  if (start <= 0 && end >= 0) {
    if (types.isFloating(key.type))
      return { measure: spark.nativeCast(key, types.DOUBLE), rows: frameSql('range', frame) };
    // Between texts or booleans, any difference is greater than any distance.
    const peers = { ...frame, start: isDistance(start) ? 0 : start, end: isDistance(end) ? 0 : end };
    if (types.isText(key.type) || key.type.kind === 'boolean') return { measure: key, rows: frameSql('range', peers) };
  }
  return spark.refuse(`This RANGE with a distance, over the type ${types.typeName(key.type)},`);
}
