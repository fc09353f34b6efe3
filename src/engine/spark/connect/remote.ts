import { executionError } from '../../../core/errors.js';
import { SPARK_REMOTE } from '../../../core/settings/areas/spark.js';

/** Where Spark Connect listens, from its connection string. */
export interface Remote {
  /** `host:port`; unlike the whole string, it holds no secret. */
  readonly address: string;
  readonly usesTls: boolean;
  readonly user: string;
  readonly headers: ReadonlyMap<string, string>;
}

const DEFAULT_PORT = 15002;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const OWN_PARAMETERS = ['use_ssl', 'token', 'user_id', 'user_agent', 'session_id', 'grpc_max_message_size'];

function decoded(key: string, value: string): string {
  try {
    return decodeURIComponent(value);
  } catch {
    throw executionError(`In skep.spark.remote, the value of ${key} has a % that starts no escape. Write it as %25.`);
  }
}

/** As in Spark's own clients, a token turns TLS on unless the host is this one, and other parameters are headers. */
export function parseRemote(url: string): Remote {
  const [, host, port = DEFAULT_PORT, rest = ''] = SPARK_REMOTE.exec(url) ?? [];
  if (host === undefined) throw executionError('To run on Spark, set skep.spark.remote to sc://host:port.');
  const given = new Map(
    [...rest.matchAll(/;([^=;]+)=([^;]*)/g)].map(([, key = '', value = '']) => [key, decoded(key, value)]),
  );
  const token = given.get('token');
  const headers = new Map([...given].filter(([key]) => !OWN_PARAMETERS.includes(key)));
  if (token) headers.set('authorization', `Bearer ${token}`);
  return {
    address: `${host}:${port}`,
    usesTls: given.get('use_ssl')?.toLowerCase() === 'true' || (token !== undefined && !LOOPBACK.test(host)),
    user: given.get('user_id') ?? 'skep',
    headers,
  };
}
