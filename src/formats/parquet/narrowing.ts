// Copies a file that DuckDB wrote, with some columns cut down to a type of fixed length that DuckDB cannot write.
import { open } from 'node:fs/promises';
import { gunzipSync, gzipSync } from 'node:zlib';
import { at } from '../../core/lists.js';
import { localFiles } from '../../fs/local-files.js';
import { corrupt } from '../codec.js';
import { compressor, decompressor, type Compress, type Decompress } from '../compression.js';
import { footerBytes, MAGIC, metadataOf, TRAILER_BYTES, withoutIndexes, withTrailer } from './footer.js';
import { CHUNK, COLUMN, DATA_PAGE, ELEMENT, FILE, GROUP, PAGE, STATISTICS } from './ids.js';
import { Encoding, PageCodec, Physical, Repetition } from './ids.js';
import { Struct } from './thrift-struct.js';

const BOUNDS = [STATISTICS.signedMax, STATISTICS.signedMin, STATISTICS.max, STATISTICS.min];

export interface Narrowing {
  /** The column's new entry in the schema. */
  readonly element: Struct;
  /** The bytes that a value is to have. */
  readonly size: number;
}

/** Gives undefined for a column that stays as it is. */
export type Narrow = (element: Struct) => Narrowing | undefined;

interface Leaf {
  readonly element: Struct;
  /** How many runs of repetition and definition levels come before the values in a page. */
  readonly levels: number;
}

type NarrowedLeaf = Leaf & { readonly to: Narrowing };

function leavesOf(elements: readonly Struct[]): Leaf[] {
  let next = 1;
  const below = (parent: Struct, repetitions: readonly (number | undefined)[]): Leaf[] =>
    Array.from({ length: parent.number(ELEMENT.children) ?? 0 }, () => {
      const element = at(elements, next++);
      const all = [...repetitions, element.number(ELEMENT.repetition)];
      if (element.number(ELEMENT.children)) return below(element, all);
      const levels =
        Number(all.includes(Repetition.repeated)) + Number(all.some((each) => each !== Repetition.required));
      return [{ element, levels }];
    }).flat();
  return below(at(elements, 0), []);
}

/** From little-endian integers or longer big-endian bytes. The most significant ones are cut off. */
function narrowed(values: Uint8Array, { element, to: { size } }: NarrowedLeaf): Buffer {
  const type = element.number(ELEMENT.type);
  const width = type === Physical.int32 ? 4 : type === Physical.int64 ? 8 : (element.number(ELEMENT.length) ?? 0);
  const [first, step] = type === Physical.fixed ? [width - size, 1] : [size - 1, -1];
  const result = Buffer.alloc((values.length / width) * size);
  for (let from = first, to = 0; to < result.length; from += width) {
    for (let i = 0; i < size; i++) result[to++] = values[from + i * step] ?? 0;
  }
  return result;
}

async function codecOf(codec: number | undefined): Promise<[Decompress, Compress]> {
  if (codec === PageCodec.none) return [(bytes) => bytes, (bytes) => bytes];
  if (codec === PageCodec.gzip) return [(bytes) => gunzipSync(bytes), (bytes) => gzipSync(bytes, { level: 1 })];
  if (codec !== PageCodec.snappy && codec !== PageCodec.zstd) throw corrupt(`its pages have the codec ${codec}`);
  const name = codec === PageCodec.snappy ? 'snappy' : 'zstd';
  return [await decompressor(name), await compressor(name)];
}

function narrowedPage(
  header: Struct,
  stored: Buffer,
  leaf: NarrowedLeaf,
  [decompress, compress]: [Decompress, Compress],
) {
  const encoding = header.has(PAGE.dictionary)
    ? Encoding.plain
    : (header.struct(PAGE.data)?.number(DATA_PAGE.encoding) ?? NaN);
  if (encoding === Encoding.dictionary || encoding === Encoding.plainDictionary) return { header, stored };
  if (encoding !== Encoding.plain) throw corrupt(`a page has the encoding ${encoding}`);
  const old = Buffer.from(decompress(stored, header.number(PAGE.bytes) ?? 0));
  let start = 0;
  for (let run = 0; header.has(PAGE.data) && run < leaf.levels; run++) start += 4 + old.readUInt32LE(start);
  const page = Buffer.concat([old.subarray(0, start), narrowed(old.subarray(start), leaf)]);
  const compressed = compress(page);
  const sized = header.withInt32(PAGE.bytes, page.length).withInt32(PAGE.storedBytes, compressed.length);
  return { header: sized.without([PAGE.checksum]), stored: compressed };
}

