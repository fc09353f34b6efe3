import { choice, duration, flag, integer, MAX_INT, type SettingDefinition } from '../kinds.js';

export const QUERIES_SETTINGS = {
  'hive.query.timeout.seconds': duration('0s', 'Cancel a statement that runs this long; 0 is never.', 's'),
  'hive.variable.substitute': flag(true, 'Replace `${name}` in statements.'),
  'hive.resultset.use.unique.column.names': flag(true, 'Name result columns `table.column`.'),
  'hive.default.nulls.last': flag(true, 'NULL sorts above every value: last ascending, first descending.'),
  'hive.groupby.position.alias': flag(false, 'A number in GROUP BY is a position in the select list.'),
  'hive.groupby.orderby.position.alias': flag(false, 'The older way to turn on positions in both clauses.'),
  'hive.support.quoted.identifiers': choice(
    ['column', 'none', 'standard'],
    'With `none`, a quoted name in a select list is a regular expression. With `standard`, double quotes make a name.',
  ),
  'hive.autogen.columnalias.prefix.label': {
    default: '_c',
    description: 'The start of the name of an unnamed column.',
  },
  'hive.autogen.columnalias.prefix.includefuncname': flag(false, 'Name an unnamed column after its function call.'),
  'hive.orderby.position.alias': flag(true, 'A number in ORDER BY is a position in the select list.'),
  'hive.optimize.cte.materialize.threshold': integer(
    3,
    -1,
    MAX_INT,
    'A common table that a query names this often is evaluated once, so each use gets the same rows; -1 is never.',
  ),
  'hive.optimize.cte.materialize.full.aggregate.only': flag(
    true,
    'That holds only for one that aggregates to one row.',
  ),
  'hive.compat': choice(
    ['0.12', '0.13', 'latest'],
    'Above `0.12`, dividing two integers gives a decimal, not a double.',
  ),
  'hive.execution.engine': choice(
    ['tez', 'mr', 'spark', 'auto'],
    '`tez` and `mr` mean the embedded engine, `spark` the cluster, and `auto` the cluster for large scans.',
  ),
  'hive.mapred.mode': {
    default: '',
    description: '`strict` turns on every `hive.strict.checks` setting below, and `nonstrict` turns them off.',
    check: (text) => (/^((non)?strict)?$/i.test(text) ? undefined : 'strict or nonstrict'),
    uncheckedByHive: true,
  },
  'hive.strict.checks.cartesian.product': flag(false, 'Refuse a join with no equality between its sides.'),
  'hive.strict.checks.no.partition.filter': flag(false, 'Refuse to read a partitioned table with no partition filter.'),
  'hive.strict.checks.orderby.no.limit': flag(false, 'Refuse ORDER BY without LIMIT.'),
  'hive.strict.checks.offset.no.orderby': flag(false, 'Refuse an offset without ORDER BY.'),
  'hive.strict.checks.type.safety': flag(
    false,
    'Refuse to compare a bigint with text or a double, or a decimal with text.',
  ),
  'hive.display.partition.cols.separately': flag(true, 'DESCRIBE has a section for the partition columns.'),
  'hive.decode.partition.name': flag(false, 'SHOW PARTITIONS shows values without their escapes.'),
  'hive.ddl.output.format': choice(
    ['text', 'json'],
    'With `json`, DESCRIBE and the SHOW of databases, tables and partitions give one JSON document.',
  ),
  'hive.masking.algo': choice(['sha256', 'sha512'], 'The digest that `mask_hash` uses.'),
} satisfies Record<string, SettingDefinition>;
