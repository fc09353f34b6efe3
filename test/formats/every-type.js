// A table with a column of each type that all of Hive's formats can hold.
const VALUES = [
  ['flag', 'BOOLEAN', 'true', 'false'],
  ['tiny', 'TINYINT', '-128Y', '127Y'],
  ['small', 'SMALLINT', '-32768S', '300S'],
  ['big', 'BIGINT', '-9223372036854775807L', '9007199254740993L'],
  ['f', 'FLOAT', 'CAST(1.5 AS FLOAT)', 'CAST(-0.25 AS FLOAT)'],
  ['d', 'DOUBLE', '1.0E100D', '-0.1D'],
  ['price', 'DECIMAL(9,2)', '-1234567.89', '1.28'],
  ['wide', 'DECIMAL(38,18)', '12345678901234567890.123456789012345678', '-0.5'],
  ['s', 'STRING', `'é "中" \\\\ 😀'`, "''"],
  ['c', 'CHAR(4)', "'ab'", "'abcd'"],
  ['v', 'VARCHAR(3)', "'é中x'", "'a'"],
  ['bin', 'BINARY', "unhex('00FF0A')", "unhex('41')"],
  ['dt', 'DATE', "DATE '1900-01-01'", "DATE '9999-12-31'"],
  ['ts', 'TIMESTAMP', "TIMESTAMP '1969-12-31 23:59:59.12'", "TIMESTAMP '2100-01-01 00:00:00'"],
  ['list', 'ARRAY<INT>', 'array(1, NULL, -300, 4, 5, 6, 7, 8, 9)', 'array(0)'],
  ['dict', 'MAP<STRING,ARRAY<STRING>>', "map('k', array('x', 'y'))", "map('a', array('b'))"],
  [
    'rec',
    'STRUCT<a:INT,b:STRING>',
    "named_struct('a', 1, 'b', 'one')",
    "named_struct('a', CAST(NULL AS INT), 'b', 'two')",
  ],
];

export const COLUMNS = ['id INT', ...VALUES.map(([name, type]) => `${name} ${type}`)].join(', ');

const row = (id, valueOf) =>
  `SELECT ${id} AS id, ${VALUES.map(([name, type, ...values]) => `${valueOf(values.map((value) => (type.includes('<') ? value : `CAST(${value} AS ${type})`)))} AS ${name}`)}`;

export const ROWS = [
  row(1, ([first]) => first),
  row(2, ([, second]) => second),
  row(3, ([first]) => `if(false, ${first}, NULL)`),
].join(' UNION ALL ');

const SERDE = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2";

export const STORAGES = {
  text: 'STORED AS TEXTFILE',
  json: 'STORED AS JSONFILE',
  avro: 'STORED AS AVRO',
  parquet: 'STORED AS PARQUET',
  sequence: 'STORED AS SEQUENCEFILE',
  sequence_binary: `${SERDE}.lazybinary.LazyBinarySerDe' STORED AS SEQUENCEFILE`,
  rc: `${SERDE}.columnar.LazyBinaryColumnarSerDe' STORED AS RCFILE`,
  rc_text: `${SERDE}.columnar.ColumnarSerDe' STORED AS RCFILE`,
};
