// JsonSerDe, as engine expressions. A node is the JSON text of a value, without white space.
import { unsupported } from '../../../core/errors.js';
import type { Settings } from '../../../core/settings/settings.js';
import * as types from '../../../core/data/types.js';
import type { Field, HiveType } from '../../../core/data/types.js';
import { timestampFormatsOf } from '../../../formats/text/delimiters.js';
import { firstJsonObject, withJavaDoubles } from '../../../formats/text/json.js';
import type { SimpleKind } from '../../../formats/text/json-members.js';
import { lowerCast } from '../../../functions/duckdb/cast.js';
import { rebuiltStruct } from '../../../functions/duckdb/conversions.js';
import { wrapTo } from '../../../functions/duckdb/integers.js';
import { instantOf, makeTimestamp, microsOf, nanosOf } from '../../../functions/duckdb/timestamps.js';
import { jsonLikeText, unpaddedText, type JsonSpelling } from '../../../functions/duckdb/to-text.js';
import { engineType, nullOf, structValue } from '../../../functions/duckdb/types.js';
import { eachOf, leaf, level, lowerWalk, part, type Walk } from '../../../functions/duckdb/walk.js';
import { hostFunction } from '../../../functions/host.js';
import { bind, mapList, sql, text, typed, type Operand, type Sql } from '../../../functions/sql.js';
import { at } from '../../../core/lists.js';
import type { CellSerde, Fail, LineSerde } from './line-serde.js';
import { mapOfPairs } from './maps.js';
import { fromBase64, fromStoredText } from './primitives.js';

const { STRING } = types;
const DIGITS_IN_A_DOUBLE = 15;
const STRING_OR_LONG_NUMBER = String.raw`"((?:[^"\\]|\\.)*)"|(-?[\d.]{16,}(?:[eE][+-]?\d+)?)`;
/** Starts a string that stands for a long number. Its first character is one that Unicode keeps out of text. */
const NUMBER_MARK = '\uFDD0#';
/** Found in every number that Java writes with an exponent and the engine may not. */
const MAY_HAVE_EXPONENT = String.raw`[:,\[]-?(?:\d{8,}\.|0\.000|[\d.]+[eE])`;

const firstObject = hostFunction({
  name: 'first_json_object',
  takes: ['text'],
  returns: 'text',
  run: (line) => firstJsonObject(line) ?? null,
});
const respelled = hostFunction({ name: 'java_doubles', takes: ['text'], returns: 'text', run: withJavaDoubles });

const quoted = (value: Sql) => sql`CAST(to_json(${value}) AS VARCHAR)`;
const nodesAt = (json: Sql, path: string) => sql`CAST(json_extract(${json}, ${text(path)}) AS VARCHAR[])`;
const isObject = (node: Sql) => sql`starts_with(${node}, '{')`;
const isArray = (node: Sql) => sql`starts_with(${node}, '[')`;
const isWideDecimal = (type: HiveType) => type.kind === 'decimal' && type.precision > DIGITS_IN_A_DOUBLE;

/** The engine reads a fraction as a double, so the longer numbers pass through it as marked strings. */
const withNumbersMarked = (json: Sql) =>
  sql`replace(regexp_replace(${json}, ${text(STRING_OR_LONG_NUMBER)}, ${text(`"\\1${NUMBER_MARK}\\2"`)}, 'g'), ${text(`${NUMBER_MARK}"`)}, '"')`;
const withNumbersUnmarked = (node: Sql) => sql`CASE WHEN contains(${node}, ${text(NUMBER_MARK)})
  THEN regexp_replace(${node}, ${text(`"${NUMBER_MARK}([^"]*)"`)}, '\1', 'g') ELSE ${node} END`;

function simpleKindOf(type: HiveType): SimpleKind | undefined {
  if (type.kind === 'array')
    return types.isText(type.element) ? 'strings' : types.isInteger(type.element) ? 'integers' : undefined;
  if (types.isInteger(type)) return 'integer';
  if (types.isNumeric(type)) return 'number';
  if (type.kind === 'boolean') return 'boolean';
  return types.isText(type) || types.isTemporal(type) ? 'string' : undefined;
}

const inColumn =
  (name: string, fail: Fail): Fail =>
  (problem) =>
    fail(sql`${text(`In the column ${name}, `)} || ${problem}`);

const misfitOf = (node: Sql, type: HiveType, fail: Fail) =>
  fail(sql`left(${node}, 80) || ${text(` is not a value of the type ${types.typeName(type)}.`)}`);

export class JsonSerde implements LineSerde {
  private readonly rawBinary: boolean;
  private readonly marksNumbers: boolean;

  constructor(
    private readonly properties: ReadonlyMap<string, string>,
    private readonly columns: readonly Field[],
    private readonly settings: Settings,
  ) {
    this.rawBinary = properties.get('json.binary.format')?.toLowerCase() === 'rawstring';
    this.marksNumbers = columns.some(({ type }) => types.containsType(type, isWideDecimal));
  }

