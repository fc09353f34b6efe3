import assert from 'node:assert/strict';
import path from 'node:path';
import { checkPushdown, createJdbc, quoted, remoteWork, TEXTS } from '../jdbc/support.js';
import { eventually } from '../support/eventually.js';
import { useServer } from '../support/server.js';
import { java, QUICK_START } from './java.js';
import { PASSWORD, startMariadb, startPostgres, strangeCertificate } from './sql-servers.js';
import { jars, run } from './tools.js';

const FILTERS = Number(process.env.JDBC_FILTERS ?? 80);
const TEXT_LITERALS = TEXTS.map(quoted);
const DOUBLE_LITERALS = [
  '0.1D',
  '0D',
  '-0D',
  '1e300D',
  '0.30000000000000004D',
  "CAST('NaN' AS double)",
  "CAST('Infinity' AS double)",
];
const TIMES = [
  '0001-01-01 00:00:00',
  '2024-03-10 02:30:00',
  '2024-03-10 02:30:00.000001',
  '2024-03-10 02:30:00.0000005',
  '2024-03-10 11:30:00',
];

const DRIVERS = [
  'org.postgresql:postgresql:42.7.4',
  'com.mysql:mysql-connector-j:8.4.0',
  'org.mariadb.jdbc:mariadb-java-client:3.4.1',
];

const POSTGRES = {
  type: 'POSTGRES',
  scheme: 'postgresql',
  start: startPostgres,
  setup: `CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
    CREATE TABLE mixed (id int, t text COLLATE loose, v varchar(3) COLLATE "en-x-icu", c char(3), padded char(3), cut text,
      n int8, exact numeric(6,2), rounded numeric, d float8, f float4, day date, at timestamp, instant timestamptz, b bool);
    CREATE TABLE kinds AS SELECT true b, 1::int2 s, 2 i, 9007199254740993 l, 0.1::float4 f, 0.1::float8 + 0.2::float8 d,
      1234567890123456789.12::numeric(21,2) n, 'é😀'::varchar(5) v, 'a'::char(3) c, '\\x00ff'::bytea bin, DATE '1500-03-01' "day",
      TIMESTAMP '2024-03-10 02:30:00.123456' ts, TIMESTAMPTZ '2024-01-01 09:00:00+09' tz, '{"a": 1}'::jsonb j, ARRAY[1, 2] a;
    CREATE TABLE numbers AS SELECT i, 'n' || i AS name FROM generate_series(1, 50000) i;
    CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM numbers; SELECT 1'`,
  kinds: [
    ['boolean', true],
    ['smallint', 1],
    ['int', 2],
    ['bigint', 9007199254740993n],
    ['float', 0.1],
    ['double', 0.30000000000000004],
    ['decimal(21,2)', '1234567890123456789.12'],
    ['string', 'é😀'],
    ['char(3)', 'a  '],
    ['binary', Buffer.from([0, 255])],
    ['date', '1500-03-01'],
    ['timestamp', '2024-03-10 02:30:00.123456'],
    ['timestamplocaltz', '2024-01-01 00:00:00.0 UTC'],
    ['string', '{"a": 1}'],
    ['string', '{1,2}'],
  ],
  // The database's type, its values, the type that Skep finds or is given, and what it reads.
  extremes: [
    ['numeric', ['1e20', '1.5'], 'decimal(38,9)', ['100000000000000000000.000000000', '1.500000000']],
    ['numeric', ['1e-20'], 'decimal(38,29)', ['0.00000000000000000001000000000']],
    ['numeric', ['1.5'], 'decimal(38,18)', ['1.500000000000000000']],
    ['numeric', ['1e40', "'NaN'"], 'string', [`1${'0'.repeat(40)}`, 'NaN']],
    ['numeric(2,-3)', ['12000'], 'string', ['12000']],
    ['float4', ['1234567', "'-Infinity'", '3.4028235e38'], 'float', [1234567, -Infinity, 3.4028235e38]],
    ['float8', ['5e-324', "'NaN'"], 'double', [5e-324, NaN]],
    ['int8', ['-9223372036854775808'], 'bigint', [-(2n ** 63n)]],
    ['money', ['1234.5'], { declared: 'decimal(8,2)' }, ['1234.50']],
    ['timetz', ["'10:20:30.5+02'"], 'string', ['10:20:30.5+02']],
    ['bit(3)', ["B'011'"], 'string', ['011']],
    ['timestamptz', ["'0001-01-01 00:00:00+00'"], 'timestamplocaltz', ['0001-01-01 00:00:00.0 UTC']],
  ],
  lost: { 'numeric(6,2)': 'NaN', date: 'infinity', timestamp: '0044-03-15 BC', timestamptz: '12000-01-01' },
  widen: 'ALTER TABLE people ALTER id TYPE int8',
  urls: (certificate, stranger) =>
    [
      ...['', 'ssl=true', 'ssl', 'ssl=false', 'sslmode=require', 'sslmode=disable', 'ssl=true&sslmode=require'],
      ...['channelBinding=prefer', 'gssEncMode=disable', 'ApplicationName=x&connectTimeout=5'],
      ...['ssl=true', 'sslmode=verify-ca', 'sslmode=verify-full'].flatMap((mode) =>
        [certificate, stranger].map((file) => `${mode}&sslrootcert=${file}`),
      ),
    ].map((parameters) => ['postgresql', parameters]),
  odd: { number: ['NaN'], double: ['NaN', 'Infinity', '-0'], time: ['infinity', '0044-03-15 BC', '12000-01-01'] },
  parameter: (i) => `$${i + 1}`,
  sleep: 'SELECT pg_sleep(600) AS nap',
  sessions: "SELECT pid, query FROM pg_stat_activity WHERE usename = 'reader' AND backend_type = 'client backend'",
  kill: (id) => `SELECT pg_terminate_backend(${id})`,
  isEncrypted: 'SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()',
  tlsVersion: 'SELECT version FROM pg_stat_ssl WHERE pid = pg_backend_pid()',
  writes: ['SELECT * INTO other FROM numbers', 'WITH gone AS (DELETE FROM numbers RETURNING i) SELECT * FROM gone'],
};

