// Each way to commit: a `statement`, and the `setup` that it needs in an empty database.
export const STORED = {
  native: 'STORED AS PARQUET',
  iceberg: 'STORED BY ICEBERG',
  hudi: "STORED BY HUDI TBLPROPERTIES ('primaryKey' = 'id')",
};

const ROWS = "VALUES (1, 10, 'a'), (2, 20, 'b'), (3, 30, 'b')";
const NEW_ROWS = "VALUES (4, 40, 'a'), (5, 50, 'c')";
const INDEX = "CREATE INDEX by_v ON TABLE t (v) AS 'COMPACT' IN TABLE u";

const EVERYWHERE = {
  insert: { statement: `INSERT INTO t ${NEW_ROWS}` },
  overwrite: { statement: `INSERT OVERWRITE TABLE t ${NEW_ROWS}` },
  rename: { statement: 'ALTER TABLE t RENAME TO u' },
  drop: { statement: 'DROP TABLE t' },
  'column change': { statement: 'ALTER TABLE t CHANGE v v INT CONSTRAINT big CHECK (v > 5) COMMENT "new"' },
  'drop partition': { statement: "ALTER TABLE t DROP PARTITION (p = 'b')" },
};

const VERSIONED = {
  merge: {
    statement: `MERGE INTO t USING (SELECT 1 AS id UNION ALL SELECT 2 UNION ALL SELECT 6) s ON t.id = s.id
      WHEN MATCHED AND t.id = 1 THEN UPDATE SET v = 11 WHEN MATCHED THEN DELETE
      WHEN NOT MATCHED THEN INSERT VALUES (s.id, 60, 'c')`,
  },
  clustering: {
    more: [`INSERT INTO t ${NEW_ROWS}`],
    statement: 'OPTIMIZE TABLE t REWRITE DATA ZORDER BY (id, v)',
  },
};

const NATIVE = {
  'index rebuild': { more: [INDEX, "INSERT INTO t VALUES (4, 40, 'a')"], statement: 'ALTER INDEX by_v ON t REBUILD' },
  append: { statement: "INSERT INTO t VALUES (4, 40, 'a')" },
  'partition exchange': {
    more: ['CREATE TABLE u LIKE t'],
    statement: "ALTER TABLE u EXCHANGE PARTITION (p = 'b') WITH TABLE t",
  },
  conversion: { statement: 'ALTER TABLE t CONVERT TO ICEBERG' },
};

export const COMMIT_PATHS = Object.entries(STORED).flatMap(([format, stored]) => {
  const copy = { 'create as select': { statement: `CREATE TABLE u ${stored} AS SELECT * FROM t` } };
  const table = [`CREATE TABLE t (id INT, v INT) PARTITIONED BY (p STRING) ${stored}`, `INSERT INTO t ${ROWS}`];
  return Object.entries({ ...EVERYWHERE, ...copy, ...(format === 'native' ? NATIVE : VERSIONED) }).map(
    ([name, { more = [], statement }]) => ({ name: `${format} ${name}`, setup: [...table, ...more], statement }),
  );
});
