// Computes something from a nested value, at any depth. DuckDB's cost to plan a lambda doubles with each lambda around
// it, so only a shallow walk becomes lambdas within lambdas. A deep one goes tier by tier: down, flattening the values
// of each level into one list per row, and then up, regrouping the results. Its steps nest in arguments, which is cheap.
import { at } from '../../core/lists.js';
import { VOID, type Field, type HiveType, type UnionType } from '../../core/data/types.js';
import { asArguments, type Arguments } from '../definition.js';
import { bind, freshVariable, join, keyword, mapList, Operand, sql, typed, type Sql } from '../sql.js';
import { fieldOf, nativeCast, storedFields, untypedField } from './types.js';

/** Gets a value that it may use freely. */
type Leaf = (value: Sql) => Sql;

export interface Part {
  /** Also gets the values that are NULL. */
  readonly of: (value: Sql) => Sql;
  /** Whether `of` gives a list, each element of which is walked. */
  readonly isList: boolean;
  readonly walk: Walk;
}

interface Level {
  readonly open: Leaf;
  readonly parts: readonly Part[];
  readonly close: (results: Arguments<Sql>) => Sql;
  readonly height: number;
}

export type Walk = Leaf | Level;

/** The greatest height of a walk that is nested whole. Tiers are several times slower per row. */
const MAX_NESTED = 6;
/** Below a tier, which itself takes two lambdas. */
const MAX_NESTED_IN_TIER = MAX_NESTED - 2;

const heightOf = (walk: Walk) => (typeof walk === 'function' ? 0 : walk.height);

export const unchanged: Leaf = (value) => value;

export const leaf =
  (type: HiveType, build: (value: Operand) => Sql): Walk =>
  (value) =>
    build(value instanceof Operand && value.type === type ? value : typed(value, type));

/**
 * Takes `parts` from the value, or from what `open` makes of it, and joins their results. `close` sees nothing else of
 * the value, and must share a result that it uses twice.
 */
export function level(parts: readonly Part[], close: Level['close'], open = unchanged): Walk {
  const height = 1 + parts.reduce((most, { walk }) => Math.max(most, heightOf(walk)), 0);
  return { open, parts, close, height };
}

export const part = (of: Part['of'], walk: Walk = unchanged): Part => ({ of, isList: false, walk });

export const eachOf = (of: Part['of'], walk: Walk): Part => ({ of, isList: true, walk });

export const IS_PRESENT = part((value) => sql`${value} IS NOT NULL`);

/** Spelling out a deep type at each of its levels would take quadratic time to parse. */
export const fieldPart = (field: Field, walk: Walk = unchanged): Part =>
  part((struct) => (isTier(walk) ? untypedField(struct, field.name) : fieldOf(struct, field)), walk);

export const overElements = (element: Walk, close = unchanged): Walk =>
  level([eachOf(unchanged, element)], ([results]) => close(results));

/** `pair` joins the results for a key and its value, and `close` gets the list of those. */
export function overEntries(
  type: { readonly key: HiveType; readonly value: HiveType },
  [key, value]: readonly [Walk, Walk],
  pair: (key: Sql, value: Sql) => Sql,
  close: Leaf,
): Walk {
  const parts = [
    fieldPart({ name: 'key', type: type.key }, key),
    fieldPart({ name: 'value', type: type.value }, value),
  ];
  const entry = level(parts, (results) => pair(results[0], results[1]));
  return level([eachOf((map) => sql`map_entries(${map})`, entry)], ([entries]) => close(entries));
}

/** `tagged` gets the result for the member that a union holds, and `close` gets that, or NULL. */
export function overMembers(
  type: UnionType,
  walkOf: (member: HiveType) => Walk,
  tagged: (tag: number, member: Sql) => Sql,
  close: Leaf,
): Walk {
  const parts = storedFields(type).map((field, i) => fieldPart(field, i === 0 ? unchanged : walkOf(field.type)));
  return level(parts, ([tag, ...members]) => {
    const cases = members.map((member, i) => sql`WHEN ${i} THEN ${tagged(i, member)}`);
    return close(sql`CASE ${tag} ${join(cases, ' ')} END`);
  });
}

export function lowerWalk(value: Sql, walk: Walk): Sql {
  if (typeof walk === 'function' || walk.height <= MAX_NESTED) return nested(value, walk);
  // A constant NULL may have lost its type.
  return tiered(value instanceof Operand ? nativeCast(value, value.type) : value, walk);
}

