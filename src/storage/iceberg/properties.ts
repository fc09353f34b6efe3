// The table properties that Skep acts on. Each reader throws for a value that it cannot honour.
import { invalid, unsupported } from '../../core/errors.js';
import type { Container } from '../../spi/versioned-files.js';
import type { TableMetadata } from './format/metadata.js';
import { mappedNames } from './format/name-mapping.js';
import { containerNamed } from './scan/splits.js';

type Properties = TableMetadata['properties'];
export type RowOperation = 'delete' | 'update' | 'merge';

export const ROW_OPERATIONS: readonly RowOperation[] = ['delete', 'update', 'merge'];
const MEBIBYTE = 1024 * 1024;
export const DAY_MILLIS = 86_400_000;

export const NEW_TABLE_PROPERTIES: Properties = { 'write.parquet.compression-codec': 'zstd' };

const NUMBERS = {
  'write.target-file-size-bytes': 512 * MEBIBYTE,
  'write.metadata.previous-versions-max': 100,
  'commit.retry.num-retries': 10,
  'commit.retry.min-wait-ms': 100,
  'commit.manifest.min-count-to-merge': 100,
  'commit.manifest.target-size-bytes': 8 * MEBIBYTE,
  'history.expire.max-snapshot-age-ms': 5 * DAY_MILLIS,
  'history.expire.min-snapshots-to-keep': 1,
  'history.expire.max-ref-age-ms': Infinity,
  'skep.clustering.max-rows-per-file': Infinity,
};

export function numberProperty(properties: Properties, key: keyof typeof NUMBERS): number {
  const text = properties[key];
  if (text === undefined) return NUMBERS[key];
  const least = /-(bytes|keep|file)$/.test(key) ? 1 : 0;
  if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
  throw invalid(`${key} must be a ${least > 0 ? 'positive ' : ''}whole number`);
}

export const flagProperty = (properties: Properties, key: string, fallback: boolean): boolean =>
  (properties[key] ?? String(fallback)).toLowerCase() === 'true';

/** The first choice is the default. */
function choiceProperty<const T extends string>(properties: Properties, key: string, choices: readonly [T, ...T[]]): T {
  const text = properties[key] ?? choices[0];
  const choice = choices.find((each) => each === text.toLowerCase());
  if (!choice) throw unsupported(`The value '${text}' of ${key}`, `Use one of ${choices.join(', ')}.`);
  return choice;
}

const CODECS = {
  parquet: ['zstd', 'snappy', 'gzip', 'brotli', 'uncompressed'],
  orc: ['zlib', 'snappy', 'zstd', 'lz4', 'none'],
  avro: ['gzip', 'snappy', 'zstd', 'uncompressed'],
} as const;

export const compressionOf = (properties: Properties, format: Container): string =>
  choiceProperty(properties, `write.${format}.compression-codec`, CODECS[format]);

export const dataFormat = (properties: Properties): Container =>
  containerNamed(properties['write.format.default'] ?? 'parquet');

export const mergesOnRead = (metadata: TableMetadata, operation: RowOperation): boolean =>
  choiceProperty(metadata.properties, `write.${operation}.mode`, ['copy-on-write', 'merge-on-read']) ===
    'merge-on-read' && metadata['format-version'] > 1;

export const isSerializable = (properties: Properties, operation: RowOperation): boolean =>
  choiceProperty(properties, `write.${operation}.isolation-level`, ['serializable', 'snapshot']) === 'serializable';

export const deletesPerFile = (properties: Properties): boolean =>
  choiceProperty(properties, 'write.delete.granularity', ['partition', 'file']) === 'file';

export const clusteringKeys = (properties: Properties): 'sample' | 'direct' =>
  choiceProperty(properties, 'skep.clustering.keys', ['sample', 'direct']);

export const metadataSuffix = (properties: Properties): string =>
  choiceProperty(properties, 'write.metadata.compression-codec', ['none', 'gzip']) === 'gzip'
    ? '.gz.metadata.json'
    : '.metadata.json';

const METRICS_MODE = /^(none|counts|full)$|^truncate\((\d+)\)$/;

/** Only for the values that a statement gives: Iceberg's own writers pass over a bad mode that is stored. */
export function checkMetricsModes(given: Iterable<readonly [key: string, value: string]>): void {
  for (const [key, mode] of given) {
    if (/^write\.metadata\.metrics\.(default$|column\.)/.test(key) && !isMetricsMode(mode))
      throw invalid(`The property ${key} must be none, counts, full or truncate(N), not '${mode}'`);
  }
}

/** Whether Iceberg's writers would act on this mode. */
export const isMetricsMode = (mode = ''): boolean => METRICS_MODE.test(mode.toLowerCase());

/** How much of a column's bounds a manifest keeps: 0 for counts alone, and undefined for nothing at all. */
export function boundLength(mode = ''): number | undefined {
  const [, word, length = '16'] = METRICS_MODE.exec(mode.toLowerCase()) ?? [];
  return word === 'none' ? undefined : word === 'counts' ? 0 : word === 'full' ? Infinity : Number(length);
}

const directory = ({ properties, location }: TableMetadata, name: string) =>
  (properties[`write.${name}.path`] ?? `${location.replace(/\/+$/, '')}/${name}`).replace(/\/+$/, '');

export const dataDirectory = (metadata: TableMetadata): string => directory(metadata, 'data');
export const metadataDirectory = (metadata: TableMetadata): string => directory(metadata, 'metadata');

/** Throws now what a later write would. */
export function checkProperties(metadata: TableMetadata): void {
  const { properties } = metadata;
  for (const key of Object.keys(NUMBERS)) numberProperty(properties, key as keyof typeof NUMBERS);
  for (const format of ['parquet', dataFormat(properties)] as const) compressionOf(properties, format);
  for (const operation of ROW_OPERATIONS) {
    mergesOnRead(metadata, operation);
    isSerializable(properties, operation);
  }
  for (const check of [clusteringKeys, deletesPerFile, metadataSuffix, mappedNames]) check(properties);
}
