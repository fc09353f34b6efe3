// Plans over two tables that exist only here, so that a rule can be tested with no server.
import assert from 'node:assert/strict';
import { columnFactory } from '../../dist/compiler/analyzer/analysis.js';
import { NamedQueries } from '../../dist/compiler/analyzer/named-queries.js';
import { analyzeQuery } from '../../dist/compiler/analyzer/queries.js';
import { loadTables } from '../../dist/compiler/analyzer/tables.js';
import { explainPlan } from '../../dist/compiler/explain.js';
import { StatementSize, weightOf } from '../../dist/compiler/limits.js';
import { Workload } from '../../dist/compiler/workload.js';
import { parseQueryText } from '../../dist/compiler/parser/parse.js';
import { INT, STRING } from '../../dist/core/data/types.js';
import { mapTests } from '../../dist/core/filters/predicate.js';
import { constantSummary, mightMatch } from '../../dist/core/filters/pruner.js';
import { sumOf } from '../../dist/core/lists.js';
import { Settings } from '../../dist/core/settings/settings.js';
import { evaluate } from '../../dist/driver/analysis/analysis.js';
import { DuckDbEngine } from '../../dist/engine/duckdb/duckdb-engine.js';
import { literal } from '../../dist/spi/expr.js';
import { expressionsOf, nodesOf, transformUp } from '../../dist/spi/plan-traversal.js';
import { temporaryDirectory } from '../support/server.js';
import { FunctionCatalog } from '../../dist/functions/catalog.js';

const settings = new Settings();
const COLUMNS = Object.entries({ id: INT, s: STRING, p: INT }).map(([name, type]) => ({ name, type }));
const rowsIn = (text) => text.split(', ').map((row) => JSON.parse(`[${row.replaceAll(' ', ',')}]`));
const ROWS = {
  t: rowsIn('1 "a" 1, 2 "b" 1, 2 null 2, 3 "a" 2, null "c" 3, 4 "b" null'),
  u: rowsIn('1 "b" 1, 2 "a" 2, 3 null 2, 5 "c" null, null "a" 1'),
};

/** Like a native table that is partitioned by `p`. */
function pushdown(predicate) {
  let outcome = 'exact';
  mapTests(predicate, (test) => (test.column !== 'p' && (outcome = 'inexact'), test));
  return outcome;
}

export async function analyzed(text, functions = new FunctionCatalog()) {
  const query = parseQueryText(text);
  const tables = await loadTables(query, 'db', async ({ table: { name } }) => ({
    table: { database: 'db', name },
    columns: COLUMNS,
    pushdown,
  }));
  const analysis = {
    environment: { settings },
    tables,
    newColumn: columnFactory(),
    size: new StatementSize(),
    workload: new Workload(),
  };
  return analyzeQuery(query, { ...analysis, functions, namedQueries: new NamedQueries() }).plan;
}

/** The number of a plan's nodes, and the size of its expressions. */
export const sizeOf = (plan) => sumOf(nodesOf(plan), (node) => 1 + sumOf(expressionsOf(node), weightOf));

export function assertPrinted(plan, expected) {
  const lines = expected.split('\n').slice(1);
  assert.equal(explainPlan(plan).join('\n'), lines.map((line) => line.slice(lines[0].search(/\S/))).join('\n'));
}

/** The scan skips all that its predicate allows it to. */
function scanned({ table, columns, predicate }) {
  const valueIn = (row, name) => row[COLUMNS.findIndex((column) => column.name === name)];
  const rows = ROWS[table.table.name];
  const kept = rows.filter((row) => mightMatch(predicate, (name) => constantSummary(valueIn(row, name))));
  const listed = (some) => ({
    kind: 'values',
    columns: columns.map(({ column }) => column),
    rows: some.map((row) => columns.map(({ column }) => literal(valueIn(row, column.name) ?? null, column.type))),
  });
  return kept.length > 0 ? listed(kept) : { kind: 'limit', input: listed(rows), count: 0, offset: 0 };
}

/** Runs an engine for the enclosing suite. */
export function useEngine() {
  const context = { settings, signal: new AbortController().signal };
  before(async () => {
    context.engine = await DuckDbEngine.start({ scratchDirectory: temporaryDirectory(), memoryLimit: '512MiB' });
  });
  after(() => context.engine.close());
  return {
    evaluate: (constants) => evaluate(constants, context),
    async rowsOf(plan) {
      const runnable = transformUp(plan, (node) => (node.kind === 'scan' ? scanned(node) : node));
      return (await context.engine.values(runnable, context)).map((row) => row.map(String).join()).sort();
    },
  };
}
