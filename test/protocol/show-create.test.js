import assert from 'node:assert/strict';
import { useServer } from '../support/server.js';

const DEFINITIONS = {
  native: `TABLE native (a INT NOT NULL COMMENT 'it\\'s\\n', s STRUCT<\`x y\`:INT> , b STRING DEFAULT 'x', PRIMARY KEY (a) DISABLE)
    COMMENT 'hi' PARTITIONED BY (p STRING) CLUSTERED BY (a) SORTED BY (b DESC) INTO 2 BUCKETS SKEWED BY (b) ON ('x')
    ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' ESCAPED BY '\\\\'`,
  ice: "TABLE ice (a INT, ts TIMESTAMP) PARTITIONED BY SPEC (a, bucket(4, a), day(ts)) STORED BY ICEBERG TBLPROPERTIES ('k' = 'v')",
  named: "VIEW named (x COMMENT 'one') COMMENT 'hi' AS SELECT 1",
};

describe('SHOW CREATE TABLE', () => {
  const fixture = useServer();

  for (const [name, definition] of Object.entries(DEFINITIONS)) {
    it(`gives a statement that makes ${name} again`, async () => {
      const { client } = fixture;
      const shown = async () =>
        (await client.rows(`SHOW CREATE TABLE ${name}`)).join('\n').replace(/(lastDdlTime'=)'\d+'/, "$1'0'");
      await client.run(`CREATE ${definition}`);
      const [first, described] = [await shown(), await client.rows(`DESCRIBE ${name}`)];
      await client.run(`DROP ${definition.split(' ')[0]} ${name}`, first);
      assert.deepEqual([await shown(), await client.rows(`DESCRIBE ${name}`)], [first, described]);
    });
  }
});
