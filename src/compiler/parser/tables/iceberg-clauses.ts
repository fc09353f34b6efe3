// Clauses of CREATE TABLE that come from table formats with hidden partitioning.
import type { SortColumn } from '../../../spi/catalog.js';
import type { PartitionTransform, WriteOrder } from '../../../spi/table-definition.js';
import type { TokenStream } from '../token-stream.js';

const TRANSFORMS: ReadonlyMap<string, PartitionTransform['transform']> = new Map([
  ...(['identity', 'bucket', 'truncate'] as const).map((name) => [name, name] as const),
  ...(['year', 'month', 'day', 'hour'] as const).flatMap((unit) => [
    [unit, unit] as const,
    [`${unit}s`, unit] as const,
  ]),
  ['date', 'day'],
  ['date_hour', 'hour'],
]);

/** `c`, `year(c)` or `bucket(16, c)`. */
export function parsePartitionTransform(tokens: TokenStream): PartitionTransform {
  if (tokens.word(1) !== '(') return { column: tokens.name('partition column'), transform: 'identity' };
  const transform = TRANSFORMS.get(tokens.word().toLowerCase());
  if (!transform) throw tokens.unrecognized('partition transform');
  tokens.next();
  return tokens.parenthesized(() => {
    const argument = transform === 'bucket' || transform === 'truncate' ? tokens.integer() : undefined;
    if (argument !== undefined) tokens.expect(',');
    return { transform, argument, column: tokens.name('column name') };
  });
}

/** Stored orders put NULL first when ascending, whatever queries do. */
export function parseSortColumn(tokens: TokenStream): SortColumn {
  const column = tokens.name('column name');
  const descending = tokens.acceptOneOf('ASC', 'DESC') === 'DESC';
  const nullsFirst = tokens.accept('NULLS') ? tokens.expectOneOf('FIRST', 'LAST') === 'FIRST' : !descending;
  return { column, descending, nullsFirst };
}

/** `WRITE [LOCALLY] ORDERED BY …` or `WRITE [LOCALLY] ZORDER BY …`, if WRITE comes next. */
export function parseWriteOrder(tokens: TokenStream): WriteOrder | undefined {
  if (!tokens.accept('WRITE')) return undefined;
  tokens.accept('LOCALLY');
  const items = <T>(item: () => T) => (tokens.sees('(') ? tokens.parenthesizedList(item) : tokens.list(item));
  const word = tokens.expectOneOf('ORDERED', 'ZORDER');
  tokens.expect('BY');
  if (word === 'ZORDER' || (tokens.sees('ZORDER', '(') && tokens.accept('ZORDER')))
    return { kind: 'zorder', columns: items(() => tokens.name('column name')) };
  return { kind: 'sorted', keys: items(() => parseSortColumn(tokens)) };
}
