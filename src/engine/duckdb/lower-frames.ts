// Window frames. A RANGE with a distance follows Hive's ValueBoundaryScanner, which departs from standard SQL.
import { NANOS_PER_SECOND } from '../../core/data/datetime.js';
import { powerOfTen } from '../../core/data/decimals.js';
import { invalid } from '../../core/errors.js';
import { isFloating, isInteger, isText, isTimestamp, typeName } from '../../core/data/types.js';
import { unscaledOf } from '../../functions/duckdb/decimals.js';
import { epochNanos, floorMod } from '../../functions/duckdb/timestamps.js';
import { EMPTY, keyword, sql, type Operand, type Sql } from '../../functions/sql.js';
import type { WindowCall, WindowFrame } from '../../spi/plan.js';
import { frameSql, isDistance, nullsFrameOf, sortKeySql } from '../relations.js';
import { lowerExpr, type Lowering } from './lower-expr.js';

interface LoweredFrame {
  readonly frame: Sql;
  /** What to sort by in place of the only key, so that distances can be added to it. */
  readonly measure?: Sql;
  /** The frame of the rows whose key is NULL, where it is not just those rows. */
  readonly frameOfNulls?: Sql;
}

/** A sort key as a number. */
interface Ruler {
  readonly measure: Sql;
  /** How far from the current row's measure the last value within `distance` is. */
  readonly reach: (distance: bigint, direction: 'up' | 'down') => Sql;
  /** What to add to a reach to get to the next value. */
  readonly step: (reach: Sql) => Sql;
}

const NO_ROWS = sql`ROWS BETWEEN 2 FOLLOWING AND 1 FOLLOWING`;

function rulerOf(key: Operand): Ruler {
  const { type } = key;
  const whole = (measure: Sql): Ruler => ({
    measure,
    reach: (distance) => sql`${distance}`,
    step: () => sql`1`,
  });
  if (type.kind === 'date') return whole(sql`CAST(${key} - DATE '1970-01-01' AS BIGINT)`);
  if (type.kind === 'decimal') {
    // The fraction of a distance is dropped, so 1.9 is within 1.
    return { ...whole(unscaledOf(key)), reach: (distance) => sql`${(distance + 1n) * powerOfTen(type.scale) - 1n}` };
  }
  if (isInteger(type)) return whole(sql`CAST(${key} AS ${keyword(type.kind === 'bigint' ? 'HUGEINT' : 'BIGINT')})`);
  if (isFloating(type)) {
    const measure = sql`CAST(${key} AS DOUBLE)`;
    return { ...whole(measure), step: (reach) => sql`(least(abs(${measure}), 1e308) + ${reach}) * 2.3e-16` };
  }
  if (!isTimestamp(type)) throw invalid(`Primitive Type ${typeName(type)} not supported in Value Boundary expression`);
  // Distances are between whole seconds.
  const measure = epochNanos(key);
  const fraction = sql`coalesce(${floorMod(measure, NANOS_PER_SECOND)}, 0)`;
  return {
    ...whole(measure),
    reach: (seconds, direction) =>
      direction === 'down'
        ? sql`${seconds * NANOS_PER_SECOND} + ${fraction}`
        : sql`${(seconds + 1n) * NANOS_PER_SECOND - 1n} - ${fraction}`,
  };
}

/** Between texts or booleans, any difference is greater than any distance. */
function inPeerGroups({ start, end }: WindowFrame): Sql {
  const frame: WindowFrame = {
    unit: 'range',
    start: isDistance(start) ? Number(start > 0) : start,
    end: isDistance(end) ? -Number(end < 0) : end,
  };
  return frame.start > frame.end ? NO_ROWS : frameSql('GROUPS', frame);
}

function lowerFrame({ frame, orderBy: [sortKey] }: WindowCall, lowering: Lowering): LoweredFrame {
  const { unit, start, end } = frame;
  if (unit === 'rows' || !(isDistance(start) || isDistance(end))) return { frame: frameSql(unit, frame) };
  // With no order, every row is a peer of every other.
  if (!sortKey) return { frame: start > 0 || end < 0 ? NO_ROWS : sql`RANGE CURRENT ROW` };

  const key = lowerExpr(sortKey.expr, lowering);
  const ofNulls = nullsFrameOf(frame, sortKey, lowering.settings);
  const frameOfNulls = ofNulls === 'empty' ? NO_ROWS : ofNulls && frameSql('RANGE', ofNulls);
  if (isText(key.type) || ['boolean', 'void'].includes(key.type.kind)) {
    return { frame: inPeerGroups(frame), measure: key, frameOfNulls };
  }
  const { measure, reach, step } = rulerOf(key);
  if (start === end) return { frame: NO_ROWS, measure, frameOfNulls };
  const amount = (edge: number) => {
    const within = reach(BigInt(Math.abs(edge)), edge < 0 === sortKey.descending ? 'up' : 'down');
    // A frame that starts n FOLLOWING, or ends n PRECEDING, leaves out the rows at a distance of just n.
    return edge === (edge > 0 ? start : end) ? sql`(${within} + ${step(within)})` : sql`(${within})`;
  };
  return { frame: frameSql('RANGE', frame, amount), measure, frameOfNulls };
}

export const partitionKeysOf = ({ partitionBy }: WindowCall, lowering: Lowering): Sql[] =>
  partitionBy.filter(({ kind }) => kind !== 'literal').map((key) => lowerExpr(key, lowering));

/** Adds the OVER clause of `window` to the bare call of one of the engine's functions. `place` replaces its sort keys. */
export function overWindow(native: Sql, window: WindowCall, lowering: Lowering, place?: Sql): Sql {
  const { partitionBy, orderBy } = window;
  const { measure, frame, frameOfNulls } = lowerFrame(window, lowering);
  const partition =
    partitionBy.length > 0 ? sql`PARTITION BY ${partitionBy.map((key) => lowerExpr(key, lowering))}` : EMPTY;
  const keys = place ? [place] : orderBy.map((key) => sortKeySql(measure ?? lowerExpr(key.expr, lowering), key));
  const over = (rows: Sql) =>
    sql`${native} OVER (${partition} ${keys.length > 0 ? sql`ORDER BY ${keys}` : EMPTY} ${rows})`;
  if (!measure || !frameOfNulls) return over(frame);
  return sql`CASE WHEN ${measure} IS NULL THEN ${over(frameOfNulls)} ELSE ${over(frame)} END`;
}
