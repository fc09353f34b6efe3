// OpenCSVSerde, as engine expressions.
import { unsupported } from '../../../core/errors.js';
import type { Settings } from '../../../core/settings/settings.js';
import { isPrimitive, STRING, typeName, type Field } from '../../../core/data/types.js';
import { isAscii } from '../../../formats/text/cells.js';
import { NO_CHARACTER, splitCsv, type CsvDialect } from '../../../formats/text/csv.js';
import { unpaddedText } from '../../../functions/duckdb/to-text.js';
import { hostFunction } from '../../../functions/host.js';
import { bind, join, mapList, sql, text, type Operand, type Sql } from '../../../functions/sql.js';
import { cellPerColumn, inPattern, type CellSerde, type LineSerde } from './line-serde.js';
import { fromStoredText } from './primitives.js';

const splitInHost = hostFunction({
  name: 'split_csv',
  takes: ['text', 'text', 'text', 'text'],
  returns: 'text',
  run: (line, separator, quote, escape) => JSON.stringify(splitCsv(line, { separator, quote, escape })),
});

export class CsvSerde implements LineSerde {
  constructor(
    private readonly dialect: CsvDialect,
    private readonly columnCount: number,
    private readonly settings: Settings,
  ) {}

  get cells(): CellSerde | undefined {
    const { separator, quote, escape } = this.dialect;
    if (new Set([separator, quote, escape].filter(isAscii)).size < 3) return undefined;
    return cellPerColumn({ kind: 'csv', separator, quote, escape, fieldCount: this.columnCount }, (cell, type) =>
      fromStoredText(cell, type, [], this.settings),
    );
  }

  /** The engine splits the lines that follow RFC 4180; only those with an escape or a stray quote go to the host. */
  parse(line: Sql): Sql {
    const { dialect } = this;
    const [separator, quote, escape] = [text(dialect.separator), text(dialect.quote), text(dialect.escape)];
    const [s, q, e] = [dialect.separator, dialect.quote, dialect.escape].map(inPattern);
    const field = `(?:${q}(?:[^${q}${e}]|${q}${q})*${q}|[^${s}${q}${e}]*)`;
    const fields = sql`regexp_extract_all(${line} || ${separator}, ${text(`(${field})${s}`)}, 1)`;
    const unquoted = (piece: Sql) =>
      sql`CASE WHEN starts_with(${piece}, ${quote}) THEN replace(${piece}[2:-2], ${quote} || ${quote}, ${quote}) ELSE ${piece} END`;
    const areDistinct = new Set([s, q, e]).size === 3;
    const isRegular = areDistinct ? sql`regexp_full_match(${line}, ${text(`${field}(?:${s}${field})*`)})` : sql`false`;
    return sql`CASE WHEN ${line} = '' THEN []
      WHEN NOT contains(${line}, ${quote}) AND NOT contains(${line}, ${escape}) THEN string_split(${line}, ${separator})
      WHEN ${isRegular} THEN ${mapList(fields, STRING, unquoted)}
      ELSE from_json(${splitInHost(line, separator, quote, escape)}, '["VARCHAR"]') END`;
  }

  column(fields: Sql, { type }: Field, index: number): Sql {
    return fromStoredText(sql`${fields}[${index + 1}]`, type, [], this.settings);
  }

  encodeRow(values: readonly Operand[]): Sql {
    const fields = values.map((value) => {
      if (!isPrimitive(value.type)) throw unsupported(`The type ${typeName(value.type)} with OpenCSVSerde`);
      return sql`coalesce(${this.encode(unpaddedText(value, this.settings))}, '')`;
    });
    return sql`concat_ws(${text(this.dialect.separator)}, ${fields})`;
  }

  private encode(shown: Sql): Sql {
    const { separator, quote, escape, quotePrefix } = this.dialect;
    if (quote === escape) return shown;
    const enclosed = (inner: Sql) => sql`concat(${text(quote)}, ${inner}, ${text(quote)})`;
    const escaped = (plain: Sql) => {
      // Hive doubles only an escape character that the table names, and so loses backslashes.
      const doubled = sql`replace(${plain}, ${text(escape)}, ${text(escape + escape)})`;
      return enclosed(sql`replace(${doubled}, ${text(quote)}, ${text(quotePrefix + quote)})`);
    };
    // Without a quote, Hive's reader still takes NUL for one, so that saves the fields that would not survive bare.
    const isBare = quote === NO_CHARACTER;
    const special = isBare ? [separator, quote, escape] : [quote, escape];
    return bind(shown, (plain) => {
      const hasSpecial = join(
        special.map((character) => sql`contains(${plain}, ${text(character)})`),
        ' OR ',
      );
      return sql`CASE WHEN ${hasSpecial} THEN ${escaped(plain)} WHEN ${plain} IS NOT NULL THEN ${isBare ? plain : enclosed(plain)} END`;
    });
  }
}
