// A location is a URI as Hadoop writes it: `file:/a b/c`, with nothing escaped.
import path from 'node:path';
import { unsupported } from '../core/errors.js';

/** The absolute local path of a location or a bare path. */
export function localPath(location: string): string {
  const [, scheme, authority = '', rest = ''] = /^([a-z][a-z\d+.-]+):(?:\/\/([^/]*))?(\/.*)$/is.exec(location) ?? [];
  if (scheme === undefined) return path.resolve(location);
  if (scheme.toLowerCase() !== 'file' || !['', 'localhost'].includes(authority)) {
    throw unsupported(`The location '${location}'`, 'Use a local path or a file: URI.');
  }
  return path.resolve(rest);
}

export const locationOf = (local: string): string => `file:${path.resolve(local)}`;

/** True when `inner` is `outer` or lies below it. Both are absolute. */
export const isWithin = (inner: string, outer: string): boolean =>
  inner === outer || inner.startsWith(outer.endsWith(path.sep) ? outer : outer + path.sep);

/** An absolute path, then each directory that holds it. */
export function ancestorsOf(local: string): string[] {
  const parent = path.dirname(local);
  return parent === local ? [local] : [local, ...ancestorsOf(parent)];
}

/** Hive's escaping of a name that becomes one directory. */
export const escapePathName = (name: string): string =>
  name.replace(/[\p{Cc}"#%'*/:=?\\[\]^{]/gu, (character) => {
    const code = character.charCodeAt(0);
    return code > 0x7f ? character : `%${code.toString(16).toUpperCase().padStart(2, '0')}`;
  });
