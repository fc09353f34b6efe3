import { unsupported } from '../../../core/errors.js';

export function readOrc(
  ...[]: [layout: import('../../../spi/scan.js').HiveLayout, scan: import('./reader.js').FileScan]
): Promise<import('./reader.js').FileRows> {
  throw unsupported('Reading ORC');
}
