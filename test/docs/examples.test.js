// Runs the fenced blocks of the README and the docs, page by page and in order.
import assert from 'node:assert/strict';
import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { useMockS3 } from '../s3/mock-s3.js';
import { selfSigned } from '../security/support.js';
import { Client } from '../support/client.js';
import { projectRoot, useServer } from '../support/server.js';
import { numbers, TAXI_STATEMENTS } from '../support/taxis.js';
import { covers, DEVELOPS_SKEP, EXCEPTIONS, reasonAgainst } from './exceptions.js';
import { blocksOf, PAGES } from './markdown.js';
import { Reader } from './reader.js';

describe('the examples in the docs', () => {
  const fixture = useServer();
  const s3 = useMockS3();

  /** What a page takes for granted. */
  const GIVEN = {
    async 'docs/catalogs.md'(reader) {
      const { client, directory } = reader;
      reader.replacements.push(['https://catalog.example.com', `http://127.0.0.1:${fixture.server.webPort}/iceberg`]);
      await client.run(
        'CREATE DATABASE sales',
        'CREATE TABLE sales.orders (id int) STORED BY ICEBERG',
        `CREATE EXTERNAL TABLE theirs (id int) STORED BY ICEBERG LOCATION '${directory}/data/events'
         TBLPROPERTIES ('iceberg.catalog' = 'location_based_table')`,
        'DROP TABLE theirs',
      );
    },
    'docs/file-formats.md': (reader) => reader.write('data/orders.csv', '1;nut;4\n2;bolt;9\n'),
    'docs/indexes.md': ({ client }) =>
      client.run(`CREATE TABLE orders AS SELECT n AS id, 'nut' AS item FROM (${numbers(3)}) t`),
    'docs/native-tables.md': (reader) => reader.write('data/logs/day=2024-01-01/part-0', 'started\n'),
    'docs/data-directory.md'(reader) {
      reader.write('var/lib/skep/metastore.sqlite', '');
      reader.write('backups/older', '');
    },
    'docs/s3.md'(reader) {
      reader.env.SERVICE_OPTS = Object.entries(s3.hiveconf)
        .map(([key, value]) => `-D${key}=${value}`)
        .join(' ');
      reader.whileServing = async ({ url }) => {
        const client = await Client.connect(Number(/:(\d+)\//.exec(url)[1]));
        await client.run('CREATE TABLE t AS SELECT 1 AS i');
        await client.close();
        assert.equal((await s3.names('s3://lake/warehouse/t')).length, 1);
      };
    },
    'docs/security.md'(reader) {
      const { hiveconf } = selfSigned();
      copyFileSync(hiveconf['skep.tls.certificate.file'], reader.path('chain.pem'));
      copyFileSync(hiveconf['skep.tls.key.file'], reader.path('key.pem'));
      reader.whileServing = ({ url }) =>
        reader.run('skep', [
          'sql',
          `${url};sslTrustStore=chain.pem`,
          '-n',
          'ann',
          '-p',
          reader.password,
          '-e',
          'SET x',
        ]);
    },
    'docs/shell.md'(reader) {
      reader.env.SKEP_DATA_DIR = fixture.dataDir;
      return reader.client.run(...TAXI_STATEMENTS);
    },
    'docs/test-suites.md': (reader) =>
      reader.link('node_modules/hive-driver', path.join(projectRoot, 'node_modules/hive-driver')),
  };

  afterEach(async () => {
    const { client } = fixture;
    // An index's table goes with its base table.
    const tables = (await client.rows('SHOW TABLES')).flat().filter((name) => !name.endsWith('__'));
    const databases = (await client.rows('SHOW DATABASES')).flat().filter((name) => name !== 'default');
    await client.run(...tables.map((t) => `DROP TABLE ${t}`), ...databases.map((d) => `DROP DATABASE ${d} CASCADE`));
  });

  for (const page of PAGES) {
    const blocks = blocksOf(page).filter((block) => !reasonAgainst(block));
    if (blocks.length === 0) continue;
    it(`runs those of ${page}`, async () => {
      const reader = new Reader(fixture.server, await fixture.connect());
      await GIVEN[page]?.(reader);
      for (const block of blocks) await reader.follow(block);
    });
  }
});

describe('the blocks of the docs that are not run', () => {
  const blocks = PAGES.flatMap(blocksOf);

  it('are all still there', () => {
    assert.deepEqual(
      EXCEPTIONS.filter((exception) => !blocks.some((block) => covers(exception, block))),
      [],
    );
  });

  it('name only scripts and files that exist', () => {
    const { scripts } = JSON.parse(readFileSync(path.join(projectRoot, 'package.json'), 'utf8'));
    for (const { page, text } of blocks.filter((block) => reasonAgainst(block) === DEVELOPS_SKEP)) {
      for (const [, script] of text.matchAll(/npm run (?:-\S+ )*([\w:]+)/g))
        assert.ok(script in scripts, `${page}: npm run ${script}`);
      for (const [file] of text.matchAll(/\b(bench|test)\/[\w./-]+\.c?js\b/g))
        assert.ok(existsSync(path.join(projectRoot, file)), `${page}: ${file}`);
    }
  });
});
