import { at, firstDuplicate } from '../../../core/lists.js';
import * as types from '../../../core/data/types.js';
import type { HiveType } from '../../../core/data/types.js';
import type { Expr } from '../../../spi/expr.js';
import { scalarFunction, type CallSite } from '../../definition.js';
import { nativeCast, storedFields, structValue } from '../../duckdb/types.js';
import { anyPrimitive, accept, anyType, commonTypeOf, signature } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { join, raise, sql, text, type Operand, type Sql } from '../../sql.js';
import { mapOfEntries } from './lists.js';
import { isBoxed } from './null-keys.js';

const evens = <T>(items: readonly T[]) => items.filter((_, i) => i % 2 === 0);
const odds = <T>(items: readonly T[]) => items.filter((_, i) => i % 2 === 1);

/** With nothing but NULL to go by, Hive picks string. */
function memberType(members: readonly Expr[], site: CallSite): HiveType {
  const type = commonTypeOf(members, site);
  return type.kind === 'void' ? types.STRING : type;
}

function checkPairs(args: readonly Expr[], site: CallSite): void {
  if (args.length % 2 === 1) site.fail(`${site.name} takes its arguments in pairs`);
}

const arePlainKeys = (keys: readonly Operand[]) =>
  keys.every(({ constant }) => constant !== undefined && constant !== null) &&
  new Set(keys.map(({ constant }) => String(constant))).size === keys.length;

/** The engine checks each row's keys for repeats, unless the map is cast from a struct, whose names ignore case. */
function mapFromStruct(keys: readonly Operand[], values: readonly Operand[], type: HiveType): Sql | undefined {
  const names = keys.map(({ constant }) => String(constant));
  const areNames =
    keys.every((key) => key.type.kind === 'string') &&
    names.every((name) => /^[\w .-]+$/.test(name)) &&
    new Set(names.map((name) => name.toLowerCase())).size === names.length;
  if (!areNames || !values.every((value) => types.isPrimitive(value.type))) return undefined;
  return nativeCast(sql`{${names.map((name, i) => sql`${text(name)}: ${at(values, i)}`)}}`, type);
}

const NULL_KEY =
  'map() was given a NULL key. Such a map can be exploded, subscripted or measured at once, but not kept or shown: ' +
  'replace the key with coalesce, or filter the row out';

function unlessNullKey(keys: readonly Operand[], map: Sql, failure: Sql): Sql {
  const unknown = keys.filter(({ constant, type }) => (constant ?? null) === null && !isBoxed(type));
  const tests = unknown.map((key) => sql`${key} IS NULL`);
  return tests.length > 0 ? sql`CASE WHEN ${join(tests, ' OR ')} THEN ${failure} ELSE ${map} END` : map;
}

function packed(values: readonly Sql[], type: HiveType): Sql {
  const fields = type.kind === 'struct' ? storedFields(type) : [];
  return structValue(fields.map(({ name }, i) => [name, at(values, i)]));
}

function fieldName(name: Expr, site: CallSite): string {
  if (name.kind === 'literal' && typeof name.value === 'string') return name.value.toLowerCase();
  return site.fail('a field name must be a constant string', name);
}

const withoutNullKeys = (args: readonly Sql[]) =>
  mapOfEntries(sql`[${evens(args).map((key, i) => sql`{'key': ${key}, 'value': ${at(odds(args), i)}}`)}]`);

const map = scalarFunction({
  names: ['map'],
  usage: 'key, value, ...',
  description:
    'A map of the pairs. A repeated key keeps its last value. A NULL key is an error, unless the map goes straight into ' +
    '`explode`, `size`, `map_keys`, `map_values`, a subscript or a delimited text table.',
  takes: {
    min: 0,
    max: Infinity,
    convert(args, site) {
      checkPairs(args, site);
      for (const key of evens(args)) accept(anyPrimitive, key, site);
      const pair = [memberType(evens(args), site), memberType(odds(args), site)];
      return args.map((_, i) => at(pair, i % 2));
    },
  },
  returns: (args) => types.mapOf(args.at(0)?.type ?? types.STRING, args.at(1)?.type ?? types.STRING),
  duckdb(args, { returns }) {
    if (args.length === 0) return nativeCast(sql`map()`, returns);
    const [keys, values] = [evens(args), odds(args)];
    if (arePlainKeys(keys)) return mapFromStruct(keys, values, returns) ?? sql`map([${keys}], [${values}])`;
    return unlessNullKey(keys, withoutNullKeys(args), raise(text(NULL_KEY)));
  },
  spark(args, { returns }) {
    const [keys, values] = [evens(args), odds(args)];
    // Spark takes a subscript of its own `map` from the first of two equal keys.
    const made = arePlainKeys(keys) ? sql`map(${args})` : sql`map_from_arrays(array(${keys}), array(${values}))`;
    return unlessNullKey(keys, spark.nativeCast(made, returns), spark.raise(spark.text(NULL_KEY)));
  },
});

const delimitedMap = scalarFunction({
  ...map,
  names: ['delimited_map'],
  internal: true,
  description: 'Like `map`, for delimited text, of which Hive reads no entry with a NULL key.',
  duckdb: withoutNullKeys,
  spark(args) {
    const entries = evens(args).map((key, i) => sql`named_struct('key', ${key}, 'value', ${at(odds(args), i)})`);
    return sql`map_from_entries(${spark.filterList(sql`array(${entries})`, (entry) => sql`${entry}.key IS NOT NULL`)})`;
  },
});

export const constructors = [
  scalarFunction({
    names: ['array'],
    usage: 'a, ...',
    description: 'An array of the arguments.',
    takes: {
      min: 0,
      max: Infinity,
      convert: (args, site) => new Array<HiveType>(args.length).fill(memberType(args, site)),
    },
    returns: (args) => types.arrayOf(args.at(0)?.type ?? types.STRING),
    duckdb: (args, { returns }) => (args.length > 0 ? sql`[${args}]` : nativeCast(sql`[]`, returns)),
    spark: (args, { returns }) => spark.nativeCast(sql`array(${args})`, returns),
  }),
  map,
  delimitedMap,
  scalarFunction({
    names: ['struct'],
    usage: 'a, ...',
    description: 'A struct with the fields `col1`, `col2`, and so on.',
    takes: signature([anyType], { rest: anyType }),
    returns: (args) => types.structOf(args.map(({ type }, i) => ({ name: `col${i + 1}`, type }))),
    duckdb: (args, { returns }) => packed(args, returns),
    spark: (args, { returns }) => (returns.kind === 'struct' ? spark.structValue(returns, args) : undefined),
  }),
  scalarFunction({
    names: ['named_struct'],
    usage: 'name, value, ...',
    description: 'A struct with the given field names.',
    isConstantAt: (position) => position % 2 === 0,
    takes: signature([anyType], { rest: anyType }),
    returns(args, site) {
      checkPairs(args, site);
      const names = evens(args).map((name) => fieldName(name, site));
      const repeated = firstDuplicate(names);
      if (repeated !== undefined) site.fail(`the field name ${repeated} is given twice`);
      return types.structOf(odds(args).map(({ type }, i) => ({ name: at(names, i), type })));
    },
    duckdb: (args, { returns }) => packed(odds(args), returns),
    spark: (args, { returns }) => (returns.kind === 'struct' ? spark.structValue(returns, odds(args)) : undefined),
  }),
];
