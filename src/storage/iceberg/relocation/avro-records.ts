// Reads and edits the records of a manifest or manifest list a block at a time, which bounds the memory it takes.
import { openBlocks, startBlocks, type AvroCompression } from '../../../formats/avro/blocks.js';
import { ByteSink } from '../../../formats/byte-sink.js';
import { corrupt } from '../../../formats/codec.js';
import { memoryFile } from '../../../formats/files.js';
import { typeFor } from '../format/avro-files.js';
import type { Check } from '../format/well-formed.js';

const WRITABLE_CODECS: readonly AvroCompression[] = ['null', 'deflate', 'snappy', 'zstandard'];

export class AvroRecords<Item> {
  /** `check` vouches that a list of records holds items. */
  constructor(private readonly check: Check) {}

  async forEach(file: Buffer, visit: (record: Item) => void): Promise<void> {
    for (const records of (await this.open(file)).blocks) records.forEach(visit);
  }

  /** The file with the same header and edited records. Undefined if `edit` gave undefined for every record. */
  async rewrite(file: Buffer, edit: (record: Item) => Item | undefined): Promise<Buffer | undefined> {
    const { metadata, type, blocks } = await this.open(file);
    const codec = WRITABLE_CODECS.find((each) => each === (metadata.get('avro.codec') ?? 'null')) ?? 'deflate';
    const sink = new ByteSink();
    const addBlock = await startBlocks({ write: (bytes) => sink.bytes(bytes) }, Object.fromEntries(metadata), codec);
    let isChanged = false;
    for (const records of blocks) {
      const edited = records.map(edit);
      isChanged ||= edited.some((record) => record !== undefined);
      addBlock(records.length, Buffer.concat(records.map((record, i) => type.toBuffer(edited[i] ?? record))));
    }
    return isChanged ? sink.contents() : undefined;
  }

  private async open(file: Buffer) {
    const { check } = this;
    const { metadata, blocks } = await openBlocks(memoryFile(file), { start: 0, end: file.length });
    const type = typeFor(metadata.get('avro.schema') ?? '');
    function* decoded(): Generator<Item[]> {
      for (const { rowCount, bytes } of blocks) {
        const records: unknown[] = [];
        for (let position = 0; records.length < rowCount;) {
          const next = type.decode(bytes, position);
          if (next.offset <= position) throw corrupt('a block ends within a record');
          records.push(next.value);
          position = next.offset;
        }
        check(records, 'a record');
        yield records as Item[];
      }
    }
    return { metadata, type, blocks: decoded() };
  }
}
