// Random schemas, rows and writer options, in the form that orc-support.js takes.
import fc from 'fast-check';
import { typeFromText } from '../../dist/core/data/type-text.js';
import { childTypes, INTEGER_BITS } from '../../dist/core/data/types.js';

const PRIMITIVES = [
  ...[
    'boolean',
    'tinyint',
    'smallint',
    'int',
    'bigint',
    'float',
    'double',
    'string',
    'varchar(8)',
    'char(8)',
    'binary',
  ],
  ...['decimal(4,2)', 'decimal(18,3)', 'decimal(38,10)', 'date', 'timestamp', 'timestamp with local time zone'],
].map(typeFromText);

const named = (types) => types.map((type, i) => ({ name: `f${i}`, type }));

const anyType = fc.letrec((tie) => ({
  type: fc.oneof(
    { maxDepth: 3 },
    { arbitrary: fc.constantFrom(...PRIMITIVES), weight: 6 },
    tie('type').map((element) => ({ kind: 'array', element })),
    fc.record({ kind: fc.constant('map'), key: fc.constantFrom(...PRIMITIVES), value: tie('type') }),
    fc.array(tie('type'), { minLength: 1, maxLength: 3 }).map((types) => ({ kind: 'struct', fields: named(types) })),
    fc.array(tie('type'), { minLength: 1, maxLength: 3 }).map((members) => ({ kind: 'uniontype', members })),
  ),
})).type;

const within = (limit) => fc.oneof(fc.bigInt(-limit, limit), fc.bigInt(-99n, 99n));

export function presentValue(type) {
  const children = childTypes(type);
  switch (type.kind) {
    case 'boolean':
      return fc.boolean();
    case 'tinyint':
    case 'smallint':
    case 'int':
    case 'bigint': {
      const whole = within(2n ** 63n).map((value) => BigInt.asIntN(INTEGER_BITS[type.kind], value));
      return type.kind === 'bigint' ? whole : whole.map(Number);
    }
    case 'float':
    case 'double':
      return fc[type.kind]();
    case 'decimal':
      return within(10n ** BigInt(type.precision) - 1n);
    case 'date':
      return fc.integer({ min: -719_528, max: 2_932_896 });
    case 'timestamp':
      return fc.oneof(
        within(62n * 10n ** 18n),
        within(2_000_000_000n),
        within(10n ** 9n).map((millis) => millis * 10n ** 6n),
      );
    case 'timestamptz':
      return within(62n * 10n ** 18n).filter((nanos) => nanos >= 0n || nanos < -(10n ** 9n));
    case 'binary':
      return fc.uint8Array();
    case 'array':
      return fc.array(anyValue(type.element), { maxLength: 3 });
    case 'map':
      return fc.array(fc.tuple(presentValue(type.key), anyValue(type.value)), { maxLength: 3 });
    case 'struct':
      return fc.tuple(...children.map(anyValue));
    case 'uniontype':
      return fc.oneof(...children.map((member, tag) => fc.tuple(fc.constant(tag), anyValue(member))));
    default:
      return fc.string({ unit: fc.constantFrom('a', 'b', 'é', '😀', '\uffff', '\0'), maxLength: 8 });
  }
}

const anyValue = (type) => fc.option(presentValue(type));

/** Rows come in runs, so that the encodings of repeats are used. */
function rowsOf(columns) {
  const run = fc.tuple(fc.tuple(...columns.map(({ type }) => anyValue(type))), fc.constantFrom(1, 1, 1, 2, 9, 140));
  return fc
    .array(run, { maxLength: 25, size: 'max' })
    .map((runs) => runs.flatMap(([row, count]) => Array(count).fill(row)));
}

export const anyTable = fc
  .array(anyType, { minLength: 1, maxLength: 4 })
  .map(named)
  .chain((columns) => fc.record({ columns: fc.constant(columns), rows: rowsOf(columns) }));

export const anyWriteOptions = fc.record({
  compression: fc.constantFrom('none', 'deflate', 'snappy', 'lz4', 'zstd', 'lzo'),
  chunkBytes: fc.constantFrom(64, 1000, 1 << 18),
  stripeBytes: fc.constantFrom(2000, 1 << 26),
  rowIndexStride: fc.constantFrom(0, 7, 100),
  dictionaryThreshold: fc.constantFrom(0, 1),
  batchRows: fc.constantFrom(13, 2048),
});
