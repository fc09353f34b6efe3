// What Spark SQL spells otherwise than the rest of `../sql.ts`: quoting, errors, lambdas.
import { HiveError, unsupported } from '../../core/errors.js';
import { isPrimitive, STRING, VOID, type HiveType } from '../../core/data/types.js';
import { ANY_DECIMAL } from '../coercion.js';
import { asArguments, type Arguments } from '../definition.js';
import { freshVariable, Operand, Sql, sql, typed } from '../sql.js';

/** The plan has no faithful form on Spark. Nothing has been changed. */
export class SparkRefusal extends HiveError {
  constructor(readonly feature: string) {
    const { message, sqlState, code } = unsupported(`${feature} on Spark`, 'SET hive.execution.engine=tez runs it.');
    super(message, sqlState, code);
  }
}

export function refuse(feature: string): never {
  throw new SparkRefusal(feature);
}

const unicodeEscape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** `$` is escaped because Spark would replace `${name}` by a value of its configuration or environment. */
export const text = (value: string): Sql => new Sql(`'${value.replace(/[\\'$\p{Cc}]/gu, unicodeEscape)}'`);

export function identifier(name: string): Sql {
  if (/\0|\$\{/.test(name)) refuse(`The name ${name}`);
  return new Sql(`\`${name.replaceAll('`', '``')}\``);
}

/** Fails the statement with this message when a row reaches it. */
export const raise = (message: Sql): Sql => sql`raise_error(${message})`;

/** Marks the message of `refuseRow`. */
export const REFUSED_ROW = 'refused: ';

/** Refuses the statement when a row reaches it. */
export const refuseRow = (feature: string): Sql => raise(text(REFUSED_ROW + feature));

export const refuseStrayBytes = (): Sql => refuseRow('Reading text that is not UTF-8');

/** Whether all of `value` matches a Java regular expression. */
export const matches = (value: Sql, pattern: string): Sql => sql`(${value} RLIKE ${text(`\\A(?:${pattern})\\z`)})`;

export const extract = (value: Sql, pattern: string, group = 1): Operand =>
  typed(sql`regexp_extract(${value}, ${text(pattern)}, ${group})`, STRING);

export function mapList(list: Sql, elementType: HiveType, build: (element: Operand) => Sql): Sql {
  const element = freshVariable();
  return sql`transform(${list}, ${element} -> ${build(typed(element, elementType))})`;
}

export function filterList(list: Sql, test: (element: Sql, position: Sql) => Sql): Sql {
  const [element, position] = [freshVariable(), freshVariable()];
  return sql`filter(${list}, (${element}, ${position}) -> ${test(element, position)})`;
}

/** Spark compiles repeated text and evaluates it once, but only interprets a lambda. */
const MAX_REPEATED_TEXT = 2000;

/**
 * Lets `build` use each operand as often as it likes. The result does not grow exponentially as calls nest, and a
 * volatile operand is evaluated once.
 */
export function share(operands: readonly Operand[], build: (operands: Arguments<Operand>) => Sql): Sql {
  const slots = operands.map((operand) => ({ operand, variable: freshVariable() }));
  const markerOf = (variable: Sql) => `\0${variable.text}\0`;
  const standIns = slots.map(({ operand, variable }) =>
    operand.constant === undefined ? typed(new Sql(markerOf(variable), operand.traits), operand.type) : operand,
  );
  return slots.reduce(
    (body, { operand, variable }) => {
      if (operand.constant !== undefined) return body;
      const pieces = body.text.split(markerOf(variable));
      const repeats = pieces.length - 2;
      const isCostly = operand.traits.impure || operand.text.length * repeats > MAX_REPEATED_TEXT;
      // Spark takes no subquery anywhere near a lambda.
      if (repeats < 1 || !isCostly || body.traits.subquery) return new Sql(pieces.join(operand.text), body.traits);
      return sql`transform(array(${operand}), ${variable} -> ${new Sql(pieces.join(variable.text), body.traits)})[0]`;
    },
    sql`(${build(asArguments(standIns))})`,
  );
}

/** `share` for one intermediate value. */
export const bind = (value: Sql, build: (value: Operand) => Sql): Sql =>
  share([value instanceof Operand ? value : typed(sql`(${value})`, VOID)], ([shared]) => build(shared));

/** Whether Spark orders values of a type as Hive does, which takes a NULL inside a complex value as greatest. */
export const ordersAlike = (type: HiveType): boolean => isPrimitive(type) || type === ANY_DECIMAL;

/** The lowering of a function that Spark has under this name, with the same meaning. */
export const same =
  (name: string) =>
  (args: readonly Operand[]): Sql =>
    sql`${new Sql(name)}(${args})`;
