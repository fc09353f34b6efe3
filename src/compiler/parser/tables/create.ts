// CREATE TABLE and CREATE VIEW.
import type { QualifiedName } from '../../syntax/query.js';
import type { CreateTable, CreateView } from '../../syntax/table-statements.js';
import { parseQuery } from '../queries.js';
import type { TokenStream } from '../token-stream.js';
import { parseBuckets, parseNames, parseProperties, parseSkew } from './clauses.js';
import { parseColumnList, type ColumnList } from './columns.js';
import { parseRowFormat, parseStoredAs } from './formats.js';
import { parsePartitionTransform, parseWriteOrder } from './iceberg-clauses.js';

const NO_COLUMNS: ColumnList = { columns: [], constraints: [] };

function parsePartitioning(tokens: TokenStream) {
  const none = { list: NO_COLUMNS, partitionNames: [], partitionTransforms: [] };
  if (!tokens.accept('PARTITIONED', 'BY')) return none;
  if (tokens.accept('SPEC'))
    return { ...none, partitionTransforms: tokens.parenthesizedList(() => parsePartitionTransform(tokens)) };
  if ([',', ')'].includes(tokens.word(2))) return { ...none, partitionNames: parseNames(tokens) };
  return { ...none, list: parseColumnList(tokens) };
}

function parseLike(tokens: TokenStream): Pick<CreateTable, 'like' | 'likeFile'> {
  if (!tokens.accept('LIKE')) return {};
  if (tokens.peek(2).kind === 'string' && tokens.word(1) !== 'LOCATION' && tokens.accept('FILE'))
    return { likeFile: { format: tokens.name('file format'), location: tokens.string() } };
  return { like: tokens.qualifiedName() };
}

function parseStorage(tokens: TokenStream): Pick<CreateTable, 'format' | 'storedBy'> {
  const rowFormat = parseRowFormat(tokens);
  if (!tokens.accept('STORED', 'BY')) return { format: { ...rowFormat, ...parseStoredAs(tokens) } };
  const storedBy = tokens.peek().kind === 'string' ? tokens.string() : tokens.name('storage handler');
  const serdeProperties = new Map([
    ...rowFormat.serdeProperties,
    ...parseProperties(tokens, 'WITH', 'SERDEPROPERTIES'),
  ]);
  return { storedBy, format: { ...rowFormat, serdeProperties, ...parseStoredAs(tokens) } };
}

/** What follows CREATE. Undefined when it is not a table that is created. */
export function parseCreateTable(tokens: TokenStream): CreateTable | undefined {
  const temporary = tokens.accept('TEMPORARY');
  const transactional = tokens.accept('TRANSACTIONAL');
  const external = tokens.acceptOneOf('EXTERNAL', 'MANAGED') === 'EXTERNAL';
  if (!tokens.accept('TABLE')) return undefined;
  const ifNotExists = tokens.accept('IF', 'NOT', 'EXISTS');
  const table = tokens.qualifiedName();
  const like = parseLike(tokens);
  const isLike = like.like !== undefined || like.likeFile !== undefined;
  const own = !isLike && tokens.sees('(') ? parseColumnList(tokens) : NO_COLUMNS;
  const comment = tokens.stringAfter('COMMENT');
  const { list, ...partitioning } = parsePartitioning(tokens);
  const [buckets, writeOrder, skew] = [parseBuckets(tokens), parseWriteOrder(tokens), parseSkew(tokens)];
  const storage = parseStorage(tokens);
  const location = tokens.stringAfter('LOCATION');
  const properties = parseProperties(tokens, 'TBLPROPERTIES');
  if (transactional) properties.set('transactional', 'true');
  return {
    kind: 'create-table',
    ...{ table, ifNotExists, external, temporary, comment, buckets, writeOrder, skew, location, properties },
    ...like,
    ...partitioning,
    ...storage,
    columns: own.columns,
    partitionColumns: list.columns,
    constraints: [...own.constraints, ...list.constraints],
    query: !isLike && tokens.accept('AS') ? parseQuery(tokens) : undefined,
  };
}

/** What follows the view's name. */
export function parseViewDefinition(tokens: TokenStream, view: QualifiedName, mode: CreateView['mode']): CreateView {
  const column = () => ({ name: tokens.name('column name'), comment: tokens.stringAfter('COMMENT') });
  const columns = tokens.sees('(') ? tokens.parenthesizedList(column) : undefined;
  const comment = tokens.stringAfter('COMMENT');
  const partitionNames = tokens.accept('PARTITIONED', 'ON') ? parseNames(tokens) : [];
  const properties = parseProperties(tokens, 'TBLPROPERTIES');
  if (mode === 'alter') tokens.accept('AS');
  else tokens.expect('AS');
  const [query, text] = tokens.withText(() => parseQuery(tokens));
  return { kind: 'create-view', view, mode, columns, comment, partitionNames, properties, query, text };
}
