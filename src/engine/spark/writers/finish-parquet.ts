// Completes the footer of a file that Spark wrote, and takes the file's statistics from it.
import { appendFile, rm, truncate } from 'node:fs/promises';
import { NANOS_PER_MICRO } from '../../../core/data/datetime.js';
import { decimalFromBytes } from '../../../core/data/decimals.js';
import { isFloating, isPrimitive, isText, isTimestamp, type Field, type HiveType } from '../../../core/data/types.js';
import { compareValues, type PresentValue } from '../../../core/data/values.js';
import { at, sumOf } from '../../../core/lists.js';
import { withTrailer } from '../../../formats/parquet/footer.js';
import { CHUNK, COLUMN, ELEMENT, FILE, GROUP, PAIR, Physical, STATISTICS } from '../../../formats/parquet/ids.js';
import type { SchemaNode } from '../../../formats/parquet/schema.js';
import { Struct } from '../../../formats/parquet/thrift-struct.js';
import { checksumFileOf } from '../../../fs/location.js';
import { withDescendants, type IdentifiedField } from '../../../spi/versioned-files.js';
import type { ColumnStatistics, WrittenFile } from '../../../spi/write.js';
import { readFooter, type Footer } from '../parquet-footer.js';
import type { Statement } from '../statement.js';

export interface FooterAdditions {
  /** Spark cannot give an id to the element of a list, or to the key and value of a map. */
  readonly fieldIds: readonly IdentifiedField[];
  readonly metadata: Readonly<Record<string, string>>;
  /** The columns to report statistics of. */
  readonly measured: readonly Field[];
}

/** The elements of these nodes as a footer lists them, each with its field's id. */
const identified = (nodes: readonly SchemaNode[], fields: readonly IdentifiedField[]): Struct[] =>
  nodes.flatMap(({ element, children }, i) => {
    const field = fields[i];
    if (!field) return [element, ...identified(children, [])];
    const own = element.withInt32(ELEMENT.id, field.id);
    if (field.type.kind !== 'array' && field.type.kind !== 'map') return [own, ...identified(children, field.children)];
    const repeated = at(children, 0);
    return [own, repeated.element, ...identified(repeated.children, field.children)];
  });

function boundOf(bytes: Buffer, type: HiveType, physical: number | undefined): PresentValue {
  if (isText(type)) return bytes.toString();
  if (type.kind === 'binary') return bytes;
  if (type.kind === 'boolean') return bytes[0] !== 0;
  if (type.kind === 'float' || type.kind === 'double')
    return bytes.length === 4 ? bytes.readFloatLE() : bytes.readDoubleLE();
  const whole = decimalFromBytes(physical === Physical.fixed ? bytes : Buffer.from(bytes).reverse());
  if (isTimestamp(type)) return whole * NANOS_PER_MICRO;
  return type.kind === 'bigint' || type.kind === 'decimal' ? whole : Number(whole);
}

/** `chunks` are the column's metadata, one for each row group. */
function statisticsOf(chunks: readonly Struct[], names: readonly string[], type: HiveType): ColumnStatistics {
  const nullsIn = (chunk: Struct) => chunk.struct(COLUMN.statistics)?.number(STATISTICS.nulls);
  const total = (amount: (chunk: Struct) => number | undefined) => {
    const sum = sumOf(chunks, (chunk) => amount(chunk) ?? NaN);
    return Number.isNaN(sum) ? undefined : sum;
  };
  const filled = chunks.filter((chunk) => chunk.number(COLUMN.values) !== nullsIn(chunk));
  const bounds = (id: number) => {
    const values = filled.flatMap((chunk) => {
      const bytes = chunk.struct(COLUMN.statistics)?.bytes(id);
      return bytes ? [boundOf(bytes, type, chunk.number(COLUMN.type))] : [];
    });
    return values.length < filled.length || values.some(Number.isNaN) ? [] : values.sort(compareValues);
  };
  const upper = bounds(STATISTICS.max).at(-1);
  // Where Parquet's Java writer does not count NaN, it takes one as the greatest value, and then there is no bound.
  const nansIn = (chunk: Struct) =>
    chunk.struct(COLUMN.statistics)?.number(STATISTICS.nans) ?? (upper === undefined ? undefined : 0);
  return {
    path: names,
    bytes: total((chunk) => chunk.number(COLUMN.storedBytes)),
    values: total((chunk) => chunk.number(COLUMN.values)),
    nulls: total(nullsIn),
    lower: bounds(STATISTICS.min)[0],
    upper,
    nans: isFloating(type) ? total(nansIn) : undefined,
  };
}

function measure({ struct, schema }: Footer, columns: readonly Field[]): ColumnStatistics[] {
  const groups = struct.structs(FILE.rowGroups).map((group) => group.structs(GROUP.chunks));
  const leaves = withDescendants(schema.children).filter(({ children }) => children.length === 0);
  const visit = (
    nodes: readonly SchemaNode[],
    fields: readonly Field[],
    above: readonly string[],
  ): ColumnStatistics[] =>
    fields.flatMap(({ name, type }, i) => {
      const [node, names] = [at(nodes, i), [...above, name]];
      if (!isPrimitive(type)) return type.kind === 'struct' ? visit(node.children, type.fields, names) : [];
      const chunks = groups.flatMap((group) => at(group, leaves.indexOf(node)).struct(CHUNK.metadata) ?? []);
      return statisticsOf(chunks, names, type);
    });
  return visit(schema.children, columns, []);
}

export async function finishParquet(
  file: Pick<WrittenFile, 'path' | 'bytes'>,
  { fieldIds, metadata, measured }: FooterAdditions,
  statement: Statement,
): Promise<Pick<WrittenFile, 'rows' | 'bytes' | 'statistics'>> {
  const footer = await readFooter(file, statement);
  const { struct, offset, schema } = footer;
  const pairs = Object.entries(metadata).map(([key, value]) =>
    new Struct(new Map()).with(PAIR.key, Buffer.from(key)).with(PAIR.value, Buffer.from(value)),
  );
  const encoded = struct
    .with(FILE.schema, [schema.element, ...identified(schema.children, fieldIds)])
    .with(FILE.metadata, [...struct.structs(FILE.metadata), ...pairs])
    .encode();
  const ending = withTrailer(encoded);
  await truncate(file.path, offset);
  await appendFile(file.path, ending);
  // Hadoop's checksum of the old bytes would fail a later read of the file where it is.
  await rm(checksumFileOf(file.path), { force: true });
  return { rows: struct.number(FILE.rows) ?? 0, bytes: offset + ending.length, statistics: measure(footer, measured) };
}
