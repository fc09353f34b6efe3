// `.hoodie/hoodie.properties`: what is fixed when a table is made.
import { crc32 } from 'node:zlib';
import { unsupported } from '../../../core/errors.js';
import type { Properties } from '../../../spi/catalog.js';

export const META_DIRECTORY = '.hoodie';
export const CONFIG_FILE = `${META_DIRECTORY}/hoodie.properties`;
const READABLE_VERSIONS = [6, 8, 9];

export const Key = {
  type: 'hoodie.table.type',
  version: 'hoodie.table.version',
  recordKey: 'hoodie.table.recordkey.fields',
  precombine: 'hoodie.table.precombine.field',
  ordering: 'hoodie.table.ordering.fields',
  partitions: 'hoodie.table.partition.fields',
  createSchema: 'hoodie.table.create.schema',
  hiveStyle: 'hoodie.datasource.write.hive_style_partitioning',
  urlEncode: 'hoodie.datasource.write.partitionpath.urlencode',
  dropsPartitionColumns: 'hoodie.datasource.write.drop.partition.columns',
  payload: 'hoodie.compaction.payload.class',
  mergeMode: 'hoodie.record.merge.mode',
  keyGenerator: 'hoodie.table.keygenerator.class',
  timeZone: 'hoodie.table.timeline.timezone',
  validatesKeys: 'hoodie.write.complex.keygen.validation.enable',
} as const;

/** The start of each one's class name, and its `hoodie.table.keygenerator.type`. */
const PLAIN_KEY_GENERATORS = [
  ['Simple', 'SIMPLE'],
  ['Complex', 'COMPLEX'],
  ['Nonpartitioned', 'NON_PARTITION'],
] as const;

type PlainKeyGenerator = (typeof PLAIN_KEY_GENERATORS)[number][0];

/** Hudi's choice for a table that names none, by the numbers of its key and partition columns. */
export function inferredKeyGenerator(keys: number, partitions: number): PlainKeyGenerator {
  if (partitions === 0) return 'Nonpartitioned';
  return keys <= 1 && partitions === 1 ? 'Simple' : 'Complex';
}

const ESCAPES: Readonly<Record<string, string>> = { t: '\t', n: '\n', r: '\r', f: '\f' };

const unescape = (text: string) =>
  text.replace(/\\(?:u([\da-fA-F]{4})|(.))/gs, (_, code: string | undefined, other: string) =>
    code === undefined ? (ESCAPES[other] ?? other) : String.fromCharCode(parseInt(code, 16)),
  );

