import { INT, STRING } from '../../../core/data/types.js';
import { portable, scalarFunction } from '../../definition.js';
import { hostFunction } from '../../host.js';
import { accept, anyPrimitive, asString, commonTypeOf, signature } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { join, sql } from '../../sql.js';
import { asInteger, castToInt, optional } from './shared.js';

const SURROGATE = /[\ud800-\udfff]/;

const unitsAt = (value: string, index: number) => ((value.codePointAt(index) ?? 0) > 0xffff ? 2 : 1);

function countCharacters(value: string): number {
  if (!SURROGATE.test(value)) return value.length;
  let count = 0;
  for (let index = 0; index < value.length; index += unitsAt(value, index)) count++;
  return count;
}

/** Where the character after the first `count` starts, in UTF-16 units. */
function skipCharacters(value: string, count: number): number {
  let index = 0;
  for (let skipped = 0; skipped < count && index < value.length; skipped++) index += unitsAt(value, index);
  return index;
}

const hostInstr = hostFunction({
  name: 'instr',
  takes: ['text', 'text', 'integer', 'integer'],
  returns: 'integer',
  run(value, search, position, occurrence) {
    if (position === 0) return 0;
    if (occurrence <= 0) return null;
    const start = position > 0 ? position - 1 : countCharacters(value) + position;
    if (start < 0) return 0;
    const step = Math.sign(position);
    let index = skipCharacters(value, start) - step;
    for (let found = 0; found < occurrence; found++) {
      const from = index + step;
      if (from < 0 || from >= value.length) return 0;
      index = step > 0 ? value.indexOf(search, from) : value.lastIndexOf(search, from);
      if (index < 0) return 0;
    }
    return countCharacters(value.slice(0, index)) + 1;
  },
});

export const searching = [
  scalarFunction({
    names: ['instr'],
    usage: 'str, search[, pos[, occurrence]]',
    description:
      'Where `search` occurs in `str`, counted from 1, or 0. A negative `pos` searches backwards from the end.',
    takes: signature([asString, asString], { optional: [INT, INT] }),
    returns(args, site) {
      const occurrence = optional(args)[3];
      if (occurrence?.kind === 'literal' && typeof occurrence.value === 'number' && occurrence.value <= 0) {
        site.fail(`the occurrence must be positive, not ${occurrence.value}`);
      }
      return INT;
    },
    duckdb(args) {
      const [value, search] = args;
      const [, , position, occurrence = sql`1`] = optional(args);
      if (position) return hostInstr(value, search, position, occurrence);
      const found = asInteger(sql`strpos(${value}, ${search})`);
      return search.constant ? found : sql`CASE WHEN ${value} = '' AND ${search} = '' THEN 0 ELSE ${found} END`;
    },
    spark: ([value, search, ...rest]) =>
      rest.length > 0
        ? undefined
        : sql`CASE WHEN ${value} = '' AND ${search} = '' THEN 0 ELSE instr(${value}, ${search}) END`,
  }),
  scalarFunction({
    names: ['locate', 'position'],
    usage: 'search, str[, pos]',
    description: 'Where `search` first occurs in `str` at or after `pos`, counted from 1, or 0.',
    takes: signature([asString, asString], { optional: [castToInt] }),
    returns: INT,
    duckdb(args) {
      const [search, value] = args;
      const position = optional(args)[2];
      if (!position) return asInteger(sql`strpos(${value}, ${search})`);
      const found = sql`coalesce(nullif(strpos(substr(${value}, ${position}), ${search}), 0) + ${position} - 1, 0)`;
      return asInteger(sql`CASE WHEN ${value} IS NULL OR ${search} IS NULL THEN NULL
        WHEN ${position} NOT BETWEEN 1 AND strlen(${value}) + 1 OR ${position} IS NULL THEN 0
        WHEN ${search} = '' THEN 1 ELSE ${found} END`);
    },
    spark: ([search, value, ...rest]) => sql`CASE WHEN ${value} IS NULL OR ${search} IS NULL THEN NULL
        WHEN ${rest.at(0) ?? sql`1`} > octet_length(${value}) + 1 THEN 0 ELSE locate(${[search, value, ...rest]}) END`,
  }),
  scalarFunction({
    names: ['find_in_set'],
    usage: 'str, list',
    description: 'The place of `str` in a list of strings separated by commas, counted from 1, or 0.',
    takes: [STRING, STRING],
    returns: INT,
    duckdb: ([value, list]) => sql`CASE WHEN ${value} IS NOT NULL AND ${list} IS NOT NULL
      THEN coalesce(list_position(string_split(${list}, ','), ${value}), 0) END`,
    spark: spark.same('find_in_set'),
  }),
  scalarFunction({
    names: ['field'],
    usage: 'value, candidate, ...',
    description: 'The place of the first candidate with the type and the value of `value`, counted from 1, or 0.',
    takes: {
      min: 2,
      max: Infinity,
      convert(args, site) {
        const { kind } = args[0].type;
        const alike = args.filter((argument) => argument.type.kind === kind);
        const common = commonTypeOf(alike, site);
        return args.map((each) => (accept(anyPrimitive, each, site).kind === kind ? common : each.type));
      },
    },
    returns: INT,
    ...portable(([value, ...candidates]) => {
      const branches = candidates.flatMap((candidate, i) =>
        candidate.type.kind === value.type.kind ? sql`WHEN ${value} = ${candidate} THEN ${i + 1}` : [],
      );
      return branches.length > 0 ? sql`CASE ${join(branches, ' ')} ELSE 0 END` : asInteger(sql`0`);
    }),
  }),
];
