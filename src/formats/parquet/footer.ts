// A Parquet file's footer, as far as it says where columns lie.
import { at, sumOf } from '../../core/lists.js';
import type { ByteRange } from '../../fs/byte-ranges.js';
import type { Excerpt } from '../../fs/object-cache.js';
import { corrupt } from '../codec.js';
import { CHUNK, COLUMN, ELEMENT, FILE, GROUP, Repetition } from './ids.js';
import { Struct } from './thrift-struct.js';

export const MAGIC = Buffer.from('PAR1');
/** The footer's length, and the magic again. */
export const TRAILER_BYTES = 8;

export interface ParquetColumn {
  readonly name: string;
  readonly id: number | undefined;
  /** The numbers of its chunks in each row group. */
  readonly leaves: readonly number[];
  /** Its SchemaElement, if it has one primitive value in each row. */
  readonly primitive: Struct | undefined;
}

export interface RowGroup {
  readonly rows: number;
  readonly struct: Struct;
  readonly chunks: readonly Struct[];
}

/** The bytes from the start of the footer to the end of the file. Undefined unless `tail` ends a plain Parquet file. */
export const footerBytes = (tail: Buffer): number | undefined =>
  tail.length >= TRAILER_BYTES && tail.subarray(-MAGIC.length).equals(MAGIC)
    ? tail.readUInt32LE(tail.length - TRAILER_BYTES) + TRAILER_BYTES
    : undefined;

export function withTrailer(footer: Buffer): Buffer {
  const length = Buffer.alloc(4);
  length.writeUInt32LE(footer.length);
  return Buffer.concat([footer, length, MAGIC]);
}

function columnsOf(elements: readonly Struct[]): ParquetColumn[] {
  let [next, leafCount] = [1, 0];
  const leavesOfNext = (): number[] => {
    const children = at(elements, next++).number(ELEMENT.children) ?? 0;
    const leaves = children > 0 ? [] : [leafCount++];
    for (let i = 0; i < children; i++) leaves.push(...leavesOfNext());
    return leaves;
  };
  const columns: ParquetColumn[] = [];
  while (next < elements.length) {
    const element = at(elements, next);
    const isPrimitive = !element.number(ELEMENT.children) && element.number(ELEMENT.repetition) !== Repetition.repeated;
    const [name, id] = [element.bytes(ELEMENT.name)?.toString() ?? '', element.number(ELEMENT.id)];
    columns.push({ name, id, leaves: leavesOfNext(), primitive: isPrimitive ? element : undefined });
  }
  return columns;
}

export function metadataOf(chunk: Struct): Struct {
  const metadata = chunk.struct(CHUNK.metadata);
  if (!metadata || chunk.bytes(CHUNK.path)?.length) throw corrupt('a column is not in the file itself');
  return metadata;
}

export const statisticsOf = (chunk: Struct): Struct | undefined => metadataOf(chunk).struct(COLUMN.statistics);

/** Some writers give 0 for a page that they don't have. */
const offsetsIn = (struct: Struct, ids: readonly number[]) =>
  ids.map((id) => struct.number(id) ?? 0).filter((offset) => offset >= MAGIC.length);

const pageOffsets = (metadata: Struct) => offsetsIn(metadata, [COLUMN.dataPage, COLUMN.dictionaryPage]);

/** From the first page of a row group to the end of its last. */
export function extentOf({ chunks }: RowGroup): { start: number; end: number } {
  const metadata = chunks.map(metadataOf);
  const starts = metadata.map((each) => Math.min(...pageOffsets(each)));
  const ends = metadata.map((each, i) => at(starts, i) + (each.number(COLUMN.storedBytes) ?? 0));
  return { start: Math.min(...starts), end: Math.max(...ends) };
}

export const withoutIndexes = (chunk: Struct) =>
  chunk
    .without([CHUNK.offsetIndex, CHUNK.offsetIndexBytes, CHUNK.columnIndex, CHUNK.columnIndexBytes])
    .with(CHUNK.metadata, metadataOf(chunk).without([COLUMN.bloomFilter, COLUMN.bloomFilterBytes]));

export class ParquetFooter {
  readonly columns: readonly ParquetColumn[];
  readonly rowGroups: readonly RowGroup[];
  private readonly file: Struct;

  /** `bytes` run from `offset` to the end of the file. */
  constructor(
    bytes: Buffer,
    private readonly offset: number,
  ) {
    this.file = Struct.decode(bytes);
    if (this.file.has(FILE.encryption)) throw corrupt('it is encrypted');
    this.columns = columnsOf(this.file.structs(FILE.schema));
    const leaves = sumOf(this.columns, (column) => column.leaves.length);
    this.rowGroups = this.file.structs(FILE.rowGroups).map((struct) => {
      const chunks = struct.structs(GROUP.chunks);
      if (chunks.length !== leaves) throw corrupt('a row group does not fit the schema');
      return { struct, chunks, rows: struct.number(GROUP.rows) ?? 0 };
    });
  }

  /**
   * A file that has only these row groups, and the pages of only these columns. Its footer points to no index or Bloom
   * filter. Where another column's pages would begin there are zeros, which are no page header, so reading one fails.
   */
  excerpt(groups: readonly RowGroup[], columns: readonly ParquetColumn[]): Excerpt {
    const leaves = columns.flatMap((column) => column.leaves);
    const kept = groups.map(({ struct, chunks }) => struct.with(GROUP.chunks, chunks.map(withoutIndexes)));
    const rows = sumOf(groups, (group) => group.rows);
    const footer = this.file.with(FILE.rows, rows).with(FILE.rowGroups, kept).encode();
    const rangeOf = this.ranges();
    const ranges = groups.flatMap(({ chunks }) => leaves.flatMap((leaf) => rangeOf(at(chunks, leaf))));
    return { ranges, ending: withTrailer(footer) };
  }

  /** Old writers understate a chunk's size, so it is taken to reach whatever comes next. */
  private ranges(): (chunk: Struct) => ByteRange[] {
    const starts = this.rowGroups.flatMap(({ chunks }) =>
      chunks.flatMap((chunk) => {
        const metadata = metadataOf(chunk);
        return [
          Math.min(...pageOffsets(metadata), this.offset),
          ...offsetsIn(metadata, [COLUMN.bloomFilter]),
          ...offsetsIn(chunk, [CHUNK.offsetIndex, CHUNK.columnIndex]),
        ];
      }),
    );
    const edges = [...new Set(starts)].sort((a, b) => a - b);
    const following = new Map(edges.map((edge, i) => [edge, edges[i + 1]]));
    return (chunk) => {
      const metadata = metadataOf(chunk);
      const offset = Math.min(...pageOffsets(metadata), this.offset);
      const end = Math.max(offset + (metadata.number(COLUMN.storedBytes) ?? 0), following.get(offset) ?? this.offset);
      return offset < this.offset ? [{ offset, bytes: Math.min(end, this.offset) - offset }] : [];
    };
  }
}
