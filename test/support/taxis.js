export const TAXI_STATEMENTS = [
  'CREATE DATABASE nyc',
  `CREATE TABLE nyc.taxis (trip_id bigint, trip_distance float, fare_amount double, store_and_fwd_flag string)
   PARTITIONED BY (vendor_id bigint) STORED BY ICEBERG`,
  `INSERT INTO nyc.taxis VALUES (1000371, 1.8, 15.32, 'N', 1), (1000372, 2.5, 22.15, 'N', 2),
   (1000373, 0.9, 9.01, 'N', 2), (1000374, 8.4, 42.13, 'Y', 1)`,
];

export const TAXI_ROWS = [
  '1000371,1.8,15.32,N,1',
  '1000372,2.5,22.15,N,2',
  '1000373,0.9,9.01,N,2',
  '1000374,8.4,42.13,Y,1',
];

/** A query of the integers from 0 below 10^digits, in the column `n`. */
export function numbers(digits) {
  const places = Array.from({ length: digits }, (_, i) => i);
  const sum = places.map((i) => `d${i}.d * ${10 ** i}L`).join(' + ');
  const tables = places.map((i) => `(VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) d${i} (d)`);
  return `SELECT ${sum} AS n FROM ${tables.join(', ')}`;
}

/** The metadata file that an Iceberg table points to. */
export async function metadataLocation(client, table) {
  const rows = await client.rows(`DESCRIBE FORMATTED ${table}`);
  return rows.find(([, key]) => key?.trim() === 'metadata_location')[2].trim();
}
