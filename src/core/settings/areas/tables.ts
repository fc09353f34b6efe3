import { choice, flag, integer, MAX_INT, type SettingDefinition } from '../kinds.js';

const FILE_FORMATS = ['TextFile', 'SequenceFile', 'RCfile', 'ORC', 'Parquet'] as const;

export const TABLES_SETTINGS = {
  'hive.exec.drop.ignorenonexistent': flag(true, 'Dropping a missing table, view or partition succeeds.'),
  'hive.default.fileformat': choice(FILE_FORMATS, 'The format of a table without STORED AS.'),
  'hive.default.fileformat.managed': choice(['none', ...FILE_FORMATS], 'The same, for managed tables alone.'),
  'hive.default.serde': {
    default: 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe',
    description: 'The SerDe of text and sequence files without ROW FORMAT.',
  },
  'hive.default.rcfile.serde': {
    default: 'org.apache.hadoop.hive.serde2.columnar.LazyBinaryColumnarSerDe',
    description: 'The SerDe of RCFile tables without ROW FORMAT.',
  },
  'hive.default.storage.handler.class': {
    default: '',
    description: 'The storage handler of a table without STORED BY or STORED AS.',
  },
  'hive.table.parameters.default': { default: '', description: 'Properties for every new table, as `a=1,b=2`.' },
  'metastore.metadata.transformer.location.mode': choice(
    ['seqsuffix', 'seqprefix', 'prohibit', 'force'],
    'With `force`, a new native table shares its usual directory if that is taken. Otherwise it gets one of its own.',
  ),
  'hive.external.table.purge.default': flag(false, 'New external tables own their files.'),
  'hive.ddl.createtablelike.properties.whitelist': {
    default: '',
    description: 'The table properties that CREATE TABLE LIKE copies, with commas between them.',
  },
  'hive.ctas.external.tables': flag(true, 'CREATE TABLE AS SELECT may make an external table.'),
  'hive.insert.into.external.tables': flag(true, 'INSERT may write to an external table.'),
  'hive.constraint.notnull.enforce': flag(true, 'A write fails on a NULL in a NOT NULL column of a native table.'),
  'hive.error.on.empty.partition': flag(false, 'An INSERT with dynamic partitions fails when it has no rows.'),
  'hive.typecheck.on.insert': flag(
    true,
    'Without it, a partition value that Skep would respell, as an int `01`, is refused.',
  ),
  'hive.output.file.extension': {
    default: '',
    description: "What the names of written files end in, such as `.csv`. A codec's ending comes after it.",
    check: (text) => (/^[\w.-]{0,50}$/.test(text) ? undefined : 'an ending such as .csv'),
  },
  'hive.fileformat.check': flag(true, "LOAD DATA refuses a file that is not in the table's format."),
  'hive.exec.dynamic.partition': flag(true, 'INSERT may take partition values from its rows.'),
  'hive.exec.dynamic.partition.mode': choice(['nonstrict', 'strict'], '`strict` needs one static partition value.'),
  'hive.exec.max.dynamic.partitions': integer(
    1000,
    0,
    MAX_INT,
    'The most native partitions that one INSERT may write.',
  ),
  'skep.write.max.partitions': integer(
    10000,
    1,
    MAX_INT,
    'The most Iceberg or Hudi partitions that one INSERT may write.',
  ),
  'hive.exec.default.partition.name': {
    default: '__HIVE_DEFAULT_PARTITION__',
    description: 'The partition that INSERT gives to NULL and empty values.',
    check: (text) => (text === '' ? 'a name' : undefined),
  },
  'hive.metastore.disallow.incompatible.col.type.changes': flag(
    true,
    "ALTER TABLE refuses a column type that the old one's values may not fit.",
  ),
  'hive.msck.path.validation': choice(
    ['throw', 'skip', 'ignore'],
    'What MSCK does about a directory that names no partition: fail, or else pass over it.',
  ),
} satisfies Record<string, SettingDefinition>;
