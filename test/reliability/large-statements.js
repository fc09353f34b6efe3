// Statements of any size, over the table that `TABLE` makes.
export const TABLE = [
  'CREATE TABLE t (id INT, s STRING, d DOUBLE) STORED AS PARQUET',
  "INSERT INTO t VALUES (1, 'v1', 1)",
  'CREATE TABLE filled (id INT, s STRING, d DOUBLE, amount DECIMAL(10,2), at_time TIMESTAMP) STORED AS PARQUET',
];

export const repeated = (count, item, separator = ', ') =>
  Array.from({ length: count }, (_, i) => item(i)).join(separator);

export const nested = (count, before, inner, after) => before.repeat(count) + inner + after.repeat(count);

/** `count` common tables, each made of the one before. */
export const chained = (count, select) =>
  `WITH c0 AS (SELECT * FROM t), ${repeated(count, (i) => `c${i + 1} AS (${select(`c${i}`)})`)} SELECT id FROM c${count}`;

/** Each with the size that docs/limits.md promises, and with its rows. */
export const LARGE = {
  'rows in an INSERT': {
    size: 160_000,
    statements: (n) => [
      `INSERT OVERWRITE TABLE filled VALUES ${repeated(n, (i) => `(${i}, 'name number ${i}', ${i}.5, ${i % 1000}.25, '2024-01-31 13:05:00')`)}`,
      'SELECT int(count(*)) FROM filled',
    ],
    rows: (n) => [[n]],
  },
  'items in an IN list': {
    size: 100_000,
    statements: (n) => [`SELECT id FROM t WHERE s IN (${repeated(n, (i) => `'v${i}'`)})`],
    rows: () => [[1]],
  },
  'pairs in an IN list': {
    size: 2000,
    statements: (n) => [`SELECT id FROM t WHERE (id, s) IN (${repeated(n, (i) => `(${i}, 'v${i}')`)})`],
    rows: () => [[1]],
  },
  'branches of a UNION ALL': {
    size: 1000,
    statements: (n) => [`SELECT int(sum(id)) FROM (${repeated(n, (i) => `SELECT ${i}, id FROM t`, ' UNION ALL ')}) u`],
    rows: (n) => [[n]],
  },
  'joins in a FROM clause': {
    size: 200,
    statements: (n) => [`SELECT t.id FROM t ${repeated(n, (i) => `JOIN t t${i} ON t${i}.id = t.id`, ' ')}`],
    rows: () => [[1]],
  },
  'steps in a chain of common tables': {
    size: 200,
    statements: (n) => [
      `${chained(n, (previous) => `SELECT id, if(s = 'a', 'b', s) s FROM ${previous}`)} WHERE s = 'v1'`,
    ],
    rows: () => [[1]],
  },
  'correlated subqueries': {
    size: 200,
    statements: (n) => [`SELECT ${repeated(n, (i) => `(SELECT max(u.id) + ${i} FROM t u WHERE u.id <= t.id)`)} FROM t`],
    rows: (n) => [Array.from({ length: n }, (_, i) => i + 1)],
  },
  'columns in a table': {
    size: 2000,
    statements: (n) => [
      `CREATE TABLE wide${n} (${repeated(n, (i) => `c${i} INT`)}) STORED AS PARQUET`,
      `INSERT INTO wide${n} VALUES (${repeated(n, (i) => i)})`,
      `SELECT * FROM wide${n}`,
    ],
    rows: (n) => [Array.from({ length: n }, (_, i) => i)],
  },
};
