import { BIGINT, DOUBLE } from '../../../core/data/types.js';
import { scalarFunction } from '../../definition.js';
import { hostFunction } from '../../host.js';
import { JavaRandom } from '../../java-random.js';
import { signature } from '../../parameters.js';
import { sql } from '../../sql.js';

let callCount = 0;

const nextOfCall = hostFunction({
  name: 'seeded_random',
  takes: ['integer', 'bigint', 'double'],
  returns: 'double',
  start() {
    const generators = new Map<number, JavaRandom>();
    return (call, seed) => {
      let generator = generators.get(call);
      if (!generator) generators.set(call, (generator = new JavaRandom(seed)));
      return generator.nextDouble();
    };
  },
});

export const rand = scalarFunction({
  names: ['rand'],
  usage: '[seed]',
  description: "A random number from 0 up to 1. With a seed, the rows get the numbers of Java's generator in turn.",
  takes: signature([], { optional: [BIGINT] }),
  returns: DOUBLE,
  volatile: true,
  // The third argument keeps the engine from treating the call as a constant.
  duckdb: (args) =>
    args.length > 0
      ? nextOfCall(sql`${++callCount % 2 ** 31}`, sql`coalesce(${args[0]}, 0)`, sql`random()`)
      : sql`random()`,
  // Spark's seeded numbers are not Java's.
  spark: (args) => (args.length > 0 ? undefined : sql`rand()`),
});
