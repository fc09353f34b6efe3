// LazySimpleSerDe and MultiDelimitSerDe, as engine expressions.
import type { Settings } from '../../../core/settings/settings.js';
import { isText, isTimestamp, STRING, type Field, type HiveType } from '../../../core/data/types.js';
import { isAscii } from '../../../formats/text/cells.js';
import { MIN_TIME_BYTES, separatorAt, type Delimiters } from '../../../formats/text/delimiters.js';
import { rebuiltStruct } from '../../../functions/duckdb/conversions.js';
import { displayText } from '../../../functions/duckdb/to-text.js';
import { storedFields } from '../../../functions/duckdb/types.js';
import { encodeUtf8, fromBytewise, toBytewise } from '../../../functions/duckdb/utf8.js';
import { eachOf, fieldPart, IS_PRESENT, leaf, level, lowerWalk, part } from '../../../functions/duckdb/walk.js';
import { overElements, overEntries, overMembers, unchanged, type Walk } from '../../../functions/duckdb/walk.js';
import { bind, joinTexts, mapList, sql, text, type Operand, type Sql } from '../../../functions/sql.js';
import { cellPerColumn, inPattern, type CellSerde, type LineSerde } from './line-serde.js';
import { mapOfPairs } from './maps.js';
import { fromBase64, fromStoredText } from './primitives.js';

export class DelimitedSerde implements LineSerde {
  constructor(
    private readonly delimiters: Delimiters,
    private readonly columnCount: number,
    private readonly settings: Settings,
  ) {}

  get cells(): CellSerde | undefined {
    const { escape, lastColumnTakesRest } = this.delimiters;
    const separator = separatorAt(this.delimiters, 0);
    if (!isAscii(separator) || escape !== undefined || lastColumnTakesRest) return undefined;
    return cellPerColumn({ kind: 'delimited', separator }, (cell, type) => this.decode(cell, type));
  }

  parse(line: Sql): Sql {
    const [separator, { escape }] = [separatorAt(this.delimiters, 0), this.delimiters];
    if (escape === undefined || escape === separator) return this.split(line, 0);
    // Few lines escape a separator, and a plain split is several times quicker.
    return sql`CASE WHEN contains(${line}, ${text(escape + separator)}) THEN ${this.split(line, 0)}
      ELSE string_split(${line}, ${text(separator)}) END`;
  }

  column(pieces: Sql, { type }: Field, index: number): Sql {
    return this.decode(this.pieceAt(pieces, index, this.columnCount, 0), type);
  }

  /** The piece for one of the `count` fields of a row or a struct. */
  private pieceAt(pieces: Sql, index: number, count: number, depth: number): Sql {
    const takesRest = this.delimiters.lastColumnTakesRest && index === count - 1;
    return takesRest ? this.rest(pieces, index + 1, depth) : sql`${pieces}[${index + 1}]`;
  }

  /** The list of pieces between the separators of one depth. Escapes stay in them. */
  private split(whole: Sql, depth: number): Sql {
    const [separator, { escape }] = [separatorAt(this.delimiters, depth), this.delimiters];
    if (escape === undefined || [...separator].length > 1) return sql`string_split(${whole}, ${text(separator)})`;
    const [s, e] = [inPattern(separator), inPattern(escape)];
    return sql`regexp_extract_all(${whole} || ${text(separator)}, ${text(`(?s)((?:${e}.|[^${s}])*)${s}`)}, 1)`;
  }

  /** The pieces from `first` on, counting from 1, as the text that they were split from. */
  private rest(pieces: Sql, first: number, depth: number): Sql {
    const joined = sql`array_to_string(${pieces}[${first}:], ${text(separatorAt(this.delimiters, depth))})`;
    return sql`CASE WHEN len(${pieces}) >= ${first} THEN ${joined} END`;
  }

  /** The value that a column's piece stands for. */
  decode(piece: Sql, type: HiveType): Sql {
    return this.decodeField(this.unlessMarker(piece), type);
  }

  /** `decode`, once the null marker has become NULL. */
  decodeField(raw: Sql, type: HiveType): Sql {
    return lowerWalk(raw, this.decoding(type, 1, unchanged));
  }

  private unlessMarker(piece: Sql): Sql {
    return sql`nullif(${piece}, ${text(this.delimiters.nullText)})`;
  }

  /** `depth` is that of the separators inside the value, and `rawOf` makes NULL of the null marker. */
  private decoding(type: HiveType, depth: number, rawOf = (piece: Sql) => this.unlessMarker(piece)): Walk {
    // The piece is repeated, not bound, since nested lambdas are costly.
    const items = (piece: Sql) =>
      sql`CASE WHEN ${rawOf(piece)} = '' THEN [] ELSE ${this.split(rawOf(piece), depth)} END`;
    switch (type.kind) {
      case 'array':
        return level([eachOf(items, this.decoding(type.element, depth + 1))], ([elements]) => elements);
      case 'map': {
        const key = part((pieces) => sql`${pieces}[1]`, this.decoding(type.key, depth + 2));
        const value = part((pieces) => this.rest(pieces, 2, depth + 1), this.decoding(type.value, depth + 2));
        return mapOfPairs(items, key, value, type.key, 'first', (pair) => this.split(pair, depth + 1));
      }
      case 'struct':
      case 'uniontype': {
        const pieceOf = (pieces: Sql, i: number) => {
          if (type.kind === 'struct') return this.pieceAt(pieces, i, type.fields.length, depth);
          if (i === 0) return sql`${pieces}[1]`;
          return sql`CASE WHEN ${pieces}[1] = ${text(String(i - 1))} THEN ${this.rest(pieces, 2, depth)} END`;
        };
        const fields = storedFields(type).map(
          (field, i) =>
            [field.name, part((pieces) => pieceOf(pieces, i), this.decoding(field.type, depth + 1))] as const,
        );
        return rebuiltStruct(fields, (piece) => this.split(rawOf(piece), depth));
      }
      default:
        return (piece) => bind(rawOf(piece), (raw) => this.decodePrimitive(raw, type));
    }
  }

