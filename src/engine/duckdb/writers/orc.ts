import type { FieldIds } from '../../../formats/orc/options.js';
import { orcWriteOptions } from '../../../formats/orc/properties.js';
import type { OutputFormat } from '../../../spi/write.js';
import type { FileWrite, FileWriter } from './writer.js';

/** `properties` are ORC's own, such as `orc.compress`. */
export function orcWriterWith(
  properties: ReadonlyMap<string, string>,
  fieldIds: readonly FieldIds[] | undefined,
  write: FileWrite,
): FileWriter {
  const options = orcWriteOptions((key) => properties.get(key) ?? write.connection.settings.lookup(key));
  return { writing: { codec: 'orc', options: { ...options, fieldIds } }, columns: write.columns };
}

export const orcWriter = ({ storage }: OutputFormat & { format: 'hive' }, write: FileWrite): FileWriter =>
  orcWriterWith(storage.properties, undefined, write);
