// LZO1X, as the Linux kernel's Documentation/staging/lzo.rst describes it. The packages on npm are under the GPL.

const END_DISTANCE = 16384;

export function decompressLzo(input: Uint8Array, limit: number): Uint8Array {
  const output = Buffer.allocUnsafe(Math.min(limit, (input.length + 1) * 256));
  let read = 0;
  let written = 0;
  const next = (): number => {
    const byte = input[read++];
    if (byte === undefined) throw new Error('it ends early');
    return byte;
  };
  const lengthIn = (bits: number, mask: number): number => {
    if ((bits & mask) !== 0) return bits & mask;
    let length = mask;
    for (let byte = next(); ; byte = next(), length += 255) if (byte !== 0) return length + byte;
  };
  const makeRoom = (count: number) => {
    if (written + count > output.length) throw new Error('it is too long');
  };
  const literals = (count: number) => {
    makeRoom(count);
    for (let i = 0; i < count; i++) output[written++] = next();
    return Math.min(count, 4);
  };

  // What a short instruction means depends on how many literals the one before it copied.
  let copied = (input[0] ?? 0) > 17 ? literals(next() - 17) : 0;
  for (;;) {
    const instruction = next();
    let [length, distance, trailing] = [0, 0, instruction & 3];
    if (instruction >= 64) {
      length = (instruction >> 5) + 1;
      distance = (next() << 3) + ((instruction >> 2) & 7) + 1;
    } else if (instruction >= 16) {
      const isNear = instruction >= 32;
      length = lengthIn(instruction, isNear ? 31 : 7) + 2;
      const word = next() | (next() << 8);
      distance = (word >> 2) + (isNear ? 1 : END_DISTANCE + ((instruction & 8) << 11));
      trailing = word & 3;
      if (!isNear && distance === END_DISTANCE) return output.subarray(0, written);
    } else if (copied > 0) {
      length = copied === 4 ? 3 : 2;
      distance = (next() << 2) + (instruction >> 2) + (copied === 4 ? 2049 : 1);
    }
    if (length === 0) {
      copied = literals(lengthIn(instruction, 15) + 3);
      continue;
    }
    if (distance > written) throw new Error('it refers to bytes before its start');
    makeRoom(length);
    for (let i = 0; i < length; i++, written++) output[written] = output[written - distance] ?? 0;
    copied = literals(trailing);
  }
}
