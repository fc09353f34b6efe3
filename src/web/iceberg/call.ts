// What a route of the REST catalog gets, and what it gives back.
import type { IncomingMessage } from 'node:http';
import { bodyWithin } from '../../session/request-body.js';
import type * as z from 'zod';
import { compareText } from '../../core/data/values.js';
import type { Services } from '../../driver/command.js';
import { isHiddenDatabase, type Database } from '../../spi/catalog.js';
import { badRequest, RestError } from '../../storage/iceberg/rest/errors.js';
import type { ServedTables } from '../../storage/iceberg/rest/served-tables.js';

const DEFAULT_PAGE_SIZE = 1000;
export const LEVEL_SEPARATOR = '\x1f';

export interface Call {
  /** Its catalog is for the caller. */
  readonly services: Services;
  readonly tables: ServedTables;
  readonly user: string;
  /** From the path; empty if it has none. */
  readonly namespace: readonly string[];
  readonly table: string;
  readonly query: URLSearchParams;
  readonly body: <T>(shape: z.ZodType<T>) => Promise<T>;
}

/** JSON text, or a value to turn into it. Nothing is the status 204. */
export type Answer = string | object | void;

export interface Route {
  /** As the specification writes it, such as `GET /v1/{prefix}/namespaces`. */
  readonly endpoint: string;
  readonly writes?: boolean;
  readonly answer: (call: Call) => Answer | Promise<Answer>;
}

/** Hive's names have no case and one level. Undefined when no database can have this one. */
export function databaseName([first, ...deeper]: readonly string[]): string | undefined {
  return first && deeper.length === 0 && !isHiddenDatabase(first) ? first.toLowerCase() : undefined;
}

export async function requireNamespace(namespace: readonly string[], { catalog }: Services): Promise<Database> {
  const database = await catalog.database(databaseName(namespace) ?? '');
  if (database) return database;
  throw new RestError('NoSuchNamespaceException', `Namespace does not exist: ${namespace.join('.')}`);
}

/** A client asks for pages by giving a token, at first an empty one. A token is the last name of the page before. */
export function pageOf(names: readonly string[], query: URLSearchParams): { names: string[]; next: string | null } {
  const [token, size] = [query.get('pageToken'), query.get('pageSize') ?? String(DEFAULT_PAGE_SIZE)];
  if (!/^[1-9]\d*$/.test(size)) throw badRequest('pageSize must be a positive whole number');
  const after = Buffer.from(token ?? '', 'base64url').toString();
  const rest = names.filter((name) => compareText(name, after) > 0).sort(compareText);
  const last = token !== null && rest.length > Number(size) ? rest[Number(size) - 1] : undefined;
  if (last === undefined) return { names: rest, next: null };
  return { names: rest.slice(0, Number(size)), next: Buffer.from(last).toString('base64url') };
}

export async function readBody(request: IncomingMessage, type: string, limit: number): Promise<string> {
  if (request.headers['content-type']?.split(';')[0]?.trim().toLowerCase() !== type)
    throw new RestError('UnsupportedMediaTypeException', `The request must have the content type ${type}`);
  const body = await bodyWithin(request, limit);
  if (!body) throw new RestError('RequestTooLargeException', `The request is longer than ${limit} bytes`);
  return body.toString();
}
