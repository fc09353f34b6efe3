import { once } from 'node:events';
import { isIP, Socket } from 'node:net';
import { promisify } from 'node:util';
import { createConnection, type Connection, type FieldPacket, type TypeCast } from 'mysql2';
import { systemCodeOf } from '../../../core/errors.js';
import * as types from '../../../core/data/types.js';
import { formatValue } from '../../../core/data/value-text.js';
import { toBytes } from '../../../core/data/values.js';
import { decimalOrText, integerDomain } from '../remote.js';
import type { Cell, Dialect, Fetch, RemoteColumn, RemoteConnection, ServerAddress } from '../remote.js';
import { withTlsMode, type Tls } from './tls.js';

const Type = {
  float: 4,
  double: 5,
  timestamp: 7,
  date: 10,
  datetime: 12,
  year: 13,
  bit: 16,
  vector: 242,
  decimal: 246,
};
const INTEGER_BITS: Readonly<Record<number, number>> = { 1: 8, 2: 16, 9: 24, 3: 32, 8: 64 };
const FIRST_STRING_TYPE = 249;
const Flag = { unsigned: 32, enumOrSet: 256 | 2048, inKey: 2 | 4 | 8 | 16384 };
const BINARY_CHARSET = 63;
const BYTES_PER_CHARACTER = 4;
/** The `decimals` of a FLOAT or DOUBLE that is not rounded. */
const ANY_DECIMALS = 31;

/** The server sends only six digits of a FLOAT, but all of a DOUBLE. */
const WHOLE_FLOAT: Fetch = {
  select: (column) => `${column} * 1e0`,
  decode: (cell) => String(Number(formatValue(Math.fround(Number(cell)), types.FLOAT))),
};

const BITS_AS_NUMBER: Fetch = { decode: (cell) => String(BigInt(`0x0${toBytes(cell).toString('hex')}`)) };

function integerKind(bits: number, isUnsigned: boolean): Omit<RemoteColumn, 'name'> {
  const wide = [types.TINYINT, types.SMALLINT, types.INT, types.BIGINT];
  const suggested = wide.find((_, i) => 8 << i >= bits + Number(isUnsigned)) ?? types.decimal(20, 0);
  return { domain: integerDomain(bits, isUnsigned), suggested };
}

function kindOf(field: FieldPacket): Omit<RemoteColumn, 'name'> {
  const { columnType = 0, columnLength = 0, decimals } = field;
  const isUnsigned = (Number(field.flags) & Flag.unsigned) !== 0;
  const other = (suggested: types.HiveType) => ({ domain: { kind: 'other' }, suggested }) as const;
  const bits = INTEGER_BITS[columnType];
  if (bits) return integerKind(bits, isUnsigned);
  switch (columnType) {
    case Type.decimal: {
      const precision = columnLength - Number(decimals > 0) - Number(!isUnsigned);
      // A quotient in a view has more digits than its scale, and only a key shows that a column is stored.
      const hidesDigits = (Number(field.flags) & Flag.inKey) === 0;
      return {
        domain: { kind: 'decimal', scale: decimals, hidesDigits },
        suggested: decimalOrText(precision, decimals),
      };
    }
    // The server compares it as a double.
    case Type.float:
      return { ...other(types.FLOAT), fetchAs: () => (decimals < ANY_DECIMALS ? {} : WHOLE_FLOAT) };
    case Type.double:
      return decimals < ANY_DECIMALS ? other(types.DOUBLE) : { domain: { kind: 'double' }, suggested: types.DOUBLE };
    case Type.date:
      return { domain: { kind: 'date' }, suggested: types.DATE };
    case Type.datetime:
    case Type.timestamp:
      return {
        domain: { kind: 'timestamp' },
        suggested: columnType === Type.timestamp ? types.TIMESTAMPTZ : types.TIMESTAMP,
      };
    case Type.year:
      return other(types.INT);
    case Type.bit:
      return {
        ...other(columnLength === 1 ? types.BOOLEAN : types.decimal(20, 0)),
        fetchAs: (declared) => (declared.kind === 'binary' ? {} : BITS_AS_NUMBER),
      };
    case Type.vector:
      return other(types.BINARY);
  }
  if (columnType < FIRST_STRING_TYPE || Number(field.flags) & Flag.enumOrSet) return other(types.STRING);
  if (field.characterSet === BINARY_CHARSET) return other(types.BINARY);
  return { domain: { kind: 'text', length: columnLength / BYTES_PER_CHARACTER }, suggested: types.STRING };
}

