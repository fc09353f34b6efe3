import { unsupported } from '../../../core/errors.js';

export function alterTable(): never {
  throw unsupported('ALTER TABLE');
}
