// Fetches what a scan needs of a table, a batch at a time, into a scratch file.
import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { at } from '../../core/lists.js';
import { fullName } from '../../core/names.js';
import { ALWAYS, type Predicate } from '../../core/filters/predicate.js';
import { constantSummary, mightMatch } from '../../core/filters/pruner.js';
import type { Field } from '../../core/data/types.js';
import type { Value } from '../../core/data/values.js';
import type { Table } from '../../spi/catalog.js';
import { UNKNOWN_AMOUNTS, type FileLayout, type ScanPlan, type ScanRequest, type Split } from '../../spi/scan.js';
import { sourceColumnsOf } from './columns/binding.js';
import { columnReader } from './columns/reading.js';
import type { Link } from './link.js';
import { toCondition } from './pushdown.js';
import { Spool } from './spool.js';

/** `fetched` is the number of rows that came from the database. */
const report = (select: string, fetched: number) => ({
  kept: { ...UNKNOWN_AMOUNTS, rows: fetched },
  total: UNKNOWN_AMOUNTS,
  notes: [`sql: ${select.replace(/\s*\n\s*/g, ' ')}`],
});

export const testedColumns = (predicate: Predicate): Field[] =>
  'column' in predicate ? [{ name: predicate.column, type: predicate.type }] : predicate.parts.flatMap(testedColumns);

function* emptyRows(count: number): Generator<readonly Value[]> {
  for (let i = 0; i < count; i++) yield [];
}

/** A scan of no columns needs only the number of rows, which the database can count itself. */
async function countedScan(place: Pick<Split, 'path' | 'location'>, source: string, link: Link): Promise<ScanPlan> {
  const select = `SELECT count(*) ${source}`;
  const rows = Number(at(await link.read(select)(), 0)[0]);
  const layout: FileLayout = { format: 'listed', rows: () => emptyRows(rows) };
  // TABLESAMPLE takes no split that has no bytes.
  const split = { ...place, bytes: rows, layout };
  return { splits: [split], exactRows: rows, ...report(select, 1) };
}

export async function scanTable(
  table: Table,
  request: ScanRequest,
  link: Link,
  scratchDirectory: string,
): Promise<ScanPlan> {
  const remotes = sourceColumnsOf(table, link.columns);
  const { dialect } = link;
  const positionOf = (name: string) => table.columns.findIndex((column) => column.name === name);
  const remoteOf = (name: string) => at(remotes, positionOf(name));
  const { sql: condition, exact } = toCondition(request.predicate, remoteOf, dialect);
  const source = `FROM ${link.from}${condition === undefined ? '' : ` WHERE ${condition}`}`;
  const { limit = Infinity } = request;
  const place = { path: path.join(scratchDirectory, `jdbc-${randomUUID()}`), location: `jdbc:${fullName(table)}` };
  if (request.columns.length === 0 && exact && limit === Infinity) return countedScan(place, source, link);

  // What the database cannot decide is checked here, on the converted values.
  const residual = exact ? ALWAYS : request.predicate;
  const wanted = [...new Set(request.columns)];
  const names = [...new Set([...wanted, ...testedColumns(residual).map(({ name }) => name)])];
  const fields = names.map((name) => at(table.columns, positionOf(name)));
  const passes = (row: readonly Value[]) =>
    mightMatch(residual, (name) => constantSummary(at(row, names.indexOf(name))));
  const readers = fields.map((field) => columnReader(table, field, remoteOf(field.name), dialect));
  const items = readers.map(({ item }) => item).join(', ') || '1';
  const select = `SELECT ${items} ${source}${exact && Number.isSafeInteger(limit) ? ` LIMIT ${limit}` : ''}`;

  // What cannot be removed now goes at the next start.
  const release = () => void rm(place.path, { force: true }).catch(() => undefined);
  const spool = await Spool.create(place.path, fields.slice(0, wanted.length));
  let fetched = 0;
  try {
    const next = link.read(select);
    for (let batch; spool.rows < limit && (batch = await next()).length > 0; fetched += batch.length) {
      const rows = batch.map((cells) => readers.map(({ read }, i) => read(at(cells, i))));
      await spool.add(exact ? rows : rows.filter(passes));
    }
  } catch (error) {
    release();
    throw error;
  } finally {
    await spool.close();
  }
  const split = { ...place, bytes: spool.bytes, layout: spool.layout };
  return { splits: spool.rows > 0 ? [split] : [], exactRows: spool.rows, ...report(select, fetched), release };
}
