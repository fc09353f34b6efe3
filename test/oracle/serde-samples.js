// Files for serdes.js. A sample is a table's columns and format, and lines that are each read as one row.
import { generator } from './expressions.js';

const SERDE = 'org.apache.hadoop.hive.serde2';

export const PRIMITIVES = [
  ...['boolean', 'tinyint', 'smallint', 'int', 'bigint', 'float', 'double', 'decimal(5,2)', 'decimal(38,10)'],
  ...['string', 'varchar(4)', 'char(4)', 'binary', 'date', 'timestamp', 'timestamp with local time zone'],
];

const NUMBERS = [
  ...['0', '-0', '1', '-1', '127', '128', '300', '-129', '70000', '2147483648', '-2147483649', '9223372036854775807'],
  ...['9223372036854775808', '123456789012345678901234', '1.0', '1.5', '-1.99', '-0.0', '0.005', '999.995', '1e2'],
  ...['1.5E-3', '1e10', '1e30', '1e400', '1e-400', '16777217', '0.1', '1596122405', '1596122405123'],
];
const TIMES = [
  ...['2020-07-30', '2020-7-3', '2020-02-30', '20200730', '1-1-1', '0001-01-01', '1500-03-01 01:02:03'],
  ...['2020-07-30 15:20:05', '2020-07-30 5:2:5', '2020-07-30 15:20', '2020-07-30 24:00:00', '2020-07-30 15:20:05.'],
  ...['2020-07-30 15:20:05.123456789', '2020-07-30 15:20:05.1234567891', '2020-07-30T15:20:05', '2020-07-30T15:20'],
  ...['2020-07-30T15:20:05.424Z', '2020-07-30 15:20:05 UTC', '2020-07-30 15:20:05+02:00', '07/30/2020', '15:20:05'],
];
const WORDS = [
  ...['', ' ', 'true', 'TRUE', 'false', 't', 'yes', 'null', 'NULL', 'NaN', '-Infinity', 'inf', 'abc', 'ab  ', 'é€😀xy'],
  ...['+5', '007', '.5', '5.', '.', '-', '1,000', '1_0', '0x1F', '1.5f', '2d', '5L', '1e', '1.5abc', '1.2.3'],
  ...['YWI', 'YWI=', 'YQ==', 'YQ=', 'YWJj', 'YWJj YWJj', 'a-_b', 'a+/b', 'a_b', 'Y', 'YR=='],
];
const JSON_VALUES = [
  ...['null', 'true', 'false', '[]', '{}', '[1, "a", null]', '{"a": 1.50, "b": [true], "c": "é\\n\\u0001/"}'],
  ...['[1e2, 1e30, 0.00001, 12345678901234567890123, -0.0]', '{"a":1,"a":2}', '"a\\u0000b"', '"\\ud83d\\ude00"'],
];
const JSON_TYPES = {
  'array<int>': ['[1,"2",null,1.5]', '[[1]]', '1', '""'],
  'array<timestamp>': ['["2020-07-30 15:20:05","x",null]'],
  'map<string,int>': ['{"a":1,"A":2,"a":3,"":null}', '[]'],
  'map<int,string>': ['{"1":"a","01":"b","x":"c","2.5":[1]}'],
  'map<date,boolean>': ['{"2020-07-30":1}', '{"x":1}'],
  'struct<a:int,b:string>': ['{"B":1,"A":2,"z":[]}', '{"a":1,"A":2}', '{"_col1":"x","b":"y"}', '{"b":"y","_col1":"x"}'],
  'array<struct<a:array<string>>>': ['[{"a":[1,{"b":2}]},null,{}]'],
};
const JSON_LINES = [
  ...['', ' ', 'null', '[]', '1', '"a"', '{}', ' {"a":1} ', '\t{"a":1}', '{"a":1},', '{"a":1}{"a":2}', '{"a":1} x'],
  ...[
    '{"a":1}}',
    '{"b":"}"} ]',
    '{"a":1,}',
    '{a:1}',
    "{'a':1}",
    '{"a":01}',
    '{"a":+1}',
    '{"a":NaN}',
    '{"a":1',
    '{"a":1/**/}',
  ],
  ...[
    '{"b":"\t"}',
    '{"b":"\\x"}',
    '{"b":"\\ud83d"}',
    '{"z":"\\ud83d","a":1}',
    '{"z":1e400,"a":1}',
    '{"A":1,"a":2,"A":3}',
  ],
  ...[
    '{"_col0":1}',
    '{"_col2":1}',
    '{"_COL0":1}',
    '{"_col00":1}',
    '{"a.b":1,"$":2,"":3}',
    '{"\\u0061":1}',
    '{"b":[1,]}',
  ],
];

