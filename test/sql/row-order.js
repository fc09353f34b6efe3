export const ORDERED_ROWS = [
  `CREATE TABLE shuffled STORED AS PARQUET AS
    SELECT (x * 1000 + y) % 2000 k, lpad((x * 1000 + y) * 7919L % 300007, 6, '0') n FROM (SELECT 1) one
    LATERAL VIEW posexplode(split(space(299), ' ')) xs AS x, a LATERAL VIEW posexplode(split(space(999), ' ')) ys AS y, b`,
  "CREATE TEMPORARY MACRO unsorted(l ARRAY<STRING>) if(concat_ws(',', l) = concat_ws(',', sort_array(l)), 0, 1)",
];

const lists = (from, list = 'collect_list(n)') =>
  `SELECT sum(unsorted(l)) FROM (SELECT ${list} l FROM ${from} GROUP BY s.k) z`;
const NUMBERED = '(SELECT k, n, row_number() OVER (PARTITION BY k ORDER BY n) r FROM shuffled) s';
const SORTED = '(SELECT * FROM shuffled DISTRIBUTE BY k SORT BY k, n) s';

/** Each counts what is out of order. */
export const ORDERED_QUERIES = {
  'a window': lists(`${NUMBERED} WHERE r > 1`),
  "a window's numbers among ties": lists(
    "(SELECT k, lpad(row_number() OVER (PARTITION BY k ORDER BY substr(n, 1, 1)), 3, '0') n FROM shuffled) s",
  ),
  'a window with no row_number': lists(
    '(SELECT k, n, lag(n) OVER (PARTITION BY k ORDER BY n) p FROM shuffled) s WHERE p IS NOT NULL',
  ),
  'SORT BY': lists(SORTED),
  'CLUSTER BY': lists('(SELECT * FROM shuffled CLUSTER BY k, n) s'),
  collect_set: lists(SORTED, 'collect_set(substr(n, 1, 2))'),
  'a descending key that is not selected': lists('(SELECT k, n FROM shuffled ORDER BY 0 - n DESC) s'),
  'ORDER BY with LIMIT': lists('(SELECT * FROM shuffled ORDER BY n LIMIT 200000) s'),
  'ties of a sort over another': lists('(SELECT * FROM (SELECT * FROM shuffled ORDER BY n) t CLUSTER BY k) s'),
  'an inner GROUP BY': lists('(SELECT k, n FROM shuffled GROUP BY k, n) s'),
  'a join': lists(`${SORTED} JOIN (SELECT DISTINCT k FROM shuffled) d ON s.k = d.k`),
  'the branches of a UNION ALL': lists(`(
    SELECT k, n FROM (SELECT * FROM shuffled WHERE k < 700 SORT BY n) a
    UNION ALL SELECT k, n FROM (SELECT * FROM shuffled WHERE k BETWEEN 700 AND 1399 ORDER BY 0 - n DESC) b
    UNION ALL SELECT k, lpad(row_number() OVER (PARTITION BY k ORDER BY n DESC), 3, '0') FROM shuffled WHERE k >= 1400
    UNION ALL SELECT -1, 'unordered') s`),
  'exploded rows': lists(
    `${SORTED} LATERAL VIEW explode(array('c', 'b', 'a')) v AS e`,
    "collect_list(concat(n, translate(e, 'cba', '123')))",
  ),
  'exploded rows among ties': `SELECT sum(if(concat_ws('', l) = repeat('ba', 150), 0, 1)) FROM (SELECT collect_list(e) l
    FROM (SELECT * FROM shuffled SORT BY substr(n, 1, 1)) s LATERAL VIEW explode(array('b', 'a')) v AS e GROUP BY k) z`,
  'two lists among ties': `SELECT sum(if(concat_ws('.', a, '') = concat_ws('', b), 0, 1)) FROM (SELECT collect_list(n) a,
    collect_list(concat(n, '.')) b FROM (SELECT * FROM shuffled SORT BY substr(n, 1, 1)) s GROUP BY k) z`,
  'a list over a partition': `SELECT sum(unsorted(l)) FROM (SELECT n, collect_list(n) OVER (PARTITION BY k) l FROM ${SORTED}) z
    WHERE n < '001000'`,
  'lag with no order of its own': `SELECT sum(if(p > n, 1, 0)) FROM (SELECT n, lag(n) OVER (PARTITION BY k) p FROM ${SORTED}) z`,
};
