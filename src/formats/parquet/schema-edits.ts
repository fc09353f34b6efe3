// Other schemas for the same pages, for the Parquet files that DuckDB misreads or refuses as they are.
import { constants } from 'node:fs';
import { appendFile, chmod, copyFile } from 'node:fs/promises';
import { at } from '../../core/lists.js';
import { withInputFile } from '../files.js';
import { statisticsOf, withTrailer } from './footer.js';
import { Converted, ELEMENT, FILE, GROUP, Repetition, STATISTICS } from './ids.js';
import { footerOf, repeatsElement, treeOf, type SchemaNode } from './schema.js';
import { Struct } from './thrift-struct.js';

/** Gives the schema's elements; those that it does not change are the same objects. */
type Edit = (elements: readonly Struct[], footer: Struct) => readonly Struct[];

/** Text, enums and JSON, by their numbers in parquet.thrift. */
const TEXT = { converted: [Converted.utf8, 4, 19], logical: [1, 4, 12] };

const isText = (element: Struct) =>
  TEXT.converted.includes(element.number(ELEMENT.converted) ?? NaN) ||
  TEXT.logical.some((id) => element.struct(ELEMENT.logical)?.has(id));

/** DuckDB fails on a string that is not UTF-8, but reads any bytes from a column that is not marked as text. */
const binaryStrings: Edit = (elements) =>
  elements.map((element) => (isText(element) ? element.without([ELEMENT.converted, ELEMENT.logical]) : element));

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

/** Hive reads a value whole that is too wide for its UINT_8 or UINT_16, and DuckDB drops its high bits. */
const wideUnsigned: Edit = (elements, footer) => {
  const limits = elements.filter((element) => !element.number(ELEMENT.children)).map(greatestOf);
  const overflows = (group: Struct) =>
    group.structs(GROUP.chunks).some((chunk, i) => limits[i] !== undefined && mayExceed(chunk, limits[i]));
  if (!footer.structs(FILE.rowGroups).some(overflows)) return elements;
  return elements.map((element) =>
    greatestOf(element) ? element.without([ELEMENT.logical]).withInt32(ELEMENT.converted, Converted.uint32) : element,
  );
};

const LIST_GROUP = new Struct(new Map())
  .withInt32(ELEMENT.repetition, Repetition.repeated)
  .with(ELEMENT.name, Buffer.from('list'))
  .withInt32(ELEMENT.children, 1);

function inThreeLevels(node: SchemaNode): Struct[] {
  const below = node.children.flatMap(inThreeLevels);
  const [inner] = node.children;
  const isList = node.element.number(ELEMENT.converted) === Converted.list;
  if (!isList || inner?.children.length !== 1 || inner.element.has(ELEMENT.converted) || !repeatsElement(node))
    return [node.element, ...below];
  // A required group adds no level to the pages.
  const struct = at(below, 0).withInt32(ELEMENT.repetition, Repetition.required);
  return [node.element, LIST_GROUP, struct, ...below.slice(1)];
}

/** In a two-level list of structs with one field, DuckDB takes the field for the element. */
const threeLevelLists: Edit = (elements) => inThreeLevels(treeOf(elements.values()));

const EDITS = { binaryStrings, wideUnsigned, threeLevelLists };

export type SchemaEdit = keyof typeof EDITS;

const isPlainGroup = (element: Struct | undefined) =>
  !!element?.number(ELEMENT.children) && !element.has(ELEMENT.converted);

/** Whether it may be the one-field struct of a two-level list. */
const isBareStruct = (element: Struct) =>
  isPlainGroup(element) &&
  element.number(ELEMENT.repetition) === Repetition.repeated &&
  element.number(ELEMENT.children) === 1 &&
  /^array$|_tuple$/.test(element.bytes(ELEMENT.name)?.toString() ?? '');

/** The edits that a file with this schema may need. The reader mends a bare struct itself, unless its field is a struct too. */
export function editsToTry(elements: readonly Struct[]): SchemaEdit[] {
  const edits: SchemaEdit[] = [];
  if (elements.some((element, i) => isBareStruct(element) && isPlainGroup(elements[i + 1])))
    edits.push('threeLevelLists');
  if (elements.some(greatestOf)) edits.push('wideUnsigned');
  return edits;
}

/** Gives the path of a copy with the edited schema, or undefined if the edits change nothing. */
export async function copyWithEdits(
  file: string,
  edits: readonly SchemaEdit[],
  newPath: () => string,
): Promise<string | undefined> {
  const footer = await withInputFile(file, (input) => Promise.resolve(footerOf(input)));
  const stored: readonly Struct[] = footer.structs(FILE.schema);
  const edited = edits.reduce((elements, edit) => EDITS[edit](elements, footer), stored);
  if (edited.every((element, i) => element === stored[i])) return undefined;
  const copy = newPath();
  await copyFile(file, copy, constants.COPYFILE_FICLONE);
  await chmod(copy, 0o600);
  // Readers find the footer from the end, so the old one can stay.
  await appendFile(copy, withTrailer(footer.with(FILE.schema, edited).encode()));
  return copy;
}
