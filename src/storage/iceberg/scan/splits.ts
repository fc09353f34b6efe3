// Describes data files and their deletes to an engine.
import { executionError, unsupported } from '../../../core/errors.js';
import { INT, STRING, type Field } from '../../../core/data/types.js';
import type { Value } from '../../../core/data/values.js';
import type { FileLayout, Split } from '../../../spi/scan.js';
import {
  ROW_ID,
  ROW_POSITION,
  ROW_SEQUENCE,
  withDescendants,
  type Container,
  type Deletes,
} from '../../../spi/versioned-files.js';
import { Content, isVector, type DataFile, type Entry } from '../format/manifests.js';
import { mappedNames, withNames, type MappedNames } from '../format/name-mapping.js';
import { asColumnValue, partitioningOf, partitionKey } from '../format/partitioning.js';
import { namesAfterReuses } from '../format/reused-names.js';
import { fieldsEver, locateFields, type LocatedField, type TableField } from '../format/schema.js';
import { isGlobal } from './delete-index.js';
import type { SnapshotFiles, Task } from './snapshot-files.js';

/** Hidden columns for Skep's own use. A table may have columns with Hive's names for them. */
export const Internal = {
  file: { id: 2147483449, name: '$file', type: INT, children: [] },
  position: { ...ROW_POSITION, name: '$position' },
  rowId: { ...ROW_ID, name: '$row_id' },
  rowSequence: { ...ROW_SEQUENCE, name: '$row_sequence' },
} satisfies Record<string, TableField>;

const FILE_PATH: Field = { name: 'file__path', type: STRING };
const SPEC_ID: Field = { name: 'partition__spec__id', type: INT };
const CONTAINERS: readonly Container[] = ['parquet', 'orc', 'avro'];

export function containerNamed(format: string): Container {
  const container = CONTAINERS.find((each) => each === format.toLowerCase());
  if (!container) throw unsupported(`Iceberg data in the format ${format}`, 'Use PARQUET, ORC or AVRO.');
  return container;
}

function containerOf(file: DataFile): Container {
  if (file.key_metadata) throw unsupported('An encrypted Iceberg table');
  return containerNamed(file.file_format);
}

function once<K, V>(known: Map<K, V>, key: K, make: () => V): V {
  const value = known.get(key) ?? make();
  known.set(key, value);
  return value;
}

/** A field of an identity partition, which any file may lack, and its position in the partition. */
interface IdentitySource extends LocatedField {
  readonly position: number;
}

const valueIn = ({ partition }: DataFile, { field, position }: IdentitySource): Value =>
  asColumnValue(partition[position] ?? null, field);

function fallbacksOf(file: DataFile, sources: readonly IdentitySource[]): Split['fallbacks'] {
  if (sources.length === 0) return undefined;
  return new Map(sources.map((source) => [source.field.id, valueIn(file, source)]));
}

/** Makes the splits of one statement. It numbers each file that it meets, for the column `Internal.file`. */
export class SplitMaker {
  readonly hiddenColumns: readonly Field[];
  readonly tasksByNumber: Task[] = [];
  private readonly fileNumbers = new Map<string, number>();
  private readonly partitionNumbers = new Map<string, number>();
  private readonly names;
  private readonly located;
  private readonly stored: readonly TableField[];
  /** What stands for `stored` in the files that were added after a sequence number. */
  private readonly reuses: readonly { sequence: bigint; stored: readonly TableField[] }[];

  constructor(
    private readonly files: SnapshotFiles,
    private readonly fields: readonly TableField[],
  ) {
    const isFree = ({ name }: Field) => fields.every((field) => field.name !== name);
    const lineage = [ROW_ID, ROW_SEQUENCE, Internal.rowId, Internal.rowSequence];
    const read = [ROW_POSITION, Internal.position, ...(files.metadata['format-version'] > 2 ? lineage : [])];
    this.hiddenColumns = [FILE_PATH, SPEC_ID, Internal.file, ...read].filter(isFree);
    this.located = locateFields(fields);
    this.names = mappedNames(files.metadata.properties);
    const storedAs = (names?: MappedNames) => [
      ...fields.map((field) => withNames(field, names)),
      ...read.filter(isFree),
    ];
    this.stored = storedAs(this.names);
    this.reuses = namesAfterReuses(files.metadata).map(({ sequence, names }) => ({
      sequence,
      stored: storedAs(names),
    }));
  }

