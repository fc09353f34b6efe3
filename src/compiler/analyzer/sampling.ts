// TABLESAMPLE.
import { invalid, semanticError } from '../../core/errors.js';
import { INT } from '../../core/data/types.js';
import { literal, type Expr } from '../../spi/expr.js';
import { bucketingVersion } from '../../spi/table-definition.js';
import type { TableReference } from '../syntax/query.js';
import type { Analysis } from './analysis.js';
import { analyzeExpression, callFunction } from './expressions.js';
import type { AnalyzedRelation } from './relations.js';
import { Scope } from './scope.js';

export function sampled(
  relation: AnalyzedRelation,
  { sample, at }: TableReference,
  analysis: Analysis,
): AnalyzedRelation {
  if (!sample) return relation;
  const { plan: input, columns } = relation;
  if (input.kind !== 'scan') throw invalid('Cannot use TABLESAMPLE on a view or a common table', at);
  if (sample.by === 'rows') return { columns, plan: { kind: 'limit', input, count: sample.amount, offset: 0 } };
  if (sample.by !== 'bucket') {
    if (sample.by === 'percent' && sample.amount > 100)
      throw invalid('Sampling percentage should be between 0 and 100', at);
    // Hive samples by whole blocks, and promises at least the amount asked for.
    return { columns, plan: { ...input, sample: { unit: sample.by, amount: sample.amount } } };
  }
  if (sample.bucket < 1 || sample.bucket > sample.outOf) {
    throw semanticError(
      10061,
      `Numerator should not be bigger than denominator in sample clause for table ${input.table.table.name}`,
      at,
    );
  }
  const { buckets, properties } = input.table.table;
  const written =
    sample.on.length > 0 ? sample.on : buckets?.columns.map((name) => ({ kind: 'name' as const, name, at }));
  if (!written)
    throw semanticError(10046, `Sampling expression needed for non-bucketed table ${input.table.table.name}`, at);
  const call = (name: string, ...args: Expr[]) => callFunction(name, args, at, analysis);
  const keys = written.map((key) => analyzeExpression(key, { analysis, scope: new Scope(columns) }));
  const version = literal(bucketingVersion(properties), INT);
  const bucket = call('bucket_number', version, literal(sample.outOf, INT), ...keys);
  return { columns, plan: { kind: 'filter', input, condition: call('=', bucket, literal(sample.bucket - 1, INT)) } };
}
