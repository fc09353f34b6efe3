// PREPARE and EXECUTE. The query is kept as text and compiled for each use, so it sees its tables as they are then.
import { parseQueryText } from '../../compiler/parser/parse.js';
import { nodesIn } from '../../compiler/syntax/query.js';
import type { StatementOf } from '../../compiler/syntax/statements.js';
import { invalid } from '../../core/errors.js';
import { sumOf } from '../../core/lists.js';
import { action, type Command, type StatementContext } from '../command.js';
import { query } from './query.js';

// The blanks keep `1-?` from becoming a comment.
const bound = (pieces: readonly string[], values: readonly string[]) =>
  parseQueryText(pieces.map((piece, i) => (i > 0 ? ` (${values[i - 1] ?? 'NULL'}) ` : '') + piece).join(''));

export function prepare({ name, pieces }: StatementOf<'prepare'>, { session, database }: StatementContext): Command {
  // Only the syntax can be checked: the types depend on the values.
  bound(pieces, []);
  return action(() => session.original.prepare(name, { pieces, database }));
}

export function execute({ name, values }: StatementOf<'execute'>, context: StatementContext): Promise<Command> {
  const prepared = context.session.preparedQueries.get(name);
  if (!prepared) throw invalid(`No query is prepared under the name ${name}`);
  const { pieces, database } = prepared;
  if (values.length !== pieces.length - 1)
    throw invalid(`${name} has ${pieces.length - 1} parameter markers (?), but ${values.length} values were given`);
  const variable = values.find(({ expr }) => nodesIn(expr, ['name', 'star', 'subquery']).length > 0);
  if (variable) throw invalid('EXECUTE takes constants', variable.expr.at);
  context.workload.add(
    'character in one step',
    sumOf(pieces, ({ length }) => length),
  );
  const texts = values.map(({ text }) => text);
  return query(bound(pieces, texts), { ...context, database });
}
