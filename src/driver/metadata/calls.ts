// The catalog as JDBC's metadata calls see it.
import { plainType } from '../../core/data/type-text.js';
import { STRING, type Field } from '../../core/data/types.js';
import { mapConcurrently } from '../../core/lists.js';
import { nameMatcher, type TableName } from '../../core/names.js';
import { Pacer } from '../../core/runtime/pacer.js';
import { allColumns, visibleName, constraintsOf } from '../../spi/catalog.js';
import type { Column, Constraint, Relation } from '../../spi/catalog.js';
import { listing, oneColumn, type Command, type Row, type StatementContext } from '../command.js';
import { factsOf, tableType, visibleTables } from '../commands/inspection/table-facts.js';
import { columnTypeFacts, typeInfoRows } from './jdbc-types.js';

/** Patterns; an absent one matches everything. */
export interface MetadataFilter {
  readonly catalog?: string | undefined;
  readonly schema?: string | undefined;
  readonly table?: string | undefined;
  readonly column?: string | undefined;
  readonly tableTypes?: readonly string[] | undefined;
}

export type MetadataCall = (context: StatementContext) => Command;

/** Columns written as `NAME` or `NAME:type`. */
const columns = (list: string): Field[] =>
  list.split(/\s+/).map((column) => {
    const [name = '', type = ''] = column.split(':');
    return { name, type: plainType(type) ?? STRING };
  });

const databases = async ({ schema }: MetadataFilter, { catalog }: StatementContext) =>
  (await catalog.databaseNames()).filter(nameMatcher(schema || undefined));

async function matchingTables(filter: MetadataFilter, context: StatementContext): Promise<Relation[]> {
  const matches = nameMatcher(filter.table);
  const tables = await mapConcurrently(await databases(filter, context), (name) => visibleTables(name, context), 1);
  return new Pacer().filter(tables.flat(), (table) => matches(table.name));
}

export const getCatalogs: MetadataCall = () => listing(['TABLE_CAT'], () => []);

export const getSchemas =
  (filter: MetadataFilter): MetadataCall =>
  (context) =>
    listing(['TABLE_SCHEM', 'TABLE_CATALOG'], async () => (await databases(filter, context)).map((name) => [name, '']));

export const getTableTypes: MetadataCall = () =>
  listing(['TABLE_TYPE'], () => oneColumn(['TABLE', 'VIEW', 'INDEX_TABLE']));

const jdbcType = ({ kind }: Relation) => ({ table: 'TABLE', view: 'VIEW', index: 'INDEX_TABLE' })[kind];

/** Hive also takes its own names, such as EXTERNAL_TABLE. */
const hasType = (table: Relation, types: readonly string[] = []) =>
  types.length === 0 || types.some((type) => [jdbcType(table), tableType(table)].includes(type.trim().toUpperCase()));

const TABLE_COLUMNS = columns(`TABLE_CAT TABLE_SCHEM TABLE_NAME TABLE_TYPE REMARKS TYPE_CAT TYPE_SCHEM TYPE_NAME
  SELF_REFERENCING_COL_NAME REF_GENERATION`);

export const getTables =
  (filter: MetadataFilter): MetadataCall =>
  (context) =>
    listing(TABLE_COLUMNS, async () =>
      (await matchingTables(filter, context))
        .filter((table) => hasType(table, filter.tableTypes))
        .map((table) => [
          '',
          visibleName(table).database,
          table.name,
          jdbcType(table),
          table.properties.get('comment') ?? null,
        ]),
    );

const COLUMN_COLUMNS = columns(`TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME DATA_TYPE:int TYPE_NAME COLUMN_SIZE:int
  BUFFER_LENGTH:tinyint DECIMAL_DIGITS:int NUM_PREC_RADIX:int NULLABLE:int REMARKS COLUMN_DEF SQL_DATA_TYPE:int
  SQL_DATETIME_SUB:int CHAR_OCTET_LENGTH:int ORDINAL_POSITION:int IS_NULLABLE SCOPE_CATALOG SCOPE_SCHEMA SCOPE_TABLE
  SOURCE_DATA_TYPE:smallint IS_AUTO_INCREMENT`);

function columnRows(table: Relation, all: readonly Column[], matches: (name: string) => boolean): Row[] {
  const unknown = [null, null, null, null];
  return all.flatMap(({ name, type, comment = null }, i) => {
    if (!matches(name)) return [];
    const isRequired = constraintsOf(table).some(
      ({ kind, columns }) => ['primary-key', 'not-null'].includes(kind) && columns.includes(name),
    );
    const [nullable, isNullable] = isRequired ? [0, 'NO'] : [1, 'YES'];
    const identity = [null, visibleName(table).database, table.name, name];
    return [
      [...identity, ...columnTypeFacts(type), nullable, comment, ...unknown, i + 1, isNullable, ...unknown, 'NO'],
    ];
  });
}

