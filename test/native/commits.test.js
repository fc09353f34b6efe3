import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { ALWAYS } from '../../dist/core/filters/predicate.js';
import { temporaryDirectory } from '../support/server.js';
import { openStore } from './store.js';

const scan = (handle, wanted = () => true) =>
  handle.planScan({
    predicate: ALWAYS,
    selectPartitions: async (_, partitions) => partitions.map(([value]) => wanted(value)),
    signal: new AbortController().signal,
  });

const textsOf = ({ splits }) =>
  Object.fromEntries(splits.map((split) => [split.constants.get('p'), readFileSync(split.path, 'utf8')]));

async function contents({ open }) {
  const plan = await scan(await open());
  const texts = textsOf(plan);
  plan.release();
  return texts;
}

describe('commits to native tables', () => {
  const OLD = { a: 'old', b: 'old' };
  const RENAMES = 5;

  for (let renames = 1; renames <= RENAMES + 1; renames++) {
    const isKilled = renames <= RENAMES;
    it(
      isKilled ? `leaves the old rows when killed after rename ${renames}` : 'has no more renames than those',
      async () => {
        const directory = temporaryDirectory();
        const before = await openStore(directory);
        await before.write(OLD);
        before.close();
        const child = spawnSync(process.execPath, [
          path.join(import.meta.dirname, 'killed-writer.js'),
          directory,
          renames,
        ]);
        assert.equal(child.signal, isKilled ? 'SIGKILL' : null, String(child.stderr));
        const after = await openStore(directory);
        const expected = isKilled ? OLD : { a: 'new', b: 'new', c: 'new' };
        assert.deepEqual(await contents(after), expected);
        assert.deepEqual(
          readdirSync(after.root),
          Object.keys(expected).map((value) => `p=${value}`),
        );
        assert.equal(after.state.intents.all().size, 0);
      },
    );
  }

  it('puts the files back when the catalog refuses the commit', async () => {
    const store = await openStore(temporaryDirectory());
    await store.write(OLD);
    store.metastore.alterRelation = () => assert.fail('the disk is full');
    await assert.rejects(store.write({ a: 'new', c: 'new' }), /disk is full/);
    assert.deepEqual([await contents(store), readdirSync(store.root)], [OLD, ['p=a', 'p=b']]);
  });

  it('shows all scans of a statement the files that its first scan could see', async () => {
    const store = await openStore(temporaryDirectory());
    await store.write(OLD);
    const handle = await store.open();
    const first = await scan(handle, (value) => value === 'a');
    await store.write({ a: 'new', b: 'new', c: 'new' });
    const second = await scan(handle);
    assert.deepEqual([textsOf(first), textsOf(second)], [{ a: 'old' }, OLD]);
    assert.deepEqual(await contents(store), { a: 'new', b: 'new', c: 'new' });
  });
});
