// The registry of file systems. A location's scheme picks one, and callers ask what it can do, never which it is.
import path from 'node:path';
import { invalid } from '../core/errors.js';
import type { Settings } from '../core/settings/settings.js';
import type { FileSystem } from './file-system.js';

export type Capability =
  /** A file or directory moves in one step. */
  | 'atomic-rename'
  /** A file can have several names, and a directory can be reached through a symbolic link. */
  | 'links'
  /** The engine, and any other code, can open its paths without the file store. */
  | 'direct-access'
  /** It answers at once and needs no network, so a start may wait for it. */
  | 'offline';

export interface Scheme {
  /** They all name the same files. The first is the canonical one. */
  readonly names: readonly [string, ...string[]];
  readonly capabilities: readonly Capability[];
  /** The path of `<name>://<authority><rest>`. Undefined for an authority that the file system cannot reach. */
  readonly pathOf: (name: string, authority: string, rest: string) => string | undefined;
  readonly open: (settings: Settings) => Promise<FileSystem>;
}

const LOCAL: Scheme = {
  names: ['file'],
  capabilities: ['atomic-rename', 'links', 'direct-access', 'offline'],
  pathOf: (_, authority, rest) => (['', 'localhost'].includes(authority) ? path.resolve('/', rest) : undefined),
  open: async () => (await import('./local-files.js')).localFiles,
};

const S3: Scheme = {
  names: ['s3', 's3a'],
  capabilities: [],
  pathOf(name, bucket, key) {
    // Not quoted, since what stands before an @ is a secret.
    if (/[:@]/.test(bucket)) throw invalid('An S3 location cannot hold credentials or a port');
    if (!/^[a-z\d][\w.-]{0,254}$/i.test(bucket))
      throw invalid(`The location '${name}:${bucket && '//'}${bucket}${key}' does not begin with the name of a bucket`);
    return `${name}://${bucket}${path.posix.resolve('/', `.${key}`).replace(/\/$/, '')}`;
  },
  open: async (settings) => new (await import('./s3/s3-files.js')).S3Files(settings),
};

const SCHEMES = new Map([LOCAL, S3].flatMap((scheme) => scheme.names.map((name) => [name, scheme] as const)));

export const schemeNamed = (name: string): Scheme | undefined => SCHEMES.get(name.toLowerCase());

/** A path without a known scheme is local. */
export const schemeOf = (location: string): Scheme =>
  (location.startsWith('/') ? undefined : schemeNamed(location.slice(0, Math.max(0, location.indexOf(':'))))) ?? LOCAL;

export const supports = (location: string, capability: Capability): boolean =>
  schemeOf(location).capabilities.includes(capability);
