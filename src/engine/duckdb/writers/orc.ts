import { unsupported } from '../../../core/errors.js';

export function orcWriter(
  ...[]: [output: import('../../../spi/write.js').OutputFormat, write: import('./writer.js').FileWrite]
): import('./writer.js').FileWriter {
  throw unsupported('Writing ORC');
}
