// ALTER TABLE and ALTER VIEW.
import { unsupported } from '../../../core/errors.js';
import type { ColumnChange } from '../../../spi/table-definition.js';
import type { Alteration, PartitionClause, TableStatement } from '../../syntax/table-statements.js';
import type { TokenStream } from '../token-stream.js';
import * as clauses from './clauses.js';
import { parseColumn, parseColumnList, parseTableConstraint, seesTableConstraint } from './columns.js';
import { parseViewDefinition } from './create.js';
import { parseFileFormat } from './formats.js';

const parseCascade = (tokens: TokenStream) => tokens.acceptOneOf('CASCADE', 'RESTRICT') === 'CASCADE';

const parseKeys = (tokens: TokenStream) =>
  tokens.parenthesizedList(() => {
    const key = tokens.string();
    tokens.stringAfter('=');
    return key;
  });

function parseColumns(tokens: TokenStream, kind: 'add-columns' | 'replace-columns'): Alteration {
  const { columns, constraints } = parseColumnList(tokens);
  return { kind: 'columns', change: { kind, columns, cascade: parseCascade(tokens) }, constraints };
}

function parseChange(tokens: TokenStream): Alteration {
  tokens.accept('COLUMN');
  let name = tokens.name('column name');
  while (tokens.accept('.')) name += `.${tokens.name('field name')}`;
  const { column, constraints } = parseColumn(tokens);
  const place = tokens.acceptOneOf('FIRST', 'AFTER');
  const position = place && (place === 'FIRST' ? 'first' : { after: tokens.name('column name') });
  const change: ColumnChange = { kind: 'change-column', name, column, position, cascade: parseCascade(tokens) };
  return { kind: 'columns', change, constraints };
}

/** One or more PARTITION clauses, with or without commas between them. */
function partitionList<T>(tokens: TokenStream, item: (clause: PartitionClause) => T): T[] {
  const items: T[] = [];
  do items.push(item(clauses.requirePartitionClause(tokens)));
  while (tokens.accept(',') || tokens.sees('PARTITION'));
  return items;
}

function parseAdd(tokens: TokenStream): Alteration {
  if (tokens.accept('COLUMNS')) return parseColumns(tokens, 'add-columns');
  if (seesTableConstraint(tokens)) return { kind: 'add-constraint', constraint: parseTableConstraint(tokens) };
  const ifNotExists = tokens.accept('IF', 'NOT', 'EXISTS');
  const partitions = partitionList(tokens, (clause) => ({ clause, location: tokens.stringAfter('LOCATION') }));
  return { kind: 'add-partitions', ifNotExists, partitions };
}

function parseDrop(tokens: TokenStream): Alteration {
  if (tokens.accept('CONSTRAINT')) return { kind: 'drop-constraint', name: tokens.name('constraint name') };
  const isColumn = tokens.accept('COLUMN');
  const ifExists = tokens.accept('IF', 'EXISTS');
  if (isColumn) {
    const [name, cascade] = [tokens.name('column name'), parseCascade(tokens)];
    return { kind: 'columns', change: { kind: 'drop-column', name, ifExists, cascade }, constraints: [] };
  }
  const list = partitionList(tokens, (clause) => clause);
  tokens.accept('PURGE');
  return { kind: 'drop-partitions', ifExists, clauses: list };
}

function parseSet(tokens: TokenStream): Alteration {
  if (tokens.sees('SKEWED', 'LOCATION'))
    throw unsupported(
      'SET SKEWED LOCATION',
      'Skewed values have no directories here; use partitions.',
      tokens.position,
    );
  switch (tokens.expectOneOf('TBLPROPERTIES', 'SERDEPROPERTIES', 'SERDE', 'FILEFORMAT', 'LOCATION', 'OWNER')) {
    case 'TBLPROPERTIES':
      return { kind: 'set-properties', properties: clauses.parseProperties(tokens) };
    case 'SERDEPROPERTIES':
      return { kind: 'set-format', format: { serdeProperties: clauses.parseProperties(tokens) } };
    case 'SERDE': {
      const [serde, serdeProperties] = [tokens.string(), clauses.parseProperties(tokens, 'WITH', 'SERDEPROPERTIES')];
      return { kind: 'set-format', format: { serde, serdeProperties } };
    }
    case 'FILEFORMAT':
      return { kind: 'set-format', format: { ...parseFileFormat(tokens), serdeProperties: new Map() } };
    case 'LOCATION':
      return { kind: 'set-location', location: tokens.string() };
    case 'OWNER':
      return { kind: 'set-owner', owner: clauses.parseOwner(tokens) };
  }
}

