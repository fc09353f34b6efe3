// Operands at the edges of each type, and random expressions over them.
const quoted = (texts) => texts.map((text) => `'${text}'`);
const words = (text) => text.split(' ');

/** Each column's type, and the values that its rows take in turn. */
const COLUMNS = {
  t: ['TINYINT', words('0 1 -1 127 -128 15 -45')],
  s: ['SMALLINT', words('7 0 -2 32767 -32768 250')],
  i: ['INT', words('3 -7 0 2147483647 -2147483648 1500 16777217 -1 2')],
  b: ['BIGINT', words('2 9223372036854775807 -9223372036854775807 0 -1 4294967296 1706706300 9007199254740993')],
  f: ['FLOAT', quoted(words('1.1 -2.5 0 3.4E38 1E-5 16777216 0.15 NaN 12345.678'))],
  d: ['DOUBLE', quoted(words('1.005 -0.5 0 1E300 2.5 -1E-7 123456789.125 Infinity 0.1 1E10 -300.7 NaN 1E19'))],
  n: ['DECIMAL(5,2)', words('1.25 -999.99 0 0.05 100 -2.5 127.5')],
  m: ['DECIMAL(18,6)', words('123456789012.123456 -0.000001 3 0.5 -77.777777 0')],
  w: ['DECIMAL(38,18)', words('20.5 -9999999999.999999999999999999 0.000000000000000001 3 0 -1234.5678 7.25')],
  h: ['DECIMAL(38,0)', words('9999999999999999999 -5 0 1234567890123456789 1000')],
  o: ['BOOLEAN', words('true false')],
  x: ['STRING', quoted([...words('12 -1.7 1e2 abc 0x10 +5 .5 5. 1.5d NaN 300 false 1_0 0.125 2147483648'), '', ' 7 '])],
  y: [
    'STRING',
    quoted([
      ...['2024-01-31', '2024-1-2', '2023-02-29', '2024-01-31 13:05:00', '1500-01-02 03:04:05.123456789', 'x'],
      ...['2024-01-31T13:05:00', '2024-01-31 13:05', '2024-01-31 13:05:00 Europe/Paris', '2024-01-31 25:00:00'],
      ...['2024-01-31 1:2:3.5', '20240131', ' 2024-01-31 ', '2024-01-31 13:05:00+01:00', '24-01-31'],
    ]),
  ],
  v: ['VARCHAR(5)', quoted(['12', 'ab ', '-1.5', '', 'true'])],
  c: ['CHAR(4)', quoted(['ab', '12', '1.50', 'no'])],
  e: ['DATE', quoted(words('2024-01-31 1970-01-01 1500-06-15 9999-12-31'))],
  p: [
    'TIMESTAMP',
    quoted(['2024-01-31 13:05:00', '1969-12-31 23:59:59.5', '1970-01-01 00:00:00', '2040-07-01 01:02:03.123456789']),
  ],
};

/** Operands that only the functions of calls.js take. */
const TEXTS = {
  z: quoted([
    'Hello World',
    'a,b,,c',
    'héllo ß',
    '  x y ',
    'AbC-123_x',
    'a:1,b:2',
    '',
    '%a_',
    'aXbxa',
    'x.y.z',
    "it\\'s",
  ]),
  j: quoted([
    ...['{"a":1,"b":{"c":[1,2.50,"x"]}}', '[{"a":true},{"a":null}]', '{"a":"x y","b":[[1],[2,3]]}', '{"a":1e2}'],
    ...['{"a":', '"a"', '{"A":{},"a":[]}'],
  ]),
  u: quoted([
    ...['http://u:p@h.org:80/p/q.html?a=1&b=&a=2#r', 'https://h?ab=1&b=%20', 'ftp://h', 'h.org/p', 'file:/x?a'],
    'mailto:a@b.c',
  ]),
  l: quoted(['<a><b n="1">2.5</b><b>x</b><c/></a>', '<a>7</a>', '<a><b>-3</b><b>4</b></a>', '<a> <b> 1 </b></a>']),
};
const ALL_COLUMNS = {
  ...COLUMNS,
  ...Object.fromEntries(Object.entries(TEXTS).map(([name, values]) => [name, ['STRING', values]])),
  k: ['INT', words('0 1 2 -1 3 -2 5 30 -30')],
};

const ROW_COUNT = 18;

function row(index) {
  const cells = Object.values(ALL_COLUMNS).map(([type, values]) => {
    const value = [...values, 'NULL'][index % (values.length + 1)];
    return `CAST(${value} AS ${type})`;
  });
  return `(${index}, ${cells.join(', ')})`;
}

