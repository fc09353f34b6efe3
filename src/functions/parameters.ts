// How a function declares what it takes.
import * as types from '../core/data/types.js';
import type { HiveType } from '../core/data/types.js';
import type { Expr } from '../spi/expr.js';
import { commonType, isImplicitlyConvertible } from './coercion.js';
import type { Arguments, CallSite } from './definition.js';

/** Picks the type that an argument is converted to, or undefined to reject it. */
export interface Matcher {
  readonly expects: string;
  readonly match: (type: HiveType) => HiveType | undefined;
}

/** A bare type takes whatever Hive converts to it implicitly. */
export type Parameter = HiveType | Matcher;

export interface Signature {
  readonly min: number;
  readonly max: number;
  /** The type that each argument is converted to. */
  readonly convert: (args: Arguments<Expr>, site: CallSite) => readonly HiveType[];
}

export type Parameters = readonly Parameter[] | Signature;

/** Takes the types that pass `test` as they are. A bare NULL becomes `ifNull`. */
export const matching = (expects: string, test: (type: HiveType) => boolean, ifNull = types.VOID): Matcher => ({
  expects,
  match: (type) => (type.kind === 'void' ? ifNull : test(type) ? type : undefined),
});

/** Casts the types that pass `test` to `target`. */
export const castTo = (target: HiveType, expects: string, test: (type: HiveType) => boolean): Matcher => ({
  expects,
  match: (type) => (type.kind === 'void' || test(type) ? target : undefined),
});

export const anyType = matching('any type', () => true);
export const anyPrimitive = matching('a primitive type', types.isPrimitive);
export const anyInteger = matching('an integer', types.isInteger, types.INT);
export const anyArray = matching('an array', (type) => type.kind === 'array', types.arrayOf(types.VOID));
export const anyMap = matching('a map', (type) => type.kind === 'map', types.mapOf(types.STRING, types.VOID));
export const asString = castTo(types.STRING, 'a primitive type', types.isPrimitive);
/** Unlike the bare type STRING, it takes no number and no date. */
export const onlyText = castTo(types.STRING, 'a string', types.isText);

/** A number as it is; text counts as a double. */
export const anyNumber: Matcher = {
  expects: 'a number',
  match: (type) =>
    types.isNumeric(type) ? type : types.isText(type) || type.kind === 'void' ? types.DOUBLE : undefined,
};

const matcherOf = (parameter: Parameter): Matcher =>
  'match' in parameter
    ? parameter
    : castTo(parameter, types.typeName(parameter), (type) => isImplicitlyConvertible(type, parameter));

/** The first of the parameters that takes the argument. */
export const oneOf = (...parameters: readonly Parameter[]): Matcher => {
  const matchers = parameters.map(matcherOf);
  return {
    expects: matchers.map((matcher) => matcher.expects).join(' or '),
    match: (type) => matchers.map((matcher) => matcher.match(type)).find((matched) => matched),
  };
};

/** The type that `parameter` converts `argument` to; rejects the call when there is none. */
export function accept(parameter: Parameter, argument: Expr, site: CallSite): HiveType {
  const { match, expects } = matcherOf(parameter);
  return (
    match(argument.type) ?? site.fail(`${site.name} takes ${expects}, not ${types.typeName(argument.type)}`, argument)
  );
}

/** Required parameters, then optional ones, then any number of `rest`. */
export function signature(
  required: readonly Parameter[],
  { optional = [], rest }: { optional?: readonly Parameter[]; rest?: Parameter } = {},
): Signature {
  const listed = [...required, ...optional];
  return {
    min: required.length,
    max: rest ? Infinity : listed.length,
    convert: (args, site) => args.map((argument, i) => accept(listed[i] ?? rest ?? anyType, argument, site)),
  };
}

/** The type that all of `args` convert to, as the branches of a CASE do. */
export function commonTypeOf(args: readonly Expr[], site: CallSite): HiveType {
  return args.reduce<HiveType>((type, argument) => {
    const mismatch = () => `${types.typeName(type)} and ${types.typeName(argument.type)} have no common type`;
    return commonType(type, argument.type) ?? site.fail(mismatch(), argument);
  }, types.VOID);
}

/** From `min` to `max` arguments, all converted to their common type. */
export const ofCommonType = (min: number, max = Infinity): Signature => ({
  min,
  max,
  convert: (args, site) => new Array<HiveType>(args.length).fill(commonTypeOf(args, site)),
});
