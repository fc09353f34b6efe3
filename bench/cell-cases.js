// The data and the statements of `cells.js`.
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { FAMILIES } from '../dist/functions/registry.js';

/** Each column's type, and the engine's SQL for a cell from the numbers `ids` and their ten-byte `words`. */
const COLUMNS = {
  s: ['STRING', `array_to_string(words, ' ')`],
  accented: ['STRING', `replace(array_to_string(words, ' '), 'w', 'é')`],
  digits: ['STRING', `array_to_string(ids, '000')`],
  pairs: ['STRING', `array_to_string(list_transform(ids, lambda i: i || ':v'), ',')`],
  json: ['STRING', `CAST(to_json({'items': words, 'last': id}) AS VARCHAR)`],
  xml: ['STRING', `'<r><w>' || array_to_string(words[:len(words) // 2], '</w><w>') || '</w></r>'`],
  url: [
    'STRING',
    `'http://example.com/p?' || array_to_string(list_transform(ids, lambda i: i || '=v'), '&') || '&k=1'`,
  ],
  b: ['BINARY', `encode(array_to_string(words, ' '))`],
  a: ['ARRAY<STRING>', 'words'],
  n: ['ARRAY<INT>', 'ids'],
  twice: ['ARRAY<INT>', 'list_transform(ids, lambda i: i // 2)'],
  nested: ['ARRAY<ARRAY<INT>>', 'list_transform(ids, lambda i: [i, id])'],
  r: ['ARRAY<STRUCT<k:INT,v:STRING>>', `list_transform(ids, lambda i: {'k': i, 'v': 'value'})`],
  m: ['MAP<STRING,INT>', 'map(words, ids)'],
};

export async function writeCells(directory, size, rows) {
  const location = path.join(directory, String(size));
  mkdirSync(location, { recursive: true });
  const instance = await DuckDBInstance.create();
  const connection = await instance.connect();
  const cells = Object.entries(COLUMNS).map(([name, [, cell]]) => `${cell} AS ${name}`);
  await connection.run(`COPY (
    WITH numbered AS (
      SELECT CAST(id AS INTEGER) AS id,
        list_transform(range(${Math.ceil(size / 10)}), lambda i: CAST(1000000 + (i * 7919 + id) % 8999993 AS INTEGER)) AS ids
      FROM range(${rows}) AS t(id))
    SELECT id, ${cells} FROM (SELECT *, list_transform(ids, lambda i: 'wo' || i) AS words FROM numbered)
  ) TO '${path.join(location, 'cells.parquet').replaceAll("'", "''")}'`);
  connection.closeSync();
  instance.closeSync();
}

const declared = (names) => names.map((name) => `${name} ${COLUMNS[name][0]}`).join(', ');

export const tableOf = (directory, size) =>
  `CREATE EXTERNAL TABLE cells${size} (id INT, ${declared(Object.keys(COLUMNS))})
   STORED AS PARQUET LOCATION '${path.join(directory, String(size))}'`;

const KEY = "'0123456789abcdef'";
const CAST_TARGETS = ['INT', 'DOUBLE', 'DECIMAL(20,2)', 'BOOLEAN', 'DATE', 'TIMESTAMP', 'BINARY', 'VARCHAR(65535)'];

