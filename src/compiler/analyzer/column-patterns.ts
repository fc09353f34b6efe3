import { invalid, messageOf, type Position } from '../../core/errors.js';
import { Matcher } from '../../functions/families/text/regex/matcher.js';
import { parseRegex } from '../../functions/families/text/regex/parse.js';
import type { ScopeColumn } from './scope.js';

/** The columns whose whole name a Java regular expression matches. */
export function matchingColumns(columns: readonly ScopeColumn[], pattern: string, at: Position): ScopeColumn[] {
  try {
    const regex = parseRegex(`(?i)^(?:${pattern})$`);
    return columns.filter(({ name }) => new Matcher(regex, name).find());
  } catch (error) {
    throw invalid(`Invalid column pattern '${pattern}': ${messageOf(error)}`, at);
  }
}
