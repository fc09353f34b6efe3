// Writes decoded batches as the plainest Parquet, which the engine reads in its own representation of each type.
// Numbers in Thrift structs are the field ids of parquet.thrift.
import { at } from '../../../core/lists.js';
import { isTimestamp, type Field } from '../../../core/data/types.js';
import type { OutputFile } from '../../../formats/files.js';
import { MAGIC, withTrailer } from '../../../formats/parquet/footer.js';
import { Converted, Encoding, PageType, Repetition } from '../../../formats/parquet/ids.js';
import { encodeThrift, type ThriftStruct } from '../../../formats/parquet/thrift-writer.js';
import { expectKind, type Batch, type Vector } from '../../../formats/vectors.js';
import { storedFields } from '../../../functions/duckdb/types.js';
import { encodeLevels, enterOptional, enterRepeated, rowLevels, type Levels } from './parquet-levels.js';
import { leafOf, NANOS_LEAF, type Leaf } from './parquet-values.js';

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

/** Each batch is a row group, with one data page for each leaf column. */
export class ScratchParquetWriter {
  /** Whether a string so far had bytes that are not UTF-8. */
  hasStrayBytes = false;
  private readonly rowGroups: ThriftStruct[] = [];
  private rowCount = 0;

  constructor(
    private readonly file: OutputFile,
    private readonly columns: readonly Field[],
  ) {
    file.write(MAGIC);
  }

  write({ rowCount, columns }: Batch): void {
    const start = this.file.size;
    const chunks = this.columns.flatMap((field, i) => this.writeField(field, at(columns, i), rowLevels(rowCount)));
    this.rowGroups.push({ 1: chunks, 2: BigInt(this.file.size - start), 3: BigInt(rowCount) });
    this.rowCount += rowCount;
  }

  finish(): void {
    const schema = [{ 4: 'schema', 5: this.columns.length }, ...this.columns.flatMap(schemaElements)];
    const footer = encodeThrift({ 1: 1, 2: schema, 3: BigInt(this.rowCount), 4: this.rowGroups });
    this.file.write(withTrailer(footer));
  }

  private writeField({ name, type }: Field, vector: Vector, outer: Levels): ThriftStruct[] {
    const levels = enterOptional(outer, vector.present);
    if (type.kind === 'array' || type.kind === 'map') {
      const { lengths, children } = expectKind(vector, 'list');
      if (type.kind === 'map' && at(children, 0).present?.includes(0))
        throw new Error('It has a map with a NULL key, which is not supported');
      const entries = enterRepeated(levels, lengths);
      const parts = type.kind === 'map' ? [type.key, type.value] : [type.element];
      return parts.flatMap((part, i) => this.writeField({ name, type: part }, at(children, i), entries));
    }
    if (type.kind === 'struct' || type.kind === 'uniontype') {
      const { children } = expectKind(vector, 'struct');
      return storedFields(type).flatMap((field, i) => this.writeField(field, at(children, i), levels));
    }
    const leaves = isTimestamp(type) && type.precision === 'nanos' ? [leafOf(type), NANOS_LEAF] : [leafOf(type)];
    const encodedLevels = encodeLevels(levels);
    return leaves.map((leaf) => {
      const { data, dictionary, hasEscapes = false } = leaf.encode(vector);
      this.hasStrayBytes ||= hasEscapes;
      const start = this.file.size;
      if (dictionary)
        this.writePage({ 1: PageType.dictionary, 7: { 1: dictionary.size, 2: Encoding.plain } }, [dictionary.data]);
      const dataStart = this.file.size;
      const encoding = dictionary ? Encoding.dictionary : Encoding.plain;
      const header = { 1: levels.count, 2: encoding, 3: Encoding.levels, 4: Encoding.levels };
      this.writePage({ 1: PageType.data, 5: header }, [encodedLevels, ...data]);
      const size = BigInt(this.file.size - start);
      const places = { 9: BigInt(dataStart), 11: dictionary && BigInt(start) };
      return {
        2: BigInt(start),
        3: { 1: leaf.physical, 2: [encoding], 3: [name], 4: 0, 5: BigInt(levels.count), 6: size, 7: size, ...places },
      };
    });
  }

  private writePage(header: ThriftStruct, parts: readonly Uint8Array[]): void {
    const size = parts.reduce((total, part) => total + part.length, 0);
    if (size >= 2 ** 31) throw new Error('It has values that are too large to decode');
    for (const part of [encodeThrift({ ...header, 2: size, 3: size }), ...parts]) this.file.write(part);
  }
}
