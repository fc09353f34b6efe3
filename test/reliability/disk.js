// What the harnesses check in a data directory, and in the trace of a statement.
import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';

const SCRATCH = /\.hive-staging|\.staging-|\.tmp$|\.hoodie\/\.(temp|heartbeat)\/./;

const entriesIn = (directory) =>
  (existsSync(directory) ? readdirSync(directory, { recursive: true, withFileTypes: true }) : []).map((entry) => ({
    file: path.join(entry.parentPath, entry.name),
    isFile: entry.isFile(),
  }));

export const filesIn = (directory) => entriesIn(directory).flatMap(({ file, isFile }) => (isFile ? file : []));

/** The files without their ids and times, so that two runs compare. As in Hudi, a partition's marker outlives a rollback. */
export const shapeOf = (directory) =>
  filesIn(directory)
    .filter((file) => !file.endsWith('.hoodie_partition_metadata'))
    .map((file) => path.relative(directory, file).replace(/[\da-f]{8}-[\da-f-]{27}|\d+/g, '#'))
    .sort();

/** As JSON. */
export function intentsIn(dataDir) {
  const state = new Sqlite(path.join(dataDir, 'state.sqlite'), { readonly: true });
  try {
    return state.prepare('SELECT json FROM intents').pluck().all();
  } finally {
    state.close();
  }
}

export function assertTidy({ dataDir, warehouse }) {
  const leftovers = entriesIn(warehouse).filter(({ file }) => SCRATCH.test(file));
  assert.deepEqual([leftovers, intentsIn(dataDir)], [[], []]);
}

const completesInstant = (event) => event.kind === 'link' && /\.hoodie\/\d+\.(replace)?commit$/.test(event.path);

/** Replays a trace up to the commit, as a disk would that keeps only what was flushed. */
export function assertFlushedFirst(trace, oldFiles, newFiles) {
  const instant = trace.findIndex(completesInstant);
  const commit = instant >= 0 ? instant : trace.findLastIndex(({ kind }) => kind === 'catalog');
  assert.ok(commit >= 0, 'the trace has no commit');
  let contents = new Set(oldFiles);
  const looseNames = new Set();
  const replay = ({ kind, path: entry, from, first = entry, isFlushed }) => {
    if (kind === 'catalog') assert.ok(isFlushed, 'the metastore does not flush its commits');
    if (kind === 'write') contents.delete(entry);
    if (kind === 'link' && contents.has(from)) contents.add(entry);
    if (kind === 'rename')
      contents = new Set([...contents].map((it) => (`${it}/`.startsWith(`${from}/`) ? it.replace(from, entry) : it)));
    if (['write', 'link', 'rename', 'copyFile', 'mkdir'].includes(kind))
      for (let made = entry; made.length >= first.length; made = path.dirname(made)) looseNames.add(made);
    if (kind !== 'flush') return;
    contents.add(entry);
    for (const name of looseNames) if (path.dirname(name) === entry) looseNames.delete(name);
  };
  const isDurable = (file) => contents.has(file) && ![...looseNames].some((name) => `${file}/`.startsWith(`${name}/`));
  const pointer = trace[commit];
  const added = newFiles.filter((file) => !oldFiles.includes(file) && file !== pointer.path);
  trace.slice(0, commit).forEach(replay);
  assert.deepEqual(
    added.filter((file) => !isDurable(file)),
    [],
    'files were not flushed before the commit',
  );
  if (pointer.path) assert.ok(contents.has(pointer.from), 'the instant was not flushed before it got its name');
  trace.slice(commit).forEach(replay);
  if (pointer.path) assert.ok(isDurable(pointer.path), 'the instant was not flushed before the answer');
}

/** A power cut between two renames of a native commit must find the intent that undoes the first. */
export function assertIntentFirst(trace) {
  const renames = trace.filter(({ kind, path: to }) => kind === 'rename' && to.includes('/warehouse/'));
  if (renames.length < 2) return;
  const intent = trace.slice(0, trace.indexOf(renames[0])).findLast(({ kind }) => kind === 'state');
  assert.ok(intent?.isFlushed, 'the intent was not flushed before the renames');
}

/** No instant is pending, and each base file is of a completed one. */
export function assertNoFailedInstant(root) {
  const names = readdirSync(path.join(root, '.hoodie'));
  const completed = new Set(names.flatMap((name) => /^(\d+)\.(?:replace)?commit$/.exec(name)?.[1] ?? []));
  const isOfAnother = (file) => {
    const [, time] = /(?:\.hoodie\/|\.zindex\/|_)(\d{17})\b/.exec(path.relative(root, file)) ?? [];
    return time !== undefined && !completed.has(time) && !/\.clean\b/.test(file);
  };
  assert.deepEqual(filesIn(root).filter(isOfAnother), []);
}
