// DELETE, UPDATE and MERGE.
import type { ColumnAssignment, RowAction, RowChangeStatement } from '../../syntax/iceberg-statements.js';
import type { TableReference } from '../../syntax/query.js';
import { parseExpression } from '../expressions.js';
import { parseAlias, parseFrom } from '../relations.js';
import type { TokenStream } from '../token-stream.js';

function parseTarget(tokens: TokenStream): TableReference {
  const table = tokens.qualifiedName();
  return { kind: 'table', at: table.at, table, alias: parseAlias(tokens) };
}

function parseAssignments(tokens: TokenStream): ColumnAssignment[] {
  tokens.expect('SET');
  return tokens.list(() => {
    const at = tokens.position;
    const column = tokens.name('column name');
    tokens.expectOneOf('=', '==');
    return { at, column, value: parseExpression(tokens) };
  });
}

function parseWhen(tokens: TokenStream): RowAction {
  const at = tokens.position;
  tokens.expect('WHEN');
  const isMatched = !tokens.accept('NOT');
  tokens.expect('MATCHED');
  const condition = tokens.accept('AND') ? parseExpression(tokens) : undefined;
  tokens.expect('THEN');
  if (isMatched) {
    if (tokens.expectOneOf('UPDATE', 'DELETE') === 'DELETE') return { kind: 'delete', at, condition };
    return { kind: 'update', at, condition, assignments: parseAssignments(tokens) };
  }
  tokens.expect('INSERT');
  const columns = tokens.optionalNames();
  tokens.expect('VALUES');
  return { kind: 'insert', at, condition, columns, values: tokens.parenthesizedList(() => parseExpression(tokens)) };
}

export function parseRowChange(tokens: TokenStream): RowChangeStatement | undefined {
  const [kind, at] = ['change-rows', tokens.position] as const;
  const where = () => (tokens.accept('WHERE') ? parseExpression(tokens) : undefined);
  if (tokens.accept('DELETE', 'FROM')) {
    return {
      kind,
      operation: 'delete',
      target: parseTarget(tokens),
      condition: where(),
      actions: [{ kind: 'delete', at }],
    };
  }
  if (tokens.accept('UPDATE')) {
    const [target, assignments] = [parseTarget(tokens), parseAssignments(tokens)];
    return { kind, operation: 'update', target, condition: where(), actions: [{ kind: 'update', at, assignments }] };
  }
  if (!tokens.accept('MERGE', 'INTO')) return undefined;
  const target = parseTarget(tokens);
  tokens.expect('USING');
  const source = parseFrom(tokens);
  tokens.expect('ON');
  const condition = parseExpression(tokens);
  const actions = [parseWhen(tokens)];
  while (tokens.sees('WHEN')) actions.push(parseWhen(tokens));
  return { kind, operation: 'merge', target, source, condition, actions };
}