export const OPERANDS = {
  columns: ['id INT', ...Object.entries(ALL_COLUMNS).map(([name, [type]]) => `${name} ${type}`)].join(', '),
  names: ['id', ...Object.keys(ALL_COLUMNS)].join(', '),
  rows: Array.from({ length: ROW_COUNT }, (_, index) => row(index)).join(', '),
};

const NUMBER_COLUMNS = words('t s i b f d n m w h');
const INTEGER_COLUMNS = words('t s i b');
const NUMBER_LITERALS = words("2 -3 100 10Y 7S 3000000000 5L 0.5 -1.25 10.0 0.001 100BD 1.5D 1e3 2.5F '4' '1.5'");
const NUMBER_TYPES = words(
  'TINYINT SMALLINT INT BIGINT FLOAT DOUBLE DECIMAL DECIMAL(4,1) DECIMAL(20,10) DECIMAL(38,3)',
);
const OTHER_TYPES = words('STRING VARCHAR(4) CHAR(6) BOOLEAN DATE TIMESTAMP');
const UNARY = words('abs sign floor ceil round bround negative sqrt cbrt ln log2 log10 exp sin atan asin degrees');

/** Numbers from 0 up to 1 (the generator known as mulberry32). */
export function generator(seed) {
  return () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let bits = Math.imul(seed ^ (seed >>> 15), seed | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
}

// Left out, since Hive has times past the year 9999 and Skep has not.
const FAR_TIME = /^CAST\(.*\b[bdfhimx]\b.* AS TIMESTAMP\)$/;

export function randomExpressions(seed, count) {
  const random = generator(seed);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const either = (...makers) => pick(makers)();
  const column = () => pick(Object.keys(COLUMNS));
  const integer = () => pick(INTEGER_COLUMNS);

  const number = (depth) => {
    if (depth === 0) return random() < 0.9 ? pick(NUMBER_COLUMNS) : 'x';
    const part = () => number(random() < 0.7 ? 0 : depth - 1);
    const pair = () => (random() < 0.7 ? [part(), part()] : [part(), pick(NUMBER_LITERALS)]);
    const arithmetic = () => `(${pair().join(` ${pick(words('+ - * / %'))} `)})`;
    return either(
      arithmetic,
      arithmetic,
      arithmetic,
      () => `CAST(${random() < 0.5 ? column() : part()} AS ${pick(NUMBER_TYPES)})`,
      () => `${pick(UNARY)}(${part()})`,
      () => `${pick(words('round bround'))}(${part()}, ${pick([-2, -1, 1, 2, 7])})`,
      () => `${pick(words('pmod greatest least coalesce'))}(${pair().join(', ')})`,
      () => `(${integer()} ${pick(words('& | ^'))} ${integer()})`,
      () => `${pick(words('shiftleft shiftright shiftrightunsigned'))}(${integer()}, ${pick(words('t s i'))})`,
    );
  };
  const expression = () =>
    either(
      () => number(2),
      () => number(2),
      () => number(3),
      () => `CAST(${column()} AS ${pick([...NUMBER_TYPES, ...OTHER_TYPES])})`,
      () => `CAST(${number(1)} AS ${pick(OTHER_TYPES)})`,
      () => `${number(1)} ${pick(words('= < >='))} ${random() < 0.5 ? number(0) : pick(NUMBER_LITERALS)}`,
      () => `${column()} ${pick(words('= <'))} ${column()}`,
      () => `if(o, ${column()}, ${column()})`,
    );
  const expressions = new Set();
  while (expressions.size < count) {
    const candidate = expression();
    if (!FAR_TIME.test(candidate)) expressions.add(candidate);
  }
  return [...expressions];
}

const CONSTANTS = [
  ...NUMBER_LITERALS,
  ...words("0 12 127 300 9007199254740993 1.1 1.25 NULL true DATE'2024-01-31'"),
  "TIMESTAMP'1970-01-01 00:00:00'",
  ...quoted([...words('12 ab abc 1.50 1.1 1e2 9007199254740992 2024-01-31 1970-1-1'), '2024-01-31 13:05:00', '']),
];

/** BETWEEN and IN over columns and constants of any types. */
export function randomPredicates(seed, count) {
  const random = generator(seed);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const column = () => pick(Object.keys(COLUMNS));
  const operand = () => (random() < 0.3 ? column() : pick(CONSTANTS));
  const predicates = new Set();
  while (predicates.size < count) {
    const subject = `${random() < 0.8 ? column() : `coalesce(${column()})`}${pick(['', ' NOT'])}`;
    const list = Array.from({ length: pick([1, 2, 3]) }, operand).join(', ');
    predicates.add(random() < 0.5 ? `${subject} BETWEEN ${operand()} AND ${operand()}` : `${subject} IN (${list})`);
  }
  return [...predicates];
}
