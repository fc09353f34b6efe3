import assert from 'node:assert/strict';
import { explainPlan } from '../../dist/compiler/explain.js';
import { collectInAnyOrder } from '../../dist/compiler/optimizer/rules/collect-in-any-order.js';
import { countFromMetadata } from '../../dist/compiler/optimizer/rules/count-from-metadata.js';
import { cutIntoStages } from '../../dist/compiler/optimizer/rules/cut-into-stages.js';
import { foldConstants } from '../../dist/compiler/optimizer/rules/fold-constants.js';
import { joinLongLists } from '../../dist/compiler/optimizer/rules/join-long-lists.js';
import { keepRowOrder } from '../../dist/compiler/optimizer/rules/keep-row-order.js';
import { pruneColumns } from '../../dist/compiler/optimizer/rules/prune-columns.js';
import { pushDownFilters } from '../../dist/compiler/optimizer/rules/push-down-filters.js';
import { pushFilterIntoScan } from '../../dist/compiler/optimizer/rules/push-filter-into-scan.js';
import { spreadSubqueries } from '../../dist/compiler/optimizer/rules/spread-subqueries.js';
import { constantShift } from '../../dist/functions/families/time/constant-shifts.js';
import { nodesOf, sourcesOf, subqueriesOf, transformUp } from '../../dist/spi/plan-traversal.js';
import { repeated } from '../reliability/large-statements.js';
import { analyzed, assertPrinted, useEngine } from './plans.js';

