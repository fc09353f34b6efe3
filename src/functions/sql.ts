// Builds engine SQL. Text enters only through a template in the source or one of the quoting functions here.
import { at } from '../core/lists.js';
import type { HiveType } from '../core/data/types.js';
import type { Value } from '../core/data/values.js';
import { asArguments, type Arguments } from './definition.js';
import type { HostFunction } from './host.js';
import { visitTokens } from './lambdas.js';

export interface SqlTraits {
  /** Holds a subquery, an aggregate or a volatile call, none of which DuckDB allows inside a lambda or `try`. */
  readonly impure: boolean;
  /** Holds a subquery. Only Spark's SQL has this trait, and there `impure` stands for a volatile call alone. */
  readonly subquery?: boolean;
  /** The JavaScript functions that it calls. */
  readonly hosts: readonly HostFunction[];
}

const PURE: SqlTraits = { impure: false, hosts: [] };

/** A fragment of engine SQL. An expression is safe to embed once `share` or `bind` has passed it on. */
export class Sql {
  constructor(
    readonly text: string,
    readonly traits: SqlTraits = PURE,
  ) {}
}

/** An expression with its Hive type, and with its value when it is a literal. */
export class Operand extends Sql {
  constructor(
    expression: Sql,
    readonly type: HiveType,
    readonly constant?: Value,
  ) {
    super(expression.text, expression.traits);
  }
}

export const typed = (expression: Sql, type: HiveType): Operand => new Operand(expression, type);

function bothTraits(a: SqlTraits, b: SqlTraits): SqlTraits {
  if (a === PURE || b === PURE) return a === PURE ? b : a;
  const hosts = b.hosts.every((host) => a.hosts.includes(host)) ? a.hosts : [...new Set([...a.hosts, ...b.hosts])];
  return { impure: a.impure || b.impure, subquery: a.subquery || b.subquery, hosts };
}

const mergeTraits = (parts: readonly Sql[]) => parts.reduce((all, { traits }) => bothTraits(all, traits), PURE);

export const join = (parts: readonly Sql[], separator = ', '): Sql =>
  new Sql(parts.map((part) => part.text).join(separator), mergeTraits(parts));

/** A list is joined with commas. Strings are left out on purpose: they need `text` or `identifier`. */
type Embeddable = Sql | number | bigint | readonly Sql[];

function embedded(value: Embeddable): Sql {
  if (value instanceof Sql) return value;
  return typeof value === 'object' ? join(value) : new Sql(value < 0 ? `(${value})` : String(value));
}

/** Takes the template raw, so that a regular expression in it needs no doubled backslashes. */
export function sql({ raw }: TemplateStringsArray, ...values: readonly Embeddable[]): Sql {
  let whole = at(raw, 0);
  let traits = PURE;
  for (let i = 0; i < values.length; i++) {
    const part = embedded(at(values, i));
    whole += part.text + at(raw, i + 1);
    traits = bothTraits(traits, part.traits);
  }
  return new Sql(whole, traits);
}

/** SQL from the source code, such as an operator or a keyword; never users' text. */
export const keyword = (words: string): Sql => new Sql(words);

export const EMPTY = keyword('');

export function text(value: string): Sql {
  const pieces = value.split('\0').map((piece) => `'${piece.replaceAll("'", "''")}'`);
  return new Sql(pieces.length > 1 ? `(${pieces.join(' || chr(0) || ')})` : at(pieces, 0));
}

export function identifier(name: string): Sql {
  if (name.includes('\0')) throw new Error('A name cannot contain a NUL character');
  return new Sql(`"${name.replaceAll('"', '""')}"`);
}

export const impure = (expression: Sql): Sql => new Sql(expression.text, { ...expression.traits, impure: true });

/** Fails the statement with this message when a row reaches it. */
export const raise = (message: Sql): Sql => impure(sql`error(${message})`);

let variableCount = 0;

/** A lambda variable that cannot capture or hide another. */
export const freshVariable = (): Sql => new Sql(`v${++variableCount}`);

export const isLikeVariable = (name: string): boolean => /^v\d+$/.test(name);