  get cells(): CellSerde {
    const columns = this.columns.map(({ name, type }) => ({ name, simple: simpleKindOf(type) }));
    return {
      splitting: { kind: 'json', columns, allowsOtherKeys: this.isOn('text.ignore.extra.fields', true) },
      numbersOf: (index) => [2 * index, 2 * index + 1],
      column: ([simple, json], { name, type }, fail) => {
        const decoding = this.decoding(type, inColumn(name, fail));
        const other = json ? lowerWalk(this.nodeOf(json), decoding) : nullOf(type);
        if (!simple) return other;
        return sql`CASE WHEN ${simple} IS NULL THEN ${other} ELSE ${this.decodeSimple(simple, type, inColumn(name, fail))} END`;
      },
    };
  }

  parse(line: Sql, fail: Fail): Sql {
    const empty = this.isOn('text.null.empty.line', false)
      ? sql`NULL`
      : fail(text("It has an empty line. Set 'text.null.empty.line'='true' to read that as a row of NULLs."));
    const broken = fail(sql`'A line is not one whole JSON object: ' || left(${line}, 80)`);
    const untidy = bind(
      firstObject(line),
      (first) => sql`CASE WHEN json_valid(${first}) THEN ${first} ELSE ${broken} END`,
    );
    const object = sql`CASE WHEN ${line} = '' THEN ${empty}
      WHEN starts_with(ltrim(${line}, ${text(' \t')}), '{') AND json_valid(${line}) THEN ${line} ELSE ${untidy} END`;
    return this.members(this.marksNumbers ? withNumbersMarked(object) : object, this.columns, fail);
  }

  column(members: Sql, { name, type }: Field, _index: number, fail: Fail): Sql {
    return lowerWalk(this.member(members, name), this.decoding(type, inColumn(name, fail)));
  }

  encodeRow(values: readonly Operand[]): Sql {
    const spelling: JsonSpelling = {
      primitive: (value) => sql`coalesce(${this.encodePrimitive(value)}, 'null')`,
      key: (type) => leaf(type, (key) => quoted(this.leafText(key))),
      fieldName: ({ name }) => JSON.stringify(name),
      tag: (tag) => `"${tag}"`,
    };
    const members = values.map((value, i) => {
      const name = text(`${i > 0 ? ',' : '{'}${spelling.fieldName(at(this.columns, i))}:`);
      return sql`${name}, ${lowerWalk(value, jsonLikeText(value.type, spelling))}`;
    });
    return sql`concat(${members}, '}')`;
  }

  private isOn(key: string, usually: boolean): boolean {
    return (this.properties.get(key)?.toLowerCase() ?? String(usually)) === 'true';
  }

  /** The fields that an object's keys name, and its nodes. Both are last first, since the last of equal keys wins. */
  private members(json: Sql, fields: readonly Field[], fail: Fail): Sql {
    const known = fields.map(({ name }) => text(name.toLowerCase()));
    const byPosition = (key: Sql) =>
      sql`[${known}][TRY_CAST(regexp_extract(${key}, '^_col(\d+)$', 1) AS UINTEGER) + 1::BIGINT]`;
    const nameOf = (key: Sql) => sql`CASE WHEN starts_with(${key}, '_col') AND ${key} NOT IN (${known})
      THEN coalesce(${byPosition(key)}, lower(${key})) ELSE lower(${key}) END`;
    const unknown = (key: Sql) => fail(sql`'Field found in JSON does not match table definition: ' || ${key}`);
    const keyOf = (key: Sql) =>
      this.isOn('text.ignore.extra.fields', true)
        ? nameOf(key)
        : sql`CASE WHEN ${nameOf(key)} IN (${known}) THEN ${nameOf(key)} ELSE ${unknown(key)} END`;
    return bind(json, (object) =>
      structValue([
        ['keys', sql`list_reverse(${mapList(sql`json_keys(${object})`, STRING, keyOf)})`],
        ['nodes', sql`list_reverse(${nodesAt(object, '$.*')})`],
      ]),
    );
  }

  /** A value's JSON in the engine's spelling, as `members` gives it. */
  private nodeOf(json: Sql): Sql {
    return sql`CAST(json_extract(${this.marksNumbers ? withNumbersMarked(json) : json}, '$') AS VARCHAR)`;
  }

  /** As `decodeLeaf`, for a value of the type's simple kind. */
  private decodeSimple(spelled: Sql, type: HiveType, fail: Fail): Sql {
    if (type.kind === 'array') {
      const items = sql`json_extract_string(${spelled}, '$[*]')`;
      return mapList(items, STRING, (item) => this.decodeSimple(item, type.element, fail));
    }
    if (type.kind === 'boolean') return sql`(${spelled} = 'true')`;
    if (types.isText(type)) return fromStoredText(spelled, type, [], this.settings);
    if (types.isInteger(type) || types.isFloating(type)) {
      const via = types.isInteger(type) ? types.BIGINT : types.DOUBLE;
      return lowerCast(typed(sql`CAST(${spelled} AS ${engineType(via)})`, via), type, this.settings);
    }
    return this.decodeLeaf(quoted(spelled), spelled, type, misfitOf(quoted(spelled), type, fail));
  }

