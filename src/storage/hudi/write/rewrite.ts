// Copy-on-write: each file group that changes gets a whole new base file.
import { copyFile } from 'node:fs/promises';
import { at } from '../../../core/lists.js';
import { INT, STRING, type Field } from '../../../core/data/types.js';
import type { Value } from '../../../core/data/values.js';
import { conjunction, literal, type Expr } from '../../../spi/expr.js';
import type { Plan } from '../../../spi/plan.js';
import type { WrittenFile } from '../../../spi/write.js';
import { listRows, numbered, scanSplits, selectNamed, unionAll, type Rows } from '../../plans.js';
import { baseFileSuffix, inPartition } from '../format/file-names.js';
import { Meta, META_FIELDS } from '../format/schema.js';
import { FILE, layoutByName, splitOf } from '../scan/layouts.js';
import { baseFileTarget, checkDistinct, keptFields } from './base-files.js';
import type { NewFile } from './commit.js';
import type { Bin } from './placement.js';
import { recordKey, type KeyForm } from './record-keys.js';
import { PARTITION, text } from './row-texts.js';
import { ORDER, PRESENT } from './staged-rows.js';
import type { Transaction } from './transaction.js';
import { PLACE, without } from './upsert.js';

/** A row finds its file by its route, which is its slice or else its partition, and by its number on that route. */
const ROUTE: Field = { name: '$route', type: STRING };
const SLOT: Field = { name: '$slot', type: INT };
const FIRST: Field = { name: '$first', type: INT };
const LAST: Field = { name: '$last', type: INT };
const LAST_SLOT = 2 ** 31 - 1;
const FILES_AT_ONCE = 1000;

export interface Rewrite {
  /** Builds a plan of the changes anew. */
  readonly changes: () => Rows;
  readonly bins: readonly Bin[];
  /** By partition path. */
  readonly codes: ReadonlyMap<string, string>;
  readonly keyForm: KeyForm;
}

const nameOf = ({ fileId }: Bin, time: string) => fileId + baseFileSuffix(time);
const isShared = ({ bins }: Rewrite) => bins.some(({ firstInsert }) => firstInsert > 1);

function newRows(rewrite: Rewrite, { table, runner, time }: Transaction): Rows {
  const { call, cast } = runner;
  const changes = rewrite.changes();
  const present = changes.where(changes.column(PRESENT));
  const route = call(
    'coalesce',
    cast(present.column(FILE), STRING),
    call('concat', text('/'), present.column(PARTITION)),
  );
  const order = [{ expr: present.column(ORDER), descending: false, nullsFirst: true }];
  const { rows, number } = isShared(rewrite)
    ? numbered(present, [route], order, runner)
    : { rows: present, number: literal(1, INT) };
  const sequence = call('concat', text(`${time}_0_`), cast(rows.column(ORDER), STRING));
  const key = call(
    'coalesce',
    rows.column(Meta.recordKey),
    recordKey(table, rewrite.keyForm, rows, runner) ?? sequence,
  );
  const values = [text(time), sequence, key, ...table.columns.map((column) => rows.column(column))];
  const kept = keptFields(table).map((field, i) => [field, at(values, i)] as const);
  return selectNamed(rows.plan, [...kept, [ROUTE, route], [SLOT, number]], runner);
}

function survivors(bins: readonly Bin[], { changes }: Rewrite, { table, reader, runner }: Transaction): Rows {
  const fields = keptFields(table);
  const layout = layoutByName(fields);
  const splits = bins.flatMap(({ previous }) =>
    previous && previous.rows !== 0 ? splitOf(table, previous, layout) : [],
  );
  const all = scanSplits(reader.owner, splits, [...fields, ...PLACE], runner);
  const rows = bins.some(({ updates, deletes }) => updates + deletes > 0) ? without(all, changes(), runner) : all;
  const kept = fields.map((field) => [field, rows.column(field)] as const);
  return selectNamed(
    rows.plan,
    [...kept, [ROUTE, runner.cast(rows.column(FILE), STRING)], [SLOT, literal(1, INT)]],
    runner,
  );
}

function routesTo(bins: readonly Bin[], { codes }: Rewrite, { runner, time }: Transaction): Rows {
  const routes = bins.flatMap((bin): Value[][] => {
    const { previous, partition, firstInsert, inserts } = bin;
    return [
      ...(previous ? [[String(previous.number), 1, LAST_SLOT]] : []),
      ...(inserts > 0 ? [[`/${codes.get(partition)}`, firstInsert, firstInsert + inserts - 1]] : []),
    ].map((route) => [...route, partition, nameOf(bin, time)]);
  });
  return listRows([ROUTE, FIRST, LAST, Meta.partitionPath, Meta.fileName], routes, runner);
}

function writeBins(bins: readonly Bin[], rewrite: Rewrite, transaction: Transaction): Promise<WrittenFile[]> {
  const { runner } = transaction;
  const rows = unionAll([survivors(bins, rewrite, transaction), newRows(rewrite, transaction)], runner);
  const routes = routesTo(bins, rewrite, transaction);
  const on = conjunction([
    runner.call('=', rows.column(ROUTE), routes.column(ROUTE)),
    ...(isShared(rewrite)
      ? [runner.call('between', rows.column(SLOT), routes.column(FIRST), routes.column(LAST))]
      : []),
  ]);
  const plan: Plan = { kind: 'join', type: 'inner', left: rows.plan, right: routes.plan, on };
  const valueOf = (field: Field): Expr =>
    ([Meta.partitionPath, Meta.fileName].includes(field) ? routes : rows).column(field);
  return runner.write(plan, { ...baseFileTarget(transaction, valueOf), partitionBy: [valueOf(Meta.fileName)] });
}

/** A group that has lost all of its rows gets a file without any, as in Hudi. */
function emptyFiles(transaction: Transaction): () => Promise<WrittenFile> {
  const { table, reader, runner } = transaction;
  let model: WrittenFile | undefined;
  let copies = 0;
  return async () => {
    const none = scanSplits(reader.owner, [], [...META_FIELDS, ...table.columns], runner);
    const target = {
      ...baseFileTarget(transaction, (field) => none.column(field)),
      partitionBy: [],
      keepsEmptyFile: true,
    };
    model ??= at(await runner.write(none.plan, target), 0);
    const path = `${model.path}.${copies++}`;
    await copyFile(model.path, path);
    return { ...model, path };
  };
}

export async function rewriteGroups(rewrite: Rewrite, transaction: Transaction): Promise<NewFile[]> {
  const written: WrittenFile[] = [];
  for (let start = 0; start < rewrite.bins.length; start += FILES_AT_ONCE)
    written.push(...(await writeBins(rewrite.bins.slice(start, start + FILES_AT_ONCE), rewrite, transaction)));
  checkDistinct(written.map(({ partition: [name] }) => String(name)));
  const byName = new Map(written.map((file) => [file.partition[0], file]));
  const emptyFile = emptyFiles(transaction);
  const files: NewFile[] = [];
  for (const bin of rewrite.bins) {
    const name = nameOf(bin, transaction.time);
    const path = inPartition(bin.partition, name);
    files.push({ ...bin, path, previous: bin.previous?.time, written: byName.get(name) ?? (await emptyFile()) });
  }
  return files;
}
