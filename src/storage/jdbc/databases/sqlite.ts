// The driver's calls block, and cannot be interrupted even in a worker thread, so they are made in a child process.
import { fork } from 'node:child_process';
import path from 'node:path';
import * as types from '../../../core/data/types.js';
import { decimalOrText, doubleQuoted, type Dialect, type RemoteConnection } from '../remote.js';
import type { Calls, Reply } from './sqlite-process.js';

export const dialect: Dialect = {
  quoteName: doubleQuoted,
  quoteText: (text) => `'${text.replaceAll("'", "''")}'`,
  bytewise: (column) => `${column} COLLATE BINARY`,
  bytewiseText: (text) => dialect.quoteText(text),
  suitsEveryCollation: () => true,
  // SQLite does not read every double's digits back to that double.
  literal: () => undefined,
};

/** By SQLite's rules for a column's affinity, then by the names that programs use for what it has no type for. */
const SUGGESTIONS: readonly (readonly [RegExp, types.HiveType])[] = [
  [/INT/i, types.BIGINT],
  [/CHAR|CLOB|TEXT/i, types.STRING],
  [/BLOB/i, types.BINARY],
  [/REAL|FLOA|DOUB|NUMERIC|DECIMAL/i, types.DOUBLE],
  [/BOOL/i, types.BOOLEAN],
  [/DATETIME|TIMESTAMP/i, types.TIMESTAMP],
  [/DATE/i, types.DATE],
];

function suggestedFor(declared: string): types.HiveType {
  const [, precision, scale = 0] = /^(?:DECIMAL|NUMERIC) *\( *([1-9]\d*) *(?:, *(\d+) *)?\)$/i.exec(declared) ?? [];
  if (precision) return decimalOrText(Number(precision), Number(scale));
  return SUGGESTIONS.find(([pattern]) => pattern.test(declared))?.[1] ?? types.STRING;
}

const holdsAnything = ({ kind }: types.HiveType) => kind === 'string' || kind === 'binary';

export function connect(file: string): RemoteConnection {
  const child = fork(path.join(import.meta.dirname, 'sqlite-process.js'), {
    execArgv: [],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  let settle: (reply: Reply) => void = () => undefined;
  child.on('message', (reply: Reply) => settle(reply));
  child.on('error', ({ message }) => settle({ error: message }));
  child.on('exit', () => settle({ error: 'The process that reads the file has ended' }));
  const call = <Name extends keyof Calls>(name: Name, ...args: Parameters<Calls[Name]>) =>
    new Promise<ReturnType<Calls[Name]>>((resolve, reject) => {
      settle = (reply) =>
        'error' in reply ? reject(new Error(reply.error)) : resolve(reply.result as ReturnType<Calls[Name]>);
      child.send({ name, args });
    });
  let isUtf8 = false;
  return {
    async prepare() {
      isUtf8 = (await call('open', file)) === 'UTF-8';
    },
    columns: async (select) =>
      (await call('columns', select)).map(({ name, type }) => {
        const suggested = suggestedFor(type ?? '');
        return { name, domain: { kind: isUtf8 ? 'dynamic' : 'other' }, suggested, isOpen: !holdsAnything(suggested) };
      }),
    read: (select, batchRows) => () => call('read', select, batchRows),
    close: () => Promise.resolve(void child.kill('SIGKILL')),
  };
}
