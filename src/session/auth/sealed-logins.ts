import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import type { Credentials } from './credentials.js';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
// So that a token's length does not tell its password's.
const PADDING = 128;

interface Sealed extends Credentials {
  readonly expiry: number;
}

/**
 * Tokens that stand in for a name and a password until they expire or the server restarts. A token holds both, encrypted,
 * and they are checked at each use: only a bind can tell whether a directory still takes a password.
 */
export class SealedLogins {
  private readonly key = randomBytes(32);

  constructor(readonly maxAgeMs: number) {}

  issue({ user, password }: Credentials): string {
    const json = JSON.stringify({ user, password, expiry: Date.now() + this.maxAgeMs } satisfies Sealed);
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.key, nonce);
    const sealed = [cipher.update(json.padEnd(Math.ceil(json.length / PADDING) * PADDING)), cipher.final()];
    return Buffer.concat([nonce, cipher.getAuthTag(), ...sealed]).toString('base64url');
  }

  /** Undefined for a token that has expired, or is not this server's. */
  open(token: string): Credentials | undefined {
    const bytes = Buffer.from(token, 'base64url');
    const start = NONCE_BYTES + TAG_BYTES;
    if (bytes.length <= start) return undefined;
    const decipher = createDecipheriv(CIPHER, this.key, bytes.subarray(0, NONCE_BYTES));
    const json = decipher.setAuthTag(bytes.subarray(NONCE_BYTES, start)).update(bytes.subarray(start));
    try {
      decipher.final();
    } catch {
      return undefined;
    }
    const sealed = JSON.parse(json.toString()) as Sealed;
    return sealed.expiry < Date.now() ? undefined : sealed;
  }
}
