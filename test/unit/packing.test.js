import assert from 'node:assert/strict';
import fc from 'fast-check';
import { pack, Unpacker, withoutCopying } from '../../dist/core/runtime/bridge/packing.js';

function copied(value) {
  const kept = [];
  const unpacker = new Unpacker((index) => kept[index]);
  const parts = [...pack([value], (foreign) => kept.push(foreign) - 1)];
  const messages = parts.map((part) => unpacker.take(part));
  assert.ok(messages.slice(0, -1).every((message) => message === undefined));
  return { copy: messages.at(-1)[0], parts };
}

describe('data that is packed for another thread', () => {
  it('arrives equal', () => {
    const data = fc.anything({ withBigInt: true, withMap: true, withSet: true, withTypedArray: true });
    fc.assert(
      fc.property(data, (value) => assert.deepEqual(copied(value).copy, value)),
      { seed: 3, numRuns: 300 },
    );
    const odd = [Buffer.from('ab').subarray(1), -0, NaN, JSON.parse('{"__proto__": {"a": 1}}')];
    assert.deepEqual(copied(odd).copy, odd);
  });

  it('keeps what is shared, at any depth', () => {
    const leaf = {};
    let chain = { leaf };
    for (let i = 0; i < 50_000; i++) chain = { leaf, next: chain };
    leaf.first = chain;
    const { copy } = copied(chain);
    assert.notEqual(copy, chain);
    assert.equal(copy.leaf, copy.next.next.leaf);
    assert.equal(copy.leaf.first, copy);
  });

  it('goes in small parts, however long a list is', () => {
    const list = Array.from({ length: 100_000 }, (_, i) => `v${i}`);
    const { copy, parts } = copied(list);
    assert.deepEqual(copy, list);
    assert.ok(parts.every(({ length }) => length < 64 * 1024));
  });

  it('leaves functions, instances and marked data where they are', () => {
    const originals = [() => 1, new URL('file:///'), withoutCopying({ large: [] })];
    copied(originals).copy.forEach((each, i) => assert.equal(each, originals[i]));
  });
});
