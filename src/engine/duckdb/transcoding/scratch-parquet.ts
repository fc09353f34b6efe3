// Writes decoded batches as Parquet that is quick to make, and that the engine reads in its own representation of each type.
// Numbers in Thrift structs are the field ids of parquet.thrift.
import { at, sumOf } from '../../../core/lists.js';
import { childTypes, isTimestamp, type Field, type HiveType } from '../../../core/data/types.js';
import type { Compress } from '../../../formats/compression.js';
import type { InputFile, OutputFile } from '../../../formats/files.js';
import { footerBytes, MAGIC, TRAILER_BYTES, withTrailer } from '../../../formats/parquet/footer.js';
import {
  Converted,
  ELEMENT,
  Encoding,
  FILE,
  GROUP,
  PageCodec,
  PageType,
  Repetition,
} from '../../../formats/parquet/ids.js';
import { Struct } from '../../../formats/parquet/thrift-struct.js';
import { encodeThrift, type ThriftStruct } from '../../../formats/parquet/thrift-writer.js';
import { expectKind, type Batch, type Vector } from '../../../formats/vectors.js';
import { storedFields } from '../../../functions/duckdb/types.js';
import { boundsOf } from './parquet-bounds.js';
import { encodeLevels, enterOptional, enterRepeated, rowLevels, type Levels } from './parquet-levels.js';
import { leafOf, NANOS_LEAF, type Leaf, type LeafValues } from './parquet-values.js';
import type { Checkpoint } from './tasks.js';

const SAMPLE_BYTES = 4096;
/** Compressing takes time at each write and read, so it is only for columns that shrink to this share. */
const MAX_COMPRESSED_SHARE = 0.25;

const leafElement = (name: string, leaf: Leaf, repetition: number): ThriftStruct => ({
  1: leaf.physical,
  3: repetition,
  4: name,
  ...leaf.annotation,
});

function schemaElements({ name, type }: Field): ThriftStruct[] {
  const group = (count: number, converted?: number) => ({ 3: Repetition.optional, 4: name, 5: count, 6: converted });
  const repeated = (entry: string, children: readonly Field[]) => [
    { 3: Repetition.repeated, 4: entry, 5: children.length },
    ...children.flatMap(schemaElements),
  ];
  if (type.kind === 'array')
    return [group(1, Converted.list), ...repeated('list', [{ name: 'element', type: type.element }])];
  if (type.kind === 'map') {
    const parts = (['key', 'value'] as const).map((part) => ({ name: part, type: type[part] }));
    return [group(1, Converted.map), ...repeated('key_value', parts)];
  }
  if (type.kind === 'struct' || type.kind === 'uniontype') {
    return [group(storedFields(type).length), ...storedFields(type).flatMap(schemaElements)];
  }
  if (isTimestamp(type) && type.precision === 'nanos') {
    const parts = [
      leafElement('micros', leafOf(type), Repetition.required),
      leafElement('nanos', NANOS_LEAF, Repetition.required),
    ];
    return [group(2), ...parts];
  }
  return [leafElement(name, leafOf(type), Repetition.optional)];
}

/** What a scratch file has before its footer. */
export interface Layout {
  readonly dataBytes: number;
  readonly columnCount: number;
  readonly elements: readonly Struct[];
  /** For each row group. */
  readonly rowCounts: readonly number[];
  readonly chunks: readonly (readonly Struct[])[];
}

export function readLayout(file: InputFile): Layout {
  const length = footerBytes(file.read(file.size - TRAILER_BYTES, TRAILER_BYTES)) ?? 0;
  const footer = Struct.decode(file.read(file.size - length, length));
  const [[root, ...elements], groups] = [footer.structs(FILE.schema), footer.structs(FILE.rowGroups)];
  return {
    dataBytes: file.size - length,
    columnCount: root?.number(ELEMENT.children) ?? 0,
    elements,
    rowCounts: groups.map((group) => group.number(GROUP.rows) ?? 0),
    chunks: groups.map((group) => group.structs(GROUP.chunks)),
  };
}

/** A vector, with where its values lie in their rows. */
interface Slice {
  readonly vector: Vector;
  readonly levels: Levels;
}

const bytesIn = (parts: readonly Uint8Array[]) => sumOf(parts, ({ length }) => length);

export class ScratchParquetWriter {
  /** The names of those in which a string so far had bytes that are not UTF-8. */
  readonly columnsWithStrayBytes = new Set<string>();
  private readonly rowGroups: ThriftStruct[] = [];
  private rowCount = 0;

  /** With a `layout`, `file` has its data so far, and the columns are added to each of its row groups. */
  constructor(
    private readonly file: OutputFile,
    private readonly columns: readonly Field[],
    private readonly lz4: Compress,
    private readonly layout?: Layout,
  ) {
    if (!layout) file.write(MAGIC);
  }

