import { unsupported } from '../../../core/errors.js';
import { action } from '../../command.js';

export const analyzeTable = () => action(() => undefined);
export function repairTable(): never {
  throw unsupported('MSCK');
}
export function truncateTable(): never {
  throw unsupported('TRUNCATE');
}
