export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export const geometricMean = (values) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

/** The milliseconds that `work` takes. */
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** A query's rows, which come from a run that warms it up, and the median time of `runs` more. */
export async function timedQuery(client, query, runs) {
  const [rows, times] = [await client.rows(query), []];
  while (times.length < runs) times.push(await timed(() => client.rows(query)));
  return { rows, time: median(times) };
}