const literal = (value) =>
  `'${value.replace(/[\\'\p{Cc}]/gu, (c) => `\\${c.charCodeAt(0).toString(8).padStart(3, '0')}`)}'`;

function format(serde, properties = {}) {
  const pairs = Object.entries(properties).map(([key, value]) => `'${key}'=${literal(value)}`);
  return `ROW FORMAT SERDE '${serde}'${pairs.length > 0 ? ` WITH SERDEPROPERTIES (${pairs})` : ''}`;
}

/** By SerDe. `count` is the number of random lines in a sample. */
export function samplesOf(seed, count) {
  const random = generator(seed);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const many = (make, length = count) => [...new Set(Array.from({ length }, make))];
  const word = (pieces, most) => Array.from({ length: Math.floor(random() * most) }, () => pick(pieces)).join('');
  const mutated = (spellings) => {
    const characters = [...pick(spellings)];
    const place = pick([0, characters.length, Math.floor(random() * characters.length)]);
    return characters.toSpliced(place, pick([0, 0, 1]), pick([...' \t0019.-+eTZ=', ''])).join('');
  };
  const spellings = [...NUMBERS, ...TIMES, ...WORDS];
  const fields = [...spellings, ...many(() => mutated(spellings))];

  const lazy = (properties) => format(`${SERDE}.lazy.LazySimpleSerDe`, properties);
  const inEach = (types, values) => ({ types, lines: values.map((value) => types.map(() => value).join('\x01')) });
  const delimiters = { 'field.delim': ',', 'collection.delim': '|', 'mapkey.delim': ':' };
  const nested = (types, properties) => ({
    types,
    format: lazy({ ...delimiters, ...properties }),
    lines: many(() => word([...',,||::\x04\\\\ a110nrN', '\\N', 'é'], 14)),
  });
  const variants = [{}, { 'escape.delim': '\\' }, { 'serialization.null.format': '' }];
  variants.push({ 'escape.delim': 'a', 'serialization.escape.crlf': 'true', 'serialization.null.format': 'N' });
  variants.push({ 'serialization.last.column.takes.rest': 'true', 'escape.delim': '\\' });
  const timestampFormats = { 'timestamp.formats': "millis,iso8601,MM/dd/yyyy,yyyy-MM-dd'T'HH:mm:ss.SSS'Z'" };

  const csv = (properties) => ({
    types: ['string', 'string', 'string'],
    format: format(`${SERDE}.OpenCSVSerde`, properties),
    lines: many(() => word([...`aab,,,;"""''\\\\  \té\0\u00a0`], 10), count * 3),
  });

  const json = (serde) => {
    const sample = (type, values, properties) => ({
      types: [type],
      format: format(serde, properties),
      lines: values.map((value) => `{"a":${value}}`),
    });
    const texts = (values) => values.map((value) => JSON.stringify(value));
    // A line that fails costs a statement, so a type that refuses most values gets few of another kind.
    const valuesFor = (type) => {
      const own = type === 'binary' ? WORDS : type === 'date' || type.includes('zone') ? TIMES : undefined;
      if (own) return ['1', 'true', '[]', 'null', ...texts(['', ...own, ...many(() => mutated(own), count / 20)])];
      return [...NUMBERS, ...JSON_VALUES, ...texts(fields)];
    };
    return [
      ...PRIMITIVES.map((type) => sample(type, valuesFor(type))),
      ...Object.entries(JSON_TYPES).map(([type, values]) => sample(type, ['null', ...values])),
      sample('timestamp', valuesFor('timestamp'), timestampFormats),
      sample('binary', ['1', '"é"', '"YWI="'], { 'json.binary.format': 'rawstring' }),
      sample('string', JSON_VALUES, { 'json.stringify.complex.fields': 'false' }),
      ...[{}, { 'text.null.empty.line': 'true', 'text.ignore.extra.fields': 'false' }].map((properties) => ({
        types: ['int', 'string'],
        format: format(serde, properties),
        lines: JSON_LINES,
      })),
    ];
  };

  return {
    LazySimpleSerDe: [
      { ...inEach(PRIMITIVES, fields), format: lazy() },
      { ...inEach(['timestamp'], fields), format: lazy(timestampFormats) },
      ...variants.flatMap((properties) => [
        nested(['string', 'int', 'varchar(3)', 'string'], properties),
        nested(['array<string>', 'map<string,string>', 'struct<x:int,y:string>'], properties),
        nested(['map<int,array<string>>', 'array<struct<x:string,y:array<int>>>'], properties),
      ]),
      ...['', '9', '+9', '-', '128', '044', ',|'].map((delimiter) => ({
        types: ['string', 'string'],
        format: lazy({ 'field.delim': delimiter }),
        lines: ['a\x01b\tc9d+e-f1g0h,i|j'],
      })),
    ],
    OpenCSVSerde: [
      ...[{}, { separatorChar: ';', quoteChar: "'" }, { escapeChar: 'b' }, { separatorChar: '\t', escapeChar: '\0' }],
      ...[{ quoteChar: '\0' }, { quoteChar: '\0', escapeChar: '\0' }, { separatorChar: ' ' }],
    ].map(csv),
    JsonSerDe: json(`${SERDE}.JsonSerDe`),
    'HCatalog JsonSerDe': json('org.apache.hive.hcatalog.data.JsonSerDe'),
  };
}

