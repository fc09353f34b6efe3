import assert from 'node:assert/strict';
import { optimize } from '../../dist/compiler/optimizer/optimize.js';
import { INT } from '../../dist/core/data/types.js';
import { FunctionCatalog } from '../../dist/functions/catalog.js';
import { aggregateFunction, scalarFunction, tableFunction } from '../../dist/functions/definition.js';
import { sql } from '../../dist/functions/sql.js';
import { analyzed, useEngine } from '../optimizer/plans.js';

const entry = (name) => ({ names: [name], usage: 'n', description: '', takes: [INT], returns: INT });
const adding = (name, amount) => scalarFunction({ ...entry(name), duckdb: ([n]) => sql`(${n} + ${amount})` });

describe("a session's own function", () => {
  const engine = useEngine();
  const rowsOf = async (plan) => engine.rowsOf(await optimize(plan, engine.evaluate, new AbortController().signal));

  function catalogOf(...definitions) {
    const functions = new FunctionCatalog();
    for (const definition of definitions) functions.define(definition.names[0], definition);
    return functions;
  }

  it('stays in a plan after it is replaced or dropped', async () => {
    const [functions, query] = [catalogOf(adding('bump', 10)), 'SELECT bump(id), bump(1) FROM t WHERE id = 4'];
    const first = await analyzed(query, functions);
    functions.define('bump', adding('bump', 20));
    const second = await analyzed(query, functions);
    functions.drop('bump');
    assert.deepEqual([await rowsOf(first), await rowsOf(second)], [['14,11'], ['24,21']]);
    await assert.rejects(analyzed(query, functions), /Invalid function bump/);
  });

  it('is not taken by the optimizer for the built-in one that it hides', async () => {
    const isThree = scalarFunction({
      ...entry('isnull'),
      returns: { kind: 'boolean' },
      duckdb: ([n]) => sql`(${n} = 3)`,
    });
    const plan = await analyzed('SELECT id FROM t WHERE isnull(p)', catalogOf(isThree));
    assert.deepEqual(await rowsOf(plan), ['null']);
  });

  it('can be an aggregate, with or without a window', async () => {
    const functions = catalogOf(
      aggregateFunction({ ...entry('max'), duckdb: ([n], { gather }) => sql`CAST(list_sum(${gather(n)}) AS INTEGER)` }),
    );
    const rows = async (query) => rowsOf(await analyzed(query, functions));
    assert.deepEqual(await rows('SELECT p, max(id) FROM t WHERE p < 3 GROUP BY p'), ['1,3', '2,5']);
    assert.deepEqual(await rows('SELECT DISTINCT max(id) OVER (PARTITION BY p) FROM t WHERE p < 3'), ['3', '5']);
  });

  it('can be a table function', async () => {
    const functions = catalogOf(
      tableFunction({
        ...entry('explode'),
        columns: () => [{ name: 'n', type: INT }],
        duckdb: ([n]) => sql`[${n}, -${n}]`,
      }),
    );
    for (const query of [
      'SELECT explode(id) FROM t WHERE id = 4',
      'SELECT n FROM t LATERAL VIEW explode(id) v WHERE id = 4',
    ])
      assert.deepEqual(await rowsOf(await analyzed(query, functions)), ['-4', '4']);
  });
});
