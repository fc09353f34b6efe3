// How each format's table is declared. Spark gets its own reader and writer where it has one, and else Hive's SerDe.
import { typeOf } from './table.js';

const FLAT = ['id', 'ts', 'dt', 'user_id', 'name', 'url', 'status', 'latency', 'amount'];
const SCAN =
  'count(*), sum(user_id), sum(octet_length(name)), sum(octet_length(url)), sum(latency), sum(amount), max(dt)';

const format = (storage, more) => ({
  storage,
  columns: [...FLAT, 'tags'],
  scan: `${SCAN}, CAST(max(ts) AS STRING), sum(size(tags))`,
  ...more,
});

/** `spark` is its clause for the same files, or null where it cannot have them; `settings` apply to the write. */
export const FORMATS = {
  text: format('STORED AS TEXTFILE'),
  'gzipped text': format('STORED AS TEXTFILE', {
    settings: {
      'hive.exec.compress.output': true,
      'mapreduce.output.fileoutputformat.compress.codec': 'org.apache.hadoop.io.compress.GzipCodec',
    },
  }),
  csv: format("ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'", {
    spark: 'USING csv',
    columns: FLAT,
    scan: 'count(*), sum(CAST(user_id AS INT)), sum(octet_length(name)), sum(octet_length(url)), max(dt)',
  }),
  json: format('STORED AS JSONFILE', { spark: 'USING json' }),
  sequencefile: format('STORED AS SEQUENCEFILE'),
  rcfile: format("ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.columnar.LazyBinaryColumnarSerDe' STORED AS RCFILE"),
  avro: format('STORED AS AVRO'),
  parquet: format('STORED AS PARQUET'),
  orc: format('STORED AS ORC'),
  iceberg: format('STORED BY ICEBERG', { spark: 'USING iceberg', isIceberg: true }),
  hudi: format('STORED BY HUDI', { spark: null }),
};

export const declared = (columns) => columns.map((name) => `${name} ${typeOf(name)}`).join(', ');
