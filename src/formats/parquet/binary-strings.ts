// The engine fails on a Parquet string that is not UTF-8, but reads any bytes from a column that is not marked as text.
import { constants } from 'node:fs';
import { appendFile, chmod, copyFile, stat } from 'node:fs/promises';
import { readFooter, withTrailer } from './footer.js';
import { Converted, ELEMENT, FILE } from './ids.js';
import type { Struct } from './thrift-struct.js';

/** Text, enums and JSON, by their numbers in parquet.thrift. */
const TEXT = { converted: [Converted.utf8, 4, 19], logical: [1, 4, 12] };

const isText = (element: Struct) =>
  TEXT.converted.includes(element.number(ELEMENT.converted) ?? NaN) ||
  TEXT.logical.some((id) => element.struct(ELEMENT.logical)?.has(id));

/** The copy ends in a second footer, in which the strings are binary. Its pages lie where they did. */
export async function copyWithBinaryStrings(path: string, copy: string): Promise<void> {
  await copyFile(path, copy, constants.COPYFILE_FICLONE);
  await chmod(copy, 0o600);
  const file = await readFooter({ path: copy, bytes: (await stat(copy)).size });
  const schema = file
    .structs(FILE.schema)
    .map((element) => (isText(element) ? element.without([ELEMENT.converted, ELEMENT.logical]) : element));
  await appendFile(copy, withTrailer(file.with(FILE.schema, schema).encode()));
}
