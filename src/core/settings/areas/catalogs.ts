import { duration, flag, freeText, guarded, integer, MAX_INT, secret, server } from '../kinds.js';
import type { SettingDefinition } from '../kinds.js';

export const CATALOGS_SETTINGS = {
  'iceberg.catalog.<name>.type': freeText('Registers a catalog: `hadoop`, `hive`, `rest` or `glue`.'),
  'iceberg.catalog.<name>.uri': guarded(freeText('Where a `hive` or `rest` catalog listens.')),
  'iceberg.catalog.<name>.header.*': secret(guarded(freeText('An HTTP header to send to a `rest` catalog.'))),
  'iceberg.catalog.<name>.*': freeText('The other keys of a catalog; see [Catalogs](catalogs.md).'),
  'iceberg.engine.hive.lock-enabled': flag(
    true,
    "Commit to a Hive Metastore under its lock, unless the table's engine.hive.lock-enabled says otherwise.",
  ),
  'iceberg.hive.lock-timeout-ms': integer(180_000, 0, MAX_INT, 'How long a commit waits for that lock.'),
  'skep.catalog.timeout.ms': integer(30_000, 1, 600_000, 'How long one call to another catalog may take.'),
  'skep.catalog.retries': integer(3, 0, 20, 'How often a call to another catalog is repeated when it gets no answer.'),
  'skep.catalog.orphans.min.age': duration('1d', "Orphan removal in another catalog's table takes no younger limit."),
  'skep.iceberg.rest.max.request.size': server(
    integer(8 * 1024 * 1024, 1024, 256 * 1024 * 1024, 'The most bytes in a request to the REST catalog.'),
  ),
  'skep.iceberg.rest.token.max.age': server(
    duration('1h', 'How long an OAuth2 token of the REST catalog is good for.'),
  ),
} satisfies Record<string, SettingDefinition>;