/** Java's `Properties` format, which is Latin-1. */
export function parseProperties(bytes: Buffer): Properties {
  const joined = bytes.toString('latin1').replace(/\\(?:\r?\n[ \t]*|(.))/gs, (all, kept) => (kept ? all : ''));
  const entries = joined.split(/\r?\n/).flatMap((line) => {
    const [head, key = ''] = /^\s*(?![#!])((?:[^\s=:\\]|\\.)+)\s*[=:]?\s*/.exec(line) ?? [];
    return head === undefined ? [] : [[unescape(key), unescape(line.slice(head.length))] as const];
  });
  return new Map(entries);
}

export function formatProperties(properties: Iterable<readonly [string, string]>): string {
  const escape = (text: string) =>
    text
      .replace(/[\\:=#!]|^ /g, '\\$&')
      .replace(/[^ -~]/g, (odd) => `\\u${odd.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return [...properties].map(([key, value]) => `${key}=${escape(value)}\n`).join('');
}

export const nameList = (text = ''): string[] => text.split(',').flatMap((name) => name.trim().toLowerCase() || []);

export const identityProperties = (database: string, table: string): [string, string][] => [
  ['hoodie.database.name', database],
  ['hoodie.table.name', table],
  ['hoodie.table.checksum', String(crc32(`${database}.${table}`))],
];

/** Field names are in lower case. */
export class TableConfig {
  readonly version: number;
  readonly keyFields: readonly string[];
  readonly orderingFields: readonly string[];
  readonly partitionFields: readonly string[];

  /** Throws for a table that would be read wrongly. */
  constructor(readonly properties: Properties) {
    this.version = Number(properties.get(Key.version) ?? 0);
    if (!READABLE_VERSIONS.includes(this.version))
      throw unsupported(`Hudi table version ${this.version}`, `Skep reads versions ${READABLE_VERSIONS.join(', ')}.`);
    const format = properties.get('hoodie.table.base.file.format') ?? 'PARQUET';
    if (format.toUpperCase() !== 'PARQUET' || this.flag('hoodie.table.multiple.base.file.formats.enable'))
      throw unsupported('A Hudi table with base files other than Parquet');
    if (properties.has('hoodie.bootstrap.base.path')) throw unsupported('A bootstrapped Hudi table');
    if ((properties.get('hoodie.table.format') ?? 'native').toLowerCase() !== 'native')
      throw unsupported('A Hudi table whose commits another table format keeps');
    this.keyFields = nameList(properties.get(Key.recordKey));
    this.orderingFields = nameList(properties.get(Key.ordering) ?? properties.get(Key.precombine));
    this.partitionFields = nameList(properties.get(Key.partitions)).map((field) => field.replace(/:.*/, ''));
  }

  flag(key: string): boolean {
    return this.properties.get(key)?.toLowerCase() === 'true';
  }

  get isMergeOnRead(): boolean {
    return this.properties.get(Key.type) === 'MERGE_ON_READ';
  }

  /** From version 8 on, commits are Avro, lie in a directory of their own and have a completion time in their names. */
  get hasNewTimeline(): boolean {
    return this.version >= 8;
  }

  /** Otherwise each writer names instants by the clock of its own zone. */
  get isTimelineInUtc(): boolean {
    return this.properties.get(Key.timeZone)?.toUpperCase() === 'UTC';
  }

  get timelineDirectory(): string {
    if (!this.hasNewTimeline) return META_DIRECTORY;
    return `${META_DIRECTORY}/${this.properties.get('hoodie.timeline.path') ?? 'timeline'}`;
  }

  get keyGenerator(): string | undefined {
    return this.properties.get(Key.keyGenerator) ?? this.properties.get('hoodie.table.keygenerator.type');
  }

  /** Undefined for a generator that does more than put the columns' values together. */
  get plainKeyGenerator(): PlainKeyGenerator | undefined {
    const { keyGenerator, keyFields, partitionFields } = this;
    if (keyGenerator === undefined) return inferredKeyGenerator(keyFields.length, partitionFields.length);
    const name = /^org\.apache\.hudi\.keygen\.(\w+?)(?:Avro)?KeyGenerator$/.exec(keyGenerator)?.[1];
    return PLAIN_KEY_GENERATORS.find(
      ([each, type]) => each === name || type === keyGenerator.replace(/_AVRO$/, ''),
    )?.[0];
  }

  /** Whether a partition's path is just its columns' values. */
  get hasPlainPartitions(): boolean {
    const isSlashed = this.flag('hoodie.datasource.write.slash.separated.date.partitioning');
    return this.plainKeyGenerator !== undefined && !isSlashed;
  }

  /** Which of two rows with one key stays: the one with the larger ordering value, or the later one. */
  get mergeRule(): 'ordering' | 'latest' | 'custom' {
    const rule = this.properties.get(Key.mergeMode) ?? this.properties.get(Key.payload)?.replace(/.*\./, '');
    if (this.properties.has('hoodie.table.partial.update.mode')) return 'custom';
    if (rule === 'COMMIT_TIME_ORDERING' || rule === 'OverwriteWithLatestAvroPayload') return 'latest';
    const byOrdering = [undefined, 'EVENT_TIME_ORDERING', 'DefaultHoodieRecordPayload', 'EventTimeAvroPayload'];
    return byOrdering.includes(rule) ? 'ordering' : 'custom';
  }
}
