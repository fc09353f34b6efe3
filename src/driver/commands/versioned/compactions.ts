// SHOW COMPACTIONS: the latest that this server has run.
import { hostname } from 'node:os';
import type { StatementOf } from '../../../compiler/syntax/statements.js';
import { ErrorCode, messageOf, semanticError } from '../../../core/errors.js';
import type { TableName } from '../../../core/names.js';
import { listing, type Command, type StatementContext } from '../../command.js';

const MAX_REMEMBERED = 1000;
const ABSENT = ' --- ';
const COLUMNS = `compactionid dbname tabname partname type state workerhost workerid enqueuetime starttime duration
  hadoopjobid errormessage initiatorhost initiatorid poolname txnid nexttxnid committime hightestwriteid`.split(/\s+/);

type Run = Record<string, string>;

const runs: Run[] = [];
let lastId = 0;

export async function recordCompaction<T>(table: TableName, minor: boolean, compact: () => Promise<T>): Promise<T> {
  const start = Date.now();
  const run: Run = {
    ...{ compactionid: String(++lastId), dbname: table.database, tabname: table.name, poolname: 'default' },
    ...{ type: minor ? 'MINOR' : 'MAJOR', state: 'working', workerhost: hostname(), initiatorid: 'manual' },
    ...{ enqueuetime: String(start), starttime: String(start) },
  };
  if (runs.push(run) > MAX_REMEMBERED) runs.shift();
  try {
    const result = await compact();
    Object.assign(run, { state: 'succeeded', committime: String(Date.now()) });
    return result;
  } catch (error) {
    Object.assign(run, { state: 'failed', errormessage: messageOf(error) });
    throw error;
  } finally {
    run.duration = String(Date.now() - start);
  }
}

export function showCompactions(statement: StatementOf<'show-compactions'>, { database }: StatementContext): Command {
  const { table, orderBy, limit } = statement;
  const wanted = Object.entries({
    ...statement.filters,
    ...(table && { dbname: table.database ?? database, tabname: table.name }),
  });
  const keys = orderBy.map(({ expr, descending }) => {
    if (expr.kind === 'name' && COLUMNS.includes(expr.name)) return { column: expr.name, sign: descending ? -1 : 1 };
    throw semanticError(ErrorCode.invalidColumn, `SHOW COMPACTIONS is ordered by ${COLUMNS.join(', ')}`, expr.at);
  });
  const { compare } = new Intl.Collator('en', { numeric: true });
  const order = (a: Run, b: Run) =>
    keys.map(({ column, sign }) => sign * compare(a[column] ?? '', b[column] ?? '')).find(Boolean) ?? 0;
  return listing(COLUMNS, () =>
    runs
      .filter((run) => wanted.every(([column, value]) => run[column]?.toLowerCase() === value.toLowerCase()))
      .sort(order)
      .slice(limit?.offset, limit && limit.offset + limit.count)
      .map((run) => COLUMNS.map((column) => run[column] ?? ABSENT)),
  );
}
