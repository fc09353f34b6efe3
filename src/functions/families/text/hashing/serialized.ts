// The bytes that Hive's Murmur hash reads for a decimal and for a timestamp.
import { decimalToBytes } from '../../../../core/data/decimals.js';
import { hostFunction } from '../../../host.js';

/** Hadoop's variable-length integer. */
function variableLength(value: number): number[] {
  if (value >= -112 && value <= 127) return [value];
  const bytes: number[] = [];
  for (let rest = value < 0 ? ~value : value; rest > 0; rest >>= 8) bytes.unshift(rest & 0xff);
  return [(value < 0 ? -120 : -112) - bytes.length, ...bytes];
}

export const unscaledBytes = hostFunction({
  name: 'unscaled_bytes',
  takes: ['text'],
  returns: 'binary',
  run: (digits) => decimalToBytes(BigInt(digits)),
});

/** The layout of TimestampWritableV2: 31 bits of the seconds, the digits of the nanoseconds reversed, the other bits. */
export const timestampBytes = hostFunction({
  name: 'timestamp_bytes',
  takes: ['bigint', 'integer'],
  returns: 'binary',
  run(seconds, nanos) {
    const reversed = Number([...String(nanos).padStart(9, '0')].reverse().join(''));
    const high = Number(seconds >> 31n);
    const fraction = reversed === 0 ? [] : variableLength(reversed);
    const rest = high === 0 ? fraction : [...variableLength(-reversed - 1), ...variableLength(high)];
    const bytes = Buffer.from([0, 0, 0, 0, ...rest]);
    bytes.writeUInt32BE(Number(BigInt.asUintN(31, seconds)) + (rest.length > 0 ? 2 ** 31 : 0));
    return bytes;
  },
});