function parseUnset(tokens: TokenStream): Alteration {
  if (tokens.expectOneOf('TBLPROPERTIES', 'SERDEPROPERTIES') === 'SERDEPROPERTIES')
    return { kind: 'unset-serde-properties', keys: parseKeys(tokens) };
  return { kind: 'unset-properties', ifExists: tokens.accept('IF', 'EXISTS'), keys: parseKeys(tokens) };
}

function parseStatistics(tokens: TokenStream): Alteration {
  const hasColumn = tokens.accept('FOR', 'COLUMN') || tokens.accept('FOR');
  const column = hasColumn ? tokens.name('column name') : undefined;
  tokens.expect('SET');
  const properties = clauses.parseProperties(tokens);
  if (hasColumn) tokens.stringAfter('COMMENT');
  return column === undefined ? { kind: 'update-statistics', properties } : { kind: 'column-statistics', column };
}

function parseLayout(tokens: TokenStream): Alteration | undefined {
  if (tokens.sees('CLUSTERED')) return { kind: 'set-buckets', buckets: clauses.parseBuckets(tokens) };
  if (tokens.sees('INTO')) return { kind: 'set-bucket-count', count: clauses.parseBucketCount(tokens) };
  if (tokens.sees('SKEWED')) return { kind: 'set-skew', skew: clauses.parseSkew(tokens) };
  if (tokens.accept('NOT', 'CLUSTERED')) return { kind: 'set-buckets', buckets: undefined };
  if (tokens.accept('NOT', 'SORTED')) return { kind: 'not-sorted' };
  if (tokens.accept('NOT', 'SKEWED')) return { kind: 'set-skew', skew: undefined };
  return tokens.accept('NOT', 'STORED', 'AS', 'DIRECTORIES') ? { kind: 'not-stored-as-directories' } : undefined;
}

function parseAlteration(tokens: TokenStream): Alteration {
  if (tokens.accept('RENAME', 'TO')) {
    if (!tokens.sees('PARTITION')) return { kind: 'rename', to: tokens.qualifiedName() };
    return { kind: 'rename-partition', to: clauses.requirePartitionClause(tokens) };
  }
  if (tokens.accept('ADD')) return parseAdd(tokens);
  if (tokens.accept('DROP')) return parseDrop(tokens);
  if (tokens.accept('SET')) return parseSet(tokens);
  if (tokens.accept('UNSET')) return parseUnset(tokens);
  if (tokens.accept('CHANGE')) return parseChange(tokens);
  if (tokens.accept('REPLACE', 'COLUMNS')) return parseColumns(tokens, 'replace-columns');
  if (tokens.accept('UPDATE', 'STATISTICS')) return parseStatistics(tokens);
  if (tokens.accept('CONCATENATE')) return { kind: 'concatenate' };
  if (tokens.accept('PARTITION', 'COLUMN'))
    return { kind: 'partition-column', column: tokens.parenthesized(() => parseColumn(tokens).column) };
  if (tokens.accept('UPDATE', 'COLUMNS')) {
    // A table's columns are always those of its SerDe already.
    parseCascade(tokens);
    return { kind: 'touch' };
  }
  if (tokens.sees('ARCHIVE') || tokens.sees('UNARCHIVE'))
    throw unsupported('Archiving partitions', 'CONCATENATE merges small files.', tokens.position);
  if (tokens.sees('COMPACT')) throw unsupported('COMPACT of a native table', 'Use CONCATENATE.', tokens.position);
  const layout = parseLayout(tokens);
  if (!layout) throw tokens.unrecognized('alter table statement');
  return layout;
}

/** What follows ALTER TABLE or ALTER VIEW. */
export function parseAlterTable(tokens: TokenStream, isView: boolean): TableStatement {
  const table = tokens.qualifiedName();
  if (isView && ['RENAME', 'SET', 'UNSET', 'ADD', 'DROP'].includes(tokens.word(1))) tokens.accept('AS');
  if (isView && ['AS', 'SELECT', 'WITH'].includes(tokens.word())) return parseViewDefinition(tokens, table, 'alter');
  const statement = { kind: 'alter-table', table, isView } as const;
  if (tokens.accept('TOUCH'))
    return { ...statement, partition: clauses.parsePartitionClause(tokens), alteration: { kind: 'touch' } };
  if (tokens.accept('RECOVER', 'PARTITIONS'))
    return { kind: 'repair-table', table, partition: [], repairs: true, mode: 'add' };
  if (tokens.accept('EXCHANGE')) {
    const partition = clauses.requirePartitionClause(tokens);
    tokens.expect('WITH', 'TABLE');
    return { ...statement, partition, alteration: { kind: 'exchange-partition', source: tokens.qualifiedName() } };
  }
  return { ...statement, partition: clauses.parsePartitionClause(tokens), alteration: parseAlteration(tokens) };
}
