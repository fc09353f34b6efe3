// Clauses that several statements about tables share.
import { invalid } from '../../../core/errors.js';
import type { Buckets, Skew } from '../../../spi/catalog.js';
import type { Comparison } from '../../../spi/table-definition.js';
import type { Owner, PartitionClause, PartitionTerm } from '../../syntax/table-statements.js';
import { parseArithmetic } from '../expressions.js';
import { parsePartitionValue } from '../partition-values.js';
import type { TokenStream } from '../token-stream.js';
import { parsePartitionTransform, parseSortColumn } from './iceberg-clauses.js';

const MAX_BUCKETS = 2 ** 31 - 1;

/** `('key' = 'value', …)` after `words`; empty if they don't come next. */
export function parseProperties(tokens: TokenStream, ...words: string[]): Map<string, string> {
  const property = (): [string, string] => {
    const key = tokens.string();
    tokens.expect('=');
    return [key, tokens.string()];
  };
  return new Map(tokens.accept(...words) ? tokens.parenthesizedList(property) : []);
}

export const parseNames = (tokens: TokenStream): string[] => tokens.parenthesizedList(() => tokens.name('column name'));

export function parseOwner(tokens: TokenStream): Owner {
  const ownerType = tokens.expectOneOf('USER', 'ROLE', 'GROUP');
  const { kind, text, value } = tokens.peek();
  tokens.anyName('principal');
  return { ownerType, owner: kind === 'quoted-name' ? value : text };
}

const OPERATORS = { '=': '=', '==': '=', '!=': '!=', '<>': '!=', '<': '<', '<=': '<=', '>': '>', '>=': '>=' } as const;

function parsePartitionTerm(tokens: TokenStream): PartitionTerm {
  const transform = parsePartitionTransform(tokens);
  const symbol = tokens.acceptOneOf('=', '==', '!=', '<>', '<', '<=', '>', '>=');
  const operator: Comparison = OPERATORS[symbol ?? '='];
  return { ...transform, operator, value: symbol && parsePartitionValue(tokens) };
}

/** Empty unless `PARTITION (` comes next. */
export function parsePartitionClause(tokens: TokenStream): PartitionClause {
  if (!tokens.sees('PARTITION', '(')) return [];
  return requirePartitionClause(tokens);
}

export function requirePartitionClause(tokens: TokenStream): PartitionClause {
  tokens.expect('PARTITION');
  return tokens.parenthesizedList(() => parsePartitionTerm(tokens));
}

/** `INTO n BUCKETS`. */
export function parseBucketCount(tokens: TokenStream): number {
  tokens.expect('INTO');
  const { position } = tokens;
  const count = tokens.integer();
  if (count < 1 || count > MAX_BUCKETS) throw invalid('Bucket number should be bigger than zero', position);
  tokens.expect('BUCKETS');
  return count;
}

export function parseBuckets(tokens: TokenStream): Buckets | undefined {
  if (!tokens.accept('CLUSTERED', 'BY')) return undefined;
  const columns = parseNames(tokens);
  const sortedBy = tokens.accept('SORTED', 'BY') ? tokens.parenthesizedList(() => parseSortColumn(tokens)) : [];
  return { columns, count: parseBucketCount(tokens), sortedBy };
}

export function parseSkew(tokens: TokenStream): Skew | undefined {
  if (!tokens.accept('SKEWED', 'BY')) return undefined;
  const columns = parseNames(tokens);
  const constant = () =>
    tokens.peek().kind === 'string' ? tokens.string() : tokens.withText(() => parseArithmetic(tokens))[1];
  tokens.expect('ON');
  const { position } = tokens;
  const values = tokens.parenthesizedList(() => (tokens.sees('(') ? tokens.parenthesizedList(constant) : [constant()]));
  if (values.some((value) => value.length !== columns.length))
    throw invalid('Skewed column value count does not match the skewed column name count', position);
  return { columns, values, storedAsDirectories: tokens.accept('STORED', 'AS', 'DIRECTORIES') };
}
