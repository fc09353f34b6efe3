import { analyzeQuery } from '../../../compiler/analyzer/queries.js';
import { parseQueryText } from '../../../compiler/parser/parse.js';
import { ErrorCode, semanticError } from '../../../core/errors.js';
import { quoteName } from '../../../core/names.js';
import {
  isNumeric,
  isTemporal,
  isText,
  isPrimitive,
  structOf,
  typeName,
  type Field,
  type HiveType,
} from '../../../core/types.js';
import { visibleName } from '../../../spi/catalog.js';
import type { Row, StatementContext } from '../../command.js';
import { beginAnalysis, withPrepared } from '../../planning.js';
import type { TableFacts } from './table-facts.js';

const COMMENT = 'from deserializer';

function stepInto(type: HiveType, name: string): HiveType | undefined {
  if (type.kind === 'array') return name === '$elem$' ? type.element : undefined;
  if (type.kind === 'map') return name === '$key$' ? type.key : name === '$value$' ? type.value : undefined;
  return type.kind === 'struct' ? type.fields.find((field) => field.name === name)?.type : undefined;
}

const fieldAt = ({ columns }: TableFacts, path: readonly string[]): Field =>
  path.reduce<Field>(
    (parent, name) => {
      const type = stepInto(parent.type, name);
      if (!type) throw semanticError(ErrorCode.invalidColumn, `Invalid column reference '${name}'`);
      return { name, type };
    },
    { name: '', type: structOf(columns) },
  );

export function columnRows(facts: TableFacts, path: readonly string[]): Row[] {
  const field = fieldAt(facts, path);
  return (field.type.kind === 'struct' ? field.type.fields : [field]).map(({ name, type }) => [
    name,
    typeName(type),
    COMMENT,
  ]);
}

/** Hive shows what ANALYZE last stored. Skep stores no column statistics, and computes them when asked. */
export async function columnStatistics(
  facts: TableFacts,
  path: readonly string[],
  context: StatementContext,
): Promise<Row[]> {
  const { name, type } = fieldAt(facts, path);
  const column = quoteName(name);
  const isColumn = path.length === 1 && isPrimitive(type);
  const [ordered, sized] = [isNumeric(type) || isTemporal(type), isText(type) || type.kind === 'binary'];
  const statistics = Object.entries({
    min: ordered && `min(${column})`,
    max: ordered && `max(${column})`,
    num_nulls: `count(*) - count(${column})`,
    distinct_count: (ordered || isText(type)) && `count(DISTINCT ${column})`,
    avg_col_len: sized && `avg(length(${column}))`,
    max_col_len: sized && `max(length(${column}))`,
    num_trues: type.kind === 'boolean' && `count(if(${column}, 1, NULL))`,
    num_falses: type.kind === 'boolean' && `count(if(NOT ${column}, 1, NULL))`,
  });
  const table = Object.values(visibleName(facts.table)).map(quoteName).join('.');
  const items = statistics.map(([, expression]) => `CAST(${(isColumn && expression) || 'NULL'} AS STRING)`);
  const query = parseQueryText(`SELECT ${items.join(', ')} FROM ${table} LIMIT 1`);
  const { plan } = analyzeQuery(query, await beginAnalysis(query, context));
  const [values = []] = await withPrepared(plan, context, (ready) => context.engine.values(ready, context));
  return [
    ['col_name', name],
    ['data_type', typeName(type)],
    ...statistics.map(([label], i) => [label, values[i] ?? '']),
    ['bit_vector', ''],
    ['comment', COMMENT],
  ];
}
