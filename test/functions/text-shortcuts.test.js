// The quick JavaScript forms of text functions, each against the plain one.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { editDistance } from '../../dist/functions/families/text/edit-distance.js';
import { Matcher } from '../../dist/functions/families/text/regex/matcher.js';
import { parseRegex } from '../../dist/functions/families/text/regex/parse.js';
import { searcherOf } from '../../dist/functions/families/text/regex/search.js';
import { evaluateXPath } from '../../dist/functions/families/text/xpath/evaluation.js';
import { parsePlainPath } from '../../dist/functions/families/text/xpath/plain-paths.js';
import { readPlainXml } from '../../dist/functions/families/text/xpath/plain-xml.js';
import { inOrder, joined, oneOf, patternsWith, sample, shortText } from '../support/text-samples.js';

describe("V8's regular expressions", () => {
  const isInV8 = (source, text) => !(searcherOf(parseRegex(source)).search(text) instanceof Matcher);

  function matches(search, { groupCount }) {
    const found = [];
    while (search.find()) {
      found.push([search.start, search.end, ...Array.from({ length: groupCount + 1 }, (_, i) => search.group(i))]);
    }
    return found;
  }

  it('are quick for shorter texts the more they can backtrack, and for none if that is exponential', () => {
    const patterns = ['^0+(?!$)', '(?<=.).(?=.*@)', '(a+)+b', '(?>a)', '\\p{L}(?=a)'];
    assert.deepEqual(
      patterns.map((source) => searcherOf(parseRegex(source)).quickLength),
      [4095, 127, 0, 0, 0],
    );
  });

  it("find what Skep's own matcher finds", async () => {
    const openers = ['(', '(', '(?:', '(?=', '(?!', '(?<=', '(?<!'];
    const patterns = sample(patternsWith(openers, ['\\1', '\\B', '\\Z', '(?d)', '(?<!a)', '(?=b)', '(?<=.)']), 600);
    const texts = sample(shortText, 30);
    for (const source of patterns) {
      const regex = parseRegex(source);
      const { search } = searcherOf(regex);
      for (const text of texts) {
        const message = JSON.stringify([source, text]);
        assert.deepEqual(matches(search(text), regex), matches(new Matcher(regex, text), regex), message);
      }
      // The matcher's allowance of steps starts over in each turn of the event loop.
      await Promise.resolve();
    }
    assert.ok(patterns.filter((source) => isInV8(source, 'ab')).length > patterns.length / 3);
  });

  it('get ordinary patterns on ordinary lines', () => {
    const sources = [
      '(?<=id=)\\w+',
      '^(?!.*error).*login',
      '(\\w)\\1',
      '(.)\\1+',
      '(\\S+) (\\S+) (\\S+) "([^"]*)"(?= )',
    ];
    for (const source of sources) assert.ok(isInV8(source, 'a'.repeat(1000)), source);
    assert.ok(isInV8('(?<=\\d)(?=(\\d{3})+$)', 'a'.repeat(1000)));
  });

  it('get a pattern with a bad worst case for as long as they are quick', () => {
    assert.ok(isInV8(',(?=(?:[^"]*"[^"]*")*[^"]*$)', 'a,"b,c",'.repeat(120)));
    const { search } = searcherOf(parseRegex('.*.*(?=b)'));
    const slow = 'a'.repeat(500);
    let trials = 0;
    for (let next; trials < 10_000 && !((next = search(slow)) instanceof Matcher); trials++) assert.ok(!next.find());
    assert.ok(trials > 0 && trials < 10_000);
  });

  it('get no text on which the pattern can run away', () => {
    const sources = ['^(a+)+(?=b)', '(a|a)*b', '(a|ab?)+c', '.*.*.*.*.*(?=b)', `${'(?:|)'.repeat(40)}$`];
    sources.push(`${'a?'.repeat(40)}a{40}`, '(?=(a+)+b)', '(?:a{1,9}){1,30}b', '(?<=(?:a|a){40}b)');
    for (const source of sources) assert.ok(!isInV8(source, 'a'.repeat(60)), source);
    assert.ok(!isInV8('.*(?=b)', 'a'.repeat(100_000)));
  });
});

