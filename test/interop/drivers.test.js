import assert from 'node:assert/strict';
import path from 'node:path';
import hive from 'hive-driver';
import { useServer } from '../support/server.js';
import { numbers, TAXI_ROWS, TAXI_STATEMENTS } from '../support/taxis.js';
import { java } from './java.js';
import { hiveJdbc, run } from './tools.js';

describe('drivers', () => {
  const fixture = useServer();
  before(() => fixture.client.run(...TAXI_STATEMENTS));

  it("serves Hive 4's JDBC driver", async () => {
    const probe = path.join(import.meta.dirname, 'JdbcProbe.java');
    const { stdout } = await run(java(), [
      '-cp',
      hiveJdbc(),
      probe,
      fixture.server.jdbcUrl,
      `SELECT sum(n % 7) FROM (${numbers(13)}) t`,
    ]);
    assert.deepEqual(stdout.trim().split('\n'), [
      'updated 2',
      't.price decimal 2',
      '2 null null jdbc_user',
      '9007199254740993 1.50 2024-01-31 13:05:00.12 jdbc_user',
      ...['id BIGINT', 'price DECIMAL', 'at TIMESTAMP'],
      'error 42000 10004',
      'timed out',
    ]);
  });

  const { TCLIService, TCLIService_types: types } = hive.thrift;
  for (const authentication of [new hive.auth.NoSaslAuthentication(), new hive.auth.PlainTcpAuthentication()]) {
    it(`serves npm's hive-driver with ${authentication.constructor.name}`, async () => {
      const client = new hive.HiveClient(TCLIService, types);
      await client.connect(
        { host: '127.0.0.1', port: fixture.server.port },
        new hive.connections.TcpConnection(),
        authentication,
      );
      const session = await client.openSession({
        client_protocol: types.TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V10,
      });
      const operation = await session.executeStatement('SELECT * FROM nyc.taxis ORDER BY trip_id');
      const utils = new hive.HiveUtils(types);
      await utils.fetchAll(await utils.waitUntilReady(operation));
      const rows = utils.getResult(operation).getValue();
      await session.close();
      client.close();
      assert.deepEqual(
        rows.map((row) => String(Object.values(row))),
        TAXI_ROWS,
      );
    });
  }
});
