// LazySimpleSerDe as Spark's expressions.
import type { Settings } from '../../core/settings/settings.js';
import type { StorageFormat } from '../../core/data/storage-format.js';
import { STRING, structOf, type Field, type HiveType } from '../../core/data/types.js';
import { classify } from '../../formats/hive-formats.js';
import { UTF8 } from '../../formats/text/charsets.js';
import { RECORD_DELIMITER } from '../../formats/text/record-delimiters.js';
import { delimitersOf, MIN_TIME_BYTES, separatorAt, type Delimiters } from '../../formats/text/delimiters.js';
import { textOptionsOf } from '../../formats/text/text-files.js';
import * as spark from '../../functions/spark/index.js';
import { BASE64 } from '../../functions/spellings.js';
import { sql, typed, unlessNull, type Operand, type Sql } from '../../functions/sql.js';

export class DelimitedSerde {
  private readonly delimiters: Delimiters;

  constructor(
    storage: StorageFormat,
    private readonly settings: Settings,
  ) {
    if (!classify(storage).encoding.endsWith('delimited')) spark.refuse(`The SerDe ${storage.serde}`);
    const { encoding, highDelimiters, recordDelimiter } = textOptionsOf(storage);
    this.delimiters = delimitersOf(storage);
    if (encoding !== UTF8 || highDelimiters !== '') spark.refuse('A text table that is not in UTF-8');
    if (this.delimiters.escape !== undefined) spark.refuse('A text table with ESCAPED BY');
    if (recordDelimiter !== undefined) spark.refuse(`The property ${RECORD_DELIMITER}`);
    if (this.delimiters.timestampFormats.length > 0) spark.refuse('The property timestamp.formats');
  }

  /** The array of the fields of a line, or of a struct. */
  fields(line: Sql, count: number, depth = 0): Sql {
    return this.split(line, depth, this.delimiters.lastColumnTakesRest ? count : -1);
  }

  /** The value that a piece stands for. `depth` is that of the separators inside it. */
  decode(piece: Sql, type: HiveType, depth = 1): Sql {
    return spark.bind(typed(sql`nullif(${piece}, ${spark.text(this.delimiters.nullText)})`, STRING), (raw) => {
      const items = () => sql`CASE WHEN ${raw} = '' THEN array() ELSE ${this.split(raw, depth)} END`;
      switch (type.kind) {
        case 'array':
          return spark.mapList(items(), STRING, (item) => this.decode(item, type.element, depth + 1));
        case 'map':
          return this.decodeMap(items(), type.key, type.value, depth + 1);
        case 'struct': {
          const fields = type.fields.map((field, i) =>
            this.decode(sql`${this.fields(raw, type.fields.length, depth)}[${i}]`, field.type, depth + 1),
          );
          return unlessNull(raw, spark.structValue(type, fields));
        }
        default:
          return this.decodePrimitive(raw, type);
      }
    });
  }

  /** One line for a row. */
  encodeRow(values: readonly Operand[]): Sql {
    return this.joined(
      values.map((value) => this.encode(value, 1)),
      0,
    );
  }

  private split(whole: Sql, depth: number, limit = -1): Sql {
    // Java splits at one character, escaped or not, without its regular expressions.
    const pattern = separatorAt(this.delimiters, depth).replace(/[.$|()[\]{}^?*+\\]/g, '\\$&');
    return sql`split(${whole}, ${spark.text(pattern)}, ${limit})`;
  }

  private decodePrimitive(raw: Sql, type: HiveType): Sql {
    const { base64 } = this.delimiters;
    const extendedBooleans =
      this.delimiters.extendedBooleans || this.settings.flag('hive.lazysimple.extended_boolean_literal');
    if (type.kind === 'boolean') {
      const [yes, no] = extendedBooleans
        ? [sql`'true', 't', '1'`, sql`'false', 'f', '0'`]
        : [sql`'true'`, sql`'false'`];
      return sql`CASE WHEN lower(${raw}) IN (${yes}) THEN true WHEN lower(${raw}) IN (${no}) THEN false END`;
    }
    if (type.kind === 'uniontype') return spark.nullOf(type);
    if (type.kind === 'date')
      return sql`CASE WHEN octet_length(${raw}) >= ${MIN_TIME_BYTES} THEN ${spark.lowerStoredText(raw, type, this.settings)} END`;
    if (type.kind !== 'binary' || !base64) return spark.lowerStoredText(raw, type, this.settings);
    return sql`CASE WHEN ${spark.matches(raw, BASE64)} THEN unbase64(replace(${raw}, '='))
      ELSE CAST(${raw} AS BINARY) END`;
  }

  /** An entry with a NULL key is dropped, and the first of equal keys wins. */
  private decodeMap(items: Sql, key: HiveType, value: HiveType, depth: number): Sql {
    const decoded = spark.mapList(items, STRING, (item) => {
      const part = (i: number, type: HiveType) =>
        this.decode(sql`${this.split(item, depth, 2)}[${i}]`, type, depth + 1);
      return sql`named_struct('key', ${part(0, key)}, 'value', ${part(1, value)})`;
    });
    return spark.bind(decoded, (entries) => {
      const isFirst = (entry: Sql, i: Sql) => sql`array_position((${entries}).key, ${entry}.key) = ${i} + 1`;
      return sql`map_from_entries(${spark.filterList(entries, isFirst)})`;
    });
  }

  private joined(pieces: readonly Sql[], depth: number): Sql {
    return sql`concat_ws(${spark.text(separatorAt(this.delimiters, depth))}, ${pieces})`;
  }

  private encode(operand: Operand, depth: number): Sql {
    const present = spark.bind(operand, (value) => this.encodePresent(value, depth));
    return sql`coalesce(${present}, ${spark.text(this.delimiters.nullText)})`;
  }

  private encodePresent(value: Operand, depth: number): Sql {
    const { type } = value;
    const parts = (whole: Sql, fields: readonly Field[], level: number) =>
      this.joined(
        fields.map((field) => this.encode(spark.fieldOf(whole, field), level + 1)),
        level,
      );
    const listed = (list: Sql) => unlessNull(value, this.joined([list], depth));
    switch (type.kind) {
      case 'array':
        return listed(spark.mapList(value, type.element, (item) => this.encode(item, depth + 1)));
      case 'map': {
        const fields = (['key', 'value'] as const).map((name) => ({ name, type: type[name] }));
        return listed(
          spark.mapList(sql`map_entries(${value})`, structOf(fields), (entry) => parts(entry, fields, depth + 1)),
        );
      }
      case 'struct':
        return unlessNull(value, parts(value, type.fields, depth));
      default:
        return type.kind === 'binary' && this.delimiters.base64
          ? sql`replace(base64(${value}), '=')`
          : spark.displayText(value, this.settings);
    }
  }
}
