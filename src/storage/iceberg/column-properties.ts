// The table properties whose keys end in a column's name. Other engines match that name exactly.
import { invalid } from '../../core/errors.js';
import { FieldNames } from './format/field-names.js';
import { currentSchema, type TableMetadata } from './format/metadata.js';

type Properties = TableMetadata['properties'];

export const METRICS_PREFIX = 'write.metadata.metrics.column.';
const COLUMN_KEY = /^(write\.(?:metadata\.metrics|parquet\.(?:bloom-filter-\w+|stats-enabled))\.column\.)(.+)$/s;

export const isColumnKey = (key: string): boolean => COLUMN_KEY.test(key);

/**
 * Gives, for a key as `base` may have it, the key of the same field in `next`, or undefined if that has dropped it.
 * The key may be in another letter case, or have a name that a writer left behind when it renamed the field.
 */
function keyTranslator(base: TableMetadata, next: TableMetadata): (key: string) => string | undefined {
  let names: FieldNames[] | undefined;
  return (key) => {
    const [, prefix, name] = COLUMN_KEY.exec(key) ?? [];
    if (prefix === undefined || name === undefined) return key;
    names ??= [currentSchema(base), currentSchema(next), ...base.schemas.toReversed()].map(
      (each) => new FieldNames(each),
    );
    const id = names.find((each) => each.idOf(name) !== undefined)?.idOf(name);
    if (id === undefined) return key;
    const present = names[1]?.nameOf(id);
    return present && prefix + present;
  };
}

/** The properties of `base`, with the names that their columns have in `next`. */
export function respelledProperties(base: TableMetadata, next = base): Properties {
  const translate = keyTranslator(base, next);
  const entries = Object.entries(base.properties).flatMap(([key, value]) => {
    const spelled = translate(key);
    return spelled === undefined ? [] : { spelled, value, isExact: spelled === key };
  });
  // Of two keys for one field, other engines know only the exact one.
  entries.sort((a, b) => Number(a.isExact) - Number(b.isExact));
  return Object.fromEntries(entries.map(({ spelled, value }) => [spelled, value]));
}

/** A statement's key as the table stores it. */
export const storedKey = (key: string, metadata: TableMetadata): string =>
  keyTranslator(metadata, metadata)(key) ?? key;

/** A misspelt name would let the column's values into the manifests. */
export function checkMetricsColumns(keys: Iterable<string>, metadata: TableMetadata): void {
  const columns = [...keys].flatMap((key) => (key.startsWith(METRICS_PREFIX) ? key.slice(METRICS_PREFIX.length) : []));
  const names = columns.length > 0 ? new FieldNames(currentSchema(metadata)) : undefined;
  const unknown = columns.find((column) => names?.idOf(column) === undefined);
  if (unknown !== undefined) throw invalid(`The property ${METRICS_PREFIX}${unknown} names no column of the table`);
}