// No quoted text holds a NUL, so a marker cannot be mistaken for part of a literal.
const MARKER = /\0v\d+\0/g;
const IS_ATOM = /^([\0#]?\w+\0?|'[^']{0,200}')$/;

interface Slot {
  readonly operand: Operand;
  readonly marker: string;
  readonly variable: Sql;
  uses: number;
}

const LAMBDA_OR_TRY = /lambda |\btry\(/;

const hasLambdaOrTry = ({ text: source }: Sql) =>
  LAMBDA_OR_TRY.test(source) && LAMBDA_OR_TRY.test(source.replace(/'[^']*'|"[^"]*"/g, ''));

function liesInLambda(slots: readonly Slot[], body: Sql): boolean {
  const inLambdas = new Set<string>();
  if (body.text.includes('lambda ')) visitTokens(body.text, (token, lambdas) => lambdas > 0 && inLambdas.add(token));
  return slots.some(({ marker }) => inLambdas.has(marker));
}

/**
 * Lets `build` use each operand as often and wherever it likes: the result evaluates it once, and does not grow
 * exponentially as calls nest.
 */
export function share(operands: readonly Operand[], build: (operands: Arguments<Operand>) => Sql): Sql {
  const slots = new Map<string, Slot>();
  const standIns = asArguments(
    operands.map((operand) => {
      if (operand.constant !== undefined || IS_ATOM.test(operand.text)) return operand;
      const variable = freshVariable();
      const marker = `\0${variable.text}\0`;
      slots.set(marker, { operand, marker, variable, uses: 0 });
      return typed(new Sql(marker), operand.type);
    }),
  );
  const body = build(standIns);
  if (slots.size === 0) return body;
  for (const [marker] of body.text.matchAll(MARKER)) {
    const slot = slots.get(marker);
    if (slot) slot.uses++;
  }
  const used = [...slots.values()].filter((slot) => slot.uses > 0);
  const isRestricted = used.some((slot) => slot.uses > 1) || hasLambdaOrTry(body);
  const needed = used.filter((slot) => slot.uses > 1 || (isRestricted && slot.operand.traits.impure));
  // An operand's lambdas stay out of other lambdas, or their depth would add up as calls nest.
  const withLambdas = used.filter((slot) => !needed.includes(slot) && slot.operand.text.includes('lambda '));
  const isWrapped = needed.length > 0 || (withLambdas.length > 0 && liesInLambda(withLambdas, body));
  const bound = isWrapped ? [...needed, ...withLambdas] : [];
  const filled = new Sql(
    body.text.replace(MARKER, (marker) => {
      const slot = slots.get(marker);
      if (!slot) return marker;
      return bound.includes(slot) ? slot.variable.text : `(${slot.operand.text})`;
    }),
    mergeTraits([body, ...used.map((slot) => slot.operand)]),
  );
  if (bound.length === 0) return filled;
  return sql`invoke(lambda ${bound.map((slot) => slot.variable)}: ${filled}, ${bound.map((slot) => slot.operand)})`;
}

/** `share` for one intermediate value. */
export function bind(value: Operand, build: (value: Operand) => Sql): Sql;
export function bind(value: Sql, build: (value: Sql) => Sql): Sql;
export function bind(value: Sql, build: (value: Operand) => Sql): Sql {
  return share([value instanceof Operand ? value : typed(value, { kind: 'void' })], ([shared]) => build(shared));
}

/** Applies `build` to each element of a list. */
export function mapList(list: Sql, elementType: HiveType, build: (element: Operand) => Sql): Sql {
  const element = freshVariable();
  return sql`list_transform(${list}, lambda ${element}: ${build(typed(element, elementType))})`;
}

export const unlessNull = (value: Sql, result: Sql): Sql => sql`CASE WHEN ${value} IS NOT NULL THEN ${result} END`;

/** Joins a list of texts. DuckDB's `array_to_string` is a macro that repeats its argument, which explodes as it nests. */
export const joinTexts = (list: Sql, separator: string): Sql =>
  bind(list, (texts) =>
    unlessNull(texts, sql`coalesce(list_aggregate(${texts}, 'string_agg', ${text(separator)}), '')`),
  );
