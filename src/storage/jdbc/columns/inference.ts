// The columns of a table that is created without any.
import { parseDecimal, withoutTrailingZeros } from '../../../core/data/decimals.js';
import * as types from '../../../core/data/types.js';
import type { HiveType } from '../../../core/data/types.js';
import { invalid } from '../../../core/errors.js';
import { at, firstDuplicate } from '../../../core/lists.js';
import type { Table } from '../../../spi/catalog.js';
import type { Link } from '../link.js';
import { USUAL_SCALE, type Cell, type RemoteColumn } from '../remote.js';
import { boundByName } from './binding.js';
import { numberText, toValue } from './cells.js';
import { EXACT, isExact } from './exactness.js';
import { unitOf } from './times.js';

const SAMPLE_ROWS = 10_000;

/** The widest decimal with room for the cells' digits, if there is one. Spare digits go to both sides of the point. */
function decimalFor(cells: readonly Cell[]): HiveType[] {
  let [whole, fraction] = [0, 0];
  for (const cell of cells) {
    const number = cell === null ? undefined : parseDecimal(numberText(cell));
    if (!number) continue;
    const { unscaled, scale } = withoutTrailingZeros(number);
    whole = Math.max(whole, String(unscaled).replace('-', '').length - scale);
    fraction = Math.max(fraction, scale);
  }
  const spare = types.MAX_DECIMAL_PRECISION - whole - fraction;
  if (spare < 0) return [];
  const fitsUsual = fraction <= USUAL_SCALE && whole <= types.MAX_DECIMAL_PRECISION - USUAL_SCALE;
  return [types.decimal(types.MAX_DECIMAL_PRECISION, fitsUsual ? USUAL_SCALE : fraction + Math.floor(spare / 2))];
}

/**
 * Whether whole numbers in a column of times are better left as they are. Milliseconds from around 1970 pass for seconds,
 * 20240131 for a time in 1970, and 20240131120000 for one in 2611.
 */
function hasDoubtfulUnit(cells: readonly Cell[]): boolean {
  const numbers = cells.flatMap((cell) => (typeof cell === 'bigint' && cell !== 0n ? Number(cell) : []));
  const units = new Set(numbers.map(unitOf));
  if (units.size > 1) return units.has('millis');
  return (
    !units.has('days') && numbers.length > 0 && numbers.every((number) => /^(\d{1,8}|\d{14})$/.test(String(number)))
  );
}

/** The nearest type that holds all the cells. */
function typeFor({ suggested, domain }: RemoteColumn, cells: readonly Cell[]): HiveType {
  const holdsAll = (type: HiveType) => cells.every((cell) => isExact(cell, toValue(cell, type), type));
  const times = hasDoubtfulUnit(cells) ? [] : [suggested, types.TIMESTAMP];
  const nearest = types.isTemporal(suggested) ? times : [suggested];
  const integers = types.isNumeric(suggested) ? [] : [types.BIGINT];
  const doubles = domain.kind === 'dynamic' ? [types.DOUBLE] : [];
  return (
    nearest.find(holdsAll) ??
    [...integers, ...decimalFor(cells), ...doubles, types.STRING].find(holdsAll) ??
    types.BINARY
  );
}

/** None from a source that is slow or fails, since a scan checks every value anyway. */
async function sampleOf(columns: readonly RemoteColumn[], link: Link): Promise<Cell[][]> {
  if (columns.length === 0) return [];
  const items = columns.map(({ name }) => link.dialect.quoteName(name)).join(', ');
  return link
    .read(`SELECT ${items} FROM ${link.from} LIMIT ${SAMPLE_ROWS}`, SAMPLE_ROWS)()
    .catch(() => []);
}

export async function withInferredColumns(table: Table, link: Link): Promise<Table> {
  const twice = firstDuplicate(link.columns.map(({ name }) => name.toLowerCase()));
  if (twice !== undefined) throw invalid(`The table would have two columns named ${twice}; list its columns`);
  const open = link.columns.filter(({ isOpen }) => isOpen);
  const sample = await sampleOf(open, link);
  const columns = link.columns.map((column) => {
    const position = open.indexOf(column);
    const cells = position < 0 ? [] : sample.map((row) => at(row, position));
    return { name: column.name.toLowerCase(), type: typeFor(column, cells) };
  });
  return boundByName({ ...table, columns, properties: new Map([[EXACT, 'true'], ...table.properties]) }, link.columns);
}
