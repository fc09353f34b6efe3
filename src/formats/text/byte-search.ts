// Looks for the end of a field four bytes at a time. `indexOf` takes longer to call than a field takes to search.

const ONES = 0x01010101;
const TOP_BITS = 0x80808080 | 0;

/** The top bit of the first byte of `word` that is less than those of `limits`, and perhaps of later ones. */
const lessThan = (word: number, limits: number) => ((word - limits) | 0) & ~word & TOP_BITS;

/** The place of the first byte that is `a`, `b` or less than `least`; else `end`. The three are ASCII. */
export function findSpecial(text: DataView, place: number, end: number, a: number, b: number, least: number): number {
  for (; place + 4 <= end; place += 4) {
    const word = text.getInt32(place, true);
    const found =
      lessThan(word ^ Math.imul(a, ONES), ONES) |
      lessThan(word ^ Math.imul(b, ONES), ONES) |
      lessThan(word, Math.imul(least, ONES));
    if (found !== 0) return place + ((31 - Math.clz32(found & -found)) >> 3);
  }
  return findInLastBytes(text, place, end, a, b, least);
}

function findInLastBytes(text: DataView, place: number, end: number, a: number, b: number, least: number): number {
  for (; place < end; place++) {
    const byte = text.getUint8(place);
    if (byte === a || byte === b || byte < least) return place;
  }
  return end;
}
