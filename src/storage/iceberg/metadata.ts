// The table metadata file. Fields that Skep does not know are carried along untouched.
import { readFile } from 'node:fs/promises';
import { isInteger, parse, stringify } from 'lossless-json';
import { executionError, HiveError, messageOf, unsupported } from '../../core/errors.js';
import type { PathGuard } from '../../fs/path-guard.js';

export type IcebergType =
  | string
  | { readonly type: 'struct'; readonly fields: readonly NestedField[] }
  | {
      readonly type: 'list';
      readonly 'element-id': number;
      readonly element: IcebergType;
      readonly 'element-required': boolean;
    }
  | {
      readonly type: 'map';
      readonly 'key-id': number;
      readonly key: IcebergType;
      readonly 'value-id': number;
      readonly value: IcebergType;
      readonly 'value-required': boolean;
    };

export interface NestedField {
  readonly id: number;
  readonly name: string;
  readonly required: boolean;
  readonly type: IcebergType;
  readonly doc?: string | undefined;
}

export interface Schema {
  readonly type: 'struct';
  readonly 'schema-id': number;
  readonly fields: readonly NestedField[];
}

export interface PartitionSpec {
  readonly 'spec-id': number;
  readonly fields: readonly {
    readonly name: string;
    readonly transform: string;
    readonly 'source-id': number;
    readonly 'field-id': number;
  }[];
}

export interface Snapshot {
  readonly 'snapshot-id': bigint;
  readonly 'parent-snapshot-id'?: bigint | undefined;
  readonly 'sequence-number': number;
  readonly 'timestamp-ms': number;
  readonly 'manifest-list': string;
  readonly summary: Readonly<Record<string, string>>;
  readonly 'schema-id'?: number;
}

export interface TableMetadata {
  readonly 'format-version': number;
  readonly 'table-uuid': string;
  readonly location: string;
  readonly 'last-sequence-number': number;
  readonly 'last-updated-ms': number;
  readonly 'last-column-id': number;
  readonly 'current-schema-id': number;
  readonly schemas: readonly Schema[];
  readonly 'default-spec-id': number;
  readonly 'partition-specs': readonly PartitionSpec[];
  readonly 'last-partition-id': number;
  readonly 'default-sort-order-id': number;
  readonly 'sort-orders': readonly { readonly 'order-id': number; readonly fields: readonly unknown[] }[];
  readonly properties: Readonly<Record<string, string>>;
  readonly 'current-snapshot-id': bigint;
  readonly refs: Readonly<Record<string, { readonly 'snapshot-id': bigint; readonly type: 'branch' | 'tag' }>>;
  readonly snapshots: readonly Snapshot[];
  readonly 'snapshot-log': readonly { readonly 'timestamp-ms': number; readonly 'snapshot-id': bigint }[];
  readonly 'metadata-log': readonly { readonly 'timestamp-ms': number; readonly 'metadata-file': string }[];
}

export const FORMAT_VERSION = 2;
export const NO_SNAPSHOT = -1n;

function required<T>(item: T | undefined, what: string): T {
  if (item === undefined) throw executionError(`The Iceberg table metadata lacks ${what}`);
  return item;
}

export const currentSchema = (metadata: TableMetadata): Schema =>
  required(
    metadata.schemas.find((schema) => schema['schema-id'] === metadata['current-schema-id']),
    'its current schema',
  );

export const specOf = (metadata: TableMetadata, id = metadata['default-spec-id']): PartitionSpec =>
  required(
    metadata['partition-specs'].find((spec) => spec['spec-id'] === id),
    `partition spec ${id}`,
  );

export function currentSnapshot({ snapshots, 'current-snapshot-id': id }: TableMetadata): Snapshot | undefined {
  if (id === NO_SNAPSHOT) return undefined;
  return required(
    snapshots.findLast((snapshot) => snapshot['snapshot-id'] === id),
    `snapshot ${id}`,
  );
}

// Snapshot ids use 63 bits, which JSON.parse would round.
const parseNumber = (text: string) =>
  isInteger(text) && !Number.isSafeInteger(Number(text)) ? BigInt(text) : Number(text);
const revive = (key: string, value: unknown) =>
  key.endsWith('snapshot-id') && typeof value === 'number' ? BigInt(value) : value;

export const toJson = (value: unknown): string => stringify(value) ?? 'null';

/** Reads one of a table's metadata or manifest files; a failure names the file. */
export async function readTableFile<T>(
  location: string,
  guard: PathGuard,
  decode: (bytes: Buffer) => T | Promise<T>,
): Promise<T> {
  try {
    return await decode(await readFile(guard.readable(location)));
  } catch (error) {
    throw error instanceof HiveError ? error : executionError(`Cannot read ${location}: ${messageOf(error)}`, error);
  }
}

export const readMetadata = (location: string, guard: PathGuard): Promise<TableMetadata> =>
  readTableFile(location, guard, (bytes) => {
    const metadata = parse(bytes.toString(), revive, parseNumber) as TableMetadata;
    const version = metadata['format-version'];
    if (version !== FORMAT_VERSION) throw unsupported(`Iceberg format version ${version}`);
    return metadata;
  });