const MARIADB = {
  type: 'MYSQL',
  scheme: 'mysql',
  start: startMariadb,
  setup: `SET sql_mode = '';
    CREATE TABLE mixed (id int, t text, v varchar(3) CHARACTER SET latin1, c char(3), padded char(3), cut text, n bigint,
      exact decimal(6,2), rounded decimal(9,4), d double, f float, day date, at datetime(6), instant timestamp(6) NULL, b tinyint(1));
    CREATE TABLE kinds (b bit(1), s tinyint unsigned, i mediumint, l bigint, u bigint unsigned, f float, d double, n decimal(21,2),
      v varchar(5), bin varbinary(2), day date, ts datetime(6), tz timestamp, j json, e enum('x', 'y'), y year, t time);
    INSERT INTO kinds VALUES (1, 255, 2, 9007199254740993, 18446744073709551615, 0.1, 0.1e0 + 0.2e0, 1234567890123456789.12, 'é😀',
      X'00ff', '1500-03-01', '2024-03-10 02:30:00.123456', '2024-01-01 09:00:00', '{"a": 1}', 'y', 2024, '10:20:30');
    CREATE TABLE numbers (i int) AS SELECT seq AS i, concat('n', seq) AS name FROM seq_1_to_50000;
    CREATE FUNCTION wipe() RETURNS int BEGIN DELETE FROM numbers; RETURN 1; END`,
  kinds: [
    ['boolean', true],
    ['smallint', 255],
    ['int', 2],
    ['bigint', 9007199254740993n],
    ['decimal(20,0)', '18446744073709551615'],
    ['float', 0.1],
    ['double', 0.30000000000000004],
    ['decimal(21,2)', '1234567890123456789.12'],
    ['string', 'é😀'],
    ['binary', Buffer.from([0, 255])],
    ['date', '1500-03-01'],
    ['timestamp', '2024-03-10 02:30:00.123456'],
    ['timestamplocaltz', '2024-01-01 00:00:00.0 UTC'],
    ['string', '{"a": 1}'],
    ['string', 'y'],
    ['int', 2024],
    ['string', '10:20:30'],
  ],
  extremes: [
    [
      'float',
      ['1234567', '16777216', '0.1', '-3.4028234e38', '1e-45'],
      'float',
      [1234567, 16777216, 0.1, -3.4028235e38, 1.4e-45],
    ],
    ['float', ['1234567', '0.1'], { declared: 'double' }, [1234567, 0.1]],
    ['float', ['1234567', '0.1'], { declared: 'string' }, ['1234567', '0.1']],
    ['float(10,2)', ['1234567.88'], { declared: 'decimal(10,2)' }, ['1234567.88']],
    ['float(10,2)', ['1234567.88'], 'float', [1234567.9]],
    ['double', ['5e-324', '1.7976931348623157e308'], 'double', [5e-324, Number.MAX_VALUE]],
    ['decimal(65,30)', ['1.5'], 'string', [`1.5${'0'.repeat(29)}`]],
    ['decimal(5,2) zerofill', ['1.5'], 'decimal(5,2)', ['1.50']],
    ['int unsigned', ['4294967295'], 'bigint', [4294967295n]],
    ['tinyint(1)', ['-128'], 'tinyint', [-128]],
    ['bit(64)', ['18446744073709551615'], 'decimal(20,0)', ['18446744073709551615']],
    ['bit(16)', ['65'], { declared: 'binary' }, [Buffer.from([0, 65])]],
    ['time(6)', ["'-838:59:59.5'"], 'string', ['-838:59:59.500000']],
    ["set('a', 'b')", ["'a,b'"], 'string', ['a,b']],
    ['inet6', ["'::1'"], 'string', ['::1']],
    ['text CHARACTER SET utf16', ["_utf8mb4 X'efbbbf61'"], 'string', ['\ufeffa']],
    ['datetime', ["'0000-00-00'"], 'timestamp', [null]],
  ],
  lost: { date: '2024-00-00', datetime: '2024-02-00 10:00:00' },
  widen: 'ALTER TABLE people MODIFY id bigint',
  urls: (certificate, stranger) => [
    ...[
      '',
      'useSSL=true',
      'useSSL=false',
      'requireSSL=yes',
      'useSSL=true&verifyServerCertificate=true',
      'sslMode=VERIFY_CA',
      'tlsVersions=TLSv1.2',
      'tlsVersions=TLSv1.1',
      'useSSL=maybe',
      'useSSL=false&allowPublicKeyRetrieval=true&serverTimezone=UTC&autoReconnect=true&characterEncoding=utf8',
    ].map((parameters) => ['mysql', parameters]),
    ...[
      'useSSL=true',
      'useSsl=1',
      'sslMode=trust',
      'useSSL=true&trustServerCertificate=true',
      'sslMode=disable',
      ...[
        'useSSL=true',
        'useSSL=true&disableSslHostnameVerification=true',
        'sslMode=verify-ca',
        'sslMode=true',
      ].flatMap((mode) => [certificate, stranger].map((file) => `${mode}&serverSslCert=${file}`)),
    ].map((parameters) => ['mariadb', parameters]),
  ],
  odd: { number: [], double: [], time: ['0000-00-00', '2024-00-00'] },
  parameter: () => '?',
  sleep: 'SELECT benchmark(100000000000, md5(1)) AS nap',
  sessions: "SELECT id, info FROM information_schema.processlist WHERE user = 'reader'",
  kill: (id) => `KILL ${id}`,
  isEncrypted:
    "SELECT variable_value <> '' AS encrypted FROM information_schema.session_status WHERE variable_name = 'SSL_CIPHER'",
  tlsVersion: "SELECT variable_value FROM information_schema.session_status WHERE variable_name = 'SSL_VERSION'",
  writes: ["SELECT * FROM numbers INTO OUTFILE 'out'", 'SELECT 1 /*! , 2 */', 'SELECT * FROM numbers FOR UPDATE'],
};

