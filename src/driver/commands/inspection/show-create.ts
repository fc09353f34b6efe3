// SHOW CREATE: statements that can be run as they are.
import type { StatementOf } from '../../../compiler/syntax/statements.js';
import { declaredTypeName } from '../../../core/data/types.js';
import { semanticError } from '../../../core/errors.js';
import { quoteName, quoteText } from '../../../core/names.js';
import { type Column, type Constraint, isTable, type Properties, type Table } from '../../../spi/catalog.js';
import { findRelation, requireDatabase } from '../../analysis/lookup.js';
import { listing, oneColumn, type Command, type StatementContext } from '../../command.js';
import { factsLater, sortedEntries, type TableFacts } from './table-facts.js';

/** Facts that a clause shows, or that a new table works out for itself. */
const DERIVED_PROPERTIES = new Set(
  `EXTERNAL comment numFiles numPartitions numRows rawDataSize totalSize COLUMN_STATS_ACCURATE storage_handler table_type
   metadata_location previous_metadata_location uuid current-schema default-partition-spec snapshot-count
   current-snapshot-id current-snapshot-summary current-snapshot-timestamp-ms`.split(/\s+/),
);

const names = (columns: readonly string[]) => columns.map(quoteName).join(', ');
const block = (opening: string, items: readonly string[]) =>
  items.length > 0 ? [`${opening}\n  ${items.join(', \n  ')})`] : [];
const clause = (words: string, value: string | undefined) => (value ? [`${words}\n  ${quoteText(value)}`] : []);
const pairs = (properties: Properties) => sortedEntries(properties).map((pair) => pair.map(quoteText).join('='));
const commented = ({ comment }: Column) => (comment === undefined ? '' : ` COMMENT ${quoteText(comment)}`);

function constraintText({ name, kind, columns, expression, references, enabled, rely }: Constraint): string {
  const target =
    references && `${quoteName(references.database)}.${quoteName(references.name)} (${names(references.columns)})`;
  const body = {
    'primary-key': `PRIMARY KEY (${names(columns)})`,
    unique: `UNIQUE (${names(columns)})`,
    'foreign-key': `FOREIGN KEY (${names(columns)}) REFERENCES ${target}`,
    'not-null': 'NOT NULL',
    default: `DEFAULT ${expression}`,
    check: `CHECK (${expression})`,
  }[kind];
  return `CONSTRAINT ${quoteName(name)} ${body} ${enabled ? 'ENABLE' : 'DISABLE'} NOVALIDATE ${rely ? '' : 'NO'}RELY`;
}

const isOnColumn = ({ kind }: Constraint) => kind === 'not-null' || kind === 'default';

function columnText(column: Column, { constraints }: Table): string {
  const own = constraints.filter((constraint) => isOnColumn(constraint) && constraint.columns.includes(column.name));
  return (
    [quoteName(column.name), declaredTypeName(column.type, quoteName), ...own.map(constraintText)].join(' ') +
    commented(column)
  );
}

function layoutClauses({ buckets, skew }: Table): string[] {
  const order =
    buckets?.sortedBy.map(({ column, descending }) => `${quoteName(column)} ${descending ? 'DESC' : 'ASC'}`) ?? [];
  const skewed = skew?.values.map((values) => `(${values.map(quoteText).join(',')})`).join(',');
  return [
    ...(buckets
      ? [
          ...block('CLUSTERED BY (', buckets.columns.map(quoteName)),
          ...block('SORTED BY ( ', order),
          `INTO ${buckets.count} BUCKETS`,
        ]
      : []),
    ...(skew
      ? [
          `SKEWED BY (${names(skew.columns)})\n  ON (${skewed})${skew.storedAsDirectories ? '\n  STORED AS DIRECTORIES' : ''}`,
        ]
      : []),
  ];
}

/** From `BUCKET[16]` as DESCRIBE shows it. */
function transformText({ column, transform }: TableFacts['partitionTransforms'][number]): string {
  const [name, argument] = transform.split(/[[\]]/);
  return name === 'IDENTITY' ? quoteName(column) : `${name}(${argument ? `${argument}, ` : ''}${quoteName(column)})`;
}

function createTableText(facts: TableFacts): string {
  const { table, properties } = facts;
  const comment = properties.has('comment') ? [`COMMENT ${quoteText(properties.get('comment') ?? '')}`] : [];
  const given = new Map([...properties].filter(([key]) => !DERIVED_PROPERTIES.has(key)));
  if (!isTable(table)) {
    const columns = facts.columns.map((column) => quoteName(column.name) + commented(column));
    const partitioning = table.partitionColumns.map(({ name }) => quoteName(name));
    const own = pairs(new Map([...given].filter(([key]) => key !== 'transient_lastDdlTime')));
    return [
      `CREATE VIEW ${quoteName(table.name)} (${columns.join(', ')})`,
      ...comment,
      ...(partitioning.length > 0 ? [`PARTITIONED ON (${partitioning.join(', ')})`] : []),
      ...(own.length > 0 ? [`TBLPROPERTIES (${own.join(', ')})`] : []),
      `AS ${table.query.text}`,
    ].join(' ');
  }
  const { storage } = table;
  const kind = [table.temporaryIn === undefined ? '' : 'TEMPORARY ', table.isExternal ? 'EXTERNAL ' : ''].join('');
  const definitions = (columns: readonly Column[]) => columns.map((column) => columnText(column, table));
  return [
    ...block(`CREATE ${kind}TABLE ${quoteName(table.name)}(`, [
      ...definitions(facts.columns.slice(0, facts.columns.length - table.partitionColumns.length)),
      ...table.constraints.filter((constraint) => !isOnColumn(constraint)).map(constraintText),
    ]),
    ...comment,
    ...block('PARTITIONED BY ( ', definitions(table.partitionColumns)),
    ...block('PARTITIONED BY SPEC ( ', facts.partitionTransforms.map(transformText)),
    ...layoutClauses(table),
    ...clause('ROW FORMAT SERDE ', facts.serde),
    ...block('WITH SERDEPROPERTIES ( ', pairs(storage?.properties ?? new Map())),
    ...clause('STORED AS INPUTFORMAT ', storage?.inputFormat),
    ...clause('OUTPUTFORMAT ', storage?.outputFormat),
    ...clause('STORED BY ', storage ? undefined : (properties.get('storage_handler') ?? table.handler)),
    ...clause('LOCATION', table.location),
    ...block('TBLPROPERTIES (', pairs(given)),
  ].join('\n');
}

const SHOW_CREATE_INDEX = 10144;

export async function showCreateTable(
  { table }: StatementOf<'show-create-table'>,
  context: StatementContext,
): Promise<Command> {
  const facts = await factsLater(table, context);
  if ((await findRelation(table, context))?.kind === 'index')
    throw semanticError(SHOW_CREATE_INDEX, 'SHOW CREATE TABLE does not support tables of type INDEX_TABLE.');
  return listing(['createtab_stmt'], async () => oneColumn(createTableText(await facts()).split('\n')));
}

export async function showCreateDatabase(
  { name }: StatementOf<'show-create-database'>,
  context: StatementContext,
): Promise<Command> {
  const { comment, location, managedLocation, properties } = await requireDatabase(name, context);
  const parts = [
    `CREATE DATABASE ${quoteName(name)}`,
    ...clause('COMMENT', comment),
    ...clause('LOCATION', location),
    ...clause('MANAGEDLOCATION', managedLocation),
    ...block('WITH DBPROPERTIES (', pairs(properties)),
  ];
  return listing(['createdb_stmt'], () => oneColumn(parts.join('\n').split('\n')));
}
