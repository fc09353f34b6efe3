const [MULTIPLIER_HIGH, MULTIPLIER_LOW, HALF] = [0x5de, 0xece66d, 2 ** 24];

/** The doubles that the documentation of `java.util.Random` specifies. Its 48 bits of state are kept as two halves. */
export function javaRandom(seed: bigint): () => number {
  const halfOf = (bits: bigint) => Number(BigInt.asUintN(24, bits));
  let [high, low] = [halfOf(seed >> 24n) ^ MULTIPLIER_HIGH, halfOf(seed) ^ MULTIPLIER_LOW];
  const nextBits = (count: number) => {
    const product = low * MULTIPLIER_LOW + 11;
    const carry = Math.floor(product / HALF);
    high = (Math.imul(high, MULTIPLIER_LOW) + Math.imul(low, MULTIPLIER_HIGH) + carry) & (HALF - 1);
    low = (product - carry * HALF) | 0;
    return (high << (count - 24)) | (low >>> (48 - count));
  };
  return () => (nextBits(26) * 2 ** 27 + nextBits(27)) / 2 ** 53;
}
