// Whoever may alter a table cannot see its password, and so must not be able to choose who receives it.
import { HiveError, permissionError } from '../../core/errors.js';
import type { Properties } from '../../spi/catalog.js';
import type { StorageContext } from '../context.js';
import { TLS_MODES } from './remote.js';
import { placeOf, type Place } from './source.js';
import { passwordHolders } from './url/address.js';

/** Whether none can learn a password on its way to `next` who could not on its way to `last`. */
function isAsSafe(next: Place, last: Place | undefined): boolean {
  if (next.kind === 'sqlite') return true;
  if (last?.kind !== next.kind) return false;
  const [a, b] = [next.address, last.address];
  return (
    a.host === b.host &&
    a.port === b.port &&
    TLS_MODES.indexOf(a.tls.mode) >= TLS_MODES.indexOf(b.tls.mode) &&
    (a.tls.trusted === b.tls.trusted || !b.tls.mode.startsWith('verify')) &&
    (b.fetchesPublicKey || !a.fetchesPublicKey)
  );
}

function placeIfValid(properties: Properties, context: StorageContext): Place | undefined {
  try {
    return placeOf(properties, context);
  } catch (error) {
    if (error instanceof HiveError) return undefined;
    throw error;
  }
}

/** Throws unless the properties `after` a statement use only a password that it has `given`, or use the old one as `before`. */
export function checkStoredPassword(
  { before, given, after }: Readonly<Record<'before' | 'given' | 'after', Properties>>,
  context: StorageContext,
): void {
  if (isAsSafe(placeOf(after, context), placeIfValid(before, context))) return;
  // Also one that is not in use now, since a later UNSET would bring it into use.
  const kept = passwordHolders(after).find((key) => !given.has(key));
  if (kept !== undefined)
    throw permissionError(
      `the stored password is not sent to another server, or with less protection. Set ${kept} again in the same statement.`,
    );
}
