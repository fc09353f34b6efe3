// Tells the engine how to write rows as data files, and moves what it wrote into the table.
import { unsupported } from '../../../core/errors.js';
import { at } from '../../../core/lists.js';
import { INT, STRING } from '../../../core/data/types.js';
import { literal, type ColumnRef, type Expr } from '../../../spi/expr.js';
import type { SortKey } from '../../../spi/plan.js';
import { ROW_ID, ROW_SEQUENCE, withDescendants } from '../../../spi/versioned-files.js';
import type { Curve } from '../../../spi/versioned-tables.js';
import type { WriteRequest, WriteTarget, WrittenFile } from '../../../spi/write.js';
import { Content, type DataFile } from '../format/manifests.js';
import { currentSchema, sortOrderOf, type TableMetadata } from '../format/metadata.js';
import { partitioningOf } from '../format/partitioning.js';
import { dottedName, locateFields, tableFields, type TableField } from '../format/schema.js';
import { parseTransform, type Transform } from '../format/transforms.js';
import { compressionOf, dataFormat, numberProperty } from '../properties.js';
import { clusteringOf, curveOf, curvePositions } from './clustering.js';
import { metricsModesOf, metricsOf } from './metrics.js';
import type { NewFiles } from './new-files.js';

type Call = WriteRequest['call'];

const LINEAGE: readonly TableField[] = [
  { ...ROW_ID, name: '_row_id' },
  { ...ROW_SEQUENCE, name: '_last_updated_sequence_number' },
];

export function transformed(transform: Transform, source: Expr, call: Call): Expr {
  if (transform.kind === 'identity') return source;
  if (transform.kind === 'void') return literal(null, source.type);
  if (transform.kind === 'unknown') throw unsupported('Writing with an unknown Iceberg transform');
  const size = 'size' in transform ? [literal(transform.size, INT)] : [];
  return call(`iceberg_${transform.kind}`, source, ...size);
}

const childOf = (struct: Expr, { name, type }: TableField): Expr => ({ kind: 'field', operand: struct, name, type });

/** The ways from a field to the required ones in it, as positions among children. A map's key is never NULL. */
function requiredPaths({ required, type, children }: TableField): number[][] {
  const within = children.flatMap((child, i) =>
    requiredPaths(type.kind === 'map' && i === 0 ? { ...child, required: false } : child).map((path) => [i, ...path]),
  );
  return required ? [[], ...within] : within;
}

/** `carrier`, on a row that has every required value. */
function checked(carrier: Expr, values: readonly Expr[], fields: readonly TableField[], call: Call): Expr {
  return fields.reduce((result, field, i) => {
    const conditions = requiredPaths(field).map((path) =>
      call('$null_at', at(values, i), ...path.map((step) => literal(step, INT))),
    );
    if (conditions.length === 0) return result;
    const message = `NOT NULL constraint violated: a required value in the column ${field.name} is NULL`;
    return call(
      '$fail_if',
      conditions.reduce((a, b) => call('or', a, b)),
      literal(message, STRING),
      result,
    );
  }, carrier);
}

export type RowOrder = Curve | { readonly keys: readonly SortKey[] };

export class DataWriter {
  readonly target: WriteTarget;
  private readonly fields: readonly TableField[];
  private readonly sortOrderId: number | null;

  /**
   * `values` are the table's columns, and after them may come a row's id and sequence number, to be kept.
   * `wanted` stands in for the table's sort order.
   */
  constructor(
    private readonly metadata: TableMetadata,
    private readonly files: NewFiles,
    values: readonly ColumnRef[],
    call: Call,
    wanted?: RowOrder,
  ) {
    const { properties } = metadata;
    if (properties['encryption.key-id'] !== undefined) throw unsupported('Writing to an encrypted Iceberg table');
    const fields = [...tableFields(currentSchema(metadata)), ...LINEAGE].slice(0, values.length);
    const foreign = withDescendants(fields).find((field) => field.foreignType);
    if (foreign) throw unsupported(`Writing the Iceberg type ${foreign.foreignType} of the column ${foreign.name}`);
    const located = locateFields(fields);
    const sourceOf = (id: number): Expr | undefined => {
      const source = located.get(id);
      if (!source) return undefined;
      let value: Expr = at(values, fields.indexOf(source.column));
      let field = source.column;
      for (const name of source.nested) {
        field = field.children.find((child) => child.name === name) ?? field;
        value = childOf(value, field);
      }
      return value;
    };
    const partitionBy = partitioningOf(metadata).map(({ transform, source, type }) => {
      const value = transform.kind === 'void' ? literal(null, type) : sourceOf(source.field.id);
      if (!value) throw unsupported(`Partitioning by the dropped column ${dottedName(source)}`);
      return transformed(transform, value, call);
    });
    const order = sortOrderOf(metadata);
    const keys = (order?.fields ?? []).flatMap((key) => {
      const [value, transform] = [sourceOf(key['source-id']), parseTransform(key.transform)];
      if (!value || transform.kind === 'unknown' || transform.kind === 'void') return [];
      const [descending, nullsFirst] = [key.direction === 'desc', key['null-order'] === 'nulls-first'];
      return { expr: transformed(transform, value, call), descending, nullsFirst };
    });
    const format = dataFormat(properties);
    const chosen = wanted ?? curveOf(metadata) ?? { keys };
    const sorting = 'keys' in chosen ? chosen.keys : [];
    const clustering =
      'keys' in chosen
        ? undefined
        : clusteringOf(
            metadata,
            chosen,
            curvePositions(chosen, fields).map((i) => at(values, i)),
            fields.length,
          );
    // The engine sorts only by columns that are written as they are, so then the first key carries the checks.
    const carrier =
      sorting.length > 0
        ? -1
        : Math.max(
            0,
            values.findIndex((value) => !clustering?.columns.includes(value)),
          );
    const check = (expr: Expr, isCarrier: boolean) => (isCarrier ? checked(expr, values, fields, call) : expr);
    this.fields = fields;
    this.sortOrderId = sorting === keys && keys.length === order?.fields.length ? order['order-id'] : null;
    this.target = {
      directory: files.scratchDirectory(),
      output: { format, compression: compressionOf(properties, format), fieldIds: fields },
      columns: fields.map((field, i) => ({ name: field.name, expr: check(at(values, i), i === carrier) })),
      partitionBy,
      sortBy: sorting.map((key, i) => ({ ...key, expr: check(key.expr, i === 0) })),
      clustering,
      targetFileBytes: numberProperty(properties, 'write.target-file-size-bytes'),
    };
  }

  async place(written: readonly WrittenFile[]): Promise<DataFile[]> {
    const { properties, 'default-spec-id': specId } = this.metadata;
    const [format, modeOf] = [dataFormat(properties), metricsModesOf(this.metadata)];
    const placed = written.map((file) => ({
      content: Content.data,
      file_path: this.files.dataLocation(`.${format}`, specId, file.partition),
      file_format: format.toUpperCase(),
      spec_id: specId,
      partition: file.partition,
      sort_order_id: this.sortOrderId,
      ...metricsOf(file, this.fields, modeOf),
    }));
    await this.files.move(placed.map((file, i) => ({ from: at(written, i).path, location: file.file_path })));
    return placed;
  }
}
