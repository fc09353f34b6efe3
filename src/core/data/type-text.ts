// Types as text that reads back exactly: the form that the metastore and Hive's serde properties hold.
import { quoteName } from '../names.js';
import * as types from './types.js';
import type { Field, HiveType } from './types.js';

const PLAIN_TYPES = new Map<string, HiveType>(
  [
    ...[types.VOID, types.BOOLEAN, types.TINYINT, types.SMALLINT, types.INT, types.BIGINT, types.FLOAT, types.DOUBLE],
    ...[types.STRING, types.BINARY, types.DATE, types.TIMESTAMP, types.TIMESTAMPTZ],
    ...[types.INTERVAL_YEAR_MONTH, types.INTERVAL_DAY_TIME],
  ].map((type) => [types.typeName(type), type]),
);

export const plainType = (name: string): HiveType | undefined => PLAIN_TYPES.get(name);

export const typeToText = (type: HiveType): string =>
  types.declaredTypeName(type, (name) => (/^\w+$/.test(name) ? name : quoteName(name)));

export function typeFromText(text: string): HiveType {
  let rest = text;
  const take = (pattern: RegExp): string | undefined => {
    const match = pattern.exec(rest)?.[0];
    rest = rest.slice(match?.length ?? 0);
    return match;
  };
  const fail = (): never => {
    throw new Error(`'${text}' is not a Hive type`);
  };
  const list = <T>(item: () => T): T[] => {
    const items: T[] = [];
    while (take(items.length === 0 ? /^[<(]/ : /^,/)) items.push(item());
    return take(/^[>)]/) ? items : fail();
  };
  const numbers = () => list(() => Number(take(/^\d+/) ?? fail()));
  const field = (): Field => {
    const name = (take(/^(`([^`]|``)*`|\w+):/) ?? fail()).slice(0, -1);
    return types.spelledField(name.startsWith('`') ? name.slice(1, -1).replaceAll('``', '`') : name, type());
  };
  const type = (): HiveType => {
    const kind = take(/^[a-z_ ]+/) ?? fail();
    if (kind === 'struct') return types.structOf(list(field));
    if (kind === 'uniontype') return { kind, members: list(type) };
    if (kind === 'array') return types.arrayOf(list(type)[0] ?? fail());
    if (kind === 'char' || kind === 'varchar') return { kind, length: numbers()[0] ?? fail() };
    if (kind === 'map') {
      const [key = fail(), value = fail()] = list(type);
      return types.mapOf(key, value);
    }
    if (kind === 'decimal') {
      const [precision = fail(), scale = 0] = numbers();
      return types.decimal(precision, scale);
    }
    return plainType(kind) ?? fail();
  };
  const parsed = type();
  return rest === '' ? parsed : fail();
}
