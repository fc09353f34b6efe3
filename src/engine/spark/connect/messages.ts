// The few messages of Spark Connect that Skep uses. Field numbers are those of spark/connect/*.proto in Spark 4.
import { sumOf } from '../../../core/lists.js';
import { Message, MessageWriter } from '../../../formats/protobuf.js';
import type { Sql } from '../../../functions/sql.js';

const message = () => new MessageWriter();

const withEntries = (target: MessageWriter, field: number, entries: Readonly<Record<string, string>>) =>
  target.each(
    field,
    Object.entries(entries).map(([key, value]) => message().bytes(1, key).bytes(2, value)),
  );

const RelationField = { read: 2, project: 3, sql: 10, alias: 16, observed: 29, withRelations: 41 } as const;

let lastPlanId = 0;

const relation = (kind: keyof typeof RelationField, body: MessageWriter) =>
  message().bytes(1, message().number(2, ++lastPlanId)).bytes(RelationField[kind], body);

const expression = ({ text }: Sql) => message().bytes(4, message().bytes(1, text));

/** Files that SQL reads under a name. */
export interface FileView {
  readonly name: Sql;
  readonly format: 'parquet' | 'orc' | 'text';
  /** In DDL or in Spark's JSON. */
  readonly schema: string;
  readonly options: Readonly<Record<string, string>>;
  readonly paths: readonly string[];
  /** The view's columns. Only here can an expression see Spark's `_metadata`. */
  readonly items: readonly Sql[];
}

function viewRelation({ name, format, schema, options, paths, items }: FileView): MessageWriter {
  const source = withEntries(message().bytes(1, format).bytes(2, schema), 3, options).each(4, paths);
  const read = relation('read', message().bytes(2, source));
  const projected = relation('project', message().bytes(1, read).each(3, items.map(expression)));
  return relation('alias', message().bytes(1, projected).bytes(2, name.text));
}

function sqlRelation(select: Sql, views: readonly FileView[]): MessageWriter {
  const root = relation('sql', message().bytes(1, select.text));
  return views.length > 0 ? relation('withRelations', message().bytes(1, root).each(2, views.map(viewRelation))) : root;
}

export const queryPlan = (select: Sql, views: readonly FileView[]): MessageWriter =>
  message().bytes(1, sqlRelation(select, views));

export interface FileSink {
  readonly format: FileView['format'];
  readonly path: string;
  readonly partitionColumns: readonly string[];
  readonly options: Readonly<Record<string, string>>;
  /** An aggregate that gives a bigint over the written rows, which a response reports. */
  readonly observed: Sql;
}

const FAIL_IF_EXISTS = 3;
// In this version only the attempt of a task that Spark accepts leaves files.
const COMMITTER = { 'mapreduce.fileoutputcommitter.algorithm.version': '1' };

export function writePlan(select: Sql, views: readonly FileView[], sink: FileSink): MessageWriter {
  const observed = message()
    .bytes(1, sqlRelation(select, views))
    .bytes(2, `written${++lastPlanId}`)
    .bytes(3, expression(sink.observed));
  const write = message().bytes(1, relation('observed', observed)).bytes(2, sink.format).bytes(3, sink.path);
  write.number(5, FAIL_IF_EXISTS).each(7, sink.partitionColumns);
  return message().bytes(2, message().bytes(2, withEntries(write, 9, { ...sink.options, ...COMMITTER })));
}

export interface SessionIds {
  readonly id: string;
  readonly user: string;
  /** The server's own id for it. With this, a restarted server refuses the session, and does not begin it anew. */
  readonly serverId?: string | undefined;
}

const request = ({ id, user }: SessionIds) => message().bytes(1, id).bytes(2, message().bytes(1, user));

const INTERRUPT_BY_ID = 3;

export const Requests = {
  Config: (session: SessionIds, values: Readonly<Record<string, string>>) =>
    request(session).bytes(3, message().bytes(1, withEntries(message(), 1, values))),
  // Also a call of Config.
  GetOption: (session: SessionIds, key: string) =>
    request(session)
      .bytes(3, message().bytes(4, message().bytes(1, key)))
      .bytes(8, session.serverId),
  // Only a reattachable execution is sent no faster than it is read.
  ExecutePlan: (session: SessionIds, operation: string, plan: MessageWriter) =>
    request(session)
      .bytes(3, plan)
      .bytes(4, 'skep')
      .bytes(5, message().bytes(1, message().number(1, 1)))
      .bytes(6, operation)
      .bytes(8, session.serverId),
  ReattachExecute: (session: SessionIds, operation: string, lastResponse: string | undefined) =>
    request(session).bytes(3, operation).bytes(5, lastResponse).bytes(6, session.serverId),
  Interrupt: (session: SessionIds, operation: string) =>
    request(session).number(4, INTERRUPT_BY_ID).bytes(6, operation),
  ReleaseExecute: (session: SessionIds, operation: string) => request(session).bytes(3, operation).bytes(5, message()),
  ReleaseSession: request,
  FetchErrorDetails: (session: SessionIds, error: string) => request(session).bytes(3, error),
};

export const serverIdOf = (configResponse: Buffer): string | undefined => new Message(configResponse).text(4);

export const optionOf = (configResponse: Buffer): string | undefined => new Message(configResponse).message(2)?.text(2);

export const didInterrupt = (interruptResponse: Buffer): boolean =>
  new Message(interruptResponse).allBytes(2).length > 0;

/** One of the details in the `google.rpc.Status` of a failed call. */
const detailOf = (status: Buffer, type: 'ErrorInfo' | 'RetryInfo') =>
  new Message(status).messages(3).find((detail) => detail.text(1)?.endsWith(`/google.rpc.${type}`));

/** In milliseconds. Undefined unless the server asks for another attempt. */
export function retryDelayOf(status: Buffer): number | undefined {
  const info = detailOf(status, 'RetryInfo');
  const delay = info?.message(2)?.message(1);
  return info && (delay?.number(1) ?? 0) * 1000 + (delay?.number(2) ?? 0) / 1e6;
}

export const errorIdOf = (status: Buffer): string | undefined =>
  detailOf(status, 'ErrorInfo')
    ?.message(2)
    ?.messages(3)
    .find((entry) => entry.text(1) === 'errorId')
    ?.text(2);

/** The message of the last exception in a chain of causes, if there is a chain. */
export const rootCauseOf = (errorDetails: Buffer): string | undefined =>
  new Message(errorDetails).messages(2).slice(1).at(-1)?.text(2);

export interface PlanResponse {
  readonly id: string | undefined;
  /** An Arrow stream with its schema. */
  readonly arrow: Buffer | undefined;
  /** The share of the tasks so far known that are done. */
  readonly progress: number | undefined;
  readonly observed: number | undefined;
  readonly isLast: boolean;
}

export function readPlanResponse(bytes: Buffer): PlanResponse {
  const response = new Message(bytes);
  const stages = response.message(18)?.messages(1) ?? [];
  const tasks = (field: number) => sumOf(stages, (stage) => stage.number(field) ?? 0);
  return {
    id: response.text(13),
    arrow: response.message(2)?.bytes(2),
    progress: tasks(2) > 0 ? Math.min(tasks(3) / tasks(2), 1) : undefined,
    observed: response.message(6)?.message(2)?.number(7),
    isLast: response.bytes(14) !== undefined,
  };
}