for (const database of [POSTGRES, MARIADB]) {
  describe(`JDBC tables on ${database.type}`, () => {
    const fixture = useServer({
      hiveconf: { 'hive.local.time.zone': 'UTC', 'skep.jdbc.allowed.hosts': '127.0.0.1, LOCALHOST' },
    });
    let server;
    const url = (parameters = '', host = '127.0.0.1') =>
      `jdbc:${database.scheme}://${host}:${server.port}/shop${parameters}`;
    const create = (name, columns, properties) => {
      const login = {
        'database.type': database.type,
        'jdbc.url': url(),
        'dbcp.username': 'reader',
        'dbcp.password': PASSWORD,
      };
      return fixture.client.run(createJdbc(name, columns, { ...login, ...properties }));
    };
    const rows = (query) => fixture.client.rows(query);
    const noSessions = () => eventually(async () => assert.deepEqual(await server.query(database.sessions), []));
    const napping = () =>
      eventually(
        async () =>
          (await server.query(database.sessions)).find(([, text]) => /nap/.test(text) && !/LIMIT 0/.test(text))[0],
      );

    before(async () => {
      server = await database.start();
      await server.query(database.setup);
      await create('numbers', 'i int, name string', { table: 'numbers' });
      await create('sleeper', 'nap string', { query: database.sleep });
    });
    after(() => server?.stop());

    it('finds the type of each column, and reads exact values', async () => {
      await create('kinds', '', { table: 'kinds', schema: database === POSTGRES ? 'public' : 'shop' });
      const { columns, rows } = await fixture.client.execute('SELECT * FROM kinds');
      assert.deepEqual(
        columns.map(({ type }, i) => [type, rows[0][i]]),
        database.kinds,
      );
    });

    let singles = 0;
    /** A table of one column with these values, over which Skep has one of the same name. */
    async function single(type, values, declared) {
      const table = `single${++singles}`;
      await server.query(`CREATE TABLE ${table} (v ${type})`);
      await server.query(`INSERT INTO ${table} VALUES ${values.map((value) => `(${value})`)}`);
      await create(table, declared ? `v ${declared}` : '', { table });
      return table;
    }

    it('reads the extremes of each type whole', async () => {
      for (const [type, values, hiveType, expected] of database.extremes) {
        const table = await single(type, values, hiveType.declared);
        const { columns, rows } = await fixture.client.execute(`SELECT * FROM ${table}`);
        assert.deepEqual([columns[0].type, rows.flat()], [hiveType.declared ?? hiveType, expected], type);
      }
    });

    it('names a value that a type of its own choice cannot hold', async () => {
      for (const [type, value] of Object.entries(database.lost))
        await assert.rejects(rows(`SELECT * FROM ${await single(type, [`'${value}'`])}`), /column v .* cannot hold/);
    });

    it('follows columns by name when the source changes', async () => {
      await server.query(`CREATE TABLE people (id int, email text, ssn text); INSERT INTO people VALUES (1, 'e', 's')`);
      await create('people', '', { table: 'people' });
      await create('listed', 'id int, email string, ssn string', { table: 'people' });
      await server.query('ALTER TABLE people DROP COLUMN email');
      await assert.rejects(rows('SELECT email FROM people'), /has no column email/);
      await server.query("ALTER TABLE people ADD COLUMN email text; UPDATE people SET email = 'new'");
      assert.deepEqual(await rows("SELECT email, ssn FROM people WHERE email = 'new'"), [['new', 's']]);
      await assert.rejects(rows('SELECT email FROM listed'), /column email at another position/);
      await server.query(`${database.widen}; UPDATE people SET id = 3000000000`);
      await assert.rejects(rows('SELECT id FROM people'), /type int, which cannot hold '3000000000'/);
    });

    it('filters computed columns by the values that it reads', async () => {
      await server.query(`CREATE TABLE parts (id int, a decimal(6,2), b int, f float, t timestamp(0) NULL, price decimal(6,2) UNIQUE);
        INSERT INTO parts VALUES (1, 1, 3, 0.1, '2024-01-01', 1), (2, 2, 3, 1234567, '2024-01-02', 2),
          (3, 1, 4, 3, NULL, 3), (4, -2, 3, NULL, NULL, 4);
        CREATE INDEX by_time ON parts (t);
        CREATE VIEW ratios AS SELECT id, a / b AS q, id / 3.0 AS third, a / b * b AS back, f / 3 AS d, t, price,
          (SELECT avg(a) FROM parts o WHERE o.id < 4 AND o.id <= parts.id) AS mean FROM parts`);
      await create('ratios', '', { table: 'ratios' });
      const { columns, rows: all } = await fixture.client.execute('SELECT * FROM ratios');
      const literals = Object.fromEntries(
        ['q', 'third', 'back', 'mean', 'price'].map((name) => {
          const position = columns.findIndex((column) => column.name === `ratios.${name}`);
          return [name, all.map((row) => `${row[position]}BD`)];
        }),
      );
      for (const [name, values] of Object.entries(literals))
        assert.deepEqual(await rows(`SELECT count(*) FROM ratios WHERE ${name} IN (${values})`), [[4n]], name);
      const t = all.flatMap((row) => (row[5] ? `'${row[5].slice(0, 19)}.4${row[5].slice(21)}'` : []));
      const type = columns[5].type.toUpperCase();
      const d = all.flatMap((row) => (row[4] === null ? [] : `${row[4]}D`));
      await checkPushdown(fixture.client, 'ratios', { ...literals, d, t: t.map((text) => `${type} ${text}`) }, FILTERS);
      assert.match((await remoteWork(fixture.client, 'SELECT id FROM ratios WHERE price = 2')).sql, /WHERE .price. = /);
    });

    it('keeps the same rows as a copy, whatever is pushed down', async () => {
      const { odd } = database;
      const [numbers, doubles] = [
        [null, '1.005', '1.01', '-2.5', '999.99', ...odd.number],
        [null, '0', '0.1', '0.30000000000000004', '1e30', ...odd.double],
      ];
      const times = [null, ...TIMES, ...odd.time];
      const pools = [
        ...Array(5).fill([...TEXTS, null]),
        [null, 1, -5, 2 ** 31, 7],
        numbers,
        numbers,
        doubles,
        doubles,
        times,
        times,
        times,
        [null, 0, 1],
      ];
      for (let id = 0; id <= TEXTS.length; id++) {
        const values = [id, ...pools.map((pool) => pool[id % pool.length])];
        await server.query(`INSERT INTO mixed VALUES (${values.map((_, i) => database.parameter(i))})`, values);
      }
      const columns = `id int, t string, v varchar(3), c char(3), padded string, cut varchar(1), n int, exact decimal(4,2), rounded decimal(5,2),
        d double, f float, dt date, at timestamp, instant timestamp with local time zone, b boolean`;
      await create('mixed', columns, { table: 'mixed', 'jdbc.fetch.size': '4' });
      const [decimals, stamps] = [['1.01', '1.005', '-2.5', '1'], TIMES.map((time) => `TIMESTAMP '${time}'`)];
      const literals = {
        ...Object.fromEntries(['t', 'v', 'c', 'padded', 'cut'].map((name) => [name, TEXT_LITERALS])),
        ...{ n: ['1', '-5', '6.5', '2147483648'], exact: decimals, rounded: decimals, b: ['true', 'false'] },
        ...{ d: DOUBLE_LITERALS, f: ['CAST(0.1 AS float)', ...DOUBLE_LITERALS], at: stamps },
        dt: ["DATE '2024-03-10'", "DATE '0001-01-01'", "DATE '0000-06-01'", "DATE '9999-12-31'"],
        instant: TIMES.map((time) => `TIMESTAMPLOCALTZ '${time} UTC'`),
      };
      await checkPushdown(fixture.client, 'mixed', literals, FILTERS);
      for (const filter of ["t = 'a'", "v = 'A'", "t = 'a\\\\b'", `t = "a'b"`, "t > '～'"])
        assert.equal((await remoteWork(fixture.client, `SELECT id FROM mixed WHERE ${filter}`)).fetched, 1, filter);
      for (const filter of [
        'exact = 1.01',
        'd = 0.1D',
        "dt = DATE '2024-03-10'",
        `at = ${stamps[2]}`,
        `instant = ${literals.instant[2]}`,
        'b',
      ])
        assert.match((await remoteWork(fixture.client, `SELECT id FROM mixed WHERE ${filter}`)).sql, /WHERE/, filter);
    });

    it('pushes the projection, the filter and the limit together', async () => {
      const { sql, fetched } = await remoteWork(
        fixture.client,
        'SELECT name FROM numbers WHERE i BETWEEN 10 AND 99 LIMIT 7',
      );
      assert.equal(sql.replace(/["`]/g, ''), 'SELECT name FROM numbers WHERE i >= 10 AND i <= 99 LIMIT 7');
      assert.equal(fetched, 7);
      assert.deepEqual(await rows('SELECT count(*), sum(i), max(name) FROM numbers'), [[50000n, 1250025000n, 'n9999']]);
      await noSessions();
    });

    it('streams: it stops reading a vast result once it has enough', async () => {
      await create('vast', 'n tinyint', { query: 'SELECT a.i FROM numbers a CROSS JOIN numbers b' });
      assert.equal((await remoteWork(fixture.client, 'SELECT n FROM vast WHERE n > 0 LIMIT 5')).fetched, 1000);
      await noSessions();
    });

    it('attaches a filter to a query', async () => {
      const query =
        "WITH few AS (SELECT i FROM numbers WHERE i < 100 AND name <> '?') SELECT i % 10 AS digit, count(*) AS n FROM few GROUP BY 1;";
      await create('digits', 'd int, n bigint', { query });
      assert.deepEqual(await rows('SELECT n FROM digits WHERE d = 0'), [[9n]]);
      assert.equal((await remoteWork(fixture.client, 'SELECT n FROM digits WHERE d = 0')).fetched, 1);
    });

    it('writes nothing, even through a function', async () => {
      for (const query of database.writes)
        await assert.rejects(create('bad', '', { query }), /must be one SELECT/, query);
      const attempt = create('wiper', 'n int', { query: 'SELECT wipe() AS n' }).then(() => rows('SELECT n FROM wiper'));
      await assert.rejects(attempt, /read.only transaction/i);
      assert.deepEqual(await rows('SELECT count(*) FROM numbers'), [[50000n]]);
    });

    it('ends the query in the database on a cancel and on a timeout', async () => {
      const client = await fixture.connect();
      const operationHandle = await client.start('SELECT * FROM sleeper');
      await napping();
      await client.call('CancelOperation', { operationHandle });
      await noSessions();
      await client.run('SET skep.jdbc.read.timeout=300ms');
      await assert.rejects(client.rows('SELECT * FROM sleeper'), /No answer in 0.3 seconds/);
      await noSessions();
    });

    it('fails, and gives no partial result, when the connection is lost', async () => {
      for (const query of ['SELECT * FROM sleeper', 'SELECT sum(n) FROM vast']) {
        const failing = assert.rejects(rows(query), /Cannot read from/);
        const reading = ([, text]) => /FROM \(/.test(text) && !/LIMIT 0/.test(text);
        const [id] = await eventually(async () => [...(await server.query(database.sessions)).find(reading)]);
        await server.query(database.kill(id));
        await failing;
        await noSessions();
      }
    });

    it('encrypts and verifies as the URL asks', async () => {
      let tables = 0;
      const isEncrypted = async (...parts) => {
        await create(`tls${++tables}`, 'yes boolean', { query: database.isEncrypted, 'jdbc.url': url(...parts) });
        return (await rows(`SELECT * FROM tls${tables}`))[0][0];
      };
      const trusting = `sslrootcert=${server.certificate}`;
      assert.deepEqual([await isEncrypted(), await isEncrypted('?sslmode=disable')], [true, false]);
      assert.ok(await isEncrypted(`?sslmode=verify-ca&${trusting}`));
      assert.ok(await isEncrypted(`?sslmode=verify-full&${trusting}`, 'localhost'));
      await assert.rejects(isEncrypted('?sslmode=verify-ca'), /self.signed certificate/);
      await assert.rejects(
        isEncrypted(`?sslmode=verify-full&${trusting}`),
        /does not match certificate|needs a host name/,
      );
    });

    it('accepts, encrypts and refuses the URLs that the JDBC drivers do', async () => {
      const cases = database.urls(server.certificate, await strangeCertificate());
      const urls = cases.map(([scheme, parameters]) => `jdbc:${scheme}://localhost:${server.port}/shop?${parameters}`);
      const program = [
        ...QUICK_START,
        '-cp',
        jars('jdbc-drivers', DRIVERS),
        path.join(import.meta.dirname, 'JdbcTls.java'),
      ];
      const { stdout } = await run(java(), [...program, PASSWORD, database.isEncrypted, ...urls]);
      const outcomes = [];
      for (const [i, each] of urls.entries()) {
        const read = async () => {
          await create(`driver${i}`, 'yes boolean', { query: database.isEncrypted, 'jdbc.url': each });
          return rows(`SELECT * FROM driver${i}`);
        };
        outcomes.push(`${each} ${await read().catch(() => 'refused')}`);
      }
      assert.deepEqual(outcomes, stdout.trim().split('\n'));
    });

    it('verifies whenever the URL names a certificate, and keeps to its versions of TLS', async () => {
      const attempt = (parameters) => create('bad', '', { table: 'numbers', 'jdbc.url': url(parameters, 'localhost') });
      const stranger = await strangeCertificate();
      for (const parameters of ['useSSL=true&serverSslCert', 'sslmode=require&sslrootcert', 'sslrootcert'])
        await assert.rejects(attempt(`?${parameters}=${stranger}`), /self.signed certificate/, parameters);
      await assert.rejects(
        attempt(`?sslrootcert=${path.join(path.dirname(stranger), 'key.pem')}`),
        /no certificate in PEM form/,
      );
      await assert.rejects(attempt('?sslMode=REQUIRED&verifyServerCertificate=true'), /self.signed certificate/);
      await create('strict', 'yes boolean', {
        query: database.isEncrypted,
        'jdbc.url': url('?sslMode=DISABLED&requireSSL=true'),
      });
      assert.deepEqual(await rows('SELECT * FROM strict'), [[true]]);
      await create('older', '', { query: database.tlsVersion, 'jdbc.url': url('?enabledTLSProtocols=TLSv1,TLSv1.2') });
      assert.deepEqual(await rows('SELECT * FROM older'), [['TLSv1.2']]);
    });

    it('uses a stored password only at its own server, and with no less protection', async () => {
      await create('guarded', '', { table: 'numbers', 'jdbc.url': url('?sslmode=require') });
      const point = (to, more = '') =>
        rows(`ALTER TABLE guarded SET TBLPROPERTIES ('hive.sql.jdbc.url' = '${to}'${more})`);
      await point(url(`?sslmode=verify-ca&sslrootcert=${server.certificate}`));
      for (const to of [url('?sslmode=require'), url(`?sslmode=verify-ca&sslrootcert=${await strangeCertificate()}`)])
        await assert.rejects(point(to), /stored password is not sent/, to);
      await point(url('', 'localhost'), `, 'hive.sql.dbcp.password' = ${quoted(PASSWORD)}`);
      assert.deepEqual(await rows('SELECT name FROM guarded WHERE i = 1'), [['n1']]);
    });

    it('reports a wrong password without showing it, and keeps the old one', async () => {
      const change = "ALTER TABLE numbers SET TBLPROPERTIES ('hive.sql.dbcp.password' = 'hunter2')";
      await assert.rejects(
        rows(change),
        ({ message }) => /authentication failed|Access denied/.test(message) && !/hunter2/.test(message),
      );
      assert.deepEqual(await rows('SELECT name FROM numbers WHERE i = 1'), [['n1']]);
    });
  });
}
