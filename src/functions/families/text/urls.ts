// The parts of a URL as java.net.URL finds them. Unlike the URL standard, it decodes and normalizes nothing.
import { INT, STRING } from '../../../core/data/types.js';
import { scalarFunction, tableFunction } from '../../definition.js';
import { literalOperand, nullOf } from '../../duckdb/types.js';
import { onlyText, signature } from '../../parameters.js';
import { bind, join, sql, text, typed, type Operand, type Sql } from '../../sql.js';
import { lowerExtract, lowerFinds } from './regex/lower.js';
import { columnPerArgument, oneRow, optional } from './shared.js';

const PARTS = ['PROTOCOL', 'AUTHORITY', 'USERINFO', 'HOST', 'FILE', 'PATH', 'QUERY', 'REF'];
const BLANKS = text(String.fromCharCode(...Array.from({ length: 33 }, (_, code) => code)));

const HOST = '(?:\\[[0-9a-fA-F.]*:[0-9a-fA-F:.]*(?:%[^/?#@\\]]+)?\\]|(?:[^/?#@:\\[][^/?#@:]*)?)';

/** Java knows only these protocols, and wants a number for the port. */
const VALID = [
  '^(?i:url:)?(?:(?i:mailto):[^#]|(?i:jar):[^#]*!/|(?i:https?|ftp|file|netdoc):(?:',
  `//(?:(?:[^/?#@]*@)?${HOST}(?::(?:\\+?\\d{0,9}|-1))?|[^/?#]*@[^/?#]*@[^/?#]*)(?:[/?#]|$)`,
  '|/?(?:[^/]|$)))',
].join('');

// Four slashes start a path, and no authority.
const START = '(?s)^(?i:url:)?\\w+:';

/** The group of a valid URL; NULL when the pattern does not match. */
const capture = (url: Sql, pattern: string) => sql`regexp_extract_all(${url}, ${text(pattern)}, 1)[1]`;

function partOfValid(url: Sql, part: string): Sql {
  const authority = sql`CASE WHEN regexp_matches(${url}, ${text(`${START}//(?:[^/]|/[^/]|/?$)`)})
    THEN ${capture(url, `${START}//([^/?#]*)`)} END`;
  const afterAuthority = (rest: string) =>
    sql`coalesce(${capture(url, `${START}(////${rest})`)}, ${capture(url, `${START}(?://[^/?#]*)?(${rest})`)})`;
  switch (part) {
    case 'PROTOCOL':
      return sql`lower(${capture(url, '^(?i:url:)?(\\w+):')})`;
    case 'AUTHORITY':
      return authority;
    case 'USERINFO':
      return capture(url, `${START}//([^/?#@]*)@[^/?#@]*(?:[/?#]|$)`);
    case 'HOST':
      return sql`regexp_extract(${url}, ${text(`${START}//(?:[^/?#@]*@)?(${HOST})(?::[^/?#@]*)?(?:[/?#]|$)`)}, 1)`;
    case 'FILE':
      return afterAuthority('[^#]*');
    case 'PATH':
      return afterAuthority('[^?#]*');
    case 'QUERY':
      return capture(url, '^[^?#]*\\?([^#]*)');
    default:
      return capture(url, '(?s)^[^#]*#(.*)');
  }
}

/** Shares the URL without the blanks around it; that is NULL when Java would reject it. */
const withValidUrl = (url: Sql, build: (valid: Sql) => Sql) =>
  bind(sql`trim(${url}, ${BLANKS})`, (trimmed) =>
    bind(sql`CASE WHEN regexp_matches(${trimmed}, ${text(VALID)}) THEN ${trimmed} END`, build),
  );

function urlPart(url: Sql, part: Operand): Sql {
  const { constant } = part;
  if (constant === undefined) {
    const branches = PARTS.map((each) => sql`WHEN ${text(each)} THEN ${partOfValid(url, each)}`);
    return sql`CASE ${part} ${join(branches, ' ')} END`;
  }
  return typeof constant === 'string' && PARTS.includes(constant) ? partOfValid(url, constant) : nullOf(STRING);
}

/** Hive puts the key into a regular expression as it is. */
function queryValue(url: Sql, key: Operand): Sql {
  const pattern =
    typeof key.constant === 'string'
      ? literalOperand(`(&|^)${key.constant}=([^&]*)`, STRING)
      : typed(sql`('(&|^)' || ${key} || '=([^&]*)')`, STRING);
  const group = literalOperand(2, INT);
  return bind(
    partOfValid(url, 'QUERY'),
    (query) => sql`CASE WHEN ${lowerFinds(query, pattern)} THEN ${lowerExtract(query, pattern, group)} END`,
  );
}

const KEY_PREFIX = 'QUERY:';

function tupleCell(url: Sql, part: Operand): Sql {
  const { constant } = part;
  if (constant === undefined) {
    const value = queryValue(url, typed(sql`substr(${part}, ${KEY_PREFIX.length + 1})`, STRING));
    return sql`CASE WHEN starts_with(${part}, ${text(KEY_PREFIX)}) THEN ${value} ELSE ${urlPart(url, part)} END`;
  }
  return typeof constant === 'string' && constant.startsWith(KEY_PREFIX)
    ? queryValue(url, literalOperand(constant.slice(KEY_PREFIX.length), STRING))
    : urlPart(url, part);
}

export const urls = [
  scalarFunction({
    names: ['parse_url'],
    usage: 'url, part[, key]',
    description: `One of the parts ${PARTS.join(', ')}; with QUERY and a key, the value of that parameter.`,
    takes: signature([STRING, STRING], { optional: [STRING] }),
    returns: STRING,
    duckdb(args) {
      const [url, part] = args;
      const key = optional(args)[2];
      return withValidUrl(url, (valid) =>
        key ? sql`CASE WHEN ${part} = 'QUERY' THEN ${queryValue(valid, key)} END` : urlPart(valid, part),
      );
    },
  }),
  tableFunction({
    names: ['parse_url_tuple'],
    usage: 'url, part, ...',
    description: 'One row with a column for each part, as `parse_url` names them; `QUERY:key` is a parameter.',
    takes: signature([onlyText, onlyText], { rest: onlyText }),
    columns: columnPerArgument,
    duckdb: ([url, ...parts]) => withValidUrl(url, (valid) => oneRow(parts.map((part) => tupleCell(valid, part)))),
  }),
];
