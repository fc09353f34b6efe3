import type { Field } from '../../../core/data/types.js';
import type { Value } from '../../../core/data/values.js';
import type { DataFile } from '../format/manifests.js';
import { specOf, type TableMetadata } from '../format/metadata.js';
import { activeFields, partitioningOf } from '../format/partitioning.js';

/** The partition fields of all specs as one row, which is NULL where a file's spec lacks a field. */
export class UnitedPartitions {
  readonly fields: readonly Field[];
  private readonly ids: readonly number[];

  constructor(private readonly metadata: TableMetadata) {
    const all = metadata['partition-specs'].flatMap((spec) => activeFields(partitioningOf(metadata, spec['spec-id'])));
    const known = all.filter(({ opaque }) => !opaque).map((field) => [field.id, field] as const);
    const united = [...new Map(known).values()].sort((a, b) => a.id - b.id);
    const names = united.map(({ name }) => name.toLowerCase());
    this.ids = united.map(({ id }) => id);
    this.fields = united.map(({ id, name, type }, i) => ({
      name: names.lastIndexOf(name.toLowerCase()) === i ? name.toLowerCase() : `${name.toLowerCase()}_${id}`,
      type,
    }));
  }

  valuesOf(file: DataFile): Value[] {
    const { fields } = specOf(this.metadata, file.spec_id);
    return this.ids.map((id) => file.partition[fields.findIndex((field) => field['field-id'] === id)] ?? null);
  }
}