  private member(members: Sql, name: string): Sql {
    return sql`struct_extract(${members}, 'nodes')[list_position(struct_extract(${members}, 'keys'), ${text(name.toLowerCase())})]`;
  }

  private decoding(type: HiveType, fail: Fail): Walk {
    const within = (child: HiveType) => this.decoding(child, fail);
    const misfit = (node: Sql) => misfitOf(node, type, fail);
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
        return mapOfPairs(pairs, key, value, type.key, 'last');
      }
      case 'struct':
        return rebuiltStruct(
          type.fields.map(({ name, type }) => [name, part((members) => this.member(members, name), within(type))]),
          (node) => checked(node, isObject(node), this.members(node, type.fields, fail)),
        );
      case 'uniontype':
        throw unsupported('Reading a uniontype from JSON');
      default: {
        const decode = (node: Sql) => {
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
        return this.marksNumbers ? (node) => bind(withNumbersUnmarked(node), decode) : decode;
      }
    }
  }

  /** Jackson's conversions, in which text that is no number is 0. */
  private decodeLeaf(node: Sql, spelled: Sql, type: HiveType, misfit: Sql): Sql {
    const read = (as: HiveType) => fromStoredText(spelled, as, timestampFormatsOf(this.properties), this.settings);
    const convert = (value: Sql, from: HiveType) => lowerCast(typed(value, from), type, this.settings);
    const otherwise = sql`CAST(${node} = 'true' AS INTEGER)`;
    const isString = sql`starts_with(${node}, '"')`;
    if (types.isInteger(type)) {
      // Out of range, a whole number keeps its low bits, the text of one is 0, and a fraction is the nearest bound.
      const via = type.kind === 'bigint' ? type : types.INT;
      const whole = sql`TRY_CAST(${spelled} AS ${engineType(via)})`;
      const other = sql`CASE WHEN NOT regexp_full_match(${spelled}, '\s*[+-]?\d+\s*')
        THEN ${lowerCast(typed(read(types.DOUBLE), types.DOUBLE), via, this.settings)}
        WHEN ${isString} THEN ${whole} ELSE ${wrapTo(sql`TRY_CAST(${node} AS HUGEINT)`, 'bigint')} END`;
      const number = sql`CASE WHEN CAST(${whole} AS VARCHAR) = ${spelled} THEN ${whole} ELSE coalesce(${other}, ${otherwise}) END`;
      return convert(number, types.BIGINT);
    }
    if (types.isFloating(type)) return convert(sql`coalesce(${read(types.DOUBLE)}, ${otherwise})`, types.DOUBLE);
    if (type.kind === 'timestamptz') {
      // Hive takes a clock with no zone for UTC's here, and not for the session's.
      const inUtc = bind(typed(read(types.TIMESTAMP), types.TIMESTAMP), (clock) =>
        makeTimestamp(instantOf(microsOf(clock), 'UTC'), nanosOf(clock), type),
      );
      return sql`coalesce(${inUtc}, ${read(type)}, ${misfit})`;
    }
    if (type.kind === 'date') return sql`coalesce(${read(type)}, ${misfit})`;
    if (type.kind === 'boolean') return sql`(trim(${spelled}) = 'true' OR regexp_full_match(${node}, '-?[1-9]\d*'))`;
    if (type.kind === 'binary' && !this.rawBinary) {
      const digits = sql`translate(${spelled}, ${text('-_ \t\r\n')}, '+/')`;
      return sql`CASE WHEN ${isString} THEN coalesce(${fromBase64(digits)}, ${misfit}) END`;
    }
    if (!types.isText(type)) return read(type);
    const isFraction = sql`regexp_matches(${node}, '^-?\d+[.eE]')`;
    return sql`CASE WHEN ${isString} THEN ${read(type)} WHEN ${isFraction} THEN ${convert(read(types.DOUBLE), types.DOUBLE)}
      WHEN regexp_matches(${node}, ${text(MAY_HAVE_EXPONENT)}) THEN ${respelled(node)} ELSE ${read(type)} END`;
  }

  private encodePrimitive(value: Operand): Sql {
    const { type } = value;
    return bind(this.leafText(value), (shown) => {
      if (types.isFloating(type)) return sql`CASE WHEN isfinite(${value}) THEN ${shown} ELSE ${quoted(shown)} END`;
      if (types.isTemporal(type)) return sql`'"' || ${shown} || '"'`;
      return types.isNumeric(type) || type.kind === 'boolean' ? shown : quoted(shown);
    });
  }

  private leafText(value: Operand): Sql {
    return value.type.kind === 'binary' && !this.rawBinary
      ? sql`to_base64(${value})`
      : unpaddedText(value, this.settings);
  }
}