/** A function that is not here gets the first of `GUESSES` that it takes. */
const CALLS = `
  concat_ws(',', a); lpad(s, length(s) + 9, 'ab'); rpad('x', length(s), 'ab'); repeat(s, 2); space(length(s))
  elt(1 + id % 2, s, pairs); substr(s, 5); substr(accented, -5); substr(b, 5); trim(s); trim(s, 'wo0123456789 ')
  substring_index(s, ' ', 3); substring_index(s, ' ', -3); upper(accented); lower(accented); initcap(accented)
  length(accented); instr(s, 'none'); instr(s, 'wo', -1, 3); locate('none', accented, 5); find_in_set('none', pairs)
  replace(s, 'wo', 'x'); translate(s, 'wo', 'x'); translate(accented, 'éo', 'x'); reverse(accented); str_to_map(pairs)
  str_to_map(concat(pairs, ',', pairs)); levenshtein(s, 'word'); printf('%s!', s); like(s, '%no%ne%'); likeany(s, '%no%', '%ne')
  likeall(s, '%o%', '%ne'); rlike(s, 'no+ne'); rlike(s, '(?<=n)one'); regexp_replace(s, '[0-4]+', 'x')
  regexp_replace(s, '(?<=w)o', 'x'); regexp_extract(s, '(\\\\d+)$', 1); split(s, ' '); split(s, '\\\\s+'); split(s, '')
  split(s, '(?=w)'); hex(s); hex(b); unhex(digits); unbase64(base64(b)); encode(accented, 'UTF-16'); encode(s, 'UTF-8')
  decode(b, 'ISO-8859-1'); decode(b, 'UTF-8'); conv(digits, 10, 16); get_json_object(json, '$.last')
  get_json_object(json, '$.items[*]'); json_tuple(json, 'items', 'last'); json_read(json, 'struct<items:array<string>,last:int>').items
  xpath(xml, 'r/w/text()'); xpath_string(xml, 'r/w[last()]'); xpath_boolean(xml, 'r/none'); xpath_double(xml, 'count(r/w)')
  xpath_float(xml, 'count(r/w)'); xpath_long(xml, 'count(r/w)'); xpath_int(xml, 'count(r/w)'); xpath_short(xml, 'count(r/none)')
  parse_url(url, 'HOST'); parse_url(url, 'QUERY', 'k'); parse_url_tuple(url, 'PATH', 'QUERY:k'); hash(s); hash(b); hash(a)
  hash(m); hash(r); murmur_hash(s); murmur_hash(b); murmur_hash(a); murmur_hash(m); sha2(s, 256); sha2(s, 512)
  aes_encrypt(s, ${KEY}); deserialize(s, 'json-0.2'); aes_decrypt(aes_encrypt(s, ${KEY}), ${KEY}); mask(accented); iceberg_bucket(s, 16); iceberg_truncate(s, 16)
  date_add(s, 1); date_format(s, 'yyyy'); to_unix_timestamp(s, 'yyyy-MM-dd'); from_utc_timestamp(s, 'CET')
  array(s, pairs); map(s, a); map(s, 1, pairs, 2); index(a, 5); index(m, 'none'); r.v; array_contains(a, 'none')
  array_position(a, 'none'); array_remove(a, a[0]); array_remove(array('x', 'y', s), s); array_append(a, s)
  array_distinct(twice); array_distinct(a); array_distinct(r); array_slice(a, 1, size(a) - 2); array_join(a, ',')
  array_join(n, ',', s); array_union(n, twice); array_intersect(a, a); array_intersect(r, r); array_except(n, twice)
  sort_array(a); sort_array(r); sort_array(nested); sort_array_by(r, 'k', 'DESC'); extract_union(create_union(0, s, a), 0)
  explode(a); explode(m); inline(r); stack(2, s, pairs); replicate_rows(2L, s); a = sort_array(a); m = m; a < sort_array(a)
  max(s); max(a); max(m); min(r); count(DISTINCT s); count(DISTINCT a); collect_set(s); collect_set(a); collect_list(m)
  ngrams(a, 2, 5); context_ngrams(a, array('wo1000000', NULL), 5); lag(s) OVER (ORDER BY id); lead(a) OVER (ORDER BY id)
  first_value(a) OVER (ORDER BY id); last_value(m) OVER (ORDER BY id); max(s) OVER (ORDER BY id); rank() OVER (ORDER BY s)
  CAST(b AS STRING); ${CAST_TARGETS.map((type) => `CAST(digits AS ${type})`).join('; ')}; if(id < 0, array(1.5D), n)`
  .split(/;|\n/)
  .map((call) => call.trim())
  .filter(Boolean);

const ALWAYS_FAILS = 'cardinality_violation';

const GUESSES = ['s', 'b', 'a', 'm', 's, pairs', 's, 1', 's, pairs, json'];

