// What a predicate on rows says about manifests and files.
import { allOf, ALWAYS, mapTests, NEGATED, type ColumnTest, type Predicate } from '../../../core/filters/predicate.js';
import { constantSummary, mightMatch, type ColumnSummary } from '../../../core/filters/pruner.js';
import { decodeBound } from '../format/bounds.js';
import { Content, metricOf, type DataFile, type ManifestFile } from '../format/manifests.js';
import type { TableMetadata } from '../format/metadata.js';
import { partitioningOf, type PartitionField } from '../format/partitioning.js';
import type { TableField } from '../format/schema.js';
import { projectTest } from '../format/transforms.js';

/** Holds for the values, NULL aside, that fail the test. */
function opposite(test: ColumnTest): ColumnTest | undefined {
  if (test.kind === 'compare') return { ...test, operator: NEGATED[test.operator] };
  if (test.kind === 'in' || test.kind === 'not-in') return { ...test, kind: test.kind === 'in' ? 'not-in' : 'in' };
  return undefined;
}

function columnSummary(file: DataFile, field: TableField | undefined): ColumnSummary {
  // Counts under a nested column are those of its leaves.
  if (!field || field.children.length > 0 || field.foreignType) return {};
  const { id, type } = field;
  const [nulls, nans] = [metricOf(file.null_value_counts, id), metricOf(file.nan_value_counts, id)];
  return {
    lower: decodeBound(metricOf(file.lower_bounds, id), type),
    upper: decodeBound(metricOf(file.upper_bounds, id), type),
    hasNulls: nulls === undefined ? undefined : nulls > 0,
    hasNaNs: nans === undefined ? undefined : nans > 0,
    onlyNulls: nulls !== undefined && nulls === metricOf(file.value_counts, id),
  };
}

/** The bounds of a decimal column in all of these files, if each of them has its own. */
export function decimalBounds(files: readonly DataFile[], field: TableField | undefined): [bigint, bigint] | undefined {
  if (field?.type.kind !== 'decimal') return undefined;
  let [least, greatest] = [0n, 0n];
  for (const file of files) {
    const { lower, upper, onlyNulls } = columnSummary(file, field);
    if (onlyNulls) continue;
    if (typeof lower !== 'bigint' || typeof upper !== 'bigint') return undefined;
    [least, greatest] = [lower < least ? lower : least, upper > greatest ? upper : greatest];
  }
  return [least, greatest];
}

// A projected predicate names each partition field by its position.
const partitionSummary = (file: DataFile) => (position: string) =>
  constantSummary(file.partition[Number(position)] ?? null);

export class FileFilter {
  private readonly bySpec = new Map<number, { partitioning: PartitionField[]; projected: Predicate }>();
  private readonly columns: ReadonlyMap<string, TableField>;

  /** The predicate names `fields`. */
  constructor(
    private readonly metadata: TableMetadata,
    fields: readonly TableField[] = [],
    private readonly predicate = ALWAYS,
  ) {
    this.columns = new Map(fields.map((field) => [field.name, field]));
  }

  mightMatchManifest(manifest: ManifestFile): boolean {
    const { partitioning, projected } = this.spec(manifest.partition_spec_id);
    return mightMatch(projected, (position) => {
      const [summary, field] = [manifest.partitions?.[Number(position)], partitioning[Number(position)]];
      if (!summary || !field) return {};
      return {
        lower: decodeBound(summary.lower_bound, field.type),
        upper: decodeBound(summary.upper_bound, field.type),
        hasNulls: summary.contains_null,
        hasNaNs: summary.contains_nan ?? undefined,
        onlyNulls: summary.contains_null && !summary.lower_bound && summary.contains_nan === false,
      };
    });
  }

  /** A file of deletes is judged by its partition alone. */
  mightMatch(file: DataFile): boolean {
    if (!mightMatch(this.spec(file.spec_id).projected, partitionSummary(file))) return false;
    if (file.content !== Content.data) return true;
    return mightMatch(this.predicate, (name) => columnSummary(file, this.columns.get(name)));
  }

  /** True only when every row of the file passes. */
  mustMatch(file: DataFile, predicate = this.predicate): boolean {
    if (!('column' in predicate)) {
      const holds = (part: Predicate) => this.mustMatch(file, part);
      return predicate.kind === 'and' ? predicate.parts.every(holds) : predicate.parts.some(holds);
    }
    const { partitioning } = this.spec(file.spec_id);
    const summary = columnSummary(file, this.columns.get(predicate.column));
    const mightHold = (test: ColumnTest) =>
      mightMatch(test, () => summary) && mightMatch(this.project(test, partitioning), partitionSummary(file));
    const { column, type } = predicate;
    if (predicate.kind === 'is-null') return !mightHold({ column, type, kind: 'not-null' });
    if (mightHold({ column, type, kind: 'is-null' })) return false;
    const failing = opposite(predicate);
    return failing ? !mightHold(failing) : predicate.kind === 'not-null';
  }

  private project(test: ColumnTest, partitioning: readonly PartitionField[]): Predicate {
    const id = this.columns.get(test.column)?.id;
    return allOf(
      partitioning.flatMap(({ source, transform, opaque }, position) =>
        source.field.id === id && !opaque ? projectTest(test, transform, String(position)) : [],
      ),
    );
  }

  private spec(id: number) {
    let spec = this.bySpec.get(id);
    if (!spec) {
      const partitioning = partitioningOf(this.metadata, id);
      spec = { partitioning, projected: mapTests(this.predicate, (test) => this.project(test, partitioning)) };
      this.bySpec.set(id, spec);
    }
    return spec;
  }
}