/** `dataStart` is where the first page after a dictionary begins. */
async function narrowedChunk(chunk: Buffer, column: Struct, leaf: NarrowedLeaf) {
  const codec = await codecOf(column.number(COLUMN.codec));
  const parts: Uint8Array[] = [];
  let [dataStart, bytes] = [0, 0];
  for (let rest = chunk; rest.length > 0;) {
    const [old, start] = Struct.decodeFirst(rest);
    const end = start + (old.number(PAGE.storedBytes) ?? 0);
    const { header, stored } = narrowedPage(old, rest.subarray(start, end), leaf, codec);
    const encoded = header.encode();
    parts.push(encoded, stored);
    bytes += encoded.length + (header.number(PAGE.bytes) ?? 0);
    if (header.has(PAGE.dictionary)) dataStart = encoded.length + stored.length;
    rest = rest.subarray(end);
  }
  const type = leaf.to.element.number(ELEMENT.type) ?? Physical.fixed;
  const bounded = BOUNDS.reduce((struct, id) => {
    const bound = struct?.bytes(id);
    // The order of an INT96's bytes is not that of its times.
    if (type === Physical.int96) return struct?.without([id]);
    return bound ? struct?.with(id, narrowed(bound, leaf)) : struct;
  }, column.struct(COLUMN.statistics));
  const retyped = column.withInt32(COLUMN.type, type).with(COLUMN.bytes, bytes);
  return {
    pages: Buffer.concat(parts),
    dataStart,
    column: bounded ? retyped.with(COLUMN.statistics, bounded) : retyped,
  };
}

/** The copy has no Bloom filters. */
export async function copyNarrowed(
  { path, bytes }: { path: string; bytes: number },
  copy: string,
  narrow: Narrow,
): Promise<void> {
  const trailer = await localFiles.read(path, { offset: bytes - TRAILER_BYTES, bytes: TRAILER_BYTES });
  const length = footerBytes(trailer) ?? 0;
  const file = Struct.decode(await localFiles.read(path, { offset: bytes - length, bytes: length }));
  const elements = file.structs(FILE.schema);
  const leaves = leavesOf(elements);
  const output = await open(copy, 'wx');
  let position = 0;
  const append = (part: Buffer) => {
    position += part.length;
    return output.appendFile(part);
  };

  async function copyChunk(chunk: Struct, leaf: Leaf): Promise<Struct> {
    const old = metadataOf(chunk);
    const [data = 0, dictionary] = [old.number(COLUMN.dataPage), old.number(COLUMN.dictionaryPage)];
    const offset = dictionary || data;
    const read = await localFiles.read(path, { offset, bytes: old.number(COLUMN.storedBytes) ?? 0 });
    const to = narrow(leaf.element);
    const { pages, dataStart, column } = to
      ? await narrowedChunk(read, old, { ...leaf, to })
      : { pages: read, dataStart: data - offset, column: old };
    const moved = (dictionary ? column.with(COLUMN.dictionaryPage, position) : column)
      .with(COLUMN.dataPage, position + dataStart)
      .with(COLUMN.storedBytes, pages.length);
    await append(pages);
    return withoutIndexes(chunk.with(CHUNK.offset, 0).with(CHUNK.metadata, moved));
  }

  try {
    await append(MAGIC);
    const groups: Struct[] = [];
    for (const group of file.structs(FILE.rowGroups)) {
      const [start, chunks] = [position, [] as Struct[]];
      for (const [i, chunk] of group.structs(GROUP.chunks).entries())
        chunks.push(await copyChunk(chunk, at(leaves, i)));
      groups.push(
        group
          .with(GROUP.chunks, chunks)
          .with(GROUP.offset, start)
          .with(GROUP.storedBytes, position - start),
      );
    }
    const schema = elements.map((element) => narrow(element)?.element ?? element);
    const footer = file.with(FILE.schema, schema).with(FILE.rowGroups, groups).encode();
    await append(withTrailer(footer));
  } finally {
    await output.close();
  }
}
