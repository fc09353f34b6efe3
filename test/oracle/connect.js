import { once } from 'node:events';
import net from 'node:net';
import thrift from 'thrift';
import service from '../../dist/hs2/generated/TCLIService.js';
import { Client, wire } from '../support/client.js';

const [START, OK, COMPLETE] = [1, 2, 5];

function saslMessage(status, payload) {
  const head = Buffer.from([status, 0, 0, 0, payload.length]);
  return Buffer.concat([head, Buffer.from(payload)]);
}

class SaslClient extends Client {
  /** Runs a statement in one call; Hive leaves `hasMoreRows` unset, so one fetch takes all the rows. */
  async select(statement) {
    const operationHandle = await this.start(statement, { runAsync: false });
    try {
      if (!operationHandle.hasResultSet) return undefined;
      return { columns: await this.columns(operationHandle), rows: (await this.fetch(operationHandle)).rows };
    } finally {
      await this.call('CloseOperation', { operationHandle });
    }
  }

  async columns(operationHandle) {
    const { schema } = await this.call('GetResultSetMetadata', { operationHandle });
    return schema.columns.map(({ typeDesc }) => {
      const { type, typeQualifiers } = typeDesc.types[0].primitiveEntry;
      const { precision, scale, characterMaximumLength } = typeQualifiers?.qualifiers ?? {};
      const sizes = [precision, scale, characterMaximumLength].flatMap((qualifier) => qualifier?.i32Value ?? []);
      return { type: wire.TTypeId[type].replace('_TYPE', '').toLowerCase() + (sizes.length > 0 ? `(${sizes})` : '') };
    });
  }
}

/** The tests' client over SASL PLAIN, which Hive requires and Skep takes too. */
export async function connect(port) {
  const socket = net.connect({ host: '127.0.0.1', port, noDelay: true });
  await once(socket, 'connect');
  socket.write(Buffer.concat([saslMessage(START, 'PLAIN'), saslMessage(OK, '\0tester\0none')]));
  const [answer] = await once(socket, 'data');
  if (answer[0] !== COMPLETE) throw new Error(`SASL failed: ${answer.subarray(5)}`);

  const client = new SaslClient();
  client.connection = new thrift.Connection(socket, { transport: thrift.TFramedTransport });
  client.connection.connected = true;
  client.thrift = thrift.createClient(service, client.connection);
  client.dropped = once(socket, 'close').then(() => ({ status: { statusCode: 3, errorMessage: 'disconnected' } }));
  client.opened = await client.call('OpenSession', {
    client_protocol: wire.TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V10,
    username: 'tester',
  });
  return client;
}
