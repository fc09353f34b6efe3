// Hive's Murmur hash of a decimal and of a timestamp, which reads their serialized bytes.
import { decimalToBytes } from '../../../../core/data/decimals.js';
import { murmurOf } from '../../../../core/data/murmur3.js';
import { hostFunction } from '../../../host.js';

/** Hadoop's variable-length integer. */
function variableLength(value: number): number[] {
  if (value >= -112 && value <= 127) return [value];
  const bytes: number[] = [];
  for (let rest = value < 0 ? ~value : value; rest > 0; rest >>= 8) bytes.unshift(rest & 0xff);
  return [(value < 0 ? -120 : -112) - bytes.length, ...bytes];
}

export const murmurOfUnscaled = hostFunction({
  name: 'murmur_of_unscaled',
  takes: ['text'],
  returns: 'integer',
  run: (digits) => murmurOf(decimalToBytes(BigInt(digits)), 'hive'),
});

/** The layout of TimestampWritableV2: 31 bits of the seconds, the digits of the nanoseconds reversed, the other bits. */
export const murmurOfTimestamp = hostFunction({
  name: 'murmur_of_timestamp',
  takes: ['bigint', 'integer'],
  returns: 'integer',
  run(seconds, nanos) {
    let reversed = 0;
    for (let [rest, digits] = [nanos, 9]; digits > 0; digits--, rest = Math.floor(rest / 10))
      reversed = reversed * 10 + (rest % 10);
    const high = Number(seconds >> 31n);
    const fraction = reversed === 0 ? [] : variableLength(reversed);
    const rest = high === 0 ? fraction : [...variableLength(-reversed - 1), ...variableLength(high)];
    const bytes = Buffer.from([0, 0, 0, 0, ...rest]);
    bytes.writeUInt32BE(Number(BigInt.asUintN(31, seconds)) + (rest.length > 0 ? 2 ** 31 : 0));
    return murmurOf(bytes, 'hive');
  },
});
