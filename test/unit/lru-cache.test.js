import assert from 'node:assert/strict';
import { LruCache } from '../../dist/core/runtime/lru-cache.js';

describe('LruCache', () => {
  it('forgets what was used longest ago, and never holds more than its capacity', () => {
    const recent = new LruCache(10);
    const keys = Array.from({ length: 100 }, (_, i) => String(i));
    for (const key of keys) {
      recent.set(key, key);
      recent.get('0');
    }
    const kept = keys.filter((key) => recent.get(key) === key);
    assert.ok(kept.length >= 9 && kept.length <= 10);
    assert.deepEqual(kept, ['0', ...keys.slice(1 - kept.length)]);
  });

  it('keeps a value that takes all of its room, but not a larger one', () => {
    const recent = new LruCache(10);
    recent.set('small', 1);
    recent.set('full', 2, 10);
    recent.set('larger', 3, 11);
    assert.deepEqual(
      ['small', 'full', 'larger'].map((key) => recent.get(key)),
      [undefined, 2, undefined],
    );
  });
});