  /** One line for a row. */
  encodeRow(values: readonly Operand[]): Sql {
    return this.joined(
      values.map((value) => this.encode(value)),
      0,
    );
  }

  private decodePrimitive(raw: Sql, type: HiveType): Sql {
    const { escape, extendedBooleans, base64, isBytewise, timestampFormats } = this.delimiters;
    if (type.kind === 'boolean') {
      const [yes, no] =
        extendedBooleans || this.settings.flag('hive.lazysimple.extended_boolean_literal')
          ? [sql`'true', 't', '1'`, sql`'false', 'f', '0'`]
          : [sql`'true'`, sql`'false'`];
      return bind(
        sql`lower(${raw})`,
        (word) => sql`CASE WHEN ${word} IN (${yes}) THEN true WHEN ${word} IN (${no}) THEN false END`,
      );
    }
    const decoded = (stored: Sql) => (isBytewise ? fromBytewise(stored) : stored);
    if (type.kind === 'binary' && base64) return sql`coalesce(${fromBase64(raw)}, ${encodeUtf8(decoded(raw))})`;
    const plain = decoded(escape !== undefined && isText(type) ? this.unescape(raw, escape) : raw);
    const value = fromStoredText(plain, type, timestampFormats, this.settings);
    const mayBeShort = type.kind === 'date' || (isTimestamp(type) && timestampFormats.length > 0);
    return mayBeShort ? sql`CASE WHEN strlen(${raw}) >= ${MIN_TIME_BYTES} THEN ${value} END` : value;
  }

  private unescape(raw: Sql, escape: string): Sql {
    const pieces = sql`string_split(${raw}, ${text(escape + escape)})`;
    const unescaped = mapList(pieces, STRING, (piece) => {
      const withBreaks = sql`replace(replace(${piece}, ${text(`${escape}n`)}, chr(10)), ${text(`${escape}r`)}, chr(13))`;
      return sql`regexp_replace(${withBreaks}, ${text(`(?s)${inPattern(escape)}(.)`)}, '\1', 'g')`;
    });
    return sql`CASE WHEN contains(${raw}, ${text(escape)}) THEN array_to_string(${unescaped}, ${text(escape)}) ELSE ${raw} END`;
  }

  private joined(pieces: readonly Sql[], depth: number): Sql {
    return sql`concat_ws(${text(separatorAt(this.delimiters, depth))}, ${pieces})`;
  }

  /** The piece for a column. */
  encode(value: Operand): Sql {
    return lowerWalk(value, this.encoding(value.type, 1));
  }

  private encoding(type: HiveType, depth: number): Walk {
    const within = (child: HiveType) => this.encoding(child, depth + 1);
    const orMarker = (piece: Sql) => sql`coalesce(${piece}, ${text(this.delimiters.nullText)})`;
    const listed = (pieces: Sql) => orMarker(joinTexts(pieces, separatorAt(this.delimiters, depth)));
    switch (type.kind) {
      case 'array':
        return overElements(within(type.element), listed);
      case 'map': {
        const walks = [this.encoding(type.key, depth + 2), this.encoding(type.value, depth + 2)] as const;
        return overEntries(type, walks, (key, value) => this.joined([key, value], depth + 1), listed);
      }
      case 'struct':
        return level(
          [IS_PRESENT, ...type.fields.map((field) => fieldPart(field, within(field.type)))],
          ([isPresent, ...pieces]) => orMarker(sql`CASE WHEN ${isPresent} THEN ${this.joined(pieces, depth)} END`),
        );
      case 'uniontype':
        return overMembers(type, within, (tag, member) => this.joined([text(String(tag)), member], depth), orMarker);
      default:
        return leaf(type, (value) => orMarker(this.encodePrimitive(value)));
    }
  }

  private encodePrimitive(value: Operand): Sql {
    if (value.type.kind === 'binary' && this.delimiters.base64) return sql`rtrim(to_base64(${value}), '=')`;
    const shown = displayText(value, this.settings);
    return this.escaped(this.delimiters.isBytewise ? toBytewise(shown) : shown);
  }

  private escaped(plain: Sql): Sql {
    const { escape, separators, escapesLineBreaks } = this.delimiters;
    if (escape === undefined) return plain;
    const special = `[${[escape, ...separators].map(inPattern).join('')}]`;
    const marked = sql`regexp_replace(${plain}, ${text(special)}, ${text(`${escape.replace('\\', '\\\\')}\\0`)}, 'g')`;
    return escapesLineBreaks
      ? sql`replace(replace(${marked}, chr(10), ${text(`${escape}n`)}), chr(13), ${text(`${escape}r`)})`
      : marked;
  }
}
