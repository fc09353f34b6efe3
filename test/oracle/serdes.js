// Reads the same files and writes the same rows in Skep and in a real Hive, and prints what differs.
//   --seed N, --count N   which random lines, and how many to a table
//   --only PATTERN        only the SerDes whose names match
//   --hive-port PORT      a Hive that hive.js has started already
//   --answers FILE        keeps Hive's answers, and asks it only for those that the file lacks
//   --lenient             also list what only Skep takes
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { startServer } from '../../dist/index.js';
import { temporaryDirectory } from '../support/server.js';
import { connect } from './connect.js';
import { hcatalogJar, startHive } from './hive.js';
import { COLUMNS, PARQUET_DECLARED, samplesOf, WRITES } from './serde-samples.js';

const { values: options } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    count: { type: 'string', default: '300' },
    only: { type: 'string', default: '' },
    'hive-port': { type: 'string' },
    answers: { type: 'string' },
    lenient: { type: 'boolean' },
  },
});

const OWN_HIVE_PORT = 11901;
const NAMES = 'abcdefghijklmnopqrstuvwxyz';

const declared = (types) => types.map((type, i) => `${NAMES[i]} ${type}`).join(', ');
const show = (cell) => (Object.is(cell, -0) ? '-0' : typeof cell === 'string' ? JSON.stringify(cell) : String(cell));
const shown = (cell, type) =>
  Buffer.isBuffer(cell) ? `0x${cell.toString('hex')}` : show(type === 'float' && cell ? Math.fround(cell) : cell);

/** The rows as text, or `{ error }`. */
async function attempt(client, query, types) {
  try {
    return (await client.select(query)).rows.map((row) => row.map((cell, i) => shown(cell, types[i])));
  } catch (error) {
    if (!error.statusCode || error.message === 'disconnected') throw error;
    return { error: error.message.slice(0, 160) };
  }
}

async function withTable(client, columns, format, directory, use) {
  await client.select(`CREATE TEMPORARY EXTERNAL TABLE t (${columns}) ${format} LOCATION '${directory}'`);
  try {
    return await use();
  } finally {
    await client.select('DROP TABLE t');
  }
}

/** Per line, its cells or `{ error }`. A file that fails is halved until the cause stands alone. */
function readLines(client, { types, format, lines }) {
  const directory = temporaryDirectory();
  const read = async (some) => {
    writeFileSync(path.join(directory, 'lines'), some.map((line) => `${line}\n`).join(''));
    const rows = await attempt(client, 'SELECT * FROM t', types);
    if (!rows.error) return rows;
    if (some.length === 1) return [rows];
    return [...(await read(some.slice(0, some.length >> 1))), ...(await read(some.slice(some.length >> 1)))];
  };
  return withTable(client, declared(types), format, directory, () => read(lines)).catch((error) => {
    if (!error.statusCode) throw error;
    return lines.map(() => ({ error: error.message }));
  });
}

/** The file that an INSERT of the columns' values makes, in Base64. */
async function written(client, columns, format) {
  const [directory, count] = [temporaryDirectory(), Math.max(...columns.map(({ values }) => values.length))];
  const cells = columns.map(({ values }) => {
    const cases = Array.from({ length: count }, (_, row) => `WHEN ${row} THEN ${values[row % values.length]}`);
    return `CASE pos ${cases.join(' ')} END`;
  });
  const insert = `INSERT INTO t SELECT ${cells} FROM (SELECT posexplode(split(space(${count - 1}), ' '))) numbers`;
  await withTable(client, declared(columns.map(({ type }) => type)), format, directory, () => client.select(insert));
  return readFileSync(path.join(directory, '000000_0'), 'base64');
}

/** Per column of the file, its cells or `{ error }` when it is declared as `type`. */
async function readParquet(client, directory, type) {
  const columns = [];
  for (const i of COLUMNS.keys()) {
    const read = () => attempt(client, 'SELECT * FROM t', [type]);
    const rows = await withTable(client, `${NAMES[i]} ${type}`, 'STORED AS PARQUET', directory, read);
    columns.push(rows.error ? rows : rows.flat());
  }
  return columns;
}

