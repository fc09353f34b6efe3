import Int64 from 'node-int64';

export function toInt64(value: number | bigint): Int64 {
  const bytes = Buffer.allocUnsafe(8);
  bytes.writeBigInt64BE(BigInt(value));
  return new Int64(bytes);
}

export const fromInt64 = (value: Int64 | null | undefined): number => Number(value?.toBuffer().readBigInt64BE() ?? 0);
