import assert from 'node:assert/strict';
import fc from 'fast-check';
import { ALWAYS } from '../../dist/core/filters/predicate.js';
import { typeFromText } from '../../dist/core/data/type-text.js';
import { schemaOfColumns } from '../../dist/formats/avro/hive-types.js';
import { loadCodec } from '../../dist/formats/codecs.js';
import { loadEncoder } from '../../dist/formats/encoders.js';
import { memoryFile } from '../../dist/formats/files.js';
import { ColumnBuilder } from '../../dist/formats/rows/builder.js';
import { storedAs } from '../../dist/formats/hive-formats.js';
import { textCodingOf } from '../../dist/formats/text/charsets.js';
import { sumRange, valueCount } from '../../dist/formats/vectors.js';

const ROWS = 40;
const columns = typeFromText(
  'struct<n:int,s:string,price:decimal(9,2),at:timestamp,m:map<string,array<bigint>>,u:uniontype<int,string>>',
).fields;

function append(column, n) {
  const { type, children } = column;
  if (n % 7 === 6) return column.null();
  if (type.kind === 'int') return column.int32(n * 1000 - 5000);
  if (type.kind === 'bigint') return column.int64(n, -n);
  if (type.kind === 'string') return column.bytes(Buffer.from('ab'.repeat(n % 4)));
  if (type.kind === 'decimal') return column.decimal(Buffer.of(n, 200), 2);
  if (type.kind === 'timestamp') return column.time((n - 20) * 1e9, n * 1e6);
  if (type.kind === 'uniontype') {
    column.struct();
    children[0].int32(n % 2);
    return children.slice(1).forEach((member, tag) => (tag === n % 2 ? append(member, n) : member.null()));
  }
  column.int32(n % 3);
  for (let i = 0; i < n % 3; i++)
    children.forEach((child, part) => append(child, part < children.length - 1 ? i : n + i));
}

const vectors = columns.map(({ type }) => {
  const column = new ColumnBuilder(type);
  for (let n = 0; n < ROWS; n++) append(column, n);
  return column.finish();
});

function assertWellFormed(vector, length) {
  assert.equal(vector.length, length);
  const childLength = vector.kind === 'list' ? sumRange(vector.lengths) : valueCount(vector);
  for (const child of vector.children ?? []) assertWellFormed(child, childLength);
}

const records = (codec, isBlockCompressed = false) => ({
  columns,
  isBinary: true,
  coding: textCodingOf(storedAs('sequencefile')),
  codec,
  isBlockCompressed,
});
const avro = (compression) => ({ schema: schemaOfColumns(columns), compression, timeZone: 'UTC' });

describe('the readers of row formats', () => {
  for (const [label, name, options] of [
    ['a plain SequenceFile', 'sequence', records()],
    ['a SequenceFile with compressed records', 'sequence', records('deflate')],
    ['a SequenceFile with compressed blocks', 'sequence', records('snappy', true)],
    ['a plain RCFile', 'rc', records()],
    ['a compressed RCFile', 'rc', records('lz4')],
    ['a plain Avro file', 'avro', avro('null')],
    ['a compressed Avro file', 'avro', avro('zstandard')],
  ]) {
    it(`give whole columns or a plain error for mutations of ${label}`, async () => {
      const codec = await loadCodec(name);
      const context = { columns, sync: Buffer.alloc(16, 7), checkpoint: () => undefined };
      const encoder = await loadEncoder({ codec: name, options }, context);
      const pieces = [encoder.header];
      const batches = [{ rowCount: ROWS, columns: vectors }];
      encoder.encode({ batches, isFirst: true, write: (bytes) => pieces.push(bytes) });
      const original = Buffer.concat(pieces);
      const decode = async (bytes, range = { start: 0, end: bytes.length }) => [
        ...(await codec.decode(memoryFile(bytes), { columns, predicate: ALWAYS, range }, options)).batches,
      ];
      assert.deepEqual((await decode(original))[0].columns, vectors);
      await assert.rejects(decode(original.subarray(0, -1)), /truncated or corrupt/);

      const place = fc.noBias(fc.nat(original.length - 1));
      const edits = fc.array(fc.tuple(place, fc.oneof(fc.nat(255), fc.constantFrom(0x7f, 0x80, 0x8c, 0xff))), {
        minLength: 1,
        maxLength: 4,
      });
      const property = fc.asyncProperty(edits, fc.option(place, { freq: 2 }), async (changes, end) => {
        const bytes = Buffer.from(original);
        for (const [at, byte] of changes) bytes[at] = byte;
        const batches = await decode(bytes.subarray(0, end ?? bytes.length)).catch((error) => {
          // A TypeError or RangeError would mean that a check is missing.
          assert.equal(error.constructor, Error, error.stack);
          return [];
        });
        for (const batch of batches) for (const vector of batch.columns) assertWellFormed(vector, batch.rowCount);
      });
      await fc.assert(property, { seed: 4, numRuns: Number(process.env.FUZZ_RUNS ?? 400) });
    });
  }
});
