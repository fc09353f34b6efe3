import assert from 'node:assert/strict';
import { readingOnce, withoutTextMaps } from '../../dist/engine/duckdb/parsed-text.js';
import { columnsBeyond } from '../../dist/spi/plan-traversal.js';
import { analyzed, assertPrinted } from './plans.js';

describe('a projection that takes several values out of one text', () => {
  async function rewritten(rewrite, text) {
    const plan = await analyzed(text);
    const result = rewrite(plan, columnsBeyond(plan));
    return result === plan ? undefined : result;
  }
  const path = (key) => `get_json_object(s, '$.${key}')`;

  it('reads JSON once', async () => {
    const query = `SELECT id, upper(${path('a')}), nvl(${path('b')}, ${path('c')}), ${path('a')} FROM t`;
    assertPrinted(
      await rewritten(readingOnce, query),
      `
      Project: id, upper(values.c0), coalesce(values.c1, values.c2), values.c0
        Project: id, get_json_objects(s, "$.a", "$.b", "$.c")
          Scan db.t
            columns: id, s, p, input__file__name`,
    );
  });

  it('matches a pattern once for the groups that every match has', async () => {
    const groups = [2, 1, 3].map((group) => `regexp_extract(s, '(a)(b)(c)?', ${group})`);
    assertPrinted(
      await rewritten(readingOnce, `SELECT ${groups}, regexp_extract(s, '(b)') FROM t`),
      `
      Project: values.c0, values.c1, regexp_extract(s, "(a)(b)(c)?", 3), regexp_extract(s, "(b)")
        Project: s, regexp_extracts(s, "(a)(b)(c)?", 2, 1)
          Scan db.t
            columns: id, s, p, input__file__name`,
    );
  });

  it('leaves JSON alone that most rows may read once or not at all', async () => {
    const query = `SELECT CASE id WHEN 1 THEN ${path('a')} WHEN 2 THEN ${path('b')} END, ${path('c')} FROM t`;
    assert.equal(await rewritten(readingOnce, query), undefined);
  });

  it('makes no map in which it only looks up keys', async () => {
    const query = "SELECT m['a'], m['b'] || m['a'], n FROM (SELECT str_to_map(s) m, str_to_map(s, '&') n FROM t) q";
    assertPrinted(
      await rewritten(withoutTextMaps, query),
      `
      Project: value, concat(value, value), n
        Project: str_to_map(s, "&"), str_to_map_value(s, ",", "a", "a:"), str_to_map_value(s, ",", "b", "b:")
          Scan db.t
            columns: id, s, p, input__file__name`,
    );
  });

  it('keeps a map that it needs for more', async () => {
    assert.equal(
      await rewritten(withoutTextMaps, "SELECT m['a'], size(m) FROM (SELECT str_to_map(s) m FROM t) q"),
      undefined,
    );
  });
});
