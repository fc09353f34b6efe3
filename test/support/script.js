// Runs a `.slt` script. docs/development.md describes the format.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';

// The bucket of a timestamp goes by the zone of the server's process.
process.env.TZ = 'UTC';

function show(cell) {
  if (cell === null) return 'NULL';
  if (Buffer.isBuffer(cell)) return `0x${cell.toString('hex')}`;
  return cell === '' ? '(empty)' : Object.is(cell, -0) ? '-0' : String(cell);
}

const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
const matches = (actual, expected) => new RegExp(`^${expected.split('…').map(escaped).join('.*')}$`, 's').test(actual);

/** An expected line with `…` accepts any text there. */
function assertLines(actual, expected) {
  assert.deepEqual(
    actual.map((line, i) => (expected[i]?.includes('…') && matches(line, expected[i]) ? expected[i] : line)),
    expected,
  );
}

async function assertFails(running, [code, ...words]) {
  const error = await running.then(
    () => assert.fail('the statement succeeded'),
    (failure) => failure,
  );
  assert.ok(error.message.includes(words.join(' ')), `wrong message: ${error.message}`);
  assert.equal(String(error.errorCode), code, error.message);
}

const RECORDS = {
  async statement(client, [expectation, ...details], lines) {
    const running = client.execute(lines.join('\n'));
    if (expectation === 'error') return assertFails(running, details);
    const { modifiedRows, log } = await running;
    if (expectation === 'count') assert.equal(modifiedRows, Number(details[0]));
    else if (expectation === 'logs')
      assert.ok(
        log.some((line) => line.includes(details.join(' '))),
        `the log is ${log}`,
      );
    else assert.equal(expectation, 'ok');
  },

  async query(client, options, lines) {
    const divider = lines.indexOf('----');
    assert.ok(divider > 0, 'a query needs ---- before its rows');
    const { columns, rows } = await client.execute(lines.slice(0, divider).join('\n'));
    const actual = rows.map((row) =>
      row
        .map(show)
        .map((cell) => (options.includes('trim') ? cell.trim() : cell))
        .join('\t'),
    );
    const expected = lines.slice(divider + 1);
    if (options.includes('header'))
      assert.equal(columns.map(({ name, type }) => `${name}:${type}`).join('\t'), expected.shift());
    if (options.includes('includes')) {
      for (const line of expected)
        assert.ok(
          actual.some((each) => matches(each, line)),
          `no ${line} in\n${actual.join('\n')}`,
        );
    } else if (options.includes('rowsort')) assertLines(actual.sort(), expected.sort());
    else assertLines(actual, expected);
  },

  async expressions(client, from, lines) {
    const failures = [];
    for (const line of lines) {
      const [, expression, expected] = /^(.*) => (.*)$/.exec(line);
      const running = client.execute(`SELECT ${expression} ${from.join(' ')}`);
      const check = async () => {
        if (expected.startsWith('error ')) return assertFails(running, expected.split(' ').slice(1));
        const { columns, rows } = await running;
        const actual =
          rows.map(([cell]) => show(cell)).join(' | ') + (expected.includes(' :: ') ? ` :: ${columns[0].type}` : '');
        assert.ok(matches(actual, expected), `got ${actual}`);
      };
      await check().catch((error) => failures.push(`${line}\n    ${error.message}`));
    }
    assert.equal(failures.length, 0, `\n${failures.join('\n')}`);
  },

  file(_, [name], lines, directory) {
    const file = path.join(directory, name);
    const text = lines
      .map((line) => `${line}\n`)
      .join('')
      .replace(/\\$\n/gm, '');
    mkdirSync(path.dirname(file), { recursive: true });
    const bytes = Buffer.from(text)
      .toString('latin1')
      .replace(/\\x([\da-f]{2})/gi, (__, hex) => String.fromCharCode(parseInt(hex, 16)));
    writeFileSync(file, bytes, 'latin1');
  },
};

export async function runScript(text, client, { directory, database }) {
  let lineNumber = 1;
  for (const block of text.replaceAll('${DIR}', directory).replaceAll('${DB}', database).split('\n\n')) {
    const all = block.replace(/\n$/, '').split('\n');
    const start = all.findIndex((line) => line !== '' && !line.startsWith('#'));
    if (start >= 0) {
      const [kind, ...options] = all[start].split(' ');
      const lines = all.slice(start + 1).filter((line) => kind !== 'expressions' || !line.startsWith('#'));
      try {
        await RECORDS[kind](client, options, lines, directory);
      } catch (error) {
        error.message = `line ${lineNumber + start}: ${error.message}`;
        throw error;
      }
    }
    lineNumber += block.split('\n').length + 1;
  }
}
