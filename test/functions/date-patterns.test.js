// A constant pattern runs in the engine and a computed one in the host; the two must agree.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { civilDate, dayNumber } from '../../dist/functions/families/time/calendar.js';
import { useServer } from '../support/server.js';

const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: 7, numRuns, unbiased: true });
const rowsOf = (values) => `(VALUES ${values.map((value) => `('${value}')`).join(', ')}) t (s)`;

const between = (min, max) =>
  fc
    .date({ min: new Date(min), max: new Date(max), noInvalidDate: true })
    .map((date) => date.toISOString().replace('T', ' ').replace('Z', ''));
const TIMES = sample(
  fc.oneof(
    between('0001-01-01', '9999-12-31'),
    between('2020-12-25', '2021-01-08'),
    between('2024-03-10T01:00Z', '2024-03-10T04:00Z'),
    between('2024-11-03T00:00Z', '2024-11-03T03:00Z'),
  ),
  60,
);

const LETTERS = 'y yy yyyy YY YYYY w ww M MM MMM MMMM d dd D DDD E EEEE a h hh H HH m mm s ss SSS u'.split(' ');
const WHOLE_DATES = ['yyyyMMdd', 'yyyy-MM-dd HH:mm:ss', 'M/d/y h:mm a', 'EEE, dd MMM yyyy HH', 'ddMMyyyyHHmmssSSS'];

describe('date patterns', () => {
  const fixture = useServer();

  async function assertAgree(name, patterns, values) {
    const calls = patterns.flatMap((each) => [`${name}(s, '${each}')`, `${name}(s, concat('${each}', substr(s, 99)))`]);
    const { rows } = await fixture.client.execute(`SELECT s, ${calls.join(', ')} FROM ${rowsOf(values)}`);
    for (const [value, ...results] of rows) {
      patterns.forEach((pattern, i) => assert.equal(results[2 * i], results[2 * i + 1], `${value} as ${pattern}`));
    }
    assert.ok(rows.some((row) => row[1] !== null));
  }

  for (const formatter of ['DATETIME', 'SIMPLE']) {
    it(`gives one answer in the engine and the host, with the ${formatter} formatter`, async () => {
      await fixture.client.run(`SET hive.datetime.formatter=${formatter}`, 'SET hive.local.time.zone=America/New_York');
      await assertAgree('date_format', [LETTERS.join(' '), 'YYYY-MM-dd'], TIMES);
      for (const pattern of WHOLE_DATES) {
        const { rows } = await fixture.client.execute(`SELECT date_format(s, '${pattern}') FROM ${rowsOf(TIMES)}`);
        const texts = rows.flatMap(([text], i) => [text, text.replace(/\d(?=\D|$)/, i % 10), text.replace('0', '')]);
        await assertAgree('unix_timestamp', [pattern], texts);
      }
    });
  }

  for (const formatter of ['DATETIME', 'SIMPLE']) {
    it(`reads short years, capitals and UTC's names as the host does, with the ${formatter} formatter`, async () => {
      await fixture.client.run(`SET hive.datetime.formatter=${formatter}`, 'SET hive.local.time.zone=Europe/London');
      const patterns = [
        'dd-MMM-yy',
        'yyMMdd',
        'MMMM d, yy h:mm a',
        'EEE, dd MMM yyyy HH:mm:ss zzz',
        'EEE MMM dd HH:mm:ss Z yyyy',
      ];
      for (const pattern of patterns) {
        const rows = await fixture.client.rows(`SELECT date_format(s, '${pattern}') FROM ${rowsOf(TIMES)}`);
        const texts = rows.flatMap(([text]) => [
          text,
          text.toUpperCase(),
          ...['GMT', 'UTC', 'GMT+01:00'].map((name) => text.replace(/GMT|BST/, name)),
          text.replace('+0100', '+0000'),
        ]);
        await assertAgree('unix_timestamp', [pattern], [...new Set(texts)]);
      }
    });

    it(`reads offsets, optional zeros and microseconds as the host does, with the ${formatter} formatter`, async () => {
      await fixture.client.run(`SET hive.datetime.formatter=${formatter}`, 'SET hive.local.time.zone=America/New_York');
      const offsets = [
        '+0000',
        '-0000',
        '-0030',
        '+0545',
        '-05:00',
        '+17:59',
        '+1800',
        '+1900',
        '+0160',
        '-04',
        'Z',
        'z',
        '',
      ];
      const zoned = TIMES.flatMap((time) => offsets.map((offset) => time.slice(0, 19) + offset));
      await assertAgree(
        'unix_timestamp',
        'Z X XX XXX'.split(' ').map((zone) => `yyyy-MM-dd HH:mm:ss${zone}`),
        zoned,
      );
      await assertAgree(
        'unix_timestamp',
        ['yyyy-MM-dd Z'],
        TIMES.map((time) => `${time.slice(0, 11)}+0200`),
      );
      await assertAgree(
        'unix_timestamp',
        ['y-M-d H:m:s.SSS'],
        TIMES.flatMap((time) => [time, time.replace('-0', '-')]),
      );
      await assertAgree(
        'unix_timestamp',
        ['yyyy-MM-dd HH:mm:ss.SSSSSS'],
        TIMES.flatMap((time) => [`${time}999`, time]),
      );
    });
  }

  it("has JavaScript's calendar", () => {
    for (const days of sample(fc.integer({ min: -1e8, max: 1e8 }), 2000)) {
      const date = new Date(days * 86_400_000);
      const { year, month, day } = civilDate(days);
      assert.deepEqual([year, month, day], [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()]);
      assert.equal(dayNumber(year, month, day), days);
    }
  });
});
