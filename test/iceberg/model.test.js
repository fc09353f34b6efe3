import assert from 'node:assert/strict';
import { useServer } from '../support/server.js';
import { comparable, Model } from './model.js';

const STEPS = Number(process.env.MODEL_STEPS ?? 30);
const SEED = Number(process.env.MODEL_SEED ?? 0);

describe('Iceberg against a model', () => {
  const fixture = useServer();

  for (const version of [1, 2, 3]) {
    it(`has the model's rows after each random change, from format version ${version}`, async () => {
      const { client } = fixture;
      const model = new Model(`t${version}`, { seed: SEED + version, version, formats: ['parquet', 'orc', 'avro'] });
      const done = [model.create()];
      await client.run(done[0]);
      try {
        while (model.step < STEPS) {
          const { statement, count } = model.next();
          done.push(statement);
          const { modifiedRows } = await client.execute(statement);
          if (count !== undefined) assert.equal(modifiedRows, count);
          const [condition, test] = model.step % 2 === 0 ? ['true'] : model.condition();
          done.push(`SELECT * FROM ${model.table} WHERE ${condition}`);
          assert.deepEqual(comparable(await client.rows(done.at(-1))), model.expected(test));
        }
        assert.deepEqual(await client.rows(`SELECT count(*) FROM ${model.table}`), [[BigInt(model.rows.length)]]);
      } catch (error) {
        throw new Error(`After\n${done.join(';\n')}`, { cause: error });
      }
    });
  }
});
