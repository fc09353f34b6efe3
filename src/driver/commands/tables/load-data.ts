import { lstatSync } from 'node:fs';
import { enforcingConstraints } from '../../../compiler/analyzer/constraints.js';
import { scanOf } from '../../../compiler/analyzer/relations.js';
import type { StatementOf } from '../../../compiler/syntax/statements.js';
import { invalid, unsupported } from '../../../core/errors.js';
import { at, mapConcurrently } from '../../../core/lists.js';
import { loadWarnings } from '../../../formats/load-check.js';
import { pathOf } from '../../../fs/location.js';
import { supports } from '../../../fs/schemes.js';
import { allColumns, type Table } from '../../../spi/catalog.js';
import { literal } from '../../../spi/expr.js';
import type { Plan } from '../../../spi/plan.js';
import type { LoadRequest } from '../../../spi/table-definition.js';
import { beginAnalysis } from '../../analysis/analysis.js';
import { openTable, resolveTarget } from '../../analysis/lookup.js';
import type { Command, StatementContext } from '../../command.js';
import { planRunner } from '../../execution/plan-runner.js';
import { runWrites, tableWrite } from '../../execution/writing.js';
import { autoUpdateIndexes } from '../indexes/rebuild.js';
import { partitionKey } from './partition-clauses.js';
import { resolveFormat } from './storage-formats.js';

type LoadData = StatementOf<'load-data'>;

const FILES_LOOKED_AT = 3;

/** Tells a file from a later one of the same name. */
const identityOf = async (file: string, { fileStore }: StatementContext) =>
  supports(file, 'direct-access')
    ? lstatSync(file, { bigint: true, throwIfNoEntry: false })?.ino
    : (await fileStore.stat(file))?.version;

async function warnOfMisfits(
  table: Table,
  { files, partition }: LoadRequest,
  context: StatementContext,
): Promise<void> {
  if (!table.storage) return;
  const storage = await context.handlers.native.effectiveStorage(table);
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
    await context.handlers.native.openFiles(files, { ...table, storage }, stored),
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
  const table = await resolveTarget(statement.table, statement.table.at, context);
  const partition = await partitionKey(statement.partition, table, context);
  if (local && !supports(source, 'direct-access'))
    throw invalid(`Source file system should be "file" if "local" is specified: ${source}`);
  const files = await context.handlers.native.findFiles(source);
  if (files.length === 0) throw invalid(`Invalid path '${source}': No files matching path`);
  if (!local) await context.catalog.checkTakeable(files, table);
  // Whoever copies one file by its name means the rows of that file.
  if (!local || files[0] !== pathOf(source)) await context.catalog.checkPlainFiles(files);
  const request = { files, keepSource: local, overwrite, partition };
  return {
    async run() {
      if (!format) await warnOfMisfits(table, request, context);
      const handler = context.catalog.writerOf(table);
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
