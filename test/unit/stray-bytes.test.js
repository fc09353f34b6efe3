import assert from 'node:assert/strict';
import { isUtf8 } from 'node:buffer';
import fc from 'fast-check';
import { escaped, replaced, unescaped, withoutEscapes } from '../../dist/core/data/stray-bytes.js';

const EDGES = [0, 0x41, 0x7f, 0x81, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0, 0xc2, 0xc3, 0xdf, 0xe0, 0xe1, 0xed, 0xee, 0xef];
const bytes = fc
  .array(fc.constantFrom(...EDGES, 0xf0, 0xf1, 0xf4, 0xf5, 0xff), { maxLength: 6 })
  .map((values) => Buffer.from(values));
const check = (...property) => fc.assert(fc.property(...property), { seed: 1, numRuns: 20_000 });

describe('escapes for bytes that are not UTF-8', () => {
  it('make valid text that gives the bytes back, or what Java decodes', () =>
    check(bytes, (given) => {
      const utf8 = escaped(given);
      assert.ok(isUtf8(utf8));
      assert.deepEqual(unescaped(utf8), given);
      assert.equal(withoutEscapes(utf8.toString()), replaced(given).toString());
    }));

  it('sort as the bytes do', () =>
    check(bytes, bytes, bytes, (start, ...ends) => {
      const pair = ends.map((end) => Buffer.concat([start.subarray(0, 3), end]));
      assert.equal(Buffer.compare(...pair.map(escaped)), Buffer.compare(...pair));
    }));

  it('leave alone text that has the characters which they are made of', () => {
    const text = 'a\u{10FFFF}\u{100000}\u{100001}\u{100002}\ue0e9\ue000\ufffd\u{10FFFF}';
    const given = Buffer.concat([Buffer.from(text), Buffer.from('20e920', 'hex'), Buffer.from(text)]);
    assert.deepEqual(unescaped(escaped(given)), given);
    assert.equal(withoutEscapes(escaped(given).toString()), `${text} \ufffd ${text}`);
  });
});