function nested(value: Sql, walk: Walk): Sql {
  if (walk === unchanged) return value;
  if (typeof walk === 'function') return bind(value, (shared) => sql`(${walk(shared)})`);
  const whole = (opened: Sql) => sql`(${walk.close(asArguments(walk.parts.map((each) => nestedPart(opened, each))))})`;
  return walk.parts.length > 1 ? bind(walk.open(value), whole) : whole(walk.open(value));
}

const nestedPart = (opened: Sql, { of, isList, walk }: Part): Sql =>
  isList && walk !== unchanged ? each(of(opened), (element) => nested(element, walk)) : nested(of(opened), walk);

const each = (list: Sql, build: Leaf) => mapList(list, VOID, build);

const isTier = (walk: Walk): walk is Level => heightOf(walk) > MAX_NESTED_IN_TIER;

/**
 * A level in its place in the walk. A struct carries its field, `name`, from step to step: first the level's values,
 * and once they are taken apart, what the way up needs of each.
 */
interface Node {
  readonly name: Sql;
  readonly level: Level;
  /** By part; undefined for a part that is nested. */
  readonly children: readonly (Node | undefined)[];
}

function nodeOf(level: Level): Node {
  const children = level.parts.map(({ walk }) => (isTier(walk) ? nodeOf(walk) : undefined));
  return { name: freshVariable(), level, children };
}

const below = ({ children }: Node) => children.filter((child) => child !== undefined);

const member = (struct: Sql, name: Sql) => untypedField(struct, name.text);
const slot = (index: number) => keyword(`part${index}`);

function tiered(value: Sql, level: Level): Sql {
  const root = nodeOf(level);
  let carried = sql`struct_pack(${root.name} := [${level.open(value)}])`;
  for (let tier = [root]; tier.length > 0; tier = tier.flatMap(below)) {
    const before = freshVariable();
    const fields = tier.flatMap((node) => takenApart(node, member(before, node.name)));
    carried = sql`invoke(lambda ${before}: struct_update(${before}, ${fields}), ${carried})`;
  }
  const kept = freshVariable();
  return sql`invoke(lambda ${kept}: ${resultsOf(root, kept)}[1], ${carried})`;
}

/** The node's new field, and those of its children. */
function takenApart({ name, level: { parts }, children }: Node, values: Sql): Sql[] {
  const keep = (value: Sql) =>
    parts.map((part, i) => {
      const size = part.isList ? sql`len(${part.of(value)})` : sql`1`;
      return sql`${slot(i)} := ${children[i] ? size : nestedPart(value, part)}`;
    });
  const passedOn = children.flatMap((child, i) => {
    if (!child) return [];
    const { of, isList } = at(parts, i);
    const taken = isList ? sql`flatten(${each(values, of)})` : each(values, of);
    return sql`${child.name} := ${child.level.open === unchanged ? taken : each(taken, child.level.open)}`;
  });
  return [sql`${name} := ${each(values, (value) => sql`struct_pack(${keep(value)})`)}`, ...passedOn];
}

/** Where each of some lists starts when they are joined, from 1. Each is laid out as a 0 and then a number per element. */
function startsOf(sizes: Sql, sizeOf: Leaf): Sql {
  const [number, place] = [freshVariable(), freshVariable()];
  const laidOut = sql`flatten(${each(sizes, (item) => sql`range(coalesce(${sizeOf(item)}, 0) + 1)`)})`;
  const zeros = sql`list_transform(${laidOut}, lambda ${number}, ${place}: CASE WHEN ${number} = 0 THEN ${place} END)`;
  const places = sql`list_filter(${zeros}, lambda ${number}: ${number} IS NOT NULL)`;
  return sql`list_transform(${places}, lambda ${number}, ${place}: ${number} - ${place} + 1)`;
}

/** A list with the result for each of the node's values. */
function resultsOf({ name, level: { parts, close }, children }: Node, kept: Sql): Sql {
  const [item, position] = [freshVariable(), freshVariable()];
  const [variables, values]: [Sql[], Sql[]] = [[], []];
  const given = (value: Sql) => {
    values.push(value);
    return at(variables, variables.push(freshVariable()) - 1);
  };
  const results = children.map((child, i) => {
    const own = member(item, slot(i));
    if (!child) return own;
    const all = given(resultsOf(child, kept));
    if (!at(parts, i).isList) return sql`${all}[${position}]`;
    const start = sql`${given(startsOf(member(kept, name), (other) => member(other, slot(i))))}[${position}]`;
    return sql`list_select(${all}, range(${start}, ${start} + ${own}))`;
  });
  const closed = (items: Sql) =>
    sql`list_transform(${items}, lambda ${item}, ${position}: ${close(asArguments(results))})`;
  const body = closed(given(member(kept, name)));
  return sql`invoke(lambda ${variables}: ${body}, ${values})`;
}
