// The window functions that read another row.
import * as types from '../../../core/data/types.js';
import { afterFirst, windowFunction } from '../../definition.js';
import { accept, anyType, signature } from '../../parameters.js';
import { EMPTY, join, sql, type Sql } from '../../sql.js';
import { isCastable } from '../../coercion.js';

const nullTreatment = (args: readonly Sql[], ignoreNulls: boolean) =>
  sql`${join(args)}${ignoreNulls ? sql` IGNORE NULLS` : EMPTY}`;

const neighbour = (name: string, side: string) =>
  windowFunction({
    names: [name],
    followsInputOrder: true,
    usage: 'a[, n[, default]]',
    description: `\`a\` in the row that comes \`n\` (1) rows ${side}, or \`default\` (NULL) when there is none.`,
    isConstantAt: afterFirst,
    takes: {
      min: 1,
      max: 3,
      convert(args, site) {
        const [value, distance, fallback] = [args[0], args.at(1), args.at(2)];
        if (distance && (distance.kind !== 'literal' || distance.value === null || Number(distance.value) < 0)) {
          site.fail('the distance must be a constant integer that is not negative', distance);
        }
        if (fallback && value.type.kind !== 'void' && !isCastable(fallback.type, value.type)) {
          site.fail(`the default cannot be converted to ${types.typeName(value.type)}`, fallback);
        }
        const type = value.type.kind === 'void' && fallback ? fallback.type : value.type;
        return [type, distance ? accept(types.INT, distance, site) : types.INT, type];
      },
    },
    returns: ([value]) => value.type,
    duckdb: (args, { native, ignoreNulls }) => native(name, nullTreatment(args, ignoreNulls)),
    spark: (args, { native, ignoreNulls }) => (ignoreNulls ? undefined : native(name, ...args)),
  });

const frameEnd = (name: string, end: string) =>
  windowFunction({
    names: [name],
    followsInputOrder: true,
    usage: 'a[, ignore_nulls]',
    description: `\`a\` in the ${end} row of the frame. With \`true\` or IGNORE NULLS, the ${end} one that is not NULL.`,
    takes: signature([anyType], { optional: [types.BOOLEAN] }),
    returns([value, ...flags], site) {
      for (const flag of flags) if (flag.kind !== 'literal') site.fail('the second argument must be constant', flag);
      return value.type;
    },
    duckdb: (args, { native, ignoreNulls }) =>
      native(name, nullTreatment([args[0]], ignoreNulls || args.at(1)?.constant === true)),
    spark: (args, { native, ignoreNulls }) =>
      native(name, args[0], ignoreNulls || args.at(1)?.constant === true ? sql`true` : sql`false`),
  });

export const navigation = [
  neighbour('lead', 'later'),
  neighbour('lag', 'earlier'),
  frameEnd('first_value', 'first'),
  frameEnd('last_value', 'last'),
];
