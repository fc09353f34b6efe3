// What a start does before it listens: it settles the tables of a moved data directory, and finishes or undoes what a
// crash interrupted.
import { messageOf } from '../core/errors.js';
import { supports } from '../fs/schemes.js';
import { isTable, nameOf, type Table } from '../spi/catalog.js';
import type { Relocation } from '../spi/relocation.js';
import type { PlanRunner } from '../spi/row-changes.js';
import { duringStart } from './background.js';
import type { CatalogParts, CatalogService } from './catalog-service.js';
import { relocateProperties } from './relocation.js';

/** Safe to repeat. A table that fails is refused by name until a later start succeeds, since it names other files. */
async function relocateTable(
  table: Table,
  relocation: Relocation,
  parts: CatalogParts,
  runner: PlanRunner,
): Promise<void> {
  try {
    const moved = await relocateProperties(table, relocation, parts.catalog);
    await parts.handlers.named(table.handler).relocate?.(moved, relocation, runner);
  } catch (error) {
    const problem = `its files could not follow the data directory to its new place. ${messageOf(error)}`;
    parts.unusable.set(table.id, problem);
    runner.log('WARN', `The table ${nameOf(table)} cannot be used: ${problem}`);
  }
}

/** A table whose metadata cannot be read stays unsettled until the next start. */
async function surveyTables(ids: readonly string[], { catalog, handlers, dataDirectory }: CatalogParts): Promise<void> {
  const [surveyed, done]: [Table[], string[]] = [[], []];
  for (const id of ids) {
    const table = await catalog.tableById(id);
    const survey = table && handlers.named(table.handler).survey?.(table);
    await Promise.resolve(survey).then(
      () => done.push(id),
      () => undefined,
    );
    if (survey) surveyed.push((await catalog.tableById(id)) ?? table);
  }
  dataDirectory.settle(surveyed, done);
}

async function settleTables(parts: CatalogParts, runner: PlanRunner): Promise<void> {
  const [near, distant]: [string[], string[]] = [[], []];
  for (const [id, relocation] of parts.dataDirectory.unsettled()) {
    const table = await parts.catalog.tableById(id);
    // Through a symbolic link, a table inside a copy can be the original's. It is read as it is until a takeover.
    if (table && relocation?.isInside(table.location) && parts.fileStore.guard.isForeign(table.location)) continue;
    // Version 0.1.0 may have left a table in the old place.
    const hasMoved = table && relocation && relocation.move(table.location) === table.location;
    if (hasMoved) await relocateTable(table, relocation, parts, runner);
    if (!parts.unusable.has(id)) (!table || supports(table.location, 'offline') ? near : distant).push(id);
  }
  await surveyTables(near, parts);
  if (distant.length > 0) void surveyTables(distant, parts).catch(() => undefined);
}

/** `service` is for a principal who may write, and `runner` runs plans on this machine. */
export async function recoverCatalog(service: CatalogService, parts: CatalogParts, runner: PlanRunner): Promise<void> {
  const { catalog, handlers, fileStore, abandoned } = parts;
  // The native commits that are undone here decide where files are, and the others' recovery reads their metadata.
  await handlers.native.recover?.();
  await settleTables(parts, runner);
  for (const handler of handlers.all) if (handler !== handlers.native) await handler.recover?.();
  await parts.columnIntents.recover(
    (table) =>
      handlers.named(table.handler).schemaCommitPoint?.(table) === 'files' && supports(table.location, 'offline'),
  );
  for (const table of await catalog.metastore.incompleteTables()) {
    abandoned.add(table.id);
    await duringStart([table.location], fileStore, () => service.drop(table));
  }
  const { temporary } = catalog.state;
  for (const name of await temporary.databaseNames()) {
    const entries = [(await temporary.database(name)) ?? [], (await temporary.relations(name)).filter(isTable)].flat();
    await duringStart(
      entries.map(({ location }) => location),
      fileStore,
      () => service.dropHiddenDatabase(name),
    );
  }
}
