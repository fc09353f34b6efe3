// Evaluates seeded random expressions in Skep and in a real Hive, and prints those whose type or values differ.
//   --seed N, --count N   which expressions
//   --calls               calls of the text, time and collection functions, not arithmetic and casts
//   --predicates          BETWEEN and IN over mixed types
//   --file FILE           these expressions instead, one per line
//   --hive-port PORT      a Hive that hive.js has started already
//   --lenient             also list what only Skep takes
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { startServer } from '../../dist/index.js';
import { temporaryDirectory } from '../support/server.js';
import { randomCalls } from './calls.js';
import { connect } from './connect.js';
import { OPERANDS, randomExpressions, randomPredicates } from './expressions.js';
import { startHive } from './hive.js';

const { values: options } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    count: { type: 'string', default: '500' },
    calls: { type: 'boolean' },
    predicates: { type: 'boolean' },
    file: { type: 'string' },
    'hive-port': { type: 'string' },
    lenient: { type: 'boolean' },
  },
});

const OWN_HIVE_PORT = 11901;
const BATCH_SIZE = 25;
const SETTINGS = [
  'hive.local.time.zone=America/Los_Angeles',
  'hive.strict.timestamp.conversion=false',
  // This rewrite makes Hive give NULL for `0 NOT BETWEEN 1 AND high` when `high` is NULL.
  'hive.optimize.point.lookup=false',
];

/** Per expression, `{ type, cells }` or `{ error }`. A batch that fails is halved until the cause stands alone. */
async function evaluate(client, source, expressions) {
  if (expressions.length === 0) return [];
  // One expression that Hive's planner cannot take must not send its whole batch to the old planner, which differs.
  await client.select(`SET hive.cbo.fallback.strategy=${expressions.length === 1 ? 'CONSERVATIVE' : 'NEVER'}`);
  try {
    const items = expressions.map((expression, i) => `${expression} AS r${i}`);
    const { columns, rows } = await client.select(`SELECT id, ${items.join(', ')} FROM ${source}`);
    rows.sort(([a], [b]) => a - b);
    return expressions.map((_, i) => ({ type: columns[i + 1].type, cells: rows.map((row) => row[i + 1]) }));
  } catch (error) {
    if (!error.statusCode || error.message === 'disconnected') throw error;
    if (expressions.length === 1) return [{ error: error.message.replace(/^.*FAILED: /, '').slice(0, 160) }];
    const half = expressions.length >> 1;
    const first = await evaluate(client, source, expressions.slice(0, half));
    return [...first, ...(await evaluate(client, source, expressions.slice(half)))];
  }
}

async function open(port, statements) {
  const client = await connect(port);
  for (const statement of [...SETTINGS.map((setting) => `SET ${setting}`), ...statements])
    await client.select(statement);
  return client;
}

/** Java's and C's mathematical libraries may differ in a double's last digits. */
function isSame(a, b, type) {
  if (type === 'float') return Object.is(a && Math.fround(a), b && Math.fround(b));
  if (typeof a !== 'number' || typeof b !== 'number') return String(a) === String(b) && (a === null) === (b === null);
  return Object.is(a, b) || (type === 'double' && a !== 0 && Math.abs(a / b - 1) < 1e-15);
}

function difference(expression, hive, skep, operands) {
  if (skep.error) return `Hive gives ${hive.type} ${hive.cells[0]}; Skep fails: ${skep.error}`;
  const show = (cell) => (Object.is(cell, -0) ? '-0' : String(cell));
  const used = operands.filter(({ name }) => new RegExp(`\\b${name}\\b`).test(expression));
  const rows = hive.cells.flatMap((cell, row) => {
    if (isSame(cell, skep.cells[row], hive.type)) return [];
    const where = used.map(({ name, cells }) => `${name}=[${cells[row]}] `).join('');
    return [`${where}Hive ${show(cell)}, Skep ${show(skep.cells[row])}`];
  });
  if (hive.type !== skep.type) rows.unshift(`Hive has type ${hive.type}, Skep ${skep.type}`);
  return [...new Set(rows)].slice(0, 3).join('; ');
}

const generate = options.calls ? randomCalls : options.predicates ? randomPredicates : randomExpressions;
const expressions = options.file
  ? readFileSync(options.file, 'utf8').split('\n').filter(Boolean)
  : generate(Number(options.seed), Number(options.count));

const hivePort = Number(options['hive-port'] ?? OWN_HIVE_PORT);
if (!options['hive-port']) await startHive(hivePort);
const server = await startServer({ dataDir: temporaryDirectory() });
const hive = await open(hivePort, [
  `CREATE TEMPORARY TABLE operands (${OPERANDS.columns})`,
  `INSERT INTO operands VALUES ${OPERANDS.rows}`,
]);
const skep = await open(server.port, []);
const inSkep = (batch) => evaluate(skep, `(VALUES ${OPERANDS.rows}) operands (${OPERANDS.names})`, batch);
const inHive = (batch) => evaluate(hive, 'operands', batch);

const names = OPERANDS.names.split(', ');
const operands = (await inHive(names)).map((result, i) => ({ name: names[i], ...result }));
const tally = { agree: 0, 'both refuse': 0, 'only Hive refuses': 0, differ: 0 };
for (let start = 0; start < expressions.length; start += BATCH_SIZE) {
  const batch = expressions.slice(start, start + BATCH_SIZE);
  const ours = await inSkep(batch);
  const taken = await inHive(batch.filter((_, i) => !ours[i].error));
  for (const [i, expression] of batch.entries()) {
    const theirs = ours[i].error ? (await inHive([expression]))[0] : taken.shift();
    const found = theirs.error ? '' : difference(expression, theirs, ours[i], operands);
    const refusal = ours[i].error ? 'both refuse' : 'only Hive refuses';
    tally[theirs.error ? refusal : found ? 'differ' : 'agree']++;
    if (found) console.log(`${expression}\n    ${found}`);
    if (options.lenient && theirs.error && !ours[i].error) console.log(`${expression}\n    only Hive: ${theirs.error}`);
  }
}
console.log(
  Object.entries(tally)
    .map(([outcome, count]) => `${count} ${outcome}`)
    .join(', '),
);
await Promise.all([hive.close(), skep.close()]);
await server.stop();
process.exit(tally.differ > 0 ? 1 : 0);
