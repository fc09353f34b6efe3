// Recognizes the documents that the engine reads as `conformJson` would: those whose fields are in the type's order, so
// that none comes twice, and whose values need no conversion.
import type { HiveType } from '../../../../core/data/types.js';

const SPACE = String.raw`[ \t\r\n]*`;
/** With no `\u`, which could be half a surrogate pair or a NUL. */
const TEXT = String.raw`"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt])*"`;
const integer = (digits: number) => String.raw`(?:0|-?[1-9][0-9]{0,${digits - 1}})\b`;
/** Below 10^15, where Java and the engine give a double the same digits. */
const NUMBER = String.raw`${integer(15)}|-?(?:0|[1-9][0-9]{0,14})\.[0-9]{1,20}\b`;

const LEAVES: Partial<Record<HiveType['kind'], string>> = {
  string: TEXT,
  varchar: TEXT,
  char: TEXT,
  boolean: 'true|false',
  tinyint: integer(2),
  smallint: integer(4),
  int: integer(9),
  bigint: integer(18),
  float: NUMBER,
  double: NUMBER,
  decimal: NUMBER,
};

/** Past this, the engine's matcher takes longer to build than it saves. */
const MAX_LENGTH = 6000;

/** A comma before an item is optional, which keeps the pattern linear in the type. The engine's parser checks those. */
function valuePattern(type: HiveType): string {
  const member = (name: string, of: HiveType) =>
    /^[a-z\d_]+$/.test(name) ? `(?:,?${SPACE}"${name}"${SPACE}:${SPACE}${valuePattern(of)})?` : '';
  const present =
    type.kind === 'array'
      ? String.raw`\[${SPACE}(?:,?${SPACE}${valuePattern(type.element)})*\]`
      : type.kind === 'struct'
        ? String.raw`\{${SPACE}${type.fields.map((field) => member(field.name, field.type)).join('')}\}`
        : LEAVES[type.kind];
  return `(?:${present ? `${present}|` : ''}null)${SPACE}`;
}

/** A pattern for a whole document; undefined for a type that is not worth one. */
export function conformingPattern(type: HiveType): string | undefined {
  const pattern = SPACE + valuePattern(type);
  return (type.kind === 'array' || type.kind === 'struct') && pattern.length <= MAX_LENGTH ? pattern : undefined;
}
