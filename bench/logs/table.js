// A table of web requests, which DuckDB makes up. Each value is a hash of the row's number, so every run has the same rows.
import { DuckDBInstance } from '@duckdb/node-api';

const FILE_COUNT = 4;

const MACROS = [
  'draw(salt, n) AS CAST(hash(hash(salt) // 2 + id) % n AS BIGINT)',
  'fraction(salt) AS draw(salt, 1000000007) / 1000000007',
  'skewed(salt, n) AS CAST(floor(fraction(salt) ** 3 * n) AS BIGINT)',
  "pick(salt, choices) AS split(choices, '|')[1 + skewed(salt, len(split(choices, '|')))]",
  "mostly(salt, value) AS CASE WHEN draw(salt || '?', 100) >= 3 THEN value END",
  `word(salt) AS pick(salt, 'error|request|user|cache|timeout|order|payment|retry|search|login|cart|shipping|invoice|'
     || 'token|upstream|refund|coupon|profile|session|export|größe|café|注文|ошибка')`,
  'words(salt, most) AS list_transform(range(draw(salt, most + 1)), lambda i: word(salt || i))',
];

/** A macro sees no column, so each one gets the row's number as a first argument. */
const withId = (text) => text.replace(/\b(draw|fraction|skewed|pick|mostly|words?)\(/g, '$1(id, ');

const PARTS = `
  TIMESTAMP '2023-11-01' + to_milliseconds(id * (15552000000 // row_count) + draw('jitter', 5000)) AS ts,
  skewed('user', 1 + row_count // 10) AS user_id,
  pick('first', 'james|Mary|wei|Olga|ahmed|PRIYA|john|Linda|José|Zoë|kenji|Björn|fatima|Chloé|Дмитрий|美咲') AS first_name,
  pick('last', 'smith|Johnson|garcia|CHEN|patel|van der Berg|Brown|nguyen|Müller|O''Neil|kowalski|Søndergaard') AS last_name,
  CAST(skewed('amount', 500000) / 100 AS DECIMAL(12, 2)) AS amount,
  concat_ws('.', 1 + skewed('a', 223), draw('b', 256), draw('c', 256), draw('d', 256)) AS ip,
  pick('system', 'Windows NT 10.0; Win64; x64|iPhone; CPU iPhone OS 17_1 like Mac OS X|Linux; Android 14; Pixel 8|'
    || 'Macintosh; Intel Mac OS X 10_15_7|X11; Linux x86_64') AS system,
  'utm_source=' || pick('source', 'google|direct|newsletter|facebook|bing|partner') || '&q=' || url_encode(word('q'))
    || '&page=' || skewed('page', 50) || if(draw('ref', 3) = 0, '&ref=' || hex(draw('code', 1 << 24)), '') AS params`;

/** Each column's type in HiveQL, and its value in DuckDB's SQL. */
const COLUMNS = {
  id: ['BIGINT', 'id'],
  ts: ['TIMESTAMP', 'ts'],
  dt: ['DATE', 'CAST(ts AS DATE)'],
  born: ['DATE', "mostly('born', DATE '1950-01-01' + CAST(draw('born', 20000) AS INT))"],
  epoch: ['BIGINT', 'epoch_ms(ts) // 1000'],
  ts_text: ['STRING', "mostly('ts', strftime(ts, '%Y-%m-%d %H:%M:%S'))"],
  dt_text: ['STRING', "strftime(ts, '%Y-%m-%d')"],
  log_time: ['STRING', "strftime(ts, '%d/%b/%Y:%H:%M:%S')"],
  zone: ['STRING', "pick('zone', 'America/New_York|Europe/Berlin|Asia/Tokyo|America/Los_Angeles|Asia/Kolkata|UTC')"],
  user_id: ['INT', "mostly('user', CAST(user_id AS INT))"],
  session_id: ['STRING', "md5(user_id || strftime(ts, '%j'))"],
  name: ['STRING', "mostly('name', first_name || ' ' || last_name || if(draw('pad', 10) = 0, '  ', ''))"],
  email: [
    'STRING',
    "mostly('email', replace(first_name || '.' || last_name, ' ', '') || user_id || '@' || pick('mail', 'example.com|Mail.example.org|corp.example.net'))",
  ],
  country: ['STRING', "mostly('country', pick('country', 'US|DE|IN|GB|BR|JP|FR|CA|MX|ES|IT|AU|NL|SE|PL|KR'))"],
  ip: ['STRING', 'ip'],
  method: ['STRING', "pick('method', 'GET|GET|POST|PUT|DELETE')"],
  url: [
    'STRING',
    `'https://' || pick('host', 'www|shop|api|m|static') || '.example.com/' || pick('section', 'products|search|cart|account|blog|help')
      || '/' || skewed('item', 50000) || if(draw('query', 5) > 0, '?' || params, '') || if(draw('anchor', 20) = 0, '#reviews', '')`,
  ],
  params: ['STRING', 'params'],
  agent: [
    'STRING',
    `mostly('agent', if(draw('bot', 25) = 0, 'Mozilla/5.0 (compatible; Examplebot/2.1; +http://example.com/bot.html)',
      'Mozilla/5.0 (' || system || ') AppleWebKit/537.36 (KHTML, like Gecko) ' || pick('browser', 'Chrome|Safari|Firefox|Edge')
      || '/' || 125 - skewed('major', 30) || '.0.' || draw('build', 7000)))`,
  ],
  status: ['INT', "CAST(pick('status', '200|200|200|200|304|302|404|403|500|503') AS INT)"],
  bytes: ['BIGINT', "mostly('bytes', skewed('bytes', 5000000))"],
  quantity: ['INT', "CAST(1 + skewed('quantity', 20) AS INT)"],
  latency: ['DOUBLE', "mostly('latency', round(1 - 120 * ln(1 - fraction('latency')), 3))"],
  score: ['DOUBLE', "2 * fraction('score') - 1"],
  amount: ['DECIMAL(12,2)', "mostly('amount', amount)"],
  rate: ['DECIMAL(9,6)', "CAST(0.5 + fraction('rate') AS DECIMAL(9, 6))"],
  is_mobile: ['BOOLEAN', "mostly('mobile', system LIKE '%Phone%' OR system LIKE '%Android%')"],
  int_text: ['STRING', "if(draw('junk', 50) = 0, pick('blank', '-||n/a'), CAST(skewed('int', 10000000) AS VARCHAR))"],
  amount_text: ['STRING', "if(draw('junk', 50) = 1, pick('blank', '-||n/a'), CAST(amount AS VARCHAR))"],
  message: [
    'STRING',
    `mostly('message', pick('level', 'INFO|WARN|ERROR') || ' ' || word('subject') || ' ' || array_to_string(words('message', 6), ' ')
      || ' from ' || ip || ' took ' || skewed('took', 9000) || 'ms. Order id=' || draw('order', 10000000))`,
  ],
  payload: [
    'STRING',
    `mostly('payload', '{"event":"' || pick('event', 'view|click|add_to_cart|purchase|signup') || '","user":{"id":' || user_id
      || ',"name":"' || first_name || '","premium":' || (draw('premium', 4) = 0) || '},"items":[{"sku":"SKU-' || skewed('sku', 5000)
      || '","price":' || amount || '}]' || if(draw('note', 4) = 0, ',"note":"a \\"' || word('note') || '\\" note"', '') || '}')`,
  ],
  xml: [
    'STRING',
    `'<order id="' || id || '"><buyer>' || first_name || '</buyer><qty>' || skewed('qty', 99) || '</qty><price>' || amount || '</price></order>'`,
  ],
  token: ['STRING', "to_base64(encode(user_id || ':' || first_name || ':' || ip))"],
  tags: ['ARRAY<STRING>', "mostly('tags', words('tags', 5))"],
  codes: ['ARRAY<INT>', "list_transform(range(1 + draw('codes', 6)), lambda i: CAST(skewed('code' || i, 100) AS INT))"],
  attrs: [
    'MAP<STRING,STRING>',
    "mostly('attrs', MAP {'plan': pick('plan', 'free|pro|team'), 'ab': 'v' || draw('ab', 8), word('key'): ip})",
  ],
  items: [
    'ARRAY<STRUCT<sku:STRING,qty:INT>>',
    `list_transform(range(1 + skewed('items', 4)),
      lambda i: {sku: 'SKU-' || skewed('sku' || i, 5000), qty: CAST(1 + skewed('qty' || i, 9) AS INT)})`,
  ],
};

export const typeOf = (column) => COLUMNS[column][0];

export const logsTable = (directory) =>
  `CREATE EXTERNAL TABLE logs (${Object.keys(COLUMNS).map((name) => `${name} ${typeOf(name)}`)})
   STORED AS PARQUET LOCATION '${directory}'`;

/** Writes Parquet files, in the order of `id` and roughly of `ts`, which covers 180 days. */
export async function writeLogs(directory, rows) {
  const instance = await DuckDBInstance.create();
  const connection = await instance.connect();
  for (const macro of MACROS) await connection.run(`CREATE MACRO ${withId(macro)}`);
  const values = Object.entries(COLUMNS).map(([name, [, value]]) => `${value} AS ${name}`);
  for (let file = 0; file < FILE_COUNT; file++) {
    const [first, end] = [file, file + 1].map((part) => Math.floor((part * rows) / FILE_COUNT));
    const parts = `SELECT id, ${PARTS} FROM (SELECT range AS id, ${rows} AS row_count FROM range(${first}, ${end}))`;
    await connection.run(`COPY (${withId(`SELECT ${values} FROM (${parts})`)}) TO '${directory}/part-${file}.parquet'`);
  }
  connection.closeSync();
  instance.closeSync();
}
