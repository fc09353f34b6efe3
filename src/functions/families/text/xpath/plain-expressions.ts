// Evaluates a plain path, its count or sum, or its comparison with a literal.
import { memoize } from '../../memoize.js';
import { parsePlainPath, selectPlain, stringValue } from './plain-paths.js';
import { readPlainXml } from './plain-xml.js';

/** The value of an expression, in each form that a function can ask for. */
export interface XPathValue {
  /** Those of the selected text nodes and attributes. */
  values: string[];
  string: string;
  number: number;
  boolean: boolean;
}

export type Forms = { readonly [Form in keyof XPathValue]: () => XPathValue[Form] };

const NUMBER = /^[ \t\n]*-?(?:\d+(?:\.\d*)?|\.\d+)[ \t\n]*$/;
const AGGREGATE = /^(count|sum)\((.*)\)$/;
const COMPARISON = /^(.*[^ <>!]) ?(!=|[<>]=?|=) ?(?:(\d+(?:\.\d+)?)|'([^']*)'|"([^"]*)")$/;

const numberOf = (text: string) => (NUMBER.test(text) ? Number(text) : NaN);

/** Only `=` and `!=` compare with a string as strings. */
function testOf(operator: string, literal: string, isNumber: boolean): (value: string) => boolean {
  if (!isNumber && (operator === '=' || operator === '!='))
    return (value) => (value === literal) === (operator === '=');
  const bound = numberOf(literal);
  if (operator === '!=') return (value) => numberOf(value) !== bound;
  return (value) => {
    const number = numberOf(value);
    return number < bound
      ? operator.includes('<')
      : number > bound
        ? operator.includes('>')
        : number === bound && operator.includes('=');
  };
}

/** `onlyAs` is the one form in which a count, a sum or a comparison is given here. */
const expressionOf = memoize((source) => {
  const [, aggregate, argument] = AGGREGATE.exec(source) ?? [];
  if (argument) return { path: parsePlainPath(argument), aggregate, onlyAs: 'number' };
  const [, left, operator = '', number, single, double = ''] = COMPARISON.exec(source) ?? [];
  if (!left) return { path: parsePlainPath(source) };
  const test = testOf(operator, number ?? single ?? double, number !== undefined);
  return { path: parsePlainPath(left), test, onlyAs: 'boolean' };
});

/** Undefined unless the expression and the document are both plain. */
export function evaluatePlainly<Form extends keyof XPathValue>(
  xml: string,
  source: string,
  form: Form,
): XPathValue[Form] | undefined {
  const { path, aggregate, test, onlyAs = form } = expressionOf(source);
  const document = path && form === onlyAs && readPlainXml(xml);
  if (!document) return undefined;
  const selected = selectPlain(document, path);
  const string = () => (selected[0] === undefined ? '' : stringValue(document, selected[0]));
  const sum = () => selected.reduce((total, index) => total + numberOf(stringValue(document, index)), 0);
  const forms: Forms = {
    values: () => selected.map((index) => document[index]?.value).filter((value) => typeof value === 'string'),
    string,
    number: () => (aggregate === 'count' ? selected.length : aggregate === 'sum' ? sum() : numberOf(string())),
    boolean: () => selected.some((index) => !test || test(stringValue(document, index))),
  };
  return forms[form]();
}
