// Each file's least and greatest values of two columns. A query finds them, so every table format has them, and
// they are the true ones where statistics are missing or cut short.
import { parseTimestamp } from '../../core/data/datetime.js';
import { at } from '../../core/lists.js';
import { quoteName } from '../../core/names.js';
import { shortened } from '../../core/shortened.js';
import { isFloating, isTemporal, isText, type Field } from '../../core/data/types.js';
import { compareText, type Value } from '../../core/data/values.js';
import { HttpRefusal } from '../../session/auth/authenticator.js';
import { runStatement, withSession } from '../../session/local-session.js';
import type { Call } from './call.js';
import { cellText } from './scripts.js';
import type { Bound, Range } from './shapes.js';
import { columnShape, openTable } from './tables.js';

const MAX_FILES = 2000;
const MAX_BOUND_LENGTH = 100;

function boundsSql({ name, type }: Field): string {
  const column = quoteName(name);
  const finite = isFloating(type) ? `if(abs(${column}) <= ${Number.MAX_VALUE}D, ${column}, NULL)` : column;
  return `min(${finite}), max(${finite})`;
}

/** Places the pairs of bounds that start at `first` in each row. */
function rangesOf(rows: readonly (readonly Value[])[], first: number, { type }: Field): Range[] {
  const pairs = rows.map((row) => row.slice(first, first + 2).map((value) => cellText(value, type) ?? ''));
  const ranks = new Map([...new Set(pairs.flat())].sort(compareText).map((text, rank) => [text, rank]));
  const place = (text: string) => {
    if (isText(type)) return ranks.get(text) ?? 0;
    return isTemporal(type) ? Number(parseTimestamp(text.split(' ', 2).join(' ')) ?? 0) / 1e6 : Number(text);
  };
  const bound = (text: string): Bound => ({ text: shortened(text, MAX_BOUND_LENGTH), at: place(text) });
  return pairs.map((pair) => [bound(at(pair, 0)), bound(at(pair, 1))]);
}

export const boxes: Call<'boxes'> = async (field, caller) => {
  const { found, columns } = await openTable({ database: field('database'), name: field('name') }, caller);
  const axis = (name: string) => {
    const column = columns.find((each) => each.name === name);
    if (!column || !columnShape(column).scale)
      throw new HttpRefusal(400, `There is no number, time or text column ${name}.`);
    return column;
  };
  const [x, y] = [axis(field('x')), axis(field('y'))];
  const version = field('version');
  if (!/^(-?\d+)?$/.test(version)) throw new HttpRefusal(400, 'A version is a whole number.');
  const source = `${quoteName(found.database)}.${quoteName(found.name)}${version && ` FOR SYSTEM_VERSION AS OF '${version}'`}`;
  const query = `SELECT INPUT__FILE__NAME, count(*), ${boundsSql(x)}, ${boundsSql(y)} FROM ${source} GROUP BY INPUT__FILE__NAME`;
  const { rows, hasMore } = await withSession(caller.sessions, caller, (session) => {
    // A name may contain ${…}.
    session.state.set('hive.variable.substitute', 'false');
    return runStatement(session, query, MAX_FILES);
  });
  const placed = rows.filter((row) => !row.includes(null)).sort((a, b) => compareText(String(a[0]), String(b[0])));
  const [xs, ys] = [rangesOf(placed, 2, x), rangesOf(placed, 4, y)];
  return {
    boxes: placed.map(([file, count], i) => ({ file: String(file), rows: Number(count), x: at(xs, i), y: at(ys, i) })),
    unplaced: rows.length - placed.length,
    hasMore,
  };
};
