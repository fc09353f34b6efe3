import { status, type ServiceError } from '@grpc/grpc-js';
import { executionError, messageOf, systemCodeOf, type HiveError } from '../../../core/errors.js';
import { REFUSED_ROW, SparkRefusal } from '../../../functions/spark/sql.js';

/** What the server said, without gRPC's prefix. */
const detailsOf = (error: unknown) => messageOf(error).replace(/^\d+ [A-Z_]+: /, '');

/** The server restarted, or closed the session as idle. */
export const isSessionLost = (error: unknown): boolean => /\[INVALID_HANDLE\.SESSION_/.test(detailsOf(error));

export const isOperationUnknown = (error: unknown): boolean =>
  detailsOf(error).includes('INVALID_HANDLE.OPERATION_NOT_FOUND');

/** The `google.rpc.Status` of a failed call. It is empty if there is none. */
export function statusOf(error: unknown): Buffer {
  const [bytes] = (error as Partial<ServiceError>).metadata?.get('grpc-status-details-bin') ?? [];
  return Buffer.isBuffer(bytes) ? bytes : Buffer.alloc(0);
}

/** Spark's error classes for the plans and files that it cannot handle, and what each means to a user. */
const LIMITS: readonly (readonly [RegExp, string])[] = [
  [
    /\[UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY|\[UNSUPPORTED_FEATURE.LATERAL|\[UNRESOLVED_COLUMN.*`c\d+`/,
    'A subquery in this place or with this correlation',
  ],
  [/\[DISTINCT_WINDOW_FUNCTION_UNSUPPORTED/, 'DISTINCT in a window function'],
  [
    /\[INVALID_NON_DETERMINISTIC_EXPRESSIONS|\[AGGREGATE_FUNCTION_WITH_NONDETERMINISTIC/,
    'A volatile function in this place',
  ],
  [/SET_OPERATION_ON_MAP_TYPE|INVALID_ORDERING_TYPE|EXPRESSION_TYPE_IS_NOT_ORDERABLE/, 'Comparing maps'],
  [
    /PARQUET_COLUMN_DATA_TYPE_MISMATCH|PARQUET_TYPE_ILLEGAL|PARQUET_CONVERSION_FAILURE/,
    "A Parquet file whose types are not the table's",
  ],
  [
    /given data schema .* has less fields than the actual ORC/s,
    'An ORC file with unnamed columns, and more of them than the table,',
  ],
];

/** After a message come the generated SQL and Java's stack. */
const shortened = (message: string) => message.split(/ SQLSTATE: |\n\s+at /)[0]?.trim() ?? '';

/** `locations` are what users know files as, by the paths that Spark got. */
export function sparkError(
  error: unknown,
  cause: string | undefined,
  address: string,
  locations: ReadonlyMap<string, string>,
): HiveError {
  const details = detailsOf(error);
  const code = systemCodeOf(error);
  const isUnreachable = code === status.UNAVAILABLE || code === status.DEADLINE_EXCEEDED || code === status.CANCELLED;
  if (isUnreachable || isSessionLost(error) || isOperationUnknown(error))
    return executionError(`Spark at ${address} cannot be reached, or was lost: ${details}`, error);
  if (code === status.UNAUTHENTICATED)
    return executionError(`Spark at ${address} did not take the token in skep.spark.remote: ${details}`, error);
  const whole = `${details}\n${cause}`;
  const raised = /\[USER_RAISED_EXCEPTION\] (.*?) SQLSTATE: P0001/s.exec(whole)?.[1];
  if (raised?.startsWith(REFUSED_ROW)) return new SparkRefusal(raised.slice(REFUSED_ROW.length));
  if (raised !== undefined) return executionError(raised, error);
  const limit = LIMITS.find(([pattern]) => pattern.test(whole));
  if (limit) return new SparkRefusal(limit[1]);
  const message = [...new Set([details, cause ?? details].map(shortened))].join(' Cause: ');
  const shown = message.replace(/file:\/+(\S*[^\s.])/g, (uri, path: string) => locations.get(`file:/${path}`) ?? uri);
  return executionError(`Spark failed: ${shown}`, error);
}
