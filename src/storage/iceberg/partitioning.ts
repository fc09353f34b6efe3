import { NANOS_PER_MICRO } from '../../core/datetime.js';
import { unsupported } from '../../core/errors.js';
import { allOf, mapTests, type Predicate } from '../../core/predicate.js';
import { isTimestamp, type HiveType } from '../../core/types.js';
import { formatValue } from '../../core/value-text.js';
import { toBigInt, toBytes, type Value } from '../../core/values.js';
import type { IdentifiedField } from '../../spi/versioned-files.js';
import { decimalBytes, decimalFromBytes } from './bounds.js';
import type { PartitionSpec } from './metadata.js';

/** A field of a partition spec, bound to the table's schema. */
export interface PartitionField {
  readonly id: number;
  readonly name: string;
  readonly transform: string;
  readonly source: IdentifiedField;
  /** The type of the transform's result. */
  readonly type: HiveType;
}

export const bindSpec = (spec: PartitionSpec, fields: readonly IdentifiedField[]): PartitionField[] =>
  spec.fields.map(({ name, transform, 'field-id': id, 'source-id': sourceId }) => {
    const source = fields.find((field) => field.id === sourceId);
    if (!source || transform !== 'identity') throw unsupported(`The Iceberg partition field ${transform}(${name})`);
    return { id, name, transform, source, type: source.type };
  });

/** What a predicate on rows implies about their partition values, by the partition fields' names. */
export const projectPredicate = (predicate: Predicate, partitioning: readonly PartitionField[]): Predicate =>
  mapTests(predicate, (test) =>
    allOf(
      partitioning.filter(({ source }) => source.name === test.column).map(({ name }) => ({ ...test, column: name })),
    ),
  );

function humanText(value: Value, type: HiveType): string {
  if (value === null) return 'null';
  if (value instanceof Uint8Array) return toBytes(value).toString('base64');
  const text = formatValue(value, type);
  return isTimestamp(type) ? text.replace(' ', 'T').replace(' UTC', '+00:00') : text;
}

// Readers take partition values from manifests, so a name that would be too long for the file system can be cut.
const MAX_DIRECTORY_NAME = 200;

/** The directories of a partition's files, form-encoded as Java's are. */
export const partitionPath = (partitioning: readonly PartitionField[], values: readonly Value[]): string[] =>
  partitioning.map(({ name, type }, i) =>
    new URLSearchParams([[name, humanText(values[i] ?? null, type)]]).toString().slice(0, MAX_DIRECTORY_NAME),
  );

/** The size of the Avro `fixed` that holds a decimal. */
export const decimalSize = (precision: number): number => decimalBytes(10n ** BigInt(precision) - 1n).length;

export function toAvroValue(value: Value, type: HiveType): unknown {
  if (value === null) return null;
  if (isTimestamp(type)) return toBigInt(value) / NANOS_PER_MICRO;
  if (type.kind === 'decimal') return decimalBytes(toBigInt(value), decimalSize(type.precision));
  return type.kind === 'binary' ? toBytes(value) : value;
}

export function fromAvroValue(stored: Value, type: HiveType): Value {
  if (stored === null) return null;
  if (isTimestamp(type)) return toBigInt(stored) * NANOS_PER_MICRO;
  if (type.kind === 'decimal') return decimalFromBytes(toBytes(stored));
  return type.kind === 'bigint' ? toBigInt(stored) : stored;
}
