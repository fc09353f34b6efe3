// OpenCSVSerde, as engine expressions.
import { unsupported } from '../../../core/errors.js';
import type { Settings } from '../../../core/settings/settings.js';
import { isPrimitive, STRING, typeName, type Field } from '../../../core/data/types.js';
import { splitCsv, type CsvDialect } from '../../../formats/text/csv.js';
import { unpaddedText } from '../../../functions/duckdb/to-text.js';
import { hostFunction } from '../../../functions/host.js';
import { mapList, sql, text, type Operand, type Sql } from '../../../functions/sql.js';
import { inPattern, type LineSerde } from './line-serde.js';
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
    private readonly settings: Settings,
  ) {}

  /** The engine splits the lines that follow RFC 4180; only those with an escape or a stray quote go to the host. */
  parse(line: Sql): Sql {
    const { dialect } = this;
    const [separator, quote, escape] = [text(dialect.separator), text(dialect.quote), text(dialect.escape)];
    const [s, q, e] = [dialect.separator, dialect.quote, dialect.escape].map(inPattern);
    const field = `(?:${q}(?:[^${q}${e}]|${q}${q})*${q}|[^${s}${q}${e}]*)`;
    const fields = sql`regexp_extract_all(${line} || ${separator}, ${text(`(${field})${s}`)}, 1)`;
    const unquoted = (piece: Sql) =>
      sql`CASE WHEN starts_with(${piece}, ${quote}) THEN replace(${piece}[2:-2], ${quote} || ${quote}, ${quote}) ELSE ${piece} END`;
    return sql`CASE WHEN ${line} = '' THEN []
      WHEN NOT contains(${line}, ${quote}) AND NOT contains(${line}, ${escape}) THEN string_split(${line}, ${separator})
      WHEN regexp_full_match(${line}, ${text(`${field}(?:${s}${field})*`)}) THEN ${mapList(fields, STRING, unquoted)}
      ELSE from_json(${splitInHost(line, separator, quote, escape)}, '["VARCHAR"]') END`;
  }

  column(fields: Sql, { type }: Field, index: number): Sql {
    return fromStoredText(sql`${fields}[${index + 1}]`, type, [], this.settings);
  }

  encodeRow(values: readonly Operand[]): Sql {
    const { separator, quote, escape, quotePrefix } = this.dialect;
    const fields = values.map((value) => {
      if (!isPrimitive(value.type)) throw unsupported(`The type ${typeName(value.type)} with OpenCSVSerde`);
      // Hive doubles only an escape character that the table names, and so loses backslashes.
      const doubled = sql`replace(${unpaddedText(value, this.settings)}, ${text(escape)}, ${text(escape + escape)})`;
      const inner = sql`replace(${doubled}, ${text(quote)}, ${text(quotePrefix + quote)})`;
      return sql`coalesce(${text(quote)} || ${inner} || ${text(quote)}, '')`;
    });
    return sql`concat_ws(${text(separator)}, ${fields})`;
  }
}
