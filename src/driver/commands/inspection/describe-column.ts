import { analyzeQuery } from '../../../compiler/analyzer/queries.js';
import { callAt } from '../../../compiler/parser/expressions.js';
import { parseQueryText } from '../../../compiler/parser/parse.js';
import type { Expression } from '../../../compiler/syntax/query.js';
import type { PartitionSpec, StatementOf } from '../../../compiler/syntax/statements.js';
import { ErrorCode, semanticError } from '../../../core/errors.js';
import { at } from '../../../core/lists.js';
import { quoteName } from '../../../core/names.js';
import {
  isNumeric,
  isTemporal,
  isText,
  isPrimitive,
  structOf,
  typeName,
  withoutSpellings,
  type Field,
  type HiveType,
} from '../../../core/data/types.js';
import { visibleName, type Column } from '../../../spi/catalog.js';
import { DEFAULT_PARTITION } from '../../../spi/partition-values.js';
import { beginAnalysis } from '../../analysis/analysis.js';
import type { Row, StatementContext } from '../../command.js';
import { withPrepared } from '../../execution/planning.js';
import { namedPartition, type TableFacts } from './table-facts.js';

type DescribeTable = StatementOf<'describe-table'>;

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

/** The column or field at the end of a path, or its fields if it is a struct. */
export function columnsAt(facts: TableFacts, path: readonly string[]): Column[] {
  const field = fieldAt(facts, path);
  const fields = field.type.kind === 'struct' ? field.type.fields : [field];
  return fields.map(({ name, type }) => ({ name, type: withoutSpellings(type), comment: COMMENT }));
}

/** Hive shows what ANALYZE last stored. Skep stores no column statistics, and computes them when asked. */
async function statisticsOf(facts: TableFacts, { path, partition }: DescribeTable, context: StatementContext) {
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
  await namedPartition(facts.table, partition, context);
  const whole = parseQueryText(`SELECT ${items.join(', ')} FROM ${table} LIMIT 1`);
  const query = whole.body.kind === 'select' ? { ...whole, body: { ...whole.body, where: within(partition) } } : whole;
  const { plan } = analyzeQuery(query, await beginAnalysis(query, context));
  const [values = []] = await withPrepared(plan, context, (ready) => context.engine.values(ready, context));
  return statistics.map(([label], i) => [label, values[i] ?? null] as const);
}

function within(partition: PartitionSpec): Expression | undefined {
  const tests = partition.flatMap(({ column: name, value }) => {
    if (!value) return [];
    const column = { kind: 'name', at: value.at, name } as const;
    const isDefault = value.kind === 'literal' && value.value === DEFAULT_PARTITION;
    return isDefault ? callAt(value.at, 'isnull', column) : callAt(value.at, '=', column, value);
  });
  return tests.length > 1 ? callAt(at(tests, 0).at, 'and', ...tests) : tests[0];
}

export async function statisticsRows(
  facts: TableFacts,
  statement: DescribeTable,
  context: StatementContext,
): Promise<Row[]> {
  const { name, type } = fieldAt(facts, statement.path);
  return [
    ['col_name', name],
    ['data_type', typeName(type)],
    ...(await statisticsOf(facts, statement, context)).map(([label, value]) => [label, value ?? '']),
    ['bit_vector', ''],
    ['comment', COMMENT],
  ];
}

/** The bounds stay text, since a JSON number cannot hold every bigint or decimal. */
export async function statisticsDocument(
  facts: TableFacts,
  statement: DescribeTable,
  context: StatementContext,
): Promise<object> {
  const known = (await statisticsOf(facts, statement, context)).filter(([, value]) => value !== null);
  const camelCase = (label: string) => label.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase());
  return Object.fromEntries(
    known.map(([label, value]) => [camelCase(label), ['min', 'max'].includes(label) ? value : Number(value)]),
  );
}
