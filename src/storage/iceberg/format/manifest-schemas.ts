// The Avro schemas of manifest lists and manifests. Ids, names and shapes are fixed by the Iceberg specification.
import { decimalBytes } from '../../../core/data/decimals.js';
import type { HiveType } from '../../../core/data/types.js';
import type { PartitionField } from './partitioning.js';

const field = (id: number, name: string, type: unknown) => ({ name, type, 'field-id': id });
const optional = (id: number, name: string, type: unknown) => ({ ...field(id, name, ['null', type]), default: null });
const record = (name: string, fields: readonly unknown[]) => ({ type: 'record', name, fields });
const list = (id: number, items: unknown) => ({ type: 'array', items, 'element-id': id });
const byColumn = (keyId: number, valueId: number, type: string) => ({
  type: 'array',
  logicalType: 'map',
  items: record(`k${keyId}_v${valueId}`, [field(keyId, 'key', 'int'), field(valueId, 'value', type)]),
});

const since = (first: number, version: number, ...fields: unknown[]) => (version >= first ? fields : []);

export const manifestListSchema = (version: number): unknown => {
  const counter = version === 1 ? optional : field;
  return record('manifest_file', [
    field(500, 'manifest_path', 'string'),
    field(501, 'manifest_length', 'long'),
    field(502, 'partition_spec_id', 'int'),
    ...since(
      2,
      version,
      field(517, 'content', 'int'),
      field(515, 'sequence_number', 'long'),
      field(516, 'min_sequence_number', 'long'),
    ),
    field(503, 'added_snapshot_id', 'long'),
    counter(504, 'added_files_count', 'int'),
    counter(505, 'existing_files_count', 'int'),
    counter(506, 'deleted_files_count', 'int'),
    counter(512, 'added_rows_count', 'long'),
    counter(513, 'existing_rows_count', 'long'),
    counter(514, 'deleted_rows_count', 'long'),
    optional(
      507,
      'partitions',
      list(
        508,
        record('r508', [
          field(509, 'contains_null', 'boolean'),
          optional(518, 'contains_nan', 'boolean'),
          optional(510, 'lower_bound', 'bytes'),
          optional(511, 'upper_bound', 'bytes'),
        ]),
      ),
    ),
    optional(519, 'key_metadata', 'bytes'),
    ...since(3, version, optional(520, 'first_row_id', 'long')),
  ]);
};

function avroTypeOf(type: HiveType, id: number): unknown {
  switch (type.kind) {
    case 'bigint':
      return 'long';
    case 'binary':
      return 'bytes';
    case 'date':
      return { type: 'int', logicalType: 'date' };
    case 'timestamp':
    case 'timestamptz':
      return { type: 'long', logicalType: 'timestamp-micros', 'adjust-to-utc': type.kind === 'timestamptz' };
    case 'decimal': {
      const { precision, scale } = type;
      return {
        type: 'fixed',
        name: `decimal_${id}`,
        size: decimalBytes(precision),
        logicalType: 'decimal',
        precision,
        scale,
      };
    }
    default:
      return type.kind;
  }
}

export const avroName = (name: string): string =>
  name.replace(/\W/g, (character) => `_x${character.charCodeAt(0).toString(16).toUpperCase()}`).replace(/^\d/, '_$&');

const partitionField = ({ id, name, type }: PartitionField) => ({
  ...optional(id, avroName(name), avroTypeOf(type, id)),
  ...(avroName(name) === name ? {} : { 'iceberg-field-name': name }),
});

export const manifestSchema = (partitioning: readonly PartitionField[], version: number): unknown =>
  record('manifest_entry', [
    field(0, 'status', 'int'),
    (version === 1 ? field : optional)(1, 'snapshot_id', 'long'),
    ...since(2, version, optional(3, 'sequence_number', 'long'), optional(4, 'file_sequence_number', 'long')),
    field(
      2,
      'data_file',
      record('r2', [
        ...since(2, version, field(134, 'content', 'int')),
        field(100, 'file_path', 'string'),
        field(101, 'file_format', 'string'),
        field(102, 'partition', record('r102', partitioning.map(partitionField))),
        field(103, 'record_count', 'long'),
        field(104, 'file_size_in_bytes', 'long'),
        ...(version === 1 ? [{ ...field(105, 'block_size_in_bytes', 'long'), default: 64 * 1024 * 1024 }] : []),
        optional(108, 'column_sizes', byColumn(117, 118, 'long')),
        optional(109, 'value_counts', byColumn(119, 120, 'long')),
        optional(110, 'null_value_counts', byColumn(121, 122, 'long')),
        optional(137, 'nan_value_counts', byColumn(138, 139, 'long')),
        optional(125, 'lower_bounds', byColumn(126, 127, 'bytes')),
        optional(128, 'upper_bounds', byColumn(129, 130, 'bytes')),
        optional(131, 'key_metadata', 'bytes'),
        optional(132, 'split_offsets', list(133, 'long')),
        ...since(2, version, optional(135, 'equality_ids', list(136, 'int'))),
        optional(140, 'sort_order_id', 'int'),
        ...since(3, version, optional(142, 'first_row_id', 'long')),
        ...since(2, version, optional(143, 'referenced_data_file', 'string')),
        ...since(3, version, optional(144, 'content_offset', 'long'), optional(145, 'content_size_in_bytes', 'long')),
      ]),
    ),
  ]);
