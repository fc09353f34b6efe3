import { ErrorCode, invalid, semanticError } from '../../core/errors.js';
import { firstDuplicate } from '../../core/lists.js';
import { checkTypeDepth } from '../../core/data/type-depth.js';
import { plainType } from '../../core/data/type-text.js';
import * as types from '../../core/data/types.js';
import type { Field, HiveType } from '../../core/data/types.js';
import type { TokenStream } from './token-stream.js';

const ALIASES: Readonly<Record<string, HiveType>> = {
  INTEGER: types.INT,
  REAL: types.FLOAT,
  TIMESTAMPLOCALTZ: types.TIMESTAMPTZ,
};
const MAX_LENGTHS = { char: 255, varchar: 65535 };

function bounded(tokens: TokenStream, what: string, min: number, max: number): number {
  const { position } = tokens;
  const value = tokens.integer();
  if (value < min || value > max) throw invalid(`${what} ${value} out of allowed range [${min}, ${max}]`, position);
  return value;
}

function angled<T>(tokens: TokenStream, inner: () => T): T {
  tokens.expect('<');
  const result = inner();
  tokens.expect('>');
  return result;
}

function parseStruct(tokens: TokenStream): HiveType {
  const field = (): Field => {
    const { kind, text, value } = tokens.peek();
    tokens.anyName('struct field');
    tokens.expect(':');
    const type = parseAnyType(tokens);
    tokens.stringAfter('COMMENT');
    return types.spelledField(kind === 'quoted-name' ? value : text, type);
  };
  const { position } = tokens;
  const fields = angled(tokens, () => tokens.list(field));
  const repeated = firstDuplicate(fields.map(({ name }) => name));
  if (repeated !== undefined)
    throw semanticError(ErrorCode.duplicateColumn, `Duplicate field name: ${repeated}`, position);
  return types.structOf(fields);
}

export const parseType = (tokens: TokenStream): HiveType => types.withoutSpellings(parseDeclaredType(tokens));

export function parseDeclaredType(tokens: TokenStream): HiveType {
  const { position } = tokens;
  return checkTypeDepth(parseAnyType(tokens), position);
}

function parseAnyType(tokens: TokenStream): HiveType {
  if (tokens.accept('TIMESTAMP', 'WITH', 'LOCAL', 'TIME', 'ZONE')) return types.TIMESTAMPTZ;
  if (tokens.accept('DOUBLE', 'PRECISION')) return types.DOUBLE;
  if (tokens.accept('STRUCT')) return parseStruct(tokens);
  if (tokens.accept('ARRAY')) return types.arrayOf(angled(tokens, () => parseAnyType(tokens)));
  if (tokens.accept('UNIONTYPE')) {
    return { kind: 'uniontype', members: angled(tokens, () => tokens.list(() => parseAnyType(tokens))) };
  }
  if (tokens.accept('MAP')) {
    return angled(tokens, () => {
      const { position } = tokens;
      const key = parseAnyType(tokens);
      if (!types.isPrimitive(key)) throw invalid(`A map's key must be primitive, not ${types.typeName(key)}`, position);
      tokens.expect(',');
      return types.mapOf(key, parseAnyType(tokens));
    });
  }
  if (tokens.acceptOneOf('DECIMAL', 'DEC', 'NUMERIC')) {
    if (!tokens.sees('(')) return types.decimal(10, 0);
    return tokens.parenthesized(() => {
      const precision = bounded(tokens, 'Decimal precision', 1, types.MAX_DECIMAL_PRECISION);
      return types.decimal(precision, tokens.accept(',') ? bounded(tokens, 'Decimal scale', 0, precision) : 0);
    });
  }
  const sized = tokens.acceptOneOf('CHAR', 'VARCHAR');
  if (sized) {
    const kind = sized === 'CHAR' ? 'char' : 'varchar';
    return { kind, length: tokens.parenthesized(() => bounded(tokens, `${sized} length`, 1, MAX_LENGTHS[kind])) };
  }
  const type = ALIASES[tokens.word()] ?? plainType(tokens.word().toLowerCase());
  if (!type || type.kind === 'void') throw tokens.unrecognized('column type');
  tokens.next();
  return type;
}
