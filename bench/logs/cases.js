// A case is a statement, or `{ sql, spark, differs, every, before, check }`:
//   spark    Spark's spelling, or null where it has nothing like it
//   differs  Spark's answer is not Hive's, so the two are not compared
//   every    only one row in so many is used, because a row costs tens of microseconds
//   check    for a write, the query whose answer is compared

export const asCase = (spec) => (typeof spec === 'string' ? { sql: spec } : spec);

/** The same work in Spark's words. */
export const or = (spec, spark) => ({ ...asCase(spec), spark });
/** The nearest work in Spark, which has another answer. */
export const unlike = (spec, spark) => ({ ...asCase(spec), spark, differs: true });
export const alone = (spec) => or(spec, null);
export const sampled = (every, spec) => ({ ...asCase(spec), every });

/** Puts each case's SQL, in both dialects, through `wrap`. */
export const wrapped = (wrap, cases) =>
  Object.fromEntries(
    Object.entries(cases).map(([name, spec]) => {
      const { sql, spark, ...rest } = asCase(spec);
      return [name, { ...rest, sql: wrap(sql), spark: spark && wrap(spark) }];
    }),
  );