const STATEMENTS = {
  'fetch strings': 'SELECT s, b FROM $t',
  'fetch arrays': 'SELECT a, r FROM $t',
  'fetch maps': 'SELECT m FROM $t',
  'explode beside its source': 'SELECT max(length(s) + size(a) + length(w)) FROM $t LATERAL VIEW explode(a) e AS w',
  'subscript by posexplode': 'SELECT max(n[i]) FROM $t LATERAL VIEW posexplode(a) e AS i, w',
  'group by a string': 'SELECT count(*) FROM (SELECT s FROM $t GROUP BY s) g',
  'order by an array': 'SELECT id FROM $t ORDER BY a',
};

const serde = (name, rest = '') => `ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.${name}' ${rest}`;
const ALL = [['s', 'b'], ['a', 'r'], ['m']];
const FORMATS = {
  ...Object.fromEntries(
    ['TEXTFILE', 'JSONFILE', 'SEQUENCEFILE', 'RCFILE', 'ORC', 'AVRO', 'PARQUET'].map((name) => [
      name,
      [`STORED AS ${name}`, ALL],
    ]),
  ),
  'escaped text': ["ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' ESCAPED BY '\\\\'", [['pairs', 'a']]],
  OpenCSVSerde: [serde('OpenCSVSerde'), [['pairs', 'json']]],
  Iceberg: ['STORED BY ICEBERG', ALL],
};

const DEFINITIONS = Object.values(FAMILIES).flat();
const nameOf = (call) => /^[\w$]*/.exec(call)[0];

/** Something small that the engine cannot know without computing the value. */
const measured = (value, type) =>
  /^(array|map)/.test(type) ? `size(${value})` : /^(string|binary)/.test(type) ? `octet_length(${value})` : value;

/** The statement that evaluates a call on every row of `$t`; undefined if the call does not compile. */
async function statementOf(call, client, table) {
  const isGenerator = DEFINITIONS.some(({ kind, names }) => kind === 'table' && names.includes(nameOf(call)));
  const query = `SELECT ${call}${isGenerator ? '' : ' AS v'} FROM $t`;
  const described = await client.execute(`${query.replace('$t', table)} LIMIT 0`).catch(() => undefined);
  const [{ name, type } = {}] = described?.columns ?? [];
  return described && `SELECT max(${measured(name, type)}) FROM (${query}) q`;
}

function formatCases([format, [clause, columnSets]]) {
  return columnSets.flatMap((columns) => {
    const write = (table) => [
      'DROP TABLE IF EXISTS copy',
      `CREATE EXTERNAL TABLE copy (${declared(columns)}) ${clause} TBLPROPERTIES ('external.table.purge' = 'true')`,
      `INSERT INTO copy SELECT ${columns} FROM ${table}`,
    ];
    const read = `SELECT ${columns.map((name) => `max(${measured(name, COLUMNS[name][0].toLowerCase())})`)} FROM copy`;
    return [
      { name: `write ${columns} as ${format}`, statementsOn: write },
      { name: `read ${columns} as ${format}`, statementsOn: (table) => [...write(table), read] },
    ];
  });
}

/** The cases whose names match. Each gives statements for a table, of which the last is measured. */
export async function casesOf(client, table, only) {
  const statements = Object.entries(STATEMENTS);
  for (const call of CALLS.filter((each) => only.test(each))) {
    const statement = await statementOf(call, client, table);
    if (!statement) throw new Error(`${call} does not compile`);
    statements.push([call, statement]);
  }
  for (const { names, internal } of DEFINITIONS) {
    if (internal || names[0] === ALWAYS_FAILS || CALLS.some((call) => names.includes(nameOf(call)))) continue;
    const callee = /^\w+$/.test(names[0]) ? names[0] : `\`${names[0]}\``;
    for (const call of GUESSES.map((args) => `${callee}(${args})`).filter((each) => only.test(each))) {
      const statement = await statementOf(call, client, table);
      if (statement && statements.push([call, statement])) break;
    }
  }
  return [
    ...statements.map(([name, statement]) => ({ name, statementsOn: (on) => [statement.replace('$t', on)] })),
    ...Object.entries(FORMATS).flatMap(formatCases),
  ].filter(({ name }) => only.test(name));
}
