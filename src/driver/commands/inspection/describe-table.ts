import type { StatementOf } from '../../../compiler/syntax/statements.js';
import { declaredTypeName } from '../../../core/data/types.js';
import { visibleName, type Column, type Partition, type Properties } from '../../../spi/catalog.js';
import { listing, type Command, type Row, type StatementContext } from '../../command.js';
import { columnsAt, statisticsDocument, statisticsRows } from './describe-column.js';
import { bracketed, formattedDetails, section } from './formatted.js';
import { asJson, columnDocuments, extendedDocument } from './json.js';
import { descriptorOf, factsLater, namedPartition, sortedEntries, tableType, viewText } from './table-facts.js';
import type { TableFacts } from './table-facts.js';

type DescribeTable = StatementOf<'describe-table'>;

const HEADER = ['col_name', 'data_type', 'comment'];

const rowsOf = (columns: readonly Column[]): Row[] =>
  columns.map(({ name, type, comment = '' }) => [name, declaredTypeName(type), comment]);

/** One row in the notation of Hive's metastore objects. */
function extendedDetails(facts: TableFacts, partition: Partition | undefined): Row {
  const { table } = facts;
  const struct = (name: string, fields: Readonly<Record<string, string | number>>) =>
    `${name}(${Object.entries(fields)
      .map(([key, value]) => `${key}:${value}`)
      .join(', ')})`;
  const schema = (columns: readonly Column[]) =>
    bracketed(
      columns.map(({ name, type, comment = 'null' }) =>
        struct('FieldSchema', { name, type: declaredTypeName(type), comment }),
      ),
    );
  const pairs = (properties: Properties = new Map()) =>
    `{${sortedEntries(properties)
      .map((pair) => pair.join('='))
      .join(', ')}}`;
  const { columns, location, storage, buckets, createdAt } = descriptorOf(table, partition);
  const { serde, inputFormat, outputFormat } = storage ?? facts;
  const sd = struct('StorageDescriptor', {
    ...{ cols: schema(columns), location, inputFormat, outputFormat, numBuckets: buckets?.count ?? -1 },
    serdeInfo: struct('SerDeInfo', { serializationLib: serde, parameters: pairs(storage?.properties) }),
    bucketCols: bracketed(buckets?.columns ?? []),
  });
  const [tableName, dbName, createTime] = [table.name, visibleName(table).database, Math.floor(createdAt / 1000)];
  if (partition) {
    const fields = {
      values: bracketed(partition.values),
      dbName,
      tableName,
      createTime,
      sd,
      parameters: pairs(partition.properties),
    };
    return ['Detailed Partition Information', struct('Partition', fields), ''];
  }
  const fields = {
    ...{ tableName, dbName, owner: table.owner, createTime, sd, partitionKeys: schema(table.partitionColumns) },
    ...{
      parameters: pairs(facts.properties),
      viewOriginalText: viewText(table) ?? 'null',
      tableType: tableType(table),
    },
  };
  return ['Detailed Table Information', struct('Table', fields), ''];
}

/** `listed` leaves the partition columns to their own section, where there is one and the layout is FORMATTED. */
async function columnsShown(facts: TableFacts, { detail, partition: spec }: DescribeTable, context: StatementContext) {
  const { partitionColumns } = facts.table;
  const isApart = partitionColumns.length > 0 && context.settings.flag('hive.display.partition.cols.separately');
  const partition = await namedPartition(facts.table, spec, context);
  const stored = partition?.columns ?? facts.columns.slice(0, facts.columns.length - partitionColumns.length);
  const listed = detail === 'FORMATTED' && isApart ? stored : [...stored, ...partitionColumns];
  return { partition, listed, apart: isApart ? partitionColumns : [] };
}

async function tableRows(facts: TableFacts, statement: DescribeTable, context: StatementContext): Promise<Row[]> {
  const { detail, path } = statement;
  if (path.length > 0) return rowsOf(columnsAt(facts, path));
  const { partition, listed, apart } = await columnsShown(facts, statement, context);
  const transforms = facts.partitionTransforms.map(({ column, transform }) => [column, transform]);
  const showsTransforms = transforms.length > 0 && (detail !== undefined || !context.session.strictDescribe);
  return [
    ...rowsOf(listed),
    ...(apart.length > 0
      ? [...section('Partition Information'), ['# col_name', 'data_type', 'comment'], ...rowsOf(apart)]
      : []),
    ...(showsTransforms
      ? [...section('Partition Transform Information'), ['# col_name', 'transform_type'], ...transforms]
      : []),
    ...(detail === 'FORMATTED' ? formattedDetails(facts, partition) : []),
    ...(detail === 'EXTENDED' ? [[''], extendedDetails(facts, partition)] : []),
  ];
}

async function tableDocument(facts: TableFacts, statement: DescribeTable, context: StatementContext): Promise<object> {
  const { detail, path } = statement;
  if (path.length > 0) {
    const statistics = detail === 'FORMATTED' ? await statisticsDocument(facts, statement, context) : {};
    return { columns: columnDocuments(columnsAt(facts, path)).map((column) => ({ ...column, ...statistics })) };
  }
  const { partition, listed } = await columnsShown(facts, statement, context);
  return { columns: columnDocuments(listed), ...(detail === 'EXTENDED' ? extendedDocument(facts, partition) : {}) };
}

export async function describeTable(statement: DescribeTable, context: StatementContext): Promise<Command> {
  const load = await factsLater(statement.table, context);
  const json = asJson(context, async () => tableDocument(await load(), statement, context));
  if (json) return json;
  return statement.path.length > 0 && statement.detail === 'FORMATTED'
    ? listing(['column_property', 'value'], async () => statisticsRows(await load(), statement, context))
    : listing(HEADER, async () => tableRows(await load(), statement, context));
}
