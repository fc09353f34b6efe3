import { checkServerIdentity } from 'node:tls';
import { Client, escapeLiteral, type FieldDef } from 'pg';
import Cursor from 'pg-cursor';
import { messageOf } from '../../../core/errors.js';
import * as types from '../../../core/data/types.js';
import { decimalOrText, doubleQuoted, integerDomain, USUAL_SCALE } from '../remote.js';
import type { Cell, Dialect, RemoteColumn, RemoteConnection, ServerAddress } from '../remote.js';
import { withTlsMode, type Tls } from './tls.js';

const Oid = { bool: 16, bytea: 17, bpchar: 1042, varchar: 1043, numeric: 1700 };
const MODIFIER_HEADER = 4;
const MAX_CHAR_LENGTH = 255;

type Kind = Omit<RemoteColumn, 'name'>;

const KINDS: Readonly<Record<number, Kind>> = {
  [Oid.bool]: { domain: { kind: 'boolean' }, suggested: types.BOOLEAN },
  [Oid.bytea]: { domain: { kind: 'other' }, suggested: types.BINARY },
  20: { domain: integerDomain(64), suggested: types.BIGINT },
  21: { domain: integerDomain(16), suggested: types.SMALLINT },
  23: { domain: integerDomain(32), suggested: types.INT },
  25: { domain: { kind: 'text', length: Infinity }, suggested: types.STRING },
  700: { domain: { kind: 'float' }, suggested: types.FLOAT },
  701: { domain: { kind: 'double' }, suggested: types.DOUBLE },
  // The text of money has a currency sign and separators.
  790: {
    domain: { kind: 'other' },
    suggested: types.STRING,
    fetchAs: (declared) => (types.isNumeric(declared) ? { select: (column) => `${column}::numeric` } : {}),
  },
  1082: { domain: { kind: 'date' }, suggested: types.DATE },
  1114: { domain: { kind: 'timestamp' }, suggested: types.TIMESTAMP },
  1184: { domain: { kind: 'timestamp' }, suggested: types.TIMESTAMPTZ },
};

function kindOf({ dataTypeID, dataTypeModifier }: FieldDef): Kind {
  const modifier = dataTypeModifier < 0 ? Infinity : dataTypeModifier - MODIFIER_HEADER;
  switch (dataTypeID) {
    case Oid.varchar:
      return { domain: { kind: 'text', length: modifier }, suggested: types.STRING };
    case Oid.bpchar: {
      const suggested = modifier <= MAX_CHAR_LENGTH ? ({ kind: 'char', length: modifier } as const) : types.STRING;
      return { domain: { kind: 'text', length: modifier, padded: true }, suggested };
    }
    case Oid.numeric: {
      if (modifier === Infinity)
        return {
          domain: { kind: 'decimal' },
          suggested: types.decimal(types.MAX_DECIMAL_PRECISION, USUAL_SCALE),
          isOpen: true,
        };
      const scale = modifier & 0xffff;
      return { domain: { kind: 'decimal', scale }, suggested: decimalOrText(modifier >> 16, scale) };
    }
    default:
      return KINDS[dataTypeID] ?? { domain: { kind: 'other' }, suggested: types.STRING };
  }
}

const PARSERS: Readonly<Record<number, (text: string) => Cell>> = {
  [Oid.bool]: (text) => text === 't',
  [Oid.bytea]: (text) => Buffer.from(text.slice(2), 'hex'),
};
const AS_TEXT = { getTypeParser: (oid: number) => PARSERS[oid] ?? String };

const LITERAL_TYPES = { float: 'float4', double: 'float8', date: 'date', timestamp: 'timestamp' };

export const dialect: Dialect = {
  quoteName: doubleQuoted,
  quoteText: (text) => escapeLiteral(text).trim(),
  // The cast drops the padding of a CHAR.
  bytewise: (column) => `${column}::text COLLATE "C"`,
  bytewiseText: (text) => dialect.quoteText(text),
  suitsEveryCollation: () => true,
  literal: (kind, text) => `'${text}'::${LITERAL_TYPES[kind]}`,
};

// All of it ends with the transaction, so a connection pooler's session is left as it was.
const SETUP = `BEGIN READ ONLY; SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL bytea_output = 'hex';
  SET LOCAL extra_float_digits = 3; SET LOCAL client_encoding = 'UTF8'`;

async function open(address: ServerAddress, tls: Tls | undefined, timeoutMs: number): Promise<Client> {
  const { host, port, user, password } = address;
  // Whatever is left out or empty, the driver takes from the server's own environment and ~/.pgpass.
  const client = new Client({
    ...{ host, port, user, database: address.database || user, password: () => password },
    application_name: 'skep',
    connectionTimeoutMillis: timeoutMs,
    keepAlive: true,
    enableChannelBinding: address.bindsChannel,
    ssl: tls !== undefined && {
      ...tls.context,
      rejectUnauthorized: tls.checksCertificate,
      checkServerIdentity: (_, certificate) => (tls.checksName ? checkServerIdentity(host, certificate) : undefined),
    },
  });
  // The call that is waiting gets the error too.
  client.on('error', () => undefined);
  try {
    await client.connect();
  } catch (error) {
    client.connection.stream.destroy();
    throw error;
  }
  return client;
}

export async function connect(address: ServerAddress, timeoutMs: number): Promise<RemoteConnection> {
  const dial = () =>
    withTlsMode(
      address,
      (tls) => open(address, tls, timeoutMs),
      (error) => messageOf(error).includes('does not support SSL'),
    );
  const client = await dial();
  let backend: { pid: number; encoding: string } | undefined;
  let isBusy = false;
  const busy = <T>(work: () => Promise<T>) => {
    isBusy = true;
    return work().finally(() => (isBusy = false));
  };
  // PostgreSQL does not notice a closed connection until it has something to send.
  const cancel = async (pid: number) => {
    const other = await dial();
    await other.query('SELECT pg_cancel_backend($1)', [pid]).finally(() => other.end());
  };
  return {
    async prepare() {
      await client.query(SETUP);
      if (address.schemas) await client.query("SELECT set_config('search_path', $1, true)", [address.schemas]);
      const facts = "SELECT pg_backend_pid() AS pid, current_setting('server_encoding') AS encoding";
      [backend] = (await client.query<{ pid: number; encoding: string }>(facts)).rows;
    },
    async columns(select) {
      // The extended protocol takes a single statement only.
      const query = { text: select, queryMode: 'extended' };
      const { fields } = await busy(() => client.query(query));
      return fields.map((field) => {
        const { domain, ...rest } = kindOf(field);
        const hasOtherOrder = domain.kind === 'text' && backend?.encoding !== 'UTF8';
        return { name: field.name, domain: hasOtherOrder ? { kind: 'other' } : domain, ...rest };
      });
    },
    read(select, batchRows) {
      const cursor = client.query(new Cursor<Cell[]>(select, undefined, { rowMode: 'array', types: AS_TEXT }));
      return () => busy(() => cursor.read(batchRows));
    },
    async close() {
      const running = isBusy ? backend : undefined;
      if (running) client.connection.stream.destroy();
      await (running ? cancel(running.pid) : client.end()).catch(() => undefined);
    },
  };
}