describe('the optimizer rule', () => {
  const { evaluate } = useEngine();
  /** Without the columns that nothing uses, a printed plan is shorter. */
  const pruned = async (query) => pruneColumns.rewrite(await analyzed(query));
  const rewrites = async (rule, query, printed) =>
    assertPrinted(await rule.rewrite(await pruned(query), evaluate), printed);
  const leaves = async (rule, ...queries) => {
    for (const query of queries) assert.equal(await rule.rewrite(await pruned(query), evaluate), undefined, query);
  };

  describe(foldConstants.name, () => {
    it('replaces the constant parts of a condition', () =>
      rewrites(
        foldConstants,
        "SELECT 1 + 1 FROM t WHERE p = 1 + 2 AND s = upper('a')",
        `
        Project: (1 + 1)
          Filter: ((p = 3) and (s = "A"))
            Scan db.t
              columns: s, p`,
      ));

    it('moves a constant time as the engine does', async () => {
      const times = ["DATE '2024-02-28'", "DATE '0001-01-01'", "TIMESTAMP '1969-12-31 23:59:59.999999999'"];
      const steps = ["INTERVAL '2' DAY", "INTERVAL '-1 2:3:4.000000005' DAY TO SECOND", "INTERVAL '25' HOUR"];
      const shifts = [
        ...times.flatMap((time) =>
          steps.flatMap((step) => [`${time} + ${step}`, `${time} - ${step}`, `${step} + ${time}`]),
        ),
        "date_add('2024-02-28', 2)",
        "CAST(date_add('2024-02-28', 2) AS TIMESTAMP)",
        "date_sub('1970-01-01', 800000)",
      ];
      const exprsOf = async (items) => (await analyzed(`SELECT ${items}`)).assignments.map(({ expr }) => expr);
      const exprs = await exprsOf(shifts);
      assert.deepEqual(
        exprs.map((expr) => constantShift(expr).value),
        await evaluate(exprs),
      );
      const others = await exprsOf([
        `${times[0]} + INTERVAL '1' MONTH`,
        `date_add(${times[0]}, 2000000000)`,
        `${times[0]} - ${times[1]}`,
      ]);
      assert.deepEqual(others.map(constantShift), [undefined, undefined, undefined]);
    });

    it('leaves what is volatile, and what fails', () =>
      leaves(
        foldConstants,
        'SELECT id FROM t WHERE rand() < 0.5D',
        "SELECT id FROM t WHERE s = decode(binary('a'), upper('none'))",
      ));
  });

  describe(collectInAnyOrder.name, () => {
    it('makes a set whose order does not show a DISTINCT aggregate', () =>
      rewrites(
        collectInAnyOrder,
        'SELECT sort_array(collect_set(s)), collect_set(id) FROM t GROUP BY p HAVING size(collect_set(s)) > 1',
        `
        Project: sort_array(collect_set), collect_set
          Filter: (size(collect_set) > 1)
            Aggregate: collect_set(DISTINCT s), collect_set(id) by p
              Scan db.t
                columns: id, s, p`,
      ));

    it('leaves a set that is also used in its order, a list, and doubles', () =>
      leaves(
        collectInAnyOrder,
        'SELECT size(collect_set(s)), collect_set(s)[0] FROM t',
        "SELECT size(collect_set(s)) FROM t HAVING concat_ws('', collect_set(s)) = 'ab'",
        'SELECT sort_array(collect_list(s)) FROM t',
        'SELECT sort_array(collect_set(double(id))) FROM t',
      ));
  });

  describe(pushDownFilters.name, () => {
    it('restates a condition below a projection', () =>
      rewrites(
        pushDownFilters,
        "SELECT u FROM (SELECT upper(s) u FROM t) x WHERE u = 'A'",
        `
        Project: u
          Project: upper(s)
            Filter: (upper(s) = "A")
              Scan db.t
                columns: s`,
      ));

    it('gives a condition on a key to both sides of a join', () =>
      rewrites(
        pushDownFilters,
        'SELECT t.p FROM t JOIN u ON t.p = u.p WHERE t.p = 1',
        `
        Project: p
          Join inner: (p = p)
            Filter: (p = 1)
              Scan db.t
                columns: p
            Filter: (p = 1)
              Scan db.u
                columns: p`,
      ));

    it('copies a condition into each branch of a union', () =>
      rewrites(
        pushDownFilters,
        'SELECT p FROM (SELECT p FROM t UNION ALL SELECT id FROM u) x WHERE p = 1',
        `
        Project: p
          Set operation: union all
            Project: p
              Filter: (p = 1)
                Scan db.t
                  columns: p
            Project: id
              Filter: (id = 1)
                Scan db.u
                  columns: id`,
      ));

    it('stops where a condition would mean something else', () =>
      leaves(
        pushDownFilters,
        'SELECT t.id FROM t LEFT JOIN u ON t.id = u.id WHERE u.p IS NULL',
        'SELECT r FROM (SELECT rand() r FROM t) x WHERE r < 0.5D',
        'SELECT id FROM (SELECT id FROM t LIMIT 1) x WHERE id = 1',
        'SELECT count(*) FROM t HAVING 1 > 2',
      ));

    it('holds back a condition that would double at each step, and no other', async () => {
      const steps = repeated(30, (i) => `c${i + 1} AS (SELECT s || s s, p FROM c${i})`);
      const query = `WITH c0 AS (SELECT * FROM t), ${steps} SELECT p FROM c30 WHERE s = 'a' AND p = 1`;
      const filters = nodesOf(pushDownFilters.rewrite(await pruned(query))).filter(({ kind }) => kind === 'filter');
      assert.deepEqual(
        filters.map(({ condition, input }) => [condition.args[0].name, nodesOf(input).length]),
        [
          ['s', 33],
          ['p', 1],
        ],
      );
    });

    it('copies a short condition, but not a long one, into hundreds of branches', async () => {
      const branches = repeated(300, () => 'SELECT id, p FROM t', ' UNION ALL ');
      const query = `SELECT p FROM (${branches}) x WHERE id IN (${repeated(10_000, String)}) AND p = 1`;
      const filters = nodesOf(pushDownFilters.rewrite(await pruned(query))).filter(({ kind }) => kind === 'filter');
      assert.deepEqual(
        filters.map(({ condition }) => condition.name),
        ['in', ...Array(300).fill('=')],
      );
    });
  });

  describe(pushFilterIntoScan.name, () => {
    it('keeps the conditions that the handler does not decide', () =>
      rewrites(
        pushFilterIntoScan,
        "SELECT id FROM t WHERE p = 1 AND id > 2 AND upper(s) = 'A'",
        `
        Project: id
          Filter: ((id > 2) and (upper(s) = "A"))
            Scan db.t
              columns: id, s, p
              pushed: (p = 1 and id > 2)`,
      ));

    it('pushes a long list whole, of which a plan shows the start', async () => {
      const query = `SELECT p FROM t WHERE id IN (${repeated(1200, (i) => i)})`;
      const plan = pushFilterIntoScan.rewrite(await pruned(query));
      assert.equal(nodesOf(plan).find(({ kind }) => kind === 'scan').predicate.values.length, 1200);
      assert.deepEqual(
        explainPlan(plan)
          .join()
          .match(/\d+, … \d+ more/g),
        ['998, … 201 more', '999, … 200 more'],
      );
    });

    it('leaves a filter that says nothing about files', () =>
      leaves(pushFilterIntoScan, 'SELECT id FROM t WHERE rand() < 0.5D', 'SELECT id FROM t'));
  });

  describe(pruneColumns.name, () => {
    it('drops unused columns, aggregates and windows', async () => {
      const windowed = 'SELECT *, rank() OVER (ORDER BY s) r FROM t';
      assertPrinted(
        await pruned(`SELECT n FROM (SELECT count(id) n, max(r) FROM (${windowed}) x GROUP BY p) y`),
        `
        Project: n
          Project: count
            Aggregate: count(id) by p
              Project: id, p
                Scan db.t
                  columns: id, p`,
      );
    });

    it('keeps the columns that a UNION compares', async () =>
      assertPrinted(
        await pruned('SELECT id FROM (SELECT id, s FROM t UNION SELECT id, s FROM u) x'),
        `
        Project: id
          Set operation: union
            Project: id, s
              Scan db.t
                columns: id, s
            Project: id, s
              Scan db.u
                columns: id, s`,
      ));

    it('leaves a plan that it has pruned', () =>
      leaves(
        pruneColumns,
        'SELECT id FROM t WHERE EXISTS (SELECT * FROM u WHERE u.p = t.p) UNION ALL SELECT max(p) FROM u',
      ));
  });

  describe(keepRowOrder.name, () => {
    it("gives a subquery's order to a list", () =>
      rewrites(
        keepRowOrder,
        'SELECT collect_list(s) FROM (SELECT s FROM t SORT BY s DESC) x',
        `
        Project: collect_list
          Aggregate: collect_list(s in order s DESC)
            Project: s
              Scan db.t
                columns: s`,
      ));

    it('leaves a plan whose order does not show', () =>
      leaves(keepRowOrder, 'SELECT max(s) FROM (SELECT s FROM t SORT BY s) x', 'SELECT collect_list(s) FROM t'));
  });

  describe(spreadSubqueries.name, () => {
    const subquery = (i) => `EXISTS (SELECT 1 FROM u WHERE u.id = t.id + ${i})`;
    const uncorrelated = (i) => `EXISTS (SELECT 1 FROM u WHERE u.id = ${i})`;
    /** Each node on the way down to the table, with the number of its subqueries. */
    const layers = async (query) => {
      const found = [];
      for (let node = spreadSubqueries.rewrite(await pruned(query)); node; node = node.input)
        found.push(`${node.kind} ${subqueriesOf(node).length}`);
      return found.join(', ');
    };

    it('answers those of a select list for the distinct keys of rows that are stored once', async () => {
      const plan = spreadSubqueries.rewrite(await pruned(`SELECT s, ${repeated(18, subquery)} FROM t`));
      const group = ['Materialize', 'Project', 'Aggregate', 'Materialize', 'As above'];
      const outline = explainPlan(plan).flatMap(
        (line) => /Join left|Materialize|Project(?=: id)|Aggregate|As above|Scan db.t/.exec(line) ?? [],
      );
      assert.deepEqual(outline, [
        ...Array(3).fill('Join left'),
        'Materialize',
        'Scan db.t',
        ...group,
        ...group,
        ...group,
      ]);
    });

    it('computes uncorrelated ones in layers', async () =>
      assert.equal(
        await layers(`SELECT ${repeated(20, uncorrelated)} FROM t`),
        'project 0, project 4, project 16, scan 0',
      ));

    it('gives each condition a filter, above those with no subquery', async () =>
      assert.equal(
        await layers(`SELECT id FROM t WHERE ${repeated(17, subquery, ' AND ')} AND id > 0`),
        `project 0, ${'filter 1, '.repeat(17)}filter 0, scan 0`,
      ));

    it('computes those of one long condition below it', async () =>
      assert.equal(
        await layers(`SELECT id FROM t WHERE ${repeated(17, uncorrelated, ' OR ')}`),
        'project 0, project 0, filter 0, project 1, project 16, scan 0',
      ));

    it('leaves a few', () => leaves(spreadSubqueries, `SELECT ${repeated(16, subquery)} FROM t`));
  });

  describe(cutIntoStages.name, () => {
    const joins = (n, on = 'u$.id = t.id') =>
      `FROM t ${repeated(n, (i) => `JOIN u u$ ON ${on}`.replaceAll('$', i), ' ')}`;
    const joinsInEachStage = async (query) => {
      const plan = cutIntoStages.rewrite(await pruned(query));
      return [...sourcesOf([plan]), plan].map((stage) => nodesOf(stage).filter(({ kind }) => kind === 'join').length);
    };

    it('cuts a long run of joins, and a product later', async () => {
      assert.deepEqual(await joinsInEachStage(`SELECT 1 ${joins(80)}`), [34, 34, 12]);
      assert.deepEqual(await joinsInEachStage(`SELECT 1 ${joins(80, 'true')}`), [67, 13]);
    });

    it('leaves a shorter run, a wide union, and the inside of a correlated subquery', () =>
      leaves(
        cutIntoStages,
        `SELECT 1 ${joins(64)}`,
        repeated(20, () => `SELECT 1 ${joins(10)}`, ' UNION ALL '),
        `SELECT (SELECT max(t.id) ${joins(80)} WHERE t.p = o.p) FROM t o`,
      ));
  });

  describe(joinLongLists.name, () => {
    it('makes a long list a subquery', () =>
      rewrites(
        joinLongLists,
        `SELECT id FROM t WHERE id NOT IN (${repeated(3000, String)})`,
        `
        Project: id
          Filter: not(id = any(subquery))
            Subquery
              Values: 3000 rows
            Scan db.t
              columns: id`,
      ));

    it('keeps one list for all its copies', async () => {
      const branches = repeated(10, () => 'SELECT id FROM t', ' UNION ALL ');
      const copied = pushDownFilters.rewrite(
        await pruned(`SELECT id FROM (${branches}) x WHERE id IN (${repeated(500, String)})`),
      );
      const lists = nodesOf(joinLongLists.rewrite(copied)).filter(({ kind }) => kind === 'values');
      assert.deepEqual([lists.length, new Set(lists).size], [10, 1]);
    });

    it('leaves a short list, and one with a column', () =>
      leaves(joinLongLists, 'SELECT id IN (1, 2) FROM t', `SELECT id IN (p, ${repeated(3000, String)}) FROM t`));
  });

  describe(countFromMetadata.name, () => {
    const counted = async (query, exactRows) =>
      countFromMetadata.rewrite(
        transformUp(await pruned(query), (node) => (node.kind === 'scan' ? { ...node, planned: { exactRows } } : node)),
      );

    it('answers from a scan that knows its rows', async () => {
      const plan = await counted('SELECT count(*) FROM t', 6);
      assertPrinted(
        plan,
        `
        Project: count
          Values: 1 row`,
      );
      assert.equal(plan.input.rows[0][0].value, 6n);
    });

    it('leaves any other count', async () => {
      assert.equal(await counted('SELECT count(*) FROM t', undefined), undefined);
      for (const query of ['SELECT count(s) FROM t', 'SELECT count(*) FROM t WHERE id = 1'])
        assert.equal(await counted(query, 6), undefined, query);
    });
  });
});
