// The parts of a URL as java.net.URL finds them. Unlike the URL standard, it decodes and normalizes nothing.
import { INT, STRING } from '../../../core/data/types.js';
import { scalarFunction, tableFunction } from '../../definition.js';
import { literalOperand, nullOf } from '../../duckdb/types.js';
import { onlyText, signature } from '../../parameters.js';
import { bind, join, sql, text, typed, type Operand, type Sql } from '../../sql.js';
import { lowerExtract, lowerFinds, plainDelimiter } from './regex/lower.js';
import { after, before, columnPerArgument, oneRow, optional } from './shared.js';

const PARTS = ['PROTOCOL', 'AUTHORITY', 'USERINFO', 'HOST', 'FILE', 'PATH', 'QUERY', 'REF'];
const BLANKS = text(String.fromCharCode(...Array.from({ length: 33 }, (_, code) => code)));

const HOST = '(?:\\[[0-9a-fA-F.]*:[0-9a-fA-F:.]*(?:%[^/?#@\\]]+)?\\]|(?:[^/?#@:\\[][^/?#@:]*)?)';

/** Java knows only these protocols, and wants a number for the port. */
const VALID = [
  '^(?i:url:)?(?:(?i:mailto):[^#]|(?i:jar):[^#]*!/|(?i:https?|ftp|file|netdoc):(?:',
  `//(?:(?:[^/?#@]*@)?${HOST}(?::(?:\\+?\\d{0,9}|-1))?|[^/?#]*@[^/?#]*@[^/?#]*)(?:[/?#]|$)`,
  '|/?(?:[^/]|$)))',
].join('');

// Most URLs have a plain host and no user. One pass over such a URL both checks it and finds a part.
const [WEB, NAME, PORT] = ['(?:https?|ftp)', '[\\w.-]+', '(?::\\d{1,9})?'];
const PLAIN = `^${WEB}://${NAME}${PORT}(?:[/?#]|$)`;
const PLAIN_PARTS = new Map([
  ['PROTOCOL', `^(${WEB})://${NAME}${PORT}(?:[/?#]|$)`],
  ['AUTHORITY', `^${WEB}://(${NAME}${PORT})(?:[/?#]|$)`],
  ['HOST', `^${WEB}://(${NAME})${PORT}(?:[/?#]|$)`],
  ['FILE', `^${WEB}://${NAME}${PORT}([/?][^#\\x00- ]*)(?:#|$)`],
  ['PATH', `^${WEB}://${NAME}${PORT}(/[^?#\\x00- ]*)(?:[?#]|$)`],
]);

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
      return after(before(url, '#'), '?');
    default:
      return after(url, '#');
  }
}

/** The URL without the blanks around it; NULL when Java would reject it. */
function validUrl(url: Sql): Sql {
  const checked = bind(
    sql`trim(${url}, ${BLANKS})`,
    (trimmed) => sql`CASE WHEN regexp_matches(${trimmed}, ${text(VALID)}) THEN ${trimmed} END`,
  );
  return sql`CASE WHEN regexp_matches(${url}, ${text(PLAIN)}) AND ${url}[-1] > ' ' THEN ${url} ELSE ${checked} END`;
}

function partOf(url: Sql, part: string): Sql {
  const general = bind(validUrl(url), (valid) => partOfValid(valid, part));
  const plain = PLAIN_PARTS.get(part);
  if (!plain) return general;
  return bind(
    sql`regexp_extract(${url}, ${text(plain)}, 1)`,
    (found) => sql`CASE WHEN ${found} = '' THEN ${general} ELSE ${found} END`,
  );
}

function urlPart(url: Sql, part: Operand): Sql {
  const { constant } = part;
  if (constant === undefined) {
    return bind(validUrl(url), (valid) => {
      const branches = PARTS.map((each) => sql`WHEN ${text(each)} THEN ${partOfValid(valid, each)}`);
      return sql`CASE ${part} ${join(branches, ' ')} END`;
    });
  }
  return typeof constant === 'string' && PARTS.includes(constant) ? partOf(url, constant) : nullOf(STRING);
}

/** Hive puts the key into a regular expression as it is. */
function queryValue(url: Sql, key: Operand): Sql {
  if (typeof key.constant === 'string' && plainDelimiter(key.constant) === key.constant) {
    const start = text(`&${key.constant}=`);
    return bind(
      sql`'&' || ${partOf(url, 'QUERY')}`,
      (query) =>
        sql`CASE WHEN contains(${query}, ${start}) THEN ${before(sql`split_part(${query}, ${start}, 2)`, '&')} END`,
    );
  }
  const pattern =
    typeof key.constant === 'string'
      ? literalOperand(`(&|^)${key.constant}=([^&]*)`, STRING)
      : typed(sql`('(&|^)' || ${key} || '=([^&]*)')`, STRING);
  const group = literalOperand(2, INT);
  return bind(
    partOf(url, 'QUERY'),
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
      return key ? sql`CASE WHEN ${part} = 'QUERY' THEN ${queryValue(url, key)} END` : urlPart(url, part);
    },
  }),
  tableFunction({
    names: ['parse_url_tuple'],
    usage: 'url, part, ...',
    description: 'One row with a column for each part, as `parse_url` names them; `QUERY:key` is a parameter.',
    takes: signature([onlyText, onlyText], { rest: onlyText }),
    columns: columnPerArgument,
    duckdb: ([url, ...parts]) => oneRow(parts.map((part) => tupleCell(url, part))),
  }),
];
