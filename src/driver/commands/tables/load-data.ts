import { lstatSync } from 'node:fs';
import path from 'node:path';
import { enforcingConstraints } from '../../../compiler/analyzer/constraints.js';
import { scanOf } from '../../../compiler/analyzer/relations.js';
import type { StatementOf } from '../../../compiler/syntax/statements.js';
import { invalid, unsupported } from '../../../core/errors.js';
import { at, mapConcurrently } from '../../../core/lists.js';
import { loadWarnings } from '../../../formats/load-check.js';
import { findFiles } from '../../../fs/globs.js';
import { isRemote } from '../../../fs/location.js';
import { allColumns, type Table } from '../../../spi/catalog.js';
import { literal } from '../../../spi/expr.js';
import type { Plan } from '../../../spi/plan.js';
import type { LoadRequest } from '../../../spi/table-definition.js';
import { effectiveStorage } from '../../../storage/native/layouts.js';
import { looseFiles } from '../../../storage/native/loose-files.js';
import { checkUntracked } from '../../../storage/native/ownership.js';
import { beginAnalysis } from '../../analysis/analysis.js';
import type { Command, StatementContext } from '../../command.js';
import { openTable, resolveTable } from '../../analysis/lookup.js';
import { planRunner } from '../../execution/plan-runner.js';
import { runWrites, tableWrite } from '../../execution/writing.js';
import { autoUpdateIndexes } from '../indexes/rebuild.js';
import { partitionKey } from './partition-clauses.js';
import { resolveFormat } from './storage-formats.js';

type LoadData = StatementOf<'load-data'>;

const FILES_LOOKED_AT = 3;

function checkMovable(files: readonly string[], { guard, handlers }: StatementContext): void {
  const directories = new Set(files.map((file) => path.dirname(guard.writable(file))));
  for (const directory of directories) checkUntracked(directory, handlers.native.store);
}

/** Tells a file from a later one of the same name. */
const identityOf = async (file: string, { fileStore }: StatementContext) =>
  isRemote(file)
    ? (await fileStore.stat(file))?.version
    : lstatSync(file, { bigint: true, throwIfNoEntry: false })?.ino;

async function warnOfMisfits(
  table: Table,
  { files, partition }: LoadRequest,
  context: StatementContext,
): Promise<void> {
  if (!table.storage) return;
  const storage = await effectiveStorage(table, table, context.fileStore);
  const columns = allColumns(table).filter(({ name }) => !partition.has(name));
  for (const file of files.slice(0, FILES_LOOKED_AT)) {
    for (const warning of await loadWarnings(file, storage, columns, context.fileStore)) context.log('WARN', warning);
  }
}

/** Reads the files, which hold every column that the PARTITION clause does not give, and inserts their rows. */
async function insertRows(table: Table, { format }: LoadData, request: LoadRequest, context: StatementContext) {
  const { files, partition, overwrite } = request;
  const target = await openTable(table, context);
  const stored = target.columns.filter(({ name }) => !partition.has(name));
  const storage = format
    ? resolveFormat({ ...format, serdeProperties: new Map() }, context.settings, table.storage)
    : table.storage;
  const analysis = await beginAnalysis(undefined, context);
  const source = scanOf(
    await looseFiles(files, { ...table, storage }, stored, context.fileStore),
    table.name,
    analysis,
  );
  const assignments = target.columns.map((column) => {
    const fixed = partition.get(column.name);
    const expr = fixed === undefined ? at(source.columns, stored.indexOf(column)).column : literal(fixed, column.type);
    return { column: analysis.newColumn(column.name, column.type), expr };
  });
  const plan: Plan = enforcingConstraints({ kind: 'project', input: source.plan, assignments }, target, analysis);
  const moved = request.keepSource ? [] : files;
  const identities = () => mapConcurrently(moved, (file) => identityOf(file, context));
  const before = await identities();
  await runWrites([tableWrite(target, plan, { overwrite, partition }, context)], context);
  // A source in the table's own directory may have given its name to a new file.
  const after = await identities();
  await context.fileStore.remove(moved.filter((_, i) => after[i] === before[i]));
}

export async function loadData(statement: LoadData, context: StatementContext): Promise<Command> {
  const { source, local, overwrite, format } = statement;
  if (statement.table.part !== undefined)
    throw unsupported(`LOAD DATA into ${statement.table.part} of a table`, 'Use INSERT.', statement.table.at);
  const table = resolveTable(statement.table, context);
  if (table.view) throw invalid('A view cannot be used as target table for LOAD or INSERT', statement.table.at);
  const partition = await partitionKey(statement.partition, table, context);
  if (local && isRemote(source))
    throw invalid(`Source file system should be "file" if "local" is specified: ${source}`);
  const files = await context.handlers.native.store.withoutHidden((await findFiles(source, context.fileStore)) ?? []);
  if (files.length === 0) throw invalid(`Invalid path '${source}': No files matching path`);
  if (!local) checkMovable(files, context);
  const request = { files, keepSource: local, overwrite, partition };
  return {
    async run() {
      if (!format) await warnOfMisfits(table, request, context);
      const handler = context.handlers.named(table.handler);
      if (
        format ||
        !(await handler.load?.(table, request, { settings: context.settings, runner: planRunner(context) }))
      )
        await insertRows(table, statement, request, context);
      await autoUpdateIndexes(table, context);
      return {};
    },
  };
}
