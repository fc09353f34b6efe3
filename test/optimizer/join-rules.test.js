// The rules that give the embedded engine keys to join by, against the plans that they replace.
import assert from 'node:assert/strict';
import { optimize } from '../../dist/compiler/optimizer/optimize.js';
import { compareWithExtreme } from '../../dist/compiler/optimizer/rules/compare-with-extreme.js';
import { hashAlternatives } from '../../dist/compiler/optimizer/rules/hash-alternatives.js';
import { joinOnExists } from '../../dist/compiler/optimizer/rules/join-on-exists.js';
import { matchNulls } from '../../dist/compiler/optimizer/rules/match-nulls.js';
import { repeated } from '../reliability/large-statements.js';
import { analyzed, assertPrinted, useEngine } from './plans.js';

// Each row is there twice, so that a rule that merges or multiplies rows shows.
const A = '(SELECT * FROM t UNION ALL SELECT * FROM t) a';
const joins = (types, conditions) =>
  types.flatMap((type) => conditions.map((on) => `SELECT * FROM ${A} ${type} JOIN u b ON ${on}`));

describe('the join rule', () => {
  const { evaluate, rowsOf } = useEngine();
  const planOf = async (query) => optimize(await analyzed(query), evaluate);
  async function keepsRows(rule, queries) {
    for (const query of queries) {
      const plan = await planOf(query);
      const rewritten = rule.rewrite(plan);
      assert.ok(rewritten, query);
      assert.deepEqual(await rowsOf(rewritten), await rowsOf(plan), query);
    }
  }
  async function leaves(rule, queries) {
    for (const query of queries) assert.equal(rule.rewrite(await planOf(query)), undefined, query);
  }

  describe(matchNulls.name, () => {
    const same = (x, y) => `(${x} = ${y} OR (${y} IS NULL AND ${x} IS NULL))`;

    it('makes a key of a comparison that matches NULLs', async () =>
      assertPrinted(
        matchNulls.rewrite(await planOf(`SELECT 1 FROM t a LEFT JOIN u b ON ${same('a.s', 'b.s')}`)),
        `
        Project: 1
          Join left: (s <=> s)
            Scan db.t
              columns: s
            Scan db.u
              columns: s`,
      ));

    it('keeps the rows, also where a cast makes NULLs or a further test is in the way', () =>
      keepsRows(
        matchNulls,
        joins(
          ['INNER', 'LEFT', 'FULL', 'LEFT ANTI'],
          [
            `${same('a.s', 'b.s')} AND ${same('a.p', 'b.id + 0')}`,
            same('a.id', 'b.s'),
            'a.id = b.id OR (a.id IS NULL AND b.id IS NULL AND a.p = b.p)',
          ],
        ),
      ));

    it('leaves a test of other columns, and one under NOT', () =>
      leaves(
        matchNulls,
        joins(['LEFT'], ['a.id = b.id OR (a.id IS NULL AND b.p IS NULL)', `NOT ${same('a.s', 'b.s')}`]),
      ));
  });

  describe(hashAlternatives.name, () => {
    it('keeps the rows', () =>
      keepsRows(
        hashAlternatives,
        joins(
          ['INNER', 'LEFT', 'RIGHT'],
          [
            'a.id = b.id OR a.s = b.s',
            'a.id = b.id + 9 OR b.p = a.id - 9',
            'a.id IN (b.id, b.p, b.id + 1)',
            "(a.id = b.id AND a.p = b.p) OR (upper(a.s) = upper(b.s) AND b.s <> 'a') OR a.p = b.id",
            '(a.p = b.p OR a.s = b.s) AND a.id <> b.id',
          ],
        ),
      ));

    it('leaves a join that has a key, or an alternative that has none', () =>
      leaves(
        hashAlternatives,
        joins(
          ['INNER'],
          [
            'a.p = b.p AND (a.id = b.id OR a.s = b.s)',
            "(a.p = b.p AND a.s = 'a') OR (a.p = b.p AND b.id = 1)",
            'a.id = b.id OR a.s < b.s',
          ],
        ),
      ));
  });

  describe(compareWithExtreme.name, () => {
    const tests = ['<', '<=', '>', '>='].flatMap((operator) => [
      `a.id ${operator} b.id`,
      `a.p = b.p AND b.id - 1 ${operator} a.id`,
      `a.p % 2 = b.id % 2 AND upper(b.s) ${operator} upper(a.s)`,
      `a.id ${operator} b.id AND b.p = 9`,
      `a.p = b.p AND a.id = b.p AND a.id ${operator} b.p`,
    ]);

    it('keeps the rows', () => keepsRows(compareWithExtreme, joins(['LEFT SEMI', 'LEFT ANTI'], tests)));

    it('keeps the value of an EXISTS', () =>
      keepsRows(
        compareWithExtreme,
        [...tests, 'a.p = b.p AND b.id <> a.id', 'a.s <> b.s AND b.id = 1'].map(
          (test) => `SELECT a.*, EXISTS (SELECT 1 FROM u b WHERE ${test}) FROM ${A}`,
        ),
      ));

    it('leaves two inequalities, and a join that gives the rows themselves', () =>
      leaves(compareWithExtreme, [...joins(['LEFT SEMI'], ['a.id < b.id AND a.p < b.p']), ...joins(['LEFT'], tests)]));
  });

  describe(joinOnExists.name, () => {
    const where = (tests) => tests.map((test) => `SELECT * FROM ${A} WHERE ${test}`);
    const links = ['b.p = a.p AND b.id <> a.id', "b.id > a.id AND b.s <> 'c'", 'b.s = a.s AND a.p = 1'];

    it('keeps the rows', () =>
      keepsRows(
        joinOnExists,
        links.flatMap((link) =>
          where([
            `EXISTS (SELECT 1 FROM u b WHERE ${link})`,
            `a.id > 1 AND NOT EXISTS (SELECT * FROM u b WHERE ${link})`,
            `a.p IN (SELECT b.id - 1 FROM u b WHERE ${link}) AND EXISTS (SELECT 1 FROM t b WHERE ${link})`,
            `a.s < ANY (SELECT b.s FROM u b WHERE ${link})`,
          ]),
        ),
      ));

    it('leaves equal keys, NOT IN, an aggregate and a test under OR', () =>
      leaves(
        joinOnExists,
        where([
          'EXISTS (SELECT 1 FROM u b WHERE b.p = a.p)',
          'a.s NOT IN (SELECT s FROM u b WHERE b.id > a.id)',
          'EXISTS (SELECT max(s) FROM u b WHERE b.id > a.id)',
          'a.p = 1 OR EXISTS (SELECT 1 FROM u b WHERE b.id > a.id)',
        ]),
      ));

    it('does not write out a chain of steps that each use a column twice', () => {
      const steps = repeated(60, (i) => `c${i + 1} AS (SELECT if(id > ${i}, id, 0) id FROM c${i})`);
      const chain = `WITH c0 AS (SELECT id FROM u), ${steps}`;
      return leaves(joinOnExists, [`${chain} SELECT 1 FROM t WHERE id IN (SELECT id FROM c60)`]);
    });
  });
});