export const getColumns =
  (filter: MetadataFilter): MetadataCall =>
  (context) => {
    const matches = nameMatcher(filter.column);
    // Another program may have changed a table's columns. One table that does not open must not hide the others.
    const rowsOf = async (table: Relation) => {
      const facts = await factsOf(table, context).catch(() => ({ table, columns: allColumns(table) }));
      return columnRows(facts.table, facts.columns, matches);
    };
    return listing(COLUMN_COLUMNS, async () =>
      (await new Pacer().mapConcurrently(await matchingTables(filter, context), rowsOf)).flat(),
    );
  };

/** Functions are in no catalog and no schema. */
export const getFunctions =
  ({ catalog, schema }: MetadataFilter, pattern: string): MetadataCall =>
  ({ session: { functions } }) =>
    listing(columns('FUNCTION_CAT FUNCTION_SCHEM FUNCTION_NAME REMARKS FUNCTION_TYPE:int SPECIFIC_NAME'), () =>
      (catalog || schema ? [] : functions.names()).filter(nameMatcher(pattern)).map((name) => {
        const { description = '', kind } = functions.resolve(name)?.definition ?? {};
        return [null, null, name, description, kind === 'table' ? 2 : 1, name];
      }),
    );

const TYPE_COLUMNS = columns(`TYPE_NAME DATA_TYPE:int PRECISION:int LITERAL_PREFIX LITERAL_SUFFIX CREATE_PARAMS
  NULLABLE:smallint CASE_SENSITIVE:boolean SEARCHABLE:smallint UNSIGNED_ATTRIBUTE:boolean FIXED_PREC_SCALE:boolean
  AUTO_INCREMENT:boolean LOCAL_TYPE_NAME MINIMUM_SCALE:smallint MAXIMUM_SCALE:smallint SQL_DATA_TYPE:int
  SQL_DATETIME_SUB:int NUM_PREC_RADIX:int`);

export const getTypeInfo: MetadataCall = () => listing(TYPE_COLUMNS, typeInfoRows);

/** Names are exact here, not patterns. */
const isNamed = (table: TableName, { schema, table: name }: MetadataFilter) =>
  (!schema || schema.toLowerCase() === table.database) && (!name || name.toLowerCase() === table.name);

async function keysOf(kind: Constraint['kind'], filter: MetadataFilter, context: StatementContext) {
  const names = (await databases({}, context)).filter((name) => !filter.schema || name === filter.schema.toLowerCase());
  const all = await mapConcurrently(names, (name) => context.catalog.relations(name), 1);
  const tables = all.flat().filter((table) => isNamed(table, filter));
  return tables.flatMap((table) =>
    constraintsOf(table)
      .filter((each) => each.kind === kind)
      .map((constraint) => ({ ...constraint, table })),
  );
}

export const getPrimaryKeys =
  (filter: MetadataFilter): MetadataCall =>
  (context) =>
    listing(columns('TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME KEY_SEQ:int PK_NAME'), async () =>
      (await keysOf('primary-key', filter, context)).flatMap((key) =>
        key.columns.map((column, i) => [null, key.table.database, key.table.name, column, i + 1, key.name]),
      ),
    );

// KEQ_SEQ is Hive's spelling.
const REFERENCE_COLUMNS = columns(`PKTABLE_CAT PKTABLE_SCHEM PKTABLE_NAME PKCOLUMN_NAME FKTABLE_CAT FKTABLE_SCHEM
  FKTABLE_NAME FKCOLUMN_NAME KEQ_SEQ:int UPDATE_RULE:int DELETE_RULE:int FK_NAME PK_NAME DEFERRABILITY:int`);

export const getCrossReference =
  (parent: MetadataFilter, child: MetadataFilter): MetadataCall =>
  (context) =>
    listing(REFERENCE_COLUMNS, async () => {
      const rows = await mapConcurrently(
        await keysOf('foreign-key', child, context),
        async ({ table, name, columns: own, references }) => {
          if (!references || !isNamed(references, parent)) return [];
          const target = await context.catalog.relation(references);
          const keyName = (target && constraintsOf(target).find(({ kind }) => kind === 'primary-key')?.name) ?? null;
          return own.map((column, i) => [
            ...[null, references.database, references.name, references.columns[i] ?? null],
            ...[null, table.database, table.name, column, i + 1, 0, 0, name, keyName, 0],
          ]);
        },
      );
      return rows.flat();
    });
