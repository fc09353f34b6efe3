import { analyzeCondition } from '../../../compiler/analyzer/expressions.js';
import { scanOf } from '../../../compiler/analyzer/relations.js';
import { Scope } from '../../../compiler/analyzer/scope.js';
import { parseExpressionText } from '../../../compiler/parser/parse.js';
import { TokenStream } from '../../../compiler/parser/token-stream.js';
import type { CallStatement } from '../../../compiler/syntax/call-statement.js';
import { ErrorCode, invalid, semanticError, unsupported } from '../../../core/errors.js';
import { fullName } from '../../../core/names.js';
import type { Predicate } from '../../../core/filters/predicate.js';
import { STRING } from '../../../core/data/types.js';
import { locationOf } from '../../../fs/location.js';
import type { Table } from '../../../spi/catalog.js';
import type { Arguments, ParameterKind, Procedure } from '../../../spi/procedures.js';
import { beginAnalysis, evaluateConstant } from '../../analysis/analysis.js';
import { listing, type Command, type StatementContext } from '../../command.js';
import { openTable, requireTable } from '../../analysis/lookup.js';
import { planRunner } from '../../execution/plan-runner.js';
import { predicateOf } from '../versioned/predicates.js';

interface Given {
  readonly name: string;
  readonly kind: ParameterKind;
  readonly text: string;
}

const FORMS: Partial<Record<ParameterKind, readonly [RegExp, string]>> = {
  int: [/^\d{1,9}$/, 'a whole number that is not negative'],
  boolean: [/^(true|false)$/i, 'true or false'],
};

async function bind({ args }: CallStatement, procedure: Procedure, context: StatementContext): Promise<Given[]> {
  const parameters = Object.entries(procedure.parameters);
  const given: Given[] = [];
  for (const [i, { name: label, value }] of args.entries()) {
    const refuse = (problem: string) => semanticError(ErrorCode.wrongArguments, problem, value.at);
    if (label === undefined && args[i - 1]?.name !== undefined)
      throw refuse('An argument without a name cannot follow one with a name');
    const parameter = label === undefined ? parameters[i] : parameters.find(([name]) => name === label);
    if (!parameter) {
      const known = parameters.map(([name]) => name).join(', ');
      throw refuse(`${procedure.name} has no parameter ${label ?? i + 1}. It takes ${known}.`);
    }
    const [name, kind] = parameter;
    if (given.some((other) => other.name === name)) throw refuse(`The parameter ${name} is given twice`);
    const text = await evaluateConstant(value, STRING, context);
    if (typeof text !== 'string') continue;
    const [form, expected] = FORMS[kind] ?? [];
    if (form && !form.test(text)) throw refuse(`The parameter ${name} must be ${expected}, not '${text}'`);
    given.push({ name, kind, text });
  }
  return given;
}

async function targetOf(given: readonly Given[], { name }: CallStatement, context: StatementContext): Promise<Table> {
  const [target, other] = given.filter(({ kind }) => kind === 'table' || kind === 'location');
  if (!target || other) throw semanticError(ErrorCode.wrongArguments, `${name} needs exactly one table`);
  if (target.kind === 'location') {
    const [table] = await context.catalog.tablesAt(locationOf(context.guard.readable(target.text)));
    if (table) return table;
    throw semanticError(ErrorCode.tableNotFound, `No table has the location ${target.text}`);
  }
  const tokens = new TokenStream(target.text);
  const qualified = tokens.qualifiedName();
  tokens.expectEnd();
  return requireTable(qualified, name, context);
}

async function conditionOf(text: string, table: Table, context: StatementContext): Promise<Predicate> {
  const node = parseExpressionText(text);
  const analysis = await beginAnalysis(node, context);
  const { plan: input, columns } = scanOf(await openTable(table, context), table.name, analysis);
  const condition = analyzeCondition(node, { analysis, scope: new Scope(columns) });
  const { predicate, exact } = await predicateOf({ kind: 'filter', input, condition }, context);
  if (!exact) throw unsupported(`The condition '${text}'`, 'Compare columns with constants.');
  return predicate;
}

async function argumentsOf(given: readonly Given[], table: Table, context: StatementContext): Promise<Arguments> {
  const conditions = new Map<string, Predicate>();
  for (const { name, kind, text } of given) {
    if (kind === 'condition') conditions.set(name, await conditionOf(text, table, context));
  }
  const text = (name: string) => given.find((each) => each.name === name)?.text;
  return {
    text,
    number: (name) => (text(name) === undefined ? undefined : Number(text(name))),
    flag: (name) => text(name)?.toLowerCase() === 'true',
    condition: (name) => conditions.get(name),
  };
}

export async function callProcedure(statement: CallStatement, context: StatementContext): Promise<Command> {
  const offered = await context.handlers.procedures();
  const found = offered.find(({ procedure }) => procedure.name === statement.name);
  if (!found) {
    const known = offered.map(({ procedure }) => procedure.name).join(', ');
    throw invalid(`There is no procedure named ${statement.name}. Use one of ${known}.`, statement.at);
  }
  const { handler, procedure } = found;
  const given = await bind(statement, procedure, context);
  const table = await targetOf(given, statement, context);
  if (context.catalog.writerOf(table) !== handler) {
    throw invalid(
      `${procedure.name} needs a table that is STORED BY ${handler.name.toUpperCase()}, and ${fullName(table)} is not one`,
    );
  }
  const args = await argumentsOf(given, table, context);
  return listing(procedure.columns, () => procedure.run(table, args, planRunner(context)));
}
