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

const MIN_MATCH = 4;
const MAX_DISTANCE = 3 * END_DISTANCE - 1;
const HASH_BITS = 14;

/** Greedy: at each byte it tries only the last place where the next four had the same hash. */
export function compressLzo(bytes: Uint8Array): Uint8Array {
  const input = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const output = Buffer.allocUnsafe(input.length + (input.length >> 4) + 64);
  const lastSeen = new Int32Array(1 << HASH_BITS).fill(-MAX_DISTANCE - 1);
  let written = 0;
  const instruction = (bits: number, length: number, mask: number) => {
    output[written++] = length <= mask ? bits | length : bits;
    if (length <= mask) return;
    for (length -= mask; length > 255; length -= 255) output[written++] = 0;
    output[written++] = length;
  };
  const literals = (start: number, end: number) => {
    const count = end - start;
    if (count > 3) instruction(0, count - 3, 15);
    // Fewer are counted in the match before them, or in a first byte of their own.
    else if (written > 0) output[written - 2] = (output[written - 2] ?? 0) | count;
    else if (count > 0) output[written++] = 17 + count;
    written += input.copy(output, written, start, end);
  };

  let pending = 0;
  for (let place = 0; place + MIN_MATCH <= input.length;) {
    const word = input.readInt32LE(place);
    const slot = Math.imul(word, 0x9e3779b1) >>> (32 - HASH_BITS);
    const distance = place - (lastSeen[slot] ?? 0);
    lastSeen[slot] = place;
    if (distance > MAX_DISTANCE || input.readInt32LE(place - distance) !== word) {
      place++;
      continue;
    }
    let length = MIN_MATCH;
    while (place + length < input.length && input[place + length] === input[place + length - distance]) length++;
    literals(pending, place);
    const far = distance - END_DISTANCE;
    if (far > 0) instruction(16 | ((far >> 11) & 8), length - 2, 7);
    else instruction(32, length - 2, 31);
    written = output.writeUInt16LE(((far > 0 ? far : distance - 1) << 2) & 0xffff, written);
    pending = place += length;
  }
  literals(pending, input.length);
  output.set([17, 0, 0], written);
  return output.subarray(0, written + 3);
}
