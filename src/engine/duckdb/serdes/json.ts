// JsonSerDe, as engine expressions. A node is the JSON text of a value, without white space.
import { unsupported } from '../../../core/errors.js';
import type { Settings } from '../../../core/settings/settings.js';
import * as types from '../../../core/data/types.js';
import type { Field, HiveType } from '../../../core/data/types.js';
import { timestampFormatsOf } from '../../../formats/text/delimiters.js';
import { lowerCast } from '../../../functions/duckdb/cast.js';
import { rebuiltStruct } from '../../../functions/duckdb/conversions.js';
import { jsonLikeText, unpaddedText, type JsonSpelling } from '../../../functions/duckdb/to-text.js';
import { nullOf, structValue } from '../../../functions/duckdb/types.js';
import { eachOf, leaf, level, lowerWalk, part, type Walk } from '../../../functions/duckdb/walk.js';
import { bind, mapList, sql, text, typed, type Operand, type Sql } from '../../../functions/sql.js';
import { at } from '../../../core/lists.js';
import type { Fail, LineSerde } from './line-serde.js';
import { mapOfPairs } from './maps.js';
import { fromBase64, fromStoredText } from './primitives.js';

const { STRING } = types;
const DIGITS_IN_A_DOUBLE = 15;
const STRING_OR_LONG_NUMBER = String.raw`"((?:[^"\\]|\\.)*)"|(-?[\d.]{16,}(?:[eE][+-]?\d+)?)`;

const quoted = (value: Sql) => sql`CAST(to_json(${value}) AS VARCHAR)`;
const nodesAt = (json: Sql, path: string) => sql`CAST(json_extract(${json}, ${text(path)}) AS VARCHAR[])`;
const isObject = (node: Sql) => sql`starts_with(${node}, '{')`;
const isArray = (node: Sql) => sql`starts_with(${node}, '[')`;
const isWideDecimal = (type: HiveType) => type.kind === 'decimal' && type.precision > DIGITS_IN_A_DOUBLE;

export class JsonSerde implements LineSerde {
  private readonly rawBinary: boolean;

  constructor(
    private readonly properties: ReadonlyMap<string, string>,
    private readonly columns: readonly Field[],
    private readonly settings: Settings,
  ) {
    this.rawBinary = properties.get('json.binary.format')?.toLowerCase() === 'rawstring';
  }

  parse(line: Sql, fail: Fail): Sql {
    // The engine reads a fraction as a double, so the longer ones are put in quotes first.
    const exact = this.columns.some(({ type }) => types.containsType(type, isWideDecimal))
      ? sql`regexp_replace(${line}, ${text(STRING_OR_LONG_NUMBER)}, '"\1\2"', 'g')`
      : line;
    const empty = this.isOn('text.null.empty.line', false)
      ? sql`NULL`
      : fail(text("It has an empty line. Set 'text.null.empty.line'='true' to read that as a row of NULLs."));
    return sql`CASE WHEN ${line} = '' THEN ${empty}
      WHEN starts_with(ltrim(${line}, ${text(' \t')}), '{') AND json_valid(${line}) THEN ${this.members(exact, this.columns, fail)}
      ELSE ${fail(sql`'A line is not one whole JSON object: ' || left(${line}, 80)`)} END`;
  }

  column(members: Sql, { name, type }: Field, index: number, fail: Fail): Sql {
    const failHere: Fail = (problem) => fail(sql`${text(`In the column ${name}, `)} || ${problem}`);
    return lowerWalk(this.member(members, name, index), this.decoding(type, failHere));
  }

  encodeRow(values: readonly Operand[]): Sql {
    const spelling: JsonSpelling = {
      primitive: (value) => sql`coalesce(${this.encodePrimitive(value)}, 'null')`,
      key: (type) => leaf(type, (key) => quoted(this.leafText(key))),
      fieldName: ({ name }) => JSON.stringify(name),
      tag: (tag) => `"${tag}"`,
    };
    const members = values.map((value, i) => {
      const name = text(`${spelling.fieldName(at(this.columns, i))}:`);
      return sql`${name} || ${lowerWalk(value, jsonLikeText(value.type, spelling))}`;
    });
    return sql`('{' || concat_ws(',', ${members}) || '}')`;
  }

  private isOn(key: string, usually: boolean): boolean {
    return (this.properties.get(key)?.toLowerCase() ?? String(usually)) === 'true';
  }

  /** An object's keys in lower case and its nodes, last first, since the last of equal keys wins. */
  private members(json: Sql, fields: readonly Field[], fail: Fail): Sql {
    const known = fields.flatMap(({ name }, i) => [text(name.toLowerCase()), text(`_col${i}`)]);
    const unknown = (key: Sql) => fail(sql`'Field found in JSON does not match table definition: ' || ${key}`);
    const keyOf = (key: Sql) =>
      this.isOn('text.ignore.extra.fields', true)
        ? sql`lower(${key})`
        : sql`CASE WHEN lower(${key}) IN (${known}) THEN lower(${key}) ELSE ${unknown(key)} END`;
    return bind(json, (object) =>
      structValue([
        ['keys', sql`list_reverse(${mapList(sql`json_keys(${object})`, STRING, keyOf)})`],
        ['nodes', sql`list_reverse(${nodesAt(object, '$.*')})`],
      ]),
    );
  }

