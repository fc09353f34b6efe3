// Column defaults, as a version 3 schema spells them and as statements know them.
import { parseDate, parseTimestamp } from '../../../core/data/datetime.js';
import { fitDecimal, parseDecimal } from '../../../core/data/decimals.js';
import { invalid, unsupported } from '../../../core/errors.js';
import { quoteText } from '../../../core/names.js';
import { isNumeric, TIMESTAMP, typeName, type HiveType } from '../../../core/data/types.js';
import { formatValue } from '../../../core/data/value-text.js';
import { toBigInt, toBytes, type PresentValue, type Value } from '../../../core/data/values.js';
import type { Constraint } from '../../../spi/catalog.js';

export function defaultFromJson(json: unknown, type: HiveType): Value | undefined {
  if (json === undefined || json === null || typeof json === 'boolean') return json;
  if (typeof json !== 'string' && typeof json !== 'number' && typeof json !== 'bigint') {
    throw unsupported(`A default value of the type ${typeName(type)}`);
  }
  const text = String(json);
  switch (type.kind) {
    case 'string':
      return text;
    case 'binary':
      return Buffer.from(text, 'hex');
    case 'bigint':
      return BigInt(json);
    case 'date':
      return parseDate(text);
    case 'timestamp':
    case 'timestamptz':
      return parseTimestamp(text.replace(/\+00:00$/, ''));
    case 'decimal': {
      const number = parseDecimal(text);
      return number && fitDecimal(number, type);
    }
    default:
      return type.kind === 'float' ? Math.fround(Number(json)) : Number(json);
  }
}

/** A NULL default is the same as none. */
export function defaultToJson(value: Value | undefined, type: HiveType): unknown {
  if (value === undefined || value === null) return undefined;
  switch (type.kind) {
    case 'binary':
      return toBytes(value).toString('hex');
    case 'date':
    case 'decimal':
      return formatValue(value, type);
    case 'timestamp':
    case 'timestamptz': {
      const nanos = toBigInt(value);
      const micros = nanos - (((nanos % 1000n) + 1000n) % 1000n);
      return formatValue(micros, TIMESTAMP).replace(' ', 'T') + (type.kind === 'timestamptz' ? '+00:00' : '');
    }
    default:
      if (typeof value === 'number' && !Number.isFinite(value)) throw invalid(`A default cannot be ${value}`);
      return value;
  }
}

function literalText(value: PresentValue, type: HiveType): string {
  if (type.kind === 'binary') return `unhex('${toBytes(value).toString('hex')}')`;
  const text = formatValue(value, type);
  if (type.kind === 'decimal') return `${text}BD`;
  return isNumeric(type) || type.kind === 'boolean' ? text : quoteText(text);
}

export function defaultConstraint(field: { name: string; type: HiveType; writeDefault?: Value }): Constraint[] {
  const { name, type, writeDefault = null } = field;
  if (writeDefault === null) return [];
  const state = { enabled: true, rely: false };
  const expression = literalText(writeDefault, type);
  return [{ name: `${name}_default`, kind: 'default', columns: [name], expression, ...state }];
}
