import type { Statement } from '../syntax/statements.js';
import { parseExpression } from './expressions.js';
import type { TokenStream } from './token-stream.js';
import { parseType } from './types.js';

export function parseMacroStatement(tokens: TokenStream): Statement | undefined {
  if (tokens.accept('DROP', 'TEMPORARY', 'MACRO')) {
    return { kind: 'drop-macro', ifExists: tokens.accept('IF', 'EXISTS'), name: tokens.name('macro name') };
  }
  if (!tokens.accept('CREATE', 'TEMPORARY', 'MACRO')) return undefined;
  const name = tokens.name('macro name');
  const parameter = () => ({ name: tokens.name('parameter name'), type: parseType(tokens) });
  const parameters = tokens.accept('(', ')') ? [] : tokens.parenthesizedList(parameter);
  return { kind: 'create-macro', name, macro: { parameters, body: parseExpression(tokens) } };
}