  partitionNumber(file: DataFile): number {
    return once(this.partitionNumbers, partitionKey(file), () => this.partitionNumbers.size);
  }

  splitsOf(tasks: readonly Task[]): Split[] {
    const layouts = new Map<string, FileLayout>();
    const described = new Map<Entry, Deletes>();
    const sourcesBySpec = new Map<number, IdentitySource[]>();
    const textual = withDescendants(this.fields).find(({ foreignType, type }) => foreignType && type.kind === 'string');
    return tasks.map((task) => {
      const { data_file: file, sequence_number: sequence } = task.entry;
      const container = containerOf(file);
      if (container !== 'parquet' && textual)
        throw unsupported(`The Iceberg type ${textual.foreignType} in ${container} files`);
      const sources = once(sourcesBySpec, file.spec_id, () => this.identitySources(file.spec_id));
      const reuse = this.reuses.findLast((each) => each.sequence < sequence);
      const group = `${container} ${file.spec_id} ${reuse?.sequence ?? ''}`;
      return {
        path: this.files.fileStore.guard.readable(file.file_path),
        location: file.file_path,
        bytes: Number(file.file_size_in_bytes),
        rows: Number(file.record_count),
        layout: once(layouts, group, () => ({ format: 'by-id', container, fields: reuse?.stored ?? this.stored })),
        constants: this.constantsOf(task, sources),
        fallbacks: fallbacksOf(file, sources),
        sequence: Number(sequence),
        partition: this.partitionNumber(file),
        firstRowId: file.first_row_id ?? undefined,
        deletes: task.deletes.map((entry) => once(described, entry, () => this.describe(entry))),
      };
    });
  }

  /** The columns whose values in a spec's files are those of the partition, each with its position there. */
  identityColumns(specId: number): { column: TableField; position: number }[] {
    return this.identitySources(specId).filter(({ field, nested }) => nested.length === 0 && !field.foreignType);
  }

  private identitySources(specId: number): IdentitySource[] {
    return partitioningOf(this.files.metadata, specId).flatMap(({ transform, source }, position) => {
      const located = this.located.get(source.field.id);
      return located && transform.kind === 'identity' ? { ...located, position } : [];
    });
  }

  private constantsOf(task: Task, sources: readonly IdentitySource[]): Map<string, Value> {
    const { data_file: file } = task.entry;
    const number = once(this.fileNumbers, file.file_path, () => this.tasksByNumber.push(task) - 1);
    const facts = new Map<Field, Value>([
      [FILE_PATH, file.file_path],
      [SPEC_ID, file.spec_id],
      [Internal.file, number],
    ]);
    const constants = new Map(
      this.hiddenColumns.flatMap((each) => (facts.has(each) ? [[each.name, facts.get(each) ?? null]] : [])),
    );
    // Files that were taken over from another table usually lack their partition columns, so those are not read.
    for (const source of this.names ? sources : [])
      if (source.nested.length === 0) constants.set(source.column.name, valueIn(file, source));
    return constants;
  }

  private describe({ data_file: file, sequence_number: sequence }: Entry): Deletes {
    const { metadata, fileStore } = this.files;
    const path = fileStore.guard.readable(file.file_path);
    if (isVector(file)) {
      return { kind: 'vector', path, offset: Number(file.content_offset), bytes: Number(file.content_size_in_bytes) };
    }
    const bytes = Number(file.file_size_in_bytes);
    const stored = { path, bytes, container: containerOf(file), sequence: Number(sequence) };
    if (file.content === Content.positionDeletes) return { ...stored, kind: 'positions' };
    const keys = (file.equality_ids ?? []).map((id) => {
      const [current, dropped] = [locateFields(this.stored).get(id), fieldsEver(metadata).get(id)];
      // A newer column may have taken its name.
      const former = dropped && { ...withNames(dropped.column, this.names), name: `dropped ${dropped.column.id}` };
      const key = current ?? (former && { ...dropped, column: former });
      if (!key) throw executionError(`The deletes in ${file.file_path} name the unknown field ${id}`);
      return key;
    });
    if (keys.length === 0) throw executionError(`The equality deletes in ${file.file_path} name no fields`);
    const partition = isGlobal(file, metadata) ? undefined : this.partitionNumber(file);
    return { ...stored, kind: 'equality', keys, partition };
  }
}
