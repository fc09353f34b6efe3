// JsonSerDe, as engine expressions. A node is the JSON text of a value, without white space.
import { unsupported } from '../../../core/errors.js';
import type { Settings } from '../../../core/settings.js';
import * as types from '../../../core/types.js';
import type { Field, HiveType } from '../../../core/types.js';
import { timestampFormatsOf } from '../../../formats/text/delimiters.js';
import { lowerCast } from '../../../functions/duckdb/cast.js';
import { displayText } from '../../../functions/duckdb/to-text.js';
import { fieldOf, nullOf, storedFields, structValue } from '../../../functions/duckdb/types.js';
import { bind, freshVariable, join, joinTexts, mapList, sql, text, typed, unlessNull } from '../../../functions/sql.js';
import type { Operand, Sql } from '../../../functions/sql.js';
import { at } from '../../../core/lists.js';
import { checkDepth, type Fail, type LineSerde } from './line-serde.js';
import { mapOfEntries } from './maps.js';
import { fromBase64, fromStoredText } from './primitives.js';

const { STRING } = types;
const DIGITS_IN_A_DOUBLE = 15;
const STRING_OR_LONG_NUMBER = String.raw`"((?:[^"\\]|\\.)*)"|(-?[\d.]{16,}(?:[eE][+-]?\d+)?)`;

const quoted = (value: Sql) => sql`CAST(to_json(${value}) AS VARCHAR)`;
const nodesAt = (json: Sql, path: string) => sql`CAST(json_extract(${json}, ${text(path)}) AS VARCHAR[])`;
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
    return this.decode(this.member(members, name, index), type, failHere);
  }

  encodeRow(values: readonly Operand[]): Sql {
    return this.object(values.map((value, i) => [at(this.columns, i).name, value]));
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

  private decode(json: Sql, type: HiveType, fail: Fail): Sql {
    checkDepth(type);
    const decodeNode = (node: Sql) => {
      const misfit = fail(sql`left(${node}, 80) || ${text(` is not a value of the type ${types.typeName(type)}.`)}`);
      const [fits, value] = this.decodePresent(node, type, misfit, fail);
      return sql`CASE WHEN ${node} IS NULL OR ${node} = 'null' THEN ${nullOf(type)} WHEN ${fits} THEN ${value} ELSE ${misfit} END`;
    };
    // Binding a nested value would add a lambda to every level.
    return types.isPrimitive(type) ? bind(json, decodeNode) : decodeNode(json);
  }

  private decodePresent(node: Sql, type: HiveType, misfit: Sql, fail: Fail): [fits: Sql, value: Sql] {
    const [isObject, isArray] = [sql`starts_with(${node}, '{')`, sql`starts_with(${node}, '[')`];
    switch (type.kind) {
      case 'array':
        return [isArray, mapList(nodesAt(node, '$[*]'), STRING, (item) => this.decode(item, type.element, fail))];
      case 'map': {
        const pair = freshVariable();
        const entry = structValue([
          ['key', this.decode(quoted(sql`${pair}[1]`), type.key, fail)],
          ['value', this.decode(sql`${pair}[2]`, type.value, fail)],
        ]);
        const pairs = sql`list_zip(json_keys(${node}), ${nodesAt(node, '$.*')})`;
        return [isObject, mapOfEntries(sql`list_transform(${pairs}, lambda ${pair}: ${entry})`, type.key)];
      }
      case 'struct': {
        const struct = (members: Sql) =>
          structValue(
            type.fields.map(({ name, type }, i) => [name, this.decode(this.member(members, name, i), type, fail)]),
          );
        return [isObject, bind(this.members(node, type.fields, fail), struct)];
      }
      case 'uniontype':
        throw unsupported('Reading a uniontype from JSON');
      default: {
        const takesAll = type.kind === 'string' && this.isOn('json.stringify.complex.fields', true);
        const spelled = sql`CASE WHEN starts_with(${node}, '"') THEN json_extract_string(${node}, '$') ELSE ${node} END`;
        return [
          takesAll ? sql`true` : sql`NOT (${isObject} OR ${isArray})`,
          bind(spelled, (shared) => this.decodeLeaf(node, shared, type, misfit)),
        ];
      }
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

  private object(members: readonly (readonly [name: string, value: Operand])[]): Sql {
    const parts = members.map(([name, value]) => sql`${text(`${JSON.stringify(name)}:`)} || ${this.encode(value)}`);
    return sql`('{' || concat_ws(',', ${parts}) || '}')`;
  }

  private encode(operand: Operand): Sql {
    checkDepth(operand.type);
    return sql`coalesce(${bind(operand, (value) => this.encodePresent(value))}, 'null')`;
  }

  private encodePresent(value: Operand): Sql {
    const { type } = value;
    switch (type.kind) {
      case 'array':
        return sql`'[' || ${joinTexts(
          mapList(value, type.element, (item) => this.encode(item)),
          ',',
        )} || ']'`;
      case 'map': {
        const entries = mapList(sql`map_entries(${value})`, type, (entry) => {
          const key = quoted(this.leafText(fieldOf(entry, { name: 'key', type: type.key })));
          return sql`${key} || ':' || ${this.encode(fieldOf(entry, { name: 'value', type: type.value }))}`;
        });
        return sql`'{' || ${joinTexts(entries, ',')} || '}'`;
      }
      case 'struct':
        return unlessNull(value, this.object(type.fields.map((field) => [field.name, fieldOf(value, field)])));
      case 'uniontype': {
        const [tag = value, ...members] = storedFields(type).map((field) => fieldOf(value, field));
        const cases = members.map((member, i) => sql`WHEN ${i} THEN ${this.object([[String(i), member]])}`);
        return sql`CASE ${tag} ${join(cases, ' ')} END`;
      }
      default:
        return bind(this.leafText(value), (shown) => {
          if (types.isFloating(type)) return sql`CASE WHEN isfinite(${value}) THEN ${shown} ELSE ${quoted(shown)} END`;
          return types.isNumeric(type) || type.kind === 'boolean' ? shown : quoted(shown);
        });
    }
  }

  private leafText(value: Operand): Sql {
    const { type } = value;
    if (type.kind === 'binary' && !this.rawBinary) return sql`to_base64(${value})`;
    const shown = displayText(value, this.settings);
    return type.kind === 'decimal' && type.scale > 0 ? sql`rtrim(rtrim(${shown}, '0'), '.')` : shown;
  }
}
