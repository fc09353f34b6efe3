// What a Hive that ran here before has left. Skep starts with an empty catalog, and must not let that pass unnoticed.
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { supports } from '../fs/schemes.js';

const isDerbyDatabase = (directory: string) => existsSync(path.join(directory, 'service.properties'));

/** Hive resolves the name against its working directory, which in its image is the one above the configuration. */
const derbyDatabaseNamed = (name: string, configuration: readonly string[]) =>
  ['.', ...configuration.map((each) => path.dirname(each))]
    .map((base) => path.resolve(base, name))
    .find(isDerbyDatabase);

/** Whether a JDBC URL names an embedded Derby database that nobody has created, and so no tables. */
export function isUnusedDerby(url: string, configuration: readonly string[]): boolean {
  const [, head, attributes = ''] = /^jdbc:derby:(?:directory:)?(?!\/\/)([^;:]*)(;.*)?$/is.exec(url) ?? [];
  const name = head || /;databaseName=([^;]+)/.exec(attributes)?.[1];
  return name !== undefined && !derbyDatabaseNamed(name, configuration);
}

/** For the first start of a data directory. */
export function formerTablesWarning(warehouse: string, configuration: readonly string[]): string | undefined {
  const isFilled = supports(warehouse, 'direct-access') && readdirSync(warehouse).some((name) => !name.startsWith('.'));
  const found = derbyDatabaseNamed('metastore_db', configuration) ?? (isFilled ? warehouse : undefined);
  return (
    found &&
    `The catalog is new and empty, though ${found} has the data of another. Skep reads no other metastore: declare each table again, with its LOCATION.`
  );
}
