import assert from 'node:assert/strict';
import { batchOf } from '../../dist/core/data/column-batch.js';
import { INT } from '../../dist/core/data/types.js';
import { ResultCursor } from '../../dist/session/result-cursor.js';

const batch = (value) => batchOf([INT], [[value]]);
const cursorOver = (next) => new ResultCursor({ next, close: async () => {} });

describe('A result cursor', () => {
  it('reads one fetch ahead, and no further', async () => {
    let made = 0;
    const cursor = cursorOver(async () => batch(made++));
    await cursor.fetch(10, false);
    await new Promise(setImmediate);
    assert.equal(made, 21);
  });

  it('keeps a failure that it met ahead for the fetch that reaches it', async () => {
    let made = 0;
    const cursor = cursorOver(async () => (made < 3 ? batch(made++) : assert.fail('a bad row')));
    await cursor.readAhead(10);
    assert.equal((await cursor.fetch(2, false)).slices.length, 2);
    await assert.rejects(cursor.fetch(2, false), /a bad row/);
  });

  it('fails a fetch during which it is closed, and does not end it early', async () => {
    const cursor = cursorOver(async () => (await cursor.close(), batch(1)));
    await assert.rejects(cursor.fetch(10, false), /closed/);
  });
});
