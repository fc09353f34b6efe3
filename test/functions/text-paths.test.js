// A constant pattern, path or format runs in the engine where it can, and one from a column in the host. They must agree.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import {
  formatExact,
  formatFloating,
  parseNumberFormat,
  withPlaces,
} from '../../dist/functions/families/text/formatting/decimal-format.js';
import { useServer } from '../support/server.js';
import { inOrder, joined, oneOf, patternsWith, sample, shortText } from '../support/text-samples.js';

const quote = (text) => `'${text.replace(/[\\']/g, '\\$&').replaceAll('\n', '\\n').replaceAll('\r', '\\r')}'`;

const { document } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    oneOf('1', '-0', '1.50', '1e10', '0.0001', 'true', 'null', 'NaN', '"x"', '"\\u00e9\\u001f"', '"\\q"', '"a:"'),
    tie('document'),
  ),
  member: fc.tuple(oneOf('"a"', '"b"'), tie('value')).map((pair) => pair.join(': ')),
  document: fc.oneof(
    joined(tie('member'), { minLength: 1, maxLength: 3 }, ',').map((members) => `{${members}}`),
    joined(tie('value'), { maxLength: 2 }, ',').map((items) => `[${items}]`),
  ),
}));

describe('the engine and the host', () => {
  const fixture = useServer();

  /** Each call is made with a constant, and with the same text from a column. A NULL is among the inputs. */
  async function assertAgree(inputs, argumentsToTry, calls) {
    const client = await fixture.connect();
    for (const argument of argumentsToTry) {
      const rows = [...inputs.map(quote), 'NULL'].map((input) => `(${input}, ${quote(argument)})`);
      const select = (given) => client.execute(`SELECT s, ${calls(given)} FROM (VALUES ${rows}) t (s, given)`);
      assert.deepEqual((await select(quote(argument))).rows, (await select('given')).rows, argument);
    }
  }

  /** The two lists of expressions give the same. */
  async function assertSame(inputs, quick, plain) {
    const rows = [...inputs.map(quote), 'NULL'].map((input) => `(${input}, '')`);
    const select = (calls) => fixture.client.execute(`SELECT s, ${calls} FROM (VALUES ${rows}) t (s, nothing)`);
    assert.deepEqual((await select(quick)).rows, (await select(plain)).rows, String(quick));
  }

  it('mask UTF-8 as Java masks UTF-16 units', async () => {
    const inputs = sample(joined(oneOf('a', 'Z', '7', '-', 'É', 'ß', '٣', '美', '😀'), { maxLength: 7 }), 150);
    const rows = inputs.map((input) => `(${quote(input)})`);
    const classes = [/\p{Lu}/u, /\p{Ll}/u, /\p{Nd}/u, /./s];
    for (const options of [
      ['X', 'x', 'n', -1],
      ['U', -1, '#', '*'],
      ['É', '美', -1, '😀'],
    ]) {
      const masked = (part) =>
        part.replace(/./gs, (unit) => {
          const option = options[classes.findIndex((members) => members.test(unit))];
          return option === -1 ? unit : option;
        });
      const given = options.map((option) => (option === -1 ? option : quote(option)));
      for (const n of [0, 1, 2, 5]) {
        const calls = ['first', 'show_first', 'last', 'show_last'].map((name) => `mask_${name}_n(s, ${n}, ${given})`);
        for (const [s, ...results] of await fixture.client.rows(`SELECT s, ${calls} FROM (VALUES ${rows}) t (s)`)) {
          const expected = [n, Math.max(s.length - n, 0)]
            .map((cut) => [masked(s.slice(0, cut)) + s.slice(cut), s.slice(0, cut) + masked(s.slice(cut))])
            .flatMap((both, isLast) => (isLast ? both.reverse() : both))
            .map((each) => each.replace(/\p{Cs}/gu, '?'));
          assert.deepEqual(results, expected, `${s}, ${n}, ${given}`);
        }
      }
    }
  });

  it('find with optional ends what they find in full', async () => {
    const ends = oneOf('', '.*', '(.*)', '.*?', 'a?', '[^a]*+', '(?:b|\\s)*');
    const patterns = sample(inOrder(ends, patternsWith(['(', '(?=', '(?<!']), ends), 60);
    for (const pattern of patterns) {
      const found = [quote(pattern), `concat(${quote(pattern)}, nothing)`].map((each) => `s RLIKE ${each}`);
      const marked = `regexp_replace(s, concat(${quote(pattern)}, nothing), '!') LIKE '%!%'`;
      await assertSame(sample(shortText, 20), found, [marked, marked]);
    }
  });

  it('agree on removing what may be empty', () =>
    assertAgree(sample(shortText, 60), ['\\s*', 'a*', 'a?', 'a*?', '(ab|a){0,2}', '(?:a?)*', 'a{0}'], regexCalls(0)));

  it('give each row of a batch the steps that it needs', async () => {
    const rows = `(SELECT concat(pos, repeat('ab', 150)) s FROM (SELECT posexplode(split(space(499), ' ')) AS (pos, e)) n) t`;
    assert.deepEqual(await fixture.client.rows(`SELECT max(s RLIKE '[ab]++(?=c)') FROM ${rows}`), [[false]]);
  });

  const regexCalls = (group) => (regex) =>
    `s RLIKE ${regex}, split(s, ${regex}), regexp_extract(s, ${regex}, ${group}),
      regexp_replace(s, ${regex}, ''), regexp_replace(s, ${regex}, '<$0|$${group}>'), regexp_replace(s, ${regex}, 'b')`;

  it('agree on regular expressions', async () => {
    const patterns = sample(patternsWith(['(']), 60).map((each) => `${each}(b)?`);
    await assertAgree(sample(shortText, 40), patterns, regexCalls(1));
    await assertAgree(
      sample(shortText, 40),
      ['a', 'aa', '[ab]', '[ a😀]', '\\s', '[^a]', '\\uD83D', '\\s+', '[ a]+?'],
      regexCalls(0),
    );
  });

  it('agree on patterns of plain characters, which the engine rewrites', async () => {
    const texts = sample(joined(oneOf('a', 'b', '%'), { maxLength: 5 }), 60);
    const ends = ['', '()', '(?:a|a)', '(?:|)'];
    const patterns = [...ends, '^', '(?<=a)'].flatMap((start) => [...ends, '(?=%)'].map((end) => `${start}b${end}`));
    await assertAgree(texts, patterns, regexCalls(0));
  });

  it('agree on a pattern that ends with $', async () => {
    const texts = sample(joined(oneOf('a', 'a', 'b', '\n', '\r', '\u0085', '\u2028'), { maxLength: 4 }), 200);
    const patterns = ['a$', '^[ab]+$', '(a|b\\r)$', 'a\\s$', '[^a]$', 'a\\n$', 'ab?$', '(?d)a$', 'a\\Z', '^(?!b).a$'];
    await assertAgree(texts, patterns, (regex) => `s RLIKE ${regex}`);
  });

  it('agree on a lazy loop before the last character, and on word boundaries', async () => {
    const texts = sample(joined(oneOf('a', 'a', 'b', '_', ' ', ' ', 'é', '\u0301', '注', '\n'), { maxLength: 7 }), 250);
    const lazy = ['a(.*?)b', '(.+?)[b ]', '([ab]{2,}?)a', '((\\s*?))\\s', '(a|_).*?é', '(b*?)b'];
    const bounded = ['\\b(a)\\b', '(\\w+)\\b', '\\b(a|b_) ', '\\b(a*)\\b', '(a\\b|\\b.)', '(\\bb)+\\B'];
    await assertAgree(texts, [...lazy, ...bounded], regexCalls(1));
  });

  it('agree on several groups of one match', async () => {
    const groups = (regex) => [3, 0, 1, 2, 1].map((group) => `regexp_extract(s, ${regex}, ${group})`);
    const patterns = ['(a*)((.)b?)', '((a)|b)(.*)$', '(?<=a)(.)(b*)()', '(\\w)\\b(.)(\\1)?', '(.)(.)(.*?)b'];
    await assertAgree(sample(shortText, 120), patterns, groups);
  });

  it('agree on look-arounds', async () => {
    const texts = sample(joined(oneOf('a', 'a', 'b', 'b', ' ', 'é', '\n'), { maxLength: 9 }), 80);
    const behind = oneOf(
      '',
      '(?<=a)',
      '(?<=a )',
      '(?<= )',
      '(?<!a)',
      '(?<!ab)',
      '(?<=^| )',
      '^(?=.*b)',
      '^(?!a)(?=.b)',
    );
    const core = oneOf('', 'a', 'b', 'b+', '[ab]+', '\\w+?', 'b*', '[^ ]{2,}', 'b|é', 'ab?');
    const ahead = oneOf('', '', '(?=a)', '(?= )', '(?!b)', '(?= |$)', '(?=.*a)', '(?!a )');
    await assertAgree(texts, sample(inOrder(behind, core, ahead), 50).filter(Boolean), regexCalls(0));
    await assertAgree(
      texts,
      ['(?<= )(b)(a)?(?=é)', '(?<=a)(b)?b', 'a((?!a)\\w+)', ' ?(?=[ab])([^a]{1,2}?)', '((?!b).)+'],
      regexCalls(1),
    );
  });

  it('agree on JSON paths', async () => {
    const documents = sample(document, 300);
    await assertAgree(
      documents,
      ['$.a', '$.a.b', '$.a[0]', '$.a[1].a', '$[0]', '$.[0].b', '$[1][0]'],
      (path) => `get_json_object(s, ${path})`,
    );
    const rows = documents.map((each) => `(${quote(each)}, 'a', 'b')`);
    const select = (keys) => fixture.client.execute(`SELECT json_tuple(s, ${keys}) FROM (VALUES ${rows}) t (s, a, b)`);
    assert.deepEqual((await select("'a', b, 'b'")).rows, (await select('a, b, b')).rows);
  });

  it('agree on several JSON paths, for which the engine reads a document once', async () => {
    const few = ['$.a', '$.a.b', '$.b[0].a', '$[0]', '$.a[*]', '$', 'x', '$.a'];
    const many = [...few, ...[...'cdefg'].map((key) => `$.b.${key}`)];
    for (const paths of [few, many]) {
      const calls = (suffix) =>
        paths.map((path, i) => `if(${i} % 3 < 2 OR s > '[', get_json_object(s, '${path}'${suffix}), '-')`);
      const plain = (suffix) => [`get_json_object(s, '$.b'${suffix})`, `upper(get_json_object(s, '$.a'${suffix}))`];
      const [quick, slow] = ['', ' || nothing'].map((suffix) => [...calls(suffix), ...plain(suffix)]);
      await assertSame([...sample(document, 300), '', '{"a":{"b":1,"\\u0062":2}}', '{"a":1,}'], quick, slow);
    }
  });

  it('agree on look-ups in the map that a subquery makes of a text', async () => {
    const texts = sample(joined(oneOf('a', 'b', 'é', ':', ':', ','), { maxLength: 8 }), 200);
    const rows = [...texts.map(quote), 'NULL'].map((text) => `(${text}, '')`);
    for (const uses of ["m['a'], n['a'], upper(m['a']), m['é']", "m['a'], m[''], size(n), n['b']", "m['a'], m[s], n"]) {
      const select = (suffix) =>
        fixture.client.rows(`SELECT s, ${uses} FROM (
          SELECT s, str_to_map(s, ',', ':'${suffix}) AS m, str_to_map(s, ':', ','${suffix}) AS n
          FROM (VALUES ${rows}) t (s, nothing)) maps`);
      assert.deepEqual(await select(''), await select(' || nothing'), uses);
    }
    const exploded = (map) =>
      fixture.client.rows(
        `SELECT s, k, v FROM (VALUES ${rows}) t (s, nothing) LATERAL VIEW OUTER explode(${map}) e AS k, v`,
      );
    assert.deepEqual(await exploded('str_to_map(s)'), await exploded("if(nothing = '', str_to_map(s), NULL)"));
  });

  const digits = (maxLength) => joined(oneOf(...'0001234555999'), { minLength: 1, maxLength });
  const number = inOrder(
    oneOf('', '-'),
    digits(7),
    oneOf('.'),
    digits(4),
    oneOf('', '', '', 'e-3', 'e-9', 'e7', 'e11'),
  );
  const numbers = [
    ...sample(number, 300),
    '0',
    '-0.0',
    '0.5',
    '0.125',
    '0.0005',
    '5e-11',
    'NaN',
    '-Infinity',
    '5e-324',
    '1.7e308',
  ];
  numbers.push('-9223372036854775808', '9223372036854775807', '0.49999999999999994', '99999999999999.5');

  it('agree on printf', async () => {
    const doubles = ['%.2f', '%f', '%,.0f|%<+.1f', '% 012.3f', '%-9.10f%%%n', '%,015.2f', '%e', '%.0e|%<012.2e', '%8s'];
    await assertAgree(numbers, doubles, (format) => `printf(${format}, double(s)), printf(${format}, float(s))`);
    const integers = ['%d', '%,d', '%05d', '%+,010d', '% d|%<-6d|', '%x', '%04X %1$6s', ''];
    await assertAgree(numbers, integers, (format) =>
      ['bigint', 'int', 'tinyint'].map((type) => `printf(${format}, CAST(s AS ${type}))`),
    );
    await assertAgree(sample(shortText, 60), ['%s', '%4s|%<-4s|', '%.2S'], (format) => `printf(${format}, s)`);
  });

  const typedNumbers = ['double', 'bigint', 'decimal(12,4)', 'decimal(38,18)', 'decimal(4,4)'].map(
    (type) => `CAST(s AS ${type})`,
  );

  it('agree on format_number', async () => {
    for (const pattern of [
      0,
      1,
      2,
      3,
      10,
      '#,##0.00',
      '#.##',
      '#,###.0#',
      '000.0',
      '.00',
      '#',
      '0.0%',
      '$0.00;(0)',
      '#,###',
    ]) {
      const [format, given] =
        typeof pattern === 'string' ? [parseNumberFormat(pattern), quote(pattern)] : [withPlaces(pattern), pattern];
      const calls = typedNumbers.map((value) => `string(${value}), format_number(${value}, ${given})`);
      const { rows } = await fixture.client.execute(
        `SELECT ${calls} FROM (VALUES ${numbers.map((each) => `('${each}')`)}) t (s)`,
      );
      for (const [double, shown, ...exact] of rows) {
        assert.equal(shown, formatFloating(Number(double), format), `${double} as ${pattern}`);
        for (let i = 0; i < exact.length; i += 2) {
          assert.equal(exact[i + 1], exact[i] && formatExact(exact[i], format), `${exact[i]} as ${pattern}`);
        }
      }
    }
  });

  it('agree on places from a column', async () => {
    const calls = (more) => [0, 4, 5].map((places) => `format_number(float(s), ${places}${more})`);
    await assertSame(numbers, calls(''), calls(' + length(nothing)'));
  });

  it('agree on str_to_map', async () => {
    const texts = sample(joined(oneOf('a', 'a', 'b', 'é', ',', ',', ':', ':'), { maxLength: 9 }), 300);
    texts.push(Array.from({ length: 50 }, (_, i) => `k${i % 49}:${i}`).join());
    await assertAgree(texts, [':', '::', 'a:'], (within) => [
      `str_to_map(s, ',', ${within}), str_to_map(s, ',+', ${within})`,
      ...['a', 'aa', 'é', 'a:', ''].map((key) => `str_to_map(s, ',', ${within})['${key}']`),
    ]);
  });

  it('agree on delimiters and character sets', async () => {
    const texts = sample(joined(oneOf('a', 'b', 'ab', ' ', 'é', '😀'), { maxLength: 7 }), 100);
    await assertAgree(texts, ['a', ' ', 'ab', 'aa', 'éb', '😀', 'ba b'], (given) => [
      ...[1, 2, -1, -2, 'length(s) - 3'].map((count) => `substring_index(s, ${given}, ${count})`),
      `trim(s, ${given}), ltrim(s, ${given}), rtrim(s, ${given})`,
      `translate(s, ${given}, 'b'), translate(s, ${given}, 'xya')`,
    ]);
    await assertAgree(
      texts.map((each) => each.replaceAll('😀', '+')),
      ['ISO-8859-1', 'GBK', 'UTF-16'],
      (charset) => `hex(encode(s, ${charset})), decode(encode(s, ${charset}), ${charset})`,
    );
  });

  it('agree on initcap', async () => {
    const texts = sample(joined(oneOf('a', 'B', ' ', ' ', '1', '-'), { maxLength: 7 }), 100);
    for (let code = 0xa0; code < 0x500; code++) texts.push(String.fromCharCode(code, code));
    // A tab sends a text to the host.
    await assertSame(texts, "concat('\\t', initcap(s))", "initcap(concat('\\t', s))");
  });

  it('agree on URLs', async () => {
    const url = inOrder(
      oneOf('http://', 'https://', 'ftp://', 'HTTP://', 'file:', 's3://'),
      oneOf('a.b', 'a.b:80', 'h:x', 'u@h', ''),
      joined(oneOf('/', '/', 'é', '?', '?k=1', '&', '&k=', 'k=2', '#', '@', ':', ' '), { maxLength: 6 }),
    );
    const parts = ['PROTOCOL', 'AUTHORITY', 'USERINFO', 'HOST', 'FILE', 'PATH', 'QUERY', 'REF'];
    const calls = (value, key) => [
      ...parts.map((part) => `parse_url(${value}, '${part}')`),
      `parse_url(${value}, 'QUERY', ${key})`,
    ];
    // A blank before a URL keeps it from being a plain one.
    await assertSame(sample(url, 400), calls('s', "'k'"), calls("concat(' ', s)", "concat('k', nothing)"));
  });
});
