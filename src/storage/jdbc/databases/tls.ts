import { readFile } from 'node:fs/promises';
import type { SecureContextOptions } from 'node:tls';
import type { ServerAddress } from '../remote.js';

export interface Tls {
  readonly context: Pick<SecureContextOptions, 'minVersion' | 'maxVersion'> & { readonly ca: string | undefined };
  readonly checksCertificate: boolean;
  readonly checksName: boolean;
}

/** Connects as the JDBC drivers do for the address's mode. `isPlainOnly` knows the error of a server without TLS. */
export async function withTlsMode<T>(
  { tls: { mode, trusted, versions } }: ServerAddress,
  connect: (tls: Tls | undefined) => Promise<T>,
  isPlainOnly: (error: unknown) => boolean,
): Promise<T> {
  if (mode === 'disable') return connect(undefined);
  const ca = trusted === undefined ? undefined : await readFile(trusted, 'utf8');
  // Given no certificates, Node would trust the system's.
  if (ca?.includes('CERTIFICATE-----') === false) throw new Error(`${trusted} has no certificate in PEM form`);
  const context = { ca, minVersion: versions[0], maxVersion: versions.at(-1) };
  try {
    return await connect({ context, checksCertificate: mode.startsWith('verify'), checksName: mode === 'verify-full' });
  } catch (error) {
    if (mode === 'prefer' && isPlainOnly(error)) return connect(undefined);
    throw error;
  }
}
