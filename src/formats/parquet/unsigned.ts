// Values that are too wide for their UINT_8 or UINT_16. Hive reads them whole, and DuckDB drops their high bits.
import { appendFile, copyFile } from 'node:fs/promises';
import { at } from '../../core/lists.js';
import { withInputFile } from '../files.js';
import { statisticsOf, withTrailer } from './footer.js';
import { Converted, ELEMENT, FILE, GROUP, STATISTICS } from './ids.js';
import { footerOf } from './schema.js';
import type { Struct } from './thrift-struct.js';

const GREATEST = new Map<number | undefined, number>([
  [Converted.uint8, 0xff],
  [Converted.uint16, 0xffff],
]);

const greatestOf = (element: Struct) => GREATEST.get(element.number(ELEMENT.converted));

function mayExceed(chunk: Struct, greatest: number): boolean {
  const statistics = statisticsOf(chunk);
  const ids = statistics?.has(STATISTICS.max) ? [STATISTICS.max] : [STATISTICS.signedMin, STATISTICS.signedMax];
  return ids.some((id) => (statistics?.bytes(id)?.readUInt32LE() ?? Infinity) > greatest);
}

/** Unless the statistics rule such values out, copies the file with those columns as UINT_32, and gives the copy's path. */
export async function copyIfOverflowing(file: string, newPath: () => string): Promise<string | undefined> {
  const footer = await withInputFile(file, (input) => Promise.resolve(footerOf(input)));
  const elements = footer.structs(FILE.schema);
  const limits = elements.filter((element) => !element.number(ELEMENT.children)).map(greatestOf);
  const overflows = (group: Struct) =>
    limits.some((greatest, i) => greatest !== undefined && mayExceed(at(group.structs(GROUP.chunks), i), greatest));
  if (!footer.structs(FILE.rowGroups).some(overflows)) return undefined;
  const widened = elements.map((element) =>
    greatestOf(element) ? element.without([ELEMENT.logical]).withInt32(ELEMENT.converted, Converted.uint32) : element,
  );
  const copy = newPath();
  await copyFile(file, copy);
  // Readers find the footer from the end, so the old one can stay.
  await appendFile(copy, withTrailer(footer.with(FILE.schema, widened).encode()));
  return copy;
}