  /** Writes a row group, in which each batch is a page of each leaf column. */
  write(batches: readonly Batch[], checkpoint: Checkpoint): void {
    const start = this.file.size;
    const added = this.columns.flatMap((field, i) => {
      checkpoint();
      const slices = batches.map(({ rowCount, columns }) => ({ vector: at(columns, i), levels: rowLevels(rowCount) }));
      return this.writeField(field, slices);
    });
    const chunks = [...(this.layout?.chunks[this.rowGroups.length] ?? []), ...added];
    const rowCount = sumOf(batches, (batch) => batch.rowCount);
    this.rowGroups.push({ 1: chunks, 2: BigInt(this.file.size - start), 3: BigInt(rowCount) });
    this.rowCount += rowCount;
  }

  finish(): void {
    const { columnCount = 0, elements = [] } = this.layout ?? {};
    const root = { 4: 'schema', 5: columnCount + this.columns.length };
    const schema = [root, ...elements, ...this.columns.flatMap(schemaElements)];
    const footer = encodeThrift({ 1: 1, 2: schema, 3: BigInt(this.rowCount), 4: this.rowGroups });
    this.file.write(withTrailer(footer));
  }

  /** `name` stays that of the whole column. */
  private writeField({ name, type }: Field, outer: readonly Slice[]): ThriftStruct[] {
    const slices = outer.map(({ vector, levels }) => ({ vector, levels: enterOptional(levels, vector.present) }));
    const writeChildren = (types: readonly HiveType[], parents: readonly Slice[]) =>
      types.flatMap((child, i) =>
        this.writeField(
          { name, type: child },
          parents.map(({ vector, levels }) => ({
            vector: at(expectKind(vector, 'list', 'struct').children, i),
            levels,
          })),
        ),
      );
    if (type.kind === 'array' || type.kind === 'map') {
      const entries = slices.map(({ vector, levels }) => {
        const { lengths, children } = expectKind(vector, 'list');
        if (type.kind === 'map' && at(children, 0).present?.includes(0))
          throw new Error('It has a map with a NULL key, which is not supported');
        return { vector, levels: enterRepeated(levels, lengths) };
      });
      return writeChildren(childTypes(type), entries);
    }
    if (type.kind === 'struct' || type.kind === 'uniontype')
      return writeChildren(
        storedFields(type).map((field) => field.type),
        slices,
      );
    const leaves = isTimestamp(type) && type.precision === 'nanos' ? [leafOf(type), NANOS_LEAF] : [leafOf(type)];
    const levels = slices.map((slice) => ({ count: slice.levels.count, encoded: encodeLevels(slice.levels) }));
    return leaves.map((leaf) => {
      const values = leaf.encode(slices.map(({ vector }) => vector));
      if (values.hasEscapes) this.columnsWithStrayBytes.add(name);
      return { 2: BigInt(this.file.size), 3: { 1: leaf.physical, 3: [name], ...this.writeChunk(values, levels) } };
    });
  }

  private writeChunk(
    { pages, dictionary }: LeafValues,
    levels: readonly { count: number; encoded: Buffer }[],
  ): ThriftStruct {
    const isCompressed = this.shrinks([...pages.flatMap(({ data }) => data), ...(dictionary?.data ?? [])]);
    const start = this.file.size;
    let plainBytes = 0;
    const writePage = (fields: ThriftStruct, parts: readonly Uint8Array[]) => {
      const size = bytesIn(parts);
      if (size >= 2 ** 31) throw new Error('It has values that are too large to decode');
      const stored = isCompressed ? [this.lz4(Buffer.concat(parts))] : parts;
      const header = encodeThrift({ ...fields, 2: size, 3: bytesIn(stored) });
      for (const part of [header, ...stored]) this.file.write(part);
      plainBytes += header.length + size;
    };
    if (dictionary)
      writePage({ 1: PageType.dictionary, 7: { 1: dictionary.size, 2: Encoding.plain } }, dictionary.data);
    const dataStart = this.file.size;
    for (const [i, { encoding, data }] of pages.entries()) {
      const { count, encoded } = at(levels, i);
      writePage({ 1: PageType.data, 5: { 1: count, 2: encoding, 3: Encoding.levels, 4: Encoding.levels } }, [
        encoded,
        ...data,
      ]);
    }
    return {
      2: [...new Set(pages.map(({ encoding }) => encoding))],
      4: isCompressed ? PageCodec.lz4 : PageCodec.none,
      5: BigInt(sumOf(levels, ({ count }) => count)),
      6: BigInt(plainBytes),
      7: BigInt(this.file.size - start),
      9: BigInt(dataStart),
      11: dictionary && BigInt(start),
      12: boundsOf(pages.flatMap(({ integers }) => (integers ? [integers] : []))),
    };
  }

  /** Judges by the start of the largest part. */
  private shrinks(parts: readonly Uint8Array[]): boolean {
    const largest = parts.reduce((a, b) => (b.length > a.length ? b : a));
    if (largest.length < 4 * SAMPLE_BYTES) return false;
    return this.lz4(largest.subarray(0, SAMPLE_BYTES)).length <= SAMPLE_BYTES * MAX_COMPRESSED_SHARE;
  }
}
