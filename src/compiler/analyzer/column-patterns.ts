import { invalid, messageOf, type Position } from '../../core/errors.js';
import { Matcher } from '../../functions/families/text/regex/matcher.js';
import { parseRegex } from '../../functions/families/text/regex/parse.js';
import type { Expression } from '../syntax/query.js';
import { columnNamedBy, type Place } from './expressions.js';
import type { ScopeColumn } from './scope.js';

/** A view means what it did when it was made, whatever the session's setting: a name there that is no column's was a pattern. */
export function isColumnPattern(node: Expression & { kind: 'name' | 'dot' }, { scope, analysis }: Place): boolean {
  if (/^\w+$/.test(node.name)) return false;
  if (!analysis.isInView)
    return analysis.environment.settings.text('hive.support.quoted.identifiers').toLowerCase() === 'none';
  if (node.kind === 'name')
    return scope.candidates(undefined, node.name).length === 0 && !scope.outer?.find(undefined, node.name, node.at);
  const { base } = node;
  return base.kind === 'name' && !scope.find(undefined, base.name, node.at) && !columnNamedBy(node, scope);
}

/** The columns whose whole name a Java regular expression matches. */
export function matchingColumns(columns: readonly ScopeColumn[], pattern: string, at: Position): ScopeColumn[] {
  try {
    const regex = parseRegex(`(?i)^(?:${pattern})$`);
    return columns.filter(({ name }) => new Matcher(regex, name).find());
  } catch (error) {
    throw invalid(`Invalid column pattern '${pattern}': ${messageOf(error)}`, at);
  }
}
