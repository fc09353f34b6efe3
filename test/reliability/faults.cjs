// Preloaded into a server. It traces each step that changes the disk, through `node:fs` or SQLite, and
// at the step that the parent names it kills the process or fills the disk. The engine's own writes are not seen.
const { once } = require('node:events');
const fs = require('node:fs');
const { callbackify, promisify } = require('node:util');
const { isMainThread } = require('node:worker_threads');

/**
 * `{ fault: 'kill' | 'full', at, within }`. The first step is 0, and only those count whose path has `within` in it.
 * `{ fault: 'pause' }` holds up the changes to files until the next plan.
 */
let plan = JSON.parse(process.env.FAULT_PLAN ?? '{}');
let [steps, trace] = [0, []];

// A kill cannot tell whether a flush was made, and removing needs no space.
const UNAFFECTED = { kill: ['flush'], full: ['remove'] };

/** A disk that has filled up stays full until the next plan. */
function step({ kind, path = '' }, code = 'ENOSPC') {
  if (!(plan.fault in UNAFFECTED) || UNAFFECTED[plan.fault].includes(kind) || !path.includes(plan.within ?? '')) return;
  if (steps++ < plan.at) return;
  if (plan.fault === 'kill') {
    fs.writeSync(2, `killed before ${kind} ${path}\n`);
    process.kill(process.pid, 'SIGKILL');
  }
  throw Object.assign(new Error(`${code}: no space left on device, ${kind}`), { code });
}

function wrap(owner, name, describe) {
  const original = owner[name];
  owner[name] = async (...parameters) => {
    const event = describe(...parameters);
    if (event) step(event);
    if (event && plan.fault === 'pause') await once(process, 'message');
    const result = await original.apply(owner, parameters);
    if (event) trace.push({ ...event, first: name === 'mkdir' ? result : undefined });
    return result;
  };
}

function watchFiles(files) {
  const removal = (path) => fs.existsSync(path) && { kind: 'remove', path };
  for (const name of ['rm', 'rmdir', 'unlink']) wrap(files, name, removal);
  for (const kind of ['rename', 'link', 'copyFile']) wrap(files, kind, (from, path) => ({ kind, from, path }));
  wrap(files, 'mkdir', (path) => !fs.existsSync(path) && { kind: 'mkdir', path });
  wrap(files, 'writeFile', (path) => ({ kind: 'write', path }));
  const { open } = files;
  files.open = async (path, ...rest) => {
    const handle = await open(path, ...rest);
    wrap(handle, 'writeFile', () => ({ kind: 'write', path }));
    wrap(handle, 'sync', () => ({ kind: 'flush', path }));
    return handle;
  };
}

function watchFlushes() {
  const { openSync, fsync } = fs;
  const paths = new Map();
  fs.openSync = (path, ...rest) => {
    const descriptor = openSync(path, ...rest);
    paths.set(descriptor, path);
    return descriptor;
  };
  const descriptors = { fsync: promisify(fsync) };
  wrap(descriptors, 'fsync', (descriptor) => ({ kind: 'flush', path: paths.get(descriptor) }));
  fs.fsync = callbackify(descriptors.fsync);
}

/** A query's links are no steps of a commit, but cannot be made either once the disk is full. */
function watchLinks() {
  const { symlinkSync } = fs;
  fs.symlinkSync = (...parameters) => {
    if (plan.fault === 'full' && steps > plan.at) step({ kind: 'symlink' });
    return symlinkSync(...parameters);
  };
}

function watchSqlite(Sqlite) {
  const statement = Object.getPrototypeOf(new Sqlite(':memory:').prepare('SELECT 1'));
  const { run } = statement;
  // What each open transaction writes stands in for a path, since it names the table.
  const written = new WeakMap();
  statement.run = function (...parameters) {
    const { source, database } = this;
    const path = source === 'BEGIN' ? '' : written.get(database) + (plan.within ? JSON.stringify(parameters) : '');
    written.set(database, path);
    if (source !== 'COMMIT') return run.apply(this, parameters);
    step({ kind: 'commit', path }, 'SQLITE_FULL');
    const result = run.apply(this, parameters);
    const isFlushed = database.pragma('synchronous', { simple: true }) >= 2;
    trace.push({ kind: database.name.endsWith('metastore.sqlite') ? 'catalog' : 'state', isFlushed });
    return result;
  };
  const { exec } = Sqlite.prototype;
  Sqlite.prototype.exec = function (source) {
    if (this.inTransaction && source !== 'ROLLBACK') step({ kind: 'migration' }, 'SQLITE_FULL');
    return exec.call(this, source);
  };
}

if (isMainThread && process.send) {
  watchFiles(fs.promises);
  watchFlushes();
  watchLinks();
  watchSqlite(require('better-sqlite3'));
  process.on('message', (next) => {
    process.send({ steps, trace });
    [plan, steps, trace] = [next, 0, []];
  });
}
