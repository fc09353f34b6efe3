// Hive does not parse these as SQL: what follows the first word is plain text.
import { unsupported } from '../../core/errors.js';
import type { Statement } from '../syntax/statements.js';

const LEADING_COMMENTS = /^(?:\s|--[^\n]*|\/\*[^]*?\*\/)*/;

const COMMAND_START = /^(?:set|reset|(?:add|delete|list)\s+(?:jar|file|archive)s?)\b/i;
const QUOTE_OR_COMMENT = /\\['"]|'[^'\\]*(?:\\[^][^'\\]*)*'?|"[^"\\]*(?:\\[^][^"\\]*)*"?|(--.*)/g;

/** Takes the `--` comments out of such a command, and leaves SQL as it is. Call before variables, which may hold `--`, go in. */
export function withoutCommandComments(source: string): string {
  const text = source.replace(LEADING_COMMENTS, '');
  return COMMAND_START.test(text) ? text.replace(QUOTE_OR_COMMENT, (whole, comment) => (comment ? '' : whole)) : source;
}

function parseSet(rest: string): Statement {
  if (rest === '' || rest === '-v') return { kind: 'set', all: rest === '-v' };
  const zone = /^time\s+zone\s+'?([^']*)'?$/i.exec(rest)?.[1];
  if (zone !== undefined) return { kind: 'set', key: 'hive.local.time.zone', value: zone };
  const equals = rest.indexOf('=');
  if (equals < 0) return { kind: 'set', key: rest };
  return { kind: 'set', key: rest.slice(0, equals).trim(), value: rest.slice(equals + 1).trim() };
}

function parseResource(verb: 'add' | 'delete' | 'list', rest: string): Statement | undefined {
  const [first = '', ...paths] = rest.split(/\s+/);
  const type = /^(jar|file|archive)s?$/i.exec(first)?.[1]?.toLowerCase();
  return type === undefined ? undefined : { kind: 'resource', verb, type, paths };
}

/** Undefined when `source` is SQL. */
export function parseSessionCommand(source: string): Statement | undefined {
  const text = source.replace(LEADING_COMMENTS, '').trimEnd();
  const word = /^\w+/.exec(text)?.[0] ?? '';
  const rest = text.slice(word.length).replace(/;$/, '').trim();
  switch (word.toUpperCase()) {
    case 'SET':
      return parseSet(rest);
    case 'RESET': {
      const words = rest.split(/\s+/).filter((each) => each !== '');
      return { kind: 'reset', keys: words.filter((each) => each !== '-d'), toDefault: words.includes('-d') };
    }
    case 'ADD':
      return parseResource('add', rest);
    case 'DELETE':
      return parseResource('delete', rest);
    case 'LIST':
      return parseResource('list', rest);
    case 'DFS':
      throw unsupported('The dfs command', "Use the file system's own tools.");
    default:
      return undefined;
  }
}
