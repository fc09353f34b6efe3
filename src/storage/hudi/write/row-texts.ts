// The values and partitions of rows, as Hudi's key generators spell them.
import { BIGINT, decimal, INT, STRING, type Field } from '../../../core/data/types.js';
import { literal, type Expr } from '../../../spi/expr.js';
import type { WriteRequest } from '../../../spi/write.js';
import { DEFAULT_PARTITION, unescapePathName } from '../../../spi/partition-values.js';
import type { Rows } from '../../plans.js';
import { partitionPath } from '../format/partition-paths.js';
import type { HudiTable } from '../table.js';

export type Site = Pick<WriteRequest, 'call' | 'cast'>;

/** The texts of a row's partition values, with slashes between them and none in them. */
export const PARTITION: Field = { name: '$partition', type: STRING };

export const text = (value: string): Expr => literal(value, STRING);

/** As Java's `BigDecimal` prints it: with an exponent where six zeros or more would follow the point. */
function decimalText(plain: Expr, scale: number, { call, cast }: Site): Expr {
  const replace = (value: Expr, pattern: string, by: string) => call('regexp_replace', value, text(pattern), text(by));
  const digits = replace(plain, '^-?0[.]0*([0-9]+)$', '$1');
  const exponent = cast(call('-', call('length', digits), literal(scale + 1, INT)), STRING);
  const scientific = call(
    'concat',
    replace(plain, '[0-9.]', ''),
    replace(digits, '^(.)(.+)$', '$1.$2'),
    text('E'),
    exponent,
  );
  return call('when', call('rlike', plain, text('^-?0[.]0{6}')), scientific, plain);
}

export function textOf(value: Expr, site: Site): Expr {
  const { call, cast } = site;
  if (value.type.kind === 'decimal' && value.type.scale > 6)
    return decimalText(cast(value, STRING), value.type.scale, site);
  if (value.type.kind === 'boolean') return call('lower', cast(value, STRING));
  if (value.type.kind !== 'timestamp') return cast(value, STRING);
  return cast(cast(call('*', cast(value, decimal(18, 6)), literal(1_000_000n, decimal(7, 0))), BIGINT), STRING);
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