const IN_PARQUET = PRIMITIVES.filter((type) => !type.includes('zone'));
const NUMBER_VALUES = ['0', '1', '-129', '70000', '16777217', '3000000000', '1.5', '-2.50', '1e30', 'NaN'];
const TEXT_VALUES = ['1', '1.5', ' 7 ', 'true', '', 'abcdef', 'ab  ', '2020-07-30', '2020-07-30 15:20:05.5', 'é'];
const TIME_VALUES = ['2020-07-30 15:20:05.123456789', '1969-12-31 23:59:59', '1970-01-01 00:00:00'];

/** What is written: for each column a type, and an expression for each row. */
export const COLUMNS = [
  ...IN_PARQUET.map((type) => {
    const values = /char|string|binary|bool/.test(type)
      ? TEXT_VALUES
      : /date|time/.test(type)
        ? TIME_VALUES
        : NUMBER_VALUES;
    return { type, values: values.map((value) => `CAST('${value}' AS ${type})`) };
  }),
  { type: 'array<int>', values: ['array(1, NULL, 300)'] },
  { type: 'array<double>', values: ['array(1.5d, 2d)'] },
  { type: 'map<string,int>', values: ["map('a', 1, 'b', CAST(NULL AS INT))"] },
  { type: 'struct<a:int,b:string>', values: ["named_struct('a', 1, 'b', 'x')"] },
  {
    type: 'array<struct<key:string,value:int>>',
    values: ["array(named_struct('key', 'a', 'value', 1), named_struct('key', 'a', 'value', 2))"],
  },
];

const ODD_TEXT = [
  'a,b',
  'a"b',
  "a'b",
  'a|b:c',
  'a\tb',
  '\x01\x02\x03',
  ' a ',
  'é😀\u2028',
  '',
  '\x7f\x1b/',
  'a\\b',
  '\\N',
];
const TEXT = { type: 'string', values: [...ODD_TEXT.map(literal), 'CAST(NULL AS STRING)'] };
const BREAKS = { type: 'string', values: [literal('a\r\nb')] };

export const WRITES = [
  ['LazySimpleSerDe', [...COLUMNS, TEXT], 'lazy.LazySimpleSerDe', {}],
  [
    'LazySimpleSerDe',
    [...COLUMNS, TEXT, BREAKS],
    'lazy.LazySimpleSerDe',
    { 'field.delim': ',', 'collection.delim': '|', 'escape.delim': '\\', 'serialization.escape.crlf': 'true' },
  ],
  ['JsonSerDe', [...COLUMNS, TEXT, BREAKS], 'JsonSerDe', {}],
  ...[{}, { separatorChar: ';', quoteChar: "'", escapeChar: '\\' }, { quoteChar: '\0', escapeChar: '\0' }].map(
    (properties) => ['OpenCSVSerde', [TEXT, TEXT], 'OpenCSVSerde', properties],
  ),
].map(([serde, columns, name, properties]) => ({ serde, columns, format: format(`${SERDE}.${name}`, properties) }));

export const PARQUET_DECLARED = [
  ...IN_PARQUET,
  ...[
    'array<int>',
    'array<string>',
    'array<bigint>',
    'map<string,int>',
    'map<string,string>',
    'map<varchar(4),double>',
  ],
  ...['struct<a:int,b:string>', 'struct<b:string,z:int,a:bigint>', 'struct<a:string>', 'struct<key:string,value:int>'],
  ...['array<struct<key:string,value:int>>', 'array<struct<k:string,v:bigint>>', 'array<struct<value:int,key:string>>'],
  ...['array<struct<key:string>>', 'array<struct<key:string,value:int,z:int>>'],
];