const hivePort = Number(options['hive-port'] ?? OWN_HIVE_PORT);
if (!options['hive-port']) await startHive(hivePort);
const server = await startServer({ dataDir: temporaryDirectory(), allowPaths: [path.dirname(temporaryDirectory())] });
const [hive, skep] = [await connect(hivePort), await connect(server.port)];
for (const client of [hive, skep]) await client.select('SET hive.local.time.zone=UTC');
await hive.select('SET hive.cbo.enable=false');
await hive.select(`ADD JAR ${hcatalogJar()}`);

const answers = options.answers && existsSync(options.answers) ? JSON.parse(readFileSync(options.answers, 'utf8')) : {};
async function remembered(question, ask) {
  const answer = (answers[JSON.stringify(question)] ??= await ask());
  if (options.answers) writeFileSync(options.answers, JSON.stringify(answers));
  return answer;
}

const tallies = {};
/** `theirs` and `ours` are cells or `{ error }`, and `labels` has a name for each cell. */
function compare(serde, labels, theirs, ours) {
  const tally = (tallies[serde] ??= { agree: 0, 'both refuse': 0, 'only Hive refuses': 0, differ: 0 });
  for (const [i, label] of labels.entries()) {
    const refusal = ours.error ? 'both refuse' : 'only Hive refuses';
    const outcome = theirs.error ? refusal : theirs[i] === ours[i] ? 'agree' : 'differ';
    tally[outcome]++;
    if (outcome === 'differ' || (options.lenient && outcome === 'only Hive refuses'))
      console.log(`${serde} ${label}: Hive ${theirs.error ?? theirs[i]}, Skep ${ours.error ?? ours[i]}`);
  }
}

const isChosen = (serde) => new RegExp(options.only).test(serde);
for (const [serde, samples] of Object.entries(samplesOf(Number(options.seed), Number(options.count)))) {
  for (const sample of isChosen(serde) ? samples : []) {
    const [theirs, ours] = await Promise.all([
      remembered(sample, () => readLines(hive, sample)),
      readLines(skep, sample),
    ]);
    const properties = /\(.*/s.exec(sample.format)?.[0] ?? '';
    for (const [i, line] of sample.lines.entries()) {
      const text = show([...new Set(line.split('\x01'))].join('\x01'));
      const labels = sample.types.map((type, column) => `${properties} ${NAMES[column]} ${type} in ${text}`);
      compare(serde, labels, theirs[i], ours[i]);
    }
  }
}
for (const { serde, columns, format } of WRITES.filter(({ serde }) => isChosen(serde))) {
  const files = [
    await remembered([columns, format], () => written(hive, columns, format)),
    await written(skep, columns, format),
  ];
  const [theirs, ours] = files.map((file) => Buffer.from(file, 'base64').toString().trimEnd().split('\n').map(show));
  compare(
    serde,
    theirs.map((_, i) => `${format} writes line ${i + 1}`),
    theirs,
    ours,
  );
}
if (isChosen('Parquet')) {
  const directory = path.join(temporaryDirectory(), 'parquet');
  mkdirSync(directory);
  writeFileSync(
    path.join(directory, 'file'),
    await remembered(COLUMNS, () => written(hive, COLUMNS, 'STORED AS PARQUET')),
    'base64',
  );
  for (const type of PARQUET_DECLARED) {
    const theirs = await remembered([type, COLUMNS], () => readParquet(hive, directory, type));
    const ours = await readParquet(skep, directory, type);
    for (const [i, { values }] of COLUMNS.entries()) {
      const labels = values.map((value) => `${value} as ${type}`);
      compare('Parquet', labels, theirs[i], ours[i]);
    }
  }
}
console.table(tallies);
await Promise.all([hive.close(), skep.close()]);
await server.stop();
process.exit(Object.values(tallies).some(({ differ }) => differ > 0) ? 1 : 0);
