// What a start does before it listens: it settles the tables of a moved data directory, and finishes or undoes what a
// crash interrupted.
import { messageOf } from '../core/errors.js';
import { supports } from '../fs/schemes.js';
import { isTable, nameOf } from '../spi/catalog.js';
import type { PlanRunner } from '../spi/row-changes.js';
import { duringStart, retryInBackground } from './background.js';
import type { CatalogParts, CatalogService } from './catalog-service.js';
import { recoverColumnChanges } from './column-intents.js';
import { relocateProperties } from './relocation.js';

/** Safe to repeat. A table that fails is refused by name until a later start succeeds, since it names other files. */
async function settleTables(
  { catalog, handlers, dataDirectory, unusable, fileStore }: CatalogParts,
  runner: PlanRunner,
) {
  const settled = new Set<string>();
  for (const [id, relocation] of dataDirectory.unsettled(fileStore.guard)) {
    let table = await catalog.tableById(id);
    const handler = table && handlers.named(table.handler);
    try {
      if (table && relocation) table = await relocateProperties(table, relocation, catalog);
      if (table && relocation) await handler?.relocate?.(table, relocation, runner);
    } catch (error) {
      const problem = `its files could not follow the data directory to its new place. ${messageOf(error)}`;
      unusable.set(id, problem);
      if (table) runner.log('WARN', `The table ${nameOf(table)} cannot be used: ${problem}`);
      continue;
    }
    const survey = table && handler?.survey?.bind(handler, table);
    if (survey && !supports(table?.location ?? '', 'offline'))
      retryInBackground(() => survey().then(() => dataDirectory.markSettled(new Set([id]))));
    // A table whose metadata cannot be read is tried again at the next start.
    else
      await Promise.resolve(survey?.()).then(
        () => settled.add(id),
        () => undefined,
      );
  }
  dataDirectory.markSettled(settled);
}

/** `service` is for a principal who may write, and `runner` runs plans on this machine. */
export async function recoverCatalog(service: CatalogService, parts: CatalogParts, runner: PlanRunner): Promise<void> {
  const { catalog, handlers, fileStore, abandoned } = parts;
  // The native commits that are undone here decide where files are, and the others' recovery reads their metadata.
  await handlers.native.recover?.();
  await settleTables(parts, runner);
  for (const handler of handlers.all) if (handler !== handlers.native) await handler.recover?.();
  await recoverColumnChanges(catalog, (table) => service.open(table, { settings: runner.settings }));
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
