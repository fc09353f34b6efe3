import { unsupported } from '../../../core/errors.js';
import { classify } from '../../../formats/hive-formats.js';
import type { OutputFormat } from '../../../spi/write.js';
import { orcWriter } from './orc.js';
import { versionedWriter } from './versioned.js';
import type { FileWrite, FileWriter } from './writer.js';

export function chooseWriter(output: OutputFormat, write: FileWrite): FileWriter {
  if (output.format !== 'hive') return versionedWriter(output, write);
  const { container } = classify(output.storage);
  if (container === 'orc') return orcWriter(output, write);
  throw unsupported(`Writing ${container} files`);
}
