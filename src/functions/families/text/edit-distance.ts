// Levenshtein distance by Myers' method, which computes 32 cells of a column of the table at once.

const BAND = 32;
// About ten seconds of work.
const MAX_CELLS = 1e11;

/** For each UTF-16 unit, the rows of the current band that have it, as bits. All zero between bands. */
const rowsWith = new Int32Array(0x10000);

/** `steps` has how each cell in the row above the band differs from its left neighbour, and gets its last row's. */
function passBand(band: string, other: string, steps: Int8Array): void {
  for (let row = 0; row < band.length; row++) {
    const unit = band.charCodeAt(row);
    rowsWith[unit] = (rowsWith[unit] ?? 0) | (1 << row);
  }
  const lastRow = band.length - 1;
  // The rows whose cell is one more, and one less, than the cell above it.
  let up = -1;
  let down = 0;
  for (let column = 0; column < other.length; column++) {
    const step = steps[column] ?? 0;
    const fallsAbove = step >>> 31;
    const equal = rowsWith[other.charCodeAt(column)] ?? 0;
    const vertical = equal | down;
    const horizontal = ((((equal | fallsAbove) & up) + up) ^ up) | equal | fallsAbove;
    const rises = down | ~(horizontal | up);
    const falls = up & horizontal;
    steps[column] = ((rises >>> lastRow) & 1) - ((falls >>> lastRow) & 1);
    const risesAbove = (rises << 1) | (-step >>> 31);
    up = (falls << 1) | fallsAbove | ~(vertical | risesAbove);
    down = risesAbove & vertical;
  }
  for (let row = 0; row < band.length; row++) rowsWith[band.charCodeAt(row)] = 0;
}

// Allocating a typed array costs more than comparing two short texts.
const shortSteps = new Int8Array(4096);

/** In UTF-16 units, as Hive counts. */
export function editDistance(first: string, second: string): number {
  const shorter = Math.min(first.length, second.length);
  let start = 0;
  let end = 0;
  while (start < shorter && first[start] === second[start]) start++;
  while (start + end < shorter && first[first.length - 1 - end] === second[second.length - 1 - end]) end++;
  const a = first.slice(start, first.length - end);
  const b = second.slice(start, second.length - end);
  if (a.length * b.length > MAX_CELLS) throw new Error('The strings are too long for levenshtein');
  const steps = (b.length > shortSteps.length ? new Int8Array(b.length) : shortSteps).fill(1, 0, b.length);
  for (let row = 0; row < a.length; row += BAND) passBand(a.slice(row, row + BAND), b, steps);
  let distance = a.length;
  for (let column = 0; column < b.length; column++) distance += steps[column] ?? 0;
  return distance;
}
