import { readFileSync, statSync } from 'node:fs';
import { BOOLEAN, STRING } from '../../../core/data/types.js';
import { literal } from '../../../spi/expr.js';
import { derivedFunction, scalarFunction, type CallSite } from '../../definition.js';
import { onlyText } from '../../parameters.js';
import { sql, text } from '../../sql.js';
import { constantOf } from './shared.js';

// The file is read on the main thread, and its lines become part of the statement.
const MAX_MEGABYTES = 1;

function readSmallFile(location: string, site: CallSite): string {
  const path = site.readablePath(location);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) site.fail(`there is no file ${location}`);
  if (stats.size > MAX_MEGABYTES * 2 ** 20) {
    site.fail(`${location} is larger than ${MAX_MEGABYTES} MB. Load it into a table, and use IN with a subquery.`);
  }
  return readFileSync(path, 'utf8');
}

export const inFile = [
  derivedFunction({
    names: ['in_file'],
    usage: 'str, path',
    description: `Whether \`str\` is a line of a file of up to ${MAX_MEGABYTES} MB. The path is a constant.`,
    takes: [onlyText, onlyText],
    expand([value, path], site) {
      const location = constantOf(path, site);
      if (location === null) return literal(null, BOOLEAN);
      return site.call('in_lines', value, literal(readSmallFile(String(location), site), STRING));
    },
  }),
  scalarFunction({
    names: ['in_lines'],
    internal: true,
    usage: 'str, text',
    description: 'Whether `str` is a line of the constant `text`.',
    takes: [STRING, STRING],
    returns: BOOLEAN,
    duckdb([value, { constant }]) {
      if (!constant) return sql`${value} <> ${value}`;
      const lines = String(constant).replace(/\r\n?/g, '\n').replace(/\n$/, '').split('\n');
      return sql`${value} IN (${lines.map(text)})`;
    },
  }),
];
