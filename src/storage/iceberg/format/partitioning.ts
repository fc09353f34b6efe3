import { formatTimestamp, NANOS_PER_MICRO } from '../../../core/data/datetime.js';
import { decimalBytes, decimalFromBytes, decimalToBytes } from '../../../core/data/decimals.js';
import { executionError } from '../../../core/errors.js';
import { isTimestamp, type HiveType } from '../../../core/data/types.js';
import { toBigInt, toBytes, type Value } from '../../../core/data/values.js';
import { specOf, type TableMetadata } from './metadata.js';
import { fieldsEver, type LocatedField, type TableField } from './schema.js';
import { humanText, parseTransform, resultType, type Transform } from './transforms.js';

/** A field of a partition spec, bound to the table's schema. */
export interface PartitionField {
  readonly id: number;
  readonly name: string;
  readonly transform: Transform;
  readonly source: LocatedField;
  /** The type of the transform's result. */
  readonly type: HiveType;
  /** Its values mean nothing to Skep, which neither prunes by them nor writes them. */
  readonly opaque: boolean;
}

export const partitioningOf = (metadata: TableMetadata, specId?: number): PartitionField[] =>
  specOf(metadata, specId).fields.map(({ name, transform: text, 'field-id': id, 'source-id': sourceId }) => {
    const source = fieldsEver(metadata).get(sourceId);
    if (!source) throw executionError(`The Iceberg partition field ${name} has no source column`);
    const transform = parseTransform(text);
    const opaque = transform.kind === 'unknown' || source.field.foreignType !== undefined;
    return { id, name, transform, source, type: resultType(transform, source.field.type), opaque };
  });

/** Version 1 keeps a dropped field as `void`. */
export const activeFields = (partitioning: readonly PartitionField[]): PartitionField[] =>
  partitioning.filter(({ transform }) => transform.kind !== 'void');

/** `name=value` for each field, form-encoded as Java's are. */
export const partitionPath = (partitioning: readonly PartitionField[], values: readonly Value[]): string[] =>
  partitioning.map(({ name, transform, type }, i) =>
    new URLSearchParams([[name, humanText(transform, values[i] ?? null, type)]]).toString(),
  );

/** Equal for the files of one partition. */
export const partitionKey = (file: { readonly spec_id: number; readonly partition: readonly Value[] }): string =>
  JSON.stringify([
    file.spec_id,
    ...file.partition.map((value) =>
      value === null ? null : value instanceof Uint8Array ? toBytes(value).toString('hex') : String(value),
    ),
  ]);

export function toAvroValue(value: Value, type: HiveType): unknown {
  if (value === null) return null;
  if (isTimestamp(type)) return toBigInt(value) / NANOS_PER_MICRO;
  if (type.kind === 'decimal') return decimalToBytes(toBigInt(value), decimalBytes(type.precision));
  return type.kind === 'binary' ? toBytes(value) : type.kind === 'bigint' ? toBigInt(value) : value;
}

export function fromAvroValue(stored: Value, type: HiveType): Value {
  if (stored === null) return null;
  if (isTimestamp(type)) return toBigInt(stored) * NANOS_PER_MICRO;
  if (type.kind === 'decimal') return decimalFromBytes(toBytes(stored));
  return type.kind === 'bigint' ? toBigInt(stored) : stored;
}

/** An identity partition's value as its column shows it, which for a `uuid` or a `time` is text. */
export function asColumnValue(value: Value, { foreignType }: TableField): Value {
  if (value === null) return null;
  if (foreignType === 'time') return formatTimestamp(toBigInt(value) * NANOS_PER_MICRO).replace(/^.* /, '');
  if (foreignType !== 'uuid' || typeof value === 'string') return value;
  return toBytes(value)
    .toString('hex')
    .replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}