/** The driver's own conversions round large numbers, and parse dates, JSON and shapes. */
const typeCast: TypeCast = (field, usual) => {
  if (/BLOB|STRING/.test(field.type)) return usual();
  return /GEOMETRY|BIT|VECTOR/.test(field.type) ? field.buffer() : field.string('utf8');
};

const hex = (text: string) => `X'${Buffer.from(text).toString('hex')}'`;

export const dialect: Dialect = {
  quoteName: (name) => `\`${name.replaceAll('`', '``')}\``,
  // What a backslash means depends on the server's SQL mode.
  quoteText: (text) => (text.includes('\\') ? `_utf8mb4 ${hex(text)}` : `'${text.replaceAll("'", "''")}'`),
  bytewise: (column) => `CAST(CONVERT(${column} USING utf8mb4) AS BINARY)`,
  bytewiseText: hex,
  suitsEveryCollation: (text) => /^[ -~]+$/.test(text),
  literal: (kind, text) =>
    kind === 'date' || kind === 'timestamp' ? `${kind.toUpperCase()} '${text}'` : Number(text).toExponential(),
};

async function open(address: ServerAddress, tls: Tls | undefined, timeoutMs: number) {
  const { host, port, user, password, database } = address;
  // The driver would check the certificate against the name localhost.
  if (tls?.checksName && isIP(host))
    throw new Error("Checking the certificate's name needs a host name in the URL, not an address");
  // The driver has no way to drop a connection whose rows it has stopped reading.
  const socket = new Socket().setKeepAlive(true).setNoDelay(true).connect(port, host);
  const connection: Connection = createConnection({
    ...{ host, user, password, database, stream: socket, connectTimeout: timeoutMs, charset: 'utf8mb4' },
    // The server may not ask for this machine's files.
    flags: ['-LOCAL_FILES'],
    allowPublicKeyRetrieval: address.fetchesPublicKey,
    jsonStrings: true,
    ssl: tls && { ...tls.context, rejectUnauthorized: tls.checksCertificate, verifyIdentity: tls.checksName },
  });
  const failed = new Promise<never>((_, reject) => connection.on('error', reject));
  try {
    await Promise.race([once(connection, 'connect'), failed]);
  } catch (error) {
    socket.destroy();
    throw error;
  }
  const quit = () => new Promise<void>((resolve) => connection.end(() => resolve()));
  return { connection, socket, quit };
}

export async function connect(address: ServerAddress, timeoutMs: number): Promise<RemoteConnection> {
  const dial = () =>
    withTlsMode(
      address,
      (tls) => open(address, tls, timeoutMs),
      (error) => systemCodeOf(error) === 'HANDSHAKE_NO_SSL_SUPPORT',
    );
  const { connection, socket, quit } = await dial();
  const promised = connection.promise();
  let isBusy = false;
  const kill = async () => {
    const other = await dial();
    await other.connection.promise().query(`KILL QUERY ${connection.threadId}`).finally(other.quit);
  };
  return {
    async prepare() {
      await promised.query("SET time_zone = '+00:00'");
      await promised.query('START TRANSACTION READ ONLY');
    },
    // Prepared and never run: the server may evaluate a subquery even under LIMIT 0.
    async columns(select) {
      isBusy = true;
      const statement = await promisify(connection.prepare.bind(connection))(select).finally(() => (isBusy = false));
      // The driver's types leave the columns out.
      const { columns } = statement as typeof statement & { columns: FieldPacket[] };
      return columns.map((field) => ({ name: field.name, ...kindOf(field) }));
    },
    read(select, batchRows) {
      isBusy = true;
      const stream = connection
        .query({ sql: select, rowsAsArray: true, typeCast })
        .stream({ highWaterMark: batchRows });
      // The driver tells only the connection when it is lost, and the rows would seem to go on for ever.
      connection.on('error', (error: Error) => stream.destroy(error));
      const rows: AsyncIterator<Cell[], undefined> = stream[Symbol.asyncIterator]();
      return async () => {
        const batch: Cell[][] = [];
        while (isBusy && batch.length < batchRows) {
          const { value } = await rows.next();
          if (value) batch.push(value);
          else isBusy = false;
        }
        return batch;
      };
    },
    async close() {
      if (isBusy) socket.destroy();
      await (isBusy ? kill() : quit()).catch(() => undefined);
    },
  };
}