  private member(members: Sql, name: string, index: number): Sql {
    const find = (key: string) => sql`list_position(struct_extract(${members}, 'keys'), ${text(key)})`;
    return sql`struct_extract(${members}, 'nodes')[coalesce(${find(name.toLowerCase())}, ${find(`_col${index}`)})]`;
  }

  private decoding(type: HiveType, fail: Fail): Walk {
    const within = (child: HiveType) => this.decoding(child, fail);
    const misfit = (node: Sql) =>
      fail(sql`left(${node}, 80) || ${text(` is not a value of the type ${types.typeName(type)}.`)}`);
    const checked = (node: Sql, fits: Sql, value: Sql, absent = sql`NULL`) =>
      sql`CASE WHEN ${node} IS NULL OR ${node} = 'null' THEN ${absent} WHEN ${fits} THEN ${value} ELSE ${misfit(node)} END`;
    switch (type.kind) {
      case 'array': {
        const items = (node: Sql) => checked(node, isArray(node), nodesAt(node, '$[*]'));
        return level([eachOf(items, within(type.element))], ([elements]) => elements);
      }
      case 'map': {
        const pairs = (node: Sql) =>
          checked(node, isObject(node), sql`list_zip(json_keys(${node}), ${nodesAt(node, '$.*')})`);
        const key = part((pair) => quoted(sql`${pair}[1]`), within(type.key));
        const value = part((pair) => sql`${pair}[2]`, within(type.value));
        return mapOfPairs(pairs, key, value, type.key);
      }
      case 'struct':
        return rebuiltStruct(
          type.fields.map(({ name, type }, i) => [
            name,
            part((members) => this.member(members, name, i), within(type)),
          ]),
          (node) => checked(node, isObject(node), this.members(node, type.fields, fail)),
        );
      case 'uniontype':
        throw unsupported('Reading a uniontype from JSON');
      default:
        return (node) => {
          const takesAll = type.kind === 'string' && this.isOn('json.stringify.complex.fields', true);
          const spelled = sql`CASE WHEN starts_with(${node}, '"') THEN json_extract_string(${node}, '$') ELSE ${node} END`;
          const value = bind(spelled, (shared) => this.decodeLeaf(node, shared, type, misfit(node)));
          return checked(
            node,
            takesAll ? sql`true` : sql`NOT (${isObject(node)} OR ${isArray(node)})`,
            value,
            nullOf(type),
          );
        };
    }
  }

  /** Jackson's conversions, in which text that is no number is 0. */
  private decodeLeaf(node: Sql, spelled: Sql, type: HiveType, misfit: Sql): Sql {
    const read = (as: HiveType) => fromStoredText(spelled, as, timestampFormatsOf(this.properties), this.settings);
    const convert = (value: Sql, from: HiveType) => lowerCast(typed(value, from), type, this.settings);
    const otherwise = sql`CAST(${node} = 'true' AS INTEGER)`;
    if (types.isInteger(type)) {
      const rounded = sql`TRY_CAST(trunc(${read(types.DOUBLE)}) AS BIGINT)`;
      return convert(sql`coalesce(${read(types.BIGINT)}, ${rounded}, ${otherwise})`, types.BIGINT);
    }
    if (types.isFloating(type)) return convert(sql`coalesce(${read(types.DOUBLE)}, ${otherwise})`, types.DOUBLE);
    if (types.isTemporal(type)) return sql`coalesce(${read(type)}, ${misfit})`;
    if (type.kind === 'boolean') return sql`(trim(${spelled}) = 'true' OR regexp_full_match(${node}, '-?[1-9]\d*'))`;
    if (type.kind === 'binary' && !this.rawBinary) return sql`coalesce(${fromBase64(spelled)}, ${misfit})`;
    if (!types.isText(type)) return read(type);
    const isFraction = sql`NOT starts_with(${node}, '"') AND regexp_matches(${node}, '^-?\d+[.eE]')`;
    return sql`CASE WHEN ${isFraction} THEN ${convert(read(types.DOUBLE), types.DOUBLE)} ELSE ${read(type)} END`;
  }

  private encodePrimitive(value: Operand): Sql {
    const { type } = value;
    return bind(this.leafText(value), (shown) => {
      if (types.isFloating(type)) return sql`CASE WHEN isfinite(${value}) THEN ${shown} ELSE ${quoted(shown)} END`;
      return types.isNumeric(type) || type.kind === 'boolean' ? shown : quoted(shown);
    });
  }

  private leafText(value: Operand): Sql {
    return value.type.kind === 'binary' && !this.rawBinary
      ? sql`to_base64(${value})`
      : unpaddedText(value, this.settings);
  }
}
