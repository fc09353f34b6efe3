// A small HiveServer2 client on the `thrift` package's own transport, so tests go through the real protocol.
import { once } from 'node:events';
import Int64 from 'node-int64';
import thrift from 'thrift';
import service from '../../dist/hs2/generated/TCLIService.js';
import wire from '../../dist/hs2/generated/TCLIService_types.js';

export { wire };

const memberOf = (union) => Object.values(union).find((member) => member !== null);
const plain = (value) => (value instanceof Int64 ? value.toBuffer().readBigInt64BE() : value);

export function rowsOf({ rows, columns }) {
  if (!columns) return rows.map((row) => row.colVals.map((cell) => plain(memberOf(cell).value)));
  const members = columns.map(memberOf);
  return (members[0]?.values ?? []).map((_, row) =>
    members.map(({ values, nulls }) => ((nulls[row >> 3] >> (row & 7)) & 1 ? null : plain(values[row]))),
  );
}

function columnOf({ columnName, typeDesc }) {
  const { type, typeQualifiers } = typeDesc.types[0].primitiveEntry;
  const kind = wire.TTypeId[type].replace('_TYPE', '').toLowerCase();
  const sizes = Object.values(typeQualifiers?.qualifiers ?? {}).map((qualifier) => qualifier.i32Value);
  return { name: columnName, type: sizes.length > 0 ? `${kind}(${sizes})` : kind };
}

export class Client {
  waiting = new Set();

  static async connect(port, { protocol = wire.TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V10, configuration } = {}) {
    const client = new Client();
    client.connection = thrift.createConnection('127.0.0.1', port, {}).on('error', () => {});
    await once(client.connection, 'connect');
    client.thrift = thrift.createClient(service, client.connection);
    client.connection.on('close', () => client.waiting.forEach((reject) => reject(new Error('disconnected'))));
    try {
      client.opened = await client.call('OpenSession', {
        client_protocol: protocol,
        username: 'tester',
        configuration,
      });
    } catch (error) {
      client.connection.destroy();
      throw error;
    }
    return client;
  }

  /** Rejects on an error status, with its `sqlState` and `errorCode`. */
  async call(method, fields = {}) {
    const request = new wire[`T${method}Req`]({ sessionHandle: this.opened?.sessionHandle, ...fields });
    const response = await new Promise((resolve, reject) => {
      if (!this.connection.connected) throw new Error('disconnected');
      this.waiting.add(reject);
      this.thrift[method](request)
        .then(resolve, reject)
        .finally(() => this.waiting.delete(reject));
    });
    if (response.status?.statusCode) throw Object.assign(new Error(response.status.errorMessage), response.status);
    return response;
  }

  async start(statement, fields = {}) {
    return (await this.call('ExecuteStatement', { statement, runAsync: true, ...fields })).operationHandle;
  }

  async finish(operationHandle) {
    for (;;) {
      const status = await this.call('GetOperationStatus', { operationHandle });
      if (status.operationState !== wire.TOperationState.RUNNING_STATE) return status;
    }
  }

  async fetch(operationHandle, fields = {}) {
    const response = await this.call('FetchResults', { operationHandle, orientation: 0, maxRows: 10000, ...fields });
    return { ...response, rows: rowsOf(response.results) };
  }

  /** Everything that an operation gives; closes it. */
  async drain(operationHandle) {
    try {
      const { errorMessage, sqlState, errorCode, numModifiedRows } = await this.finish(operationHandle);
      if (errorMessage) throw Object.assign(new Error(errorMessage), { sqlState, errorCode });
      const { schema } = await this.call('GetResultSetMetadata', { operationHandle });
      const rows = [];
      for (let more = operationHandle.hasResultSet; more;) {
        const fetched = await this.fetch(operationHandle);
        rows.push(...fetched.rows);
        more = fetched.hasMoreRows;
      }
      const log = (await this.fetch(operationHandle, { fetchType: 1 })).rows.flat();
      return { columns: schema.columns.map(columnOf), rows, log, modifiedRows: Number(plain(numModifiedRows)) };
    } finally {
      await this.call('CloseOperation', { operationHandle });
    }
  }

  async execute(statement) {
    return this.drain(await this.start(statement));
  }

  async rows(statement) {
    return (await this.execute(statement)).rows;
  }

  async run(...statements) {
    for (const statement of statements) await this.execute(statement);
  }

  async close() {
    await this.call('CloseSession').catch(() => {});
    this.connection.destroy();
  }
}