describe('the edit distance', () => {
  function byTable(a, b) {
    let row = Array.from({ length: b.length + 1 }, (_, j) => j);
    for (let i = 0; i < a.length; i++) {
      const next = [i + 1];
      for (let j = 0; j < b.length; j++) next.push(Math.min(row[j + 1] + 1, next[j] + 1, row[j] + (a[i] !== b[j])));
      row = next;
    }
    return row.at(-1);
  }

  it('is that of the whole table', () => {
    const text = joined(oneOf('a', 'b', 'c', 'é', '😀'), { maxLength: 100, size: 'max' });
    for (const [a, b] of sample(fc.tuple(text, text), 400))
      assert.equal(editDistance(a, b), byTable(a, b), `${a} ${b}`);
  });
});

describe('XPath on plain XML', () => {
  const attributes = oneOf('', '', ' k="1"', ` k='x' m=""`, ' n:k="&lt;"', ' xmlns="u"', ' xmlns:n="u" m="1"');
  const { element } = fc.letrec((tie) => ({
    content: fc.oneof(
      { maxDepth: 4 },
      oneOf('1', 'x', ' 2. ', '-.5', '\r\n', '&amp;lt;', '>é'),
      tie('element'),
      tie('element'),
    ),
    element: fc
      .tuple(oneOf('a', 'b', 'n:b'), attributes, joined(tie('content'), { maxLength: 3 }))
      .map(([name, more, inside]) => (inside ? `<${name}${more}>${inside}</${name}>` : `<${name}${more} />`)),
  }));
  const document = inOrder(oneOf('', '', ' ', '<?xml version="1.0"?>\n'), element, oneOf('', '\n'));
  const step = inOrder(
    oneOf('a', 'b', '*'),
    oneOf('', '', '', '[1]', '[2]', '[last()]', '[@k="1"]', "[b = 'x']", '[text()="1"]'),
  );
  const path = inOrder(
    oneOf('', '/', '//', '//'),
    step,
    joined(inOrder(oneOf('/', '//'), step), { maxLength: 1 }),
    oneOf('', '', '/text()', '//text()', '/@k', '//@*', '/text()[2]'),
  );

  function outcome(xml, source) {
    try {
      const forms = ['values', 'string', 'number', 'boolean'].map((form) => evaluateXPath(xml, source, form));
      for (const comparison of [' > 1', '<=2', ' = 1', ' != 1', "='x'", '!="1"', " >= '1'"]) {
        forms.push(evaluateXPath(xml, source + comparison, 'boolean'));
      }
      return [...forms, ...['count', 'sum'].map((name) => evaluateXPath(xml, `${name}(${source})`, 'number'))];
    } catch {
      return 'error';
    }
  }

  // A comment makes a document one for the full parser.
  const assertAgree = (xml, source) =>
    assert.deepEqual(outcome(xml, source), outcome(`${xml}<!---->`, source), `${source} of ${xml}`);

  it('gives what the full parser and evaluator give', async () => {
    for (const [xml, source] of sample(fc.tuple(document, path), 300)) {
      assert.ok(readPlainXml(xml) && parsePlainPath(source), `${source} of ${xml}`);
      assertAgree(xml, source);
      await Promise.resolve();
    }
  });

  it('takes no damaged document that the full parser refuses', async () => {
    const damage = oneOf('', '', '<', '>', '/', '"', '&', ' ', '=', ':', ' k="2"');
    for (const [xml, place, inserted] of sample(fc.tuple(document, fc.nat(), damage), 500)) {
      const at = place % xml.length;
      const damaged = xml.slice(0, at) + inserted + xml.slice(inserted ? at : at + 1);
      if (readPlainXml(damaged)) assertAgree(damaged, '//@*');
      await Promise.resolve();
    }
  });
});
