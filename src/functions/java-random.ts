const MULTIPLIER_HIGH = 0x5deec;
const MULTIPLIER_LOW = 0xe66d;

/** The doubles that the documentation of `java.util.Random` specifies. */
export class JavaRandom {
  /** The upper 32 of the state's 48 bits, and the lower 16, so that every step is in 32-bit integers. */
  private high = 0;
  private low = 0;

  constructor(seed: bigint) {
    this.high = Number(BigInt.asIntN(32, seed >> 16n)) ^ MULTIPLIER_HIGH;
    this.low = Number(BigInt.asUintN(16, seed)) ^ MULTIPLIER_LOW;
  }

  nextDouble(): number {
    return (this.nextBits(26) * 2 ** 27 + this.nextBits(27)) / 2 ** 53;
  }

  private nextBits(count: number): number {
    const { high, low } = this;
    const product = (Math.imul(low, MULTIPLIER_LOW) + 11) | 0;
    const ofHigh = Math.imul(high, (MULTIPLIER_HIGH << 16) | MULTIPLIER_LOW);
    this.high = (ofHigh + Math.imul(low, MULTIPLIER_HIGH) + (product >>> 16)) | 0;
    this.low = product & 0xffff;
    return this.high >>> (32 - count);
  }
}
