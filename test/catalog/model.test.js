import assert from 'node:assert/strict';
import { cpSync, renameSync } from 'node:fs';
import path from 'node:path';
import { temporaryDirectory, useServer } from '../support/server.js';
import { Model } from './model.js';
import { contentsOf } from './support.js';

const FIRST_SEED = Number(process.env.SKEP_SEED ?? 1);
const ROUNDS = Number(process.env.SKEP_ROUNDS ?? 3);
const STEPS = 120;

for (let seed = FIRST_SEED; seed < FIRST_SEED + ROUNDS; seed++) {
  describe(`the catalog against a model, with seed ${seed}`, function () {
    this.timeout(600_000);
    const fixture = useServer();

    it("leaves every table with the model's rows after each random statement, copy and move", async () => {
      const model = new Model(fixture, seed);
      const originals = new Map();
      async function relocate(isCopy) {
        const [from, to] = [fixture.dataDir, path.join(temporaryDirectory(), 'data')];
        model.log.push(`-- ${isCopy ? 'cp' : 'mv'} ${from} ${to}`);
        await fixture.stop();
        if (isCopy) cpSync(from, to, { recursive: true });
        else renameSync(from, to);
        if (isCopy) originals.set(from, contentsOf(from));
        fixture.dataDir = to;
        await fixture.start();
      }
      try {
        for (let step = 0; step < STEPS; step++) {
          await (model.chance(4) ? relocate(model.chance(70)) : model.step());
          await model.verify();
        }
      } catch (error) {
        throw new Error(`After\n${model.log.join(';\n')}`, { cause: error });
      }
      for (const [directory, contents] of originals) assert.deepEqual(contentsOf(directory), contents);
      const refusals = model.log.filter((line) => line.startsWith('-- Error')).length;
      assert.ok(refusals < model.log.length / 4, 'so many statements were refused that few were tested');
      if (process.env.SKEP_ROUNDS) console.log(JSON.stringify(model.outcomes));
    });
  });
}
