// RegexSerDe, as engine expressions.
import { invalid, messageOf, unsupported } from '../../../core/errors.js';
import type { Settings } from '../../../core/settings/settings.js';
import { isInteger, type Field } from '../../../core/data/types.js';
import { hostGroups, regexOf } from '../../../functions/families/text/regex/in-host.js';
import { toRe2 } from '../../../functions/families/text/regex/re2.js';
import type { Regex } from '../../../functions/families/text/regex/syntax.js';
import { bind, sql, text, type Sql } from '../../../functions/sql.js';
import type { LineSerde } from './line-serde.js';
import { fromStoredText } from './primitives.js';

const groupNames = ({ groupCount }: Regex) => Array.from({ length: groupCount }, (_, i) => `g${i}`);

function wholeLinePattern(properties: ReadonlyMap<string, string>): Regex {
  const source = properties.get('input.regex');
  if (source === undefined) throw invalid('This table does not have serde property "input.regex"!');
  const flags = properties.get('input.regex.case.insensitive')?.toLowerCase() === 'true' ? 'si' : 's';
  try {
    // Alone first, so that its brackets cannot pair with those put around it.
    regexOf(source);
    return regexOf(String.raw`\A(?${flags}:${source})\z`);
  } catch (error) {
    throw invalid(`input.regex is not a valid pattern: ${messageOf(error)}`);
  }
}

export class RegexSerde implements LineSerde {
  private readonly regex: Regex;

  constructor(
    properties: ReadonlyMap<string, string>,
    columnCount: number,
    private readonly settings: Settings,
  ) {
    this.regex = wholeLinePattern(properties);
    const { groupCount } = this.regex;
    if (groupCount !== columnCount) {
      throw invalid(
        `Number of matching groups doesn't match the number of columns: input.regex has ${groupCount}, the table ${columnCount}`,
      );
    }
  }

  /** A struct of the groups; NULL for a line that doesn't match. */
  parse(line: Sql): Sql {
    const names = groupNames(this.regex);
    const shape = JSON.stringify(Object.fromEntries(names.map((name) => [name, 'VARCHAR'])));
    const host = sql`from_json(${hostGroups(line, text(this.regex.source))}, ${text(shape)})`;
    const re2 = toRe2(this.regex);
    if (!re2) return host;
    // Unlike `regexp_extract`, this tells a group that took no part from an empty one.
    const native = sql`regexp_extract_all(${line}, ${text(re2.pattern)}, [${names.map(text)}])[1]`;
    if (re2.exceptions === undefined) return native;
    return sql`CASE WHEN regexp_matches(${line}, ${text(re2.exceptions)}) THEN ${host} ELSE ${native} END`;
  }

  column(groups: Sql, { type }: Field, index: number): Sql {
    return bind(sql`struct_extract(${groups}, ${text(`g${index}`)})`, (group) => {
      if (type.kind === 'boolean')
        return sql`CASE WHEN ${groups} IS NOT NULL THEN coalesce(lower(${group}) = 'true', false) END`;
      const value = fromStoredText(group, type, [], this.settings);
      return isInteger(type) ? sql`CASE WHEN regexp_full_match(${group}, '[+-]?\d+') THEN ${value} END` : value;
    });
  }

  encodeRow(): Sql {
    throw unsupported('Writing through RegexSerDe', 'Use LOAD DATA.');
  }
}
