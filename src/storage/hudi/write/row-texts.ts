// The record keys and partitions of rows, as Hudi's key generators spell them.
import { at } from '../../../core/lists.js';
import { BIGINT, decimal, STRING, type Field } from '../../../core/data/types.js';
import { literal, type Expr } from '../../../spi/expr.js';
import type { WriteRequest } from '../../../spi/write.js';
import { DEFAULT_PARTITION, unescapePathName } from '../../../spi/partition-values.js';
import type { Rows } from '../../plans.js';
import { partitionPath } from '../format/partition-paths.js';
import type { HudiTable } from '../table.js';

type Site = Pick<WriteRequest, 'call' | 'cast'>;

/** The texts of a row's partition values, with slashes between them and none in them. */
export const PARTITION: Field = { name: '$partition', type: STRING };

export const text = (value: string): Expr => literal(value, STRING);

function textOf(value: Expr, { call, cast }: Site): Expr {
  if (value.type.kind === 'boolean') return call('lower', cast(value, STRING));
  if (value.type.kind !== 'timestamp') return cast(value, STRING);
  return cast(cast(call('*', cast(value, decimal(18, 6)), literal(1_000_000n, decimal(7, 0))), BIGINT), STRING);
}

/** Undefined for a table without a key. It fails for a row whose key columns are all NULL or empty, as Hudi does. */
export function recordKey(table: HudiTable, rows: Rows, site: Site): Expr | undefined {
  const { call } = site;
  const columns = table.columnsNamed(table.config.keyFields);
  if (columns.length === 0) return undefined;
  const texts = columns.map((column) => textOf(rows.column(column), site));
  const parts = texts.flatMap((value, i) => [
    text(`${i > 0 ? ',' : ''}${at(columns, i).stored.name}:`),
    call('when', call('isnull', value), text('__null__'), call('=', value, text('')), text('__empty__'), value),
  ]);
  const isMissing = call('=', call('concat_ws', text(''), ...texts), text(''));
  const message = `The record key (${table.config.keyFields.join(', ')}) of ${table.name} cannot be NULL or empty`;
  return call('$fail_if', isMissing, text(message), columns.length === 1 ? at(texts, 0) : call('concat', ...parts));
}

export function partitionCode({ partitionColumns }: HudiTable, rows: Rows, site: Site): Expr {
  const { call } = site;
  const parts = partitionColumns.map((column) => {
    const value = call(
      'coalesce',
      call('nullif', textOf(rows.column(column), site), text('')),
      text(DEFAULT_PARTITION),
    );
    return call('replace', call('replace', value, text('%'), text('%25')), text('/'), text('%2F'));
  });
  return parts.length === 0 ? text('') : call('concat_ws', text('/'), ...parts);
}

export function pathOfCode({ partitionColumns, config }: HudiTable, code: string): string {
  const names = partitionColumns.map(({ stored }) => stored.name);
  return names.length === 0 ? '' : partitionPath(code.split('/').map(unescapePathName), names, config);
}
