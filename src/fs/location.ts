// A location is a URI as Hadoop writes it: `file:/a b/c` or `s3a://bucket/a b/c`, with nothing escaped. A path is a
// location in its normal form: an absolute local path, or else the URI without a final slash.
import path from 'node:path';
import { unsupported } from '../core/errors.js';
import { at } from '../core/lists.js';
import { schemeNamed, schemeOf, supports } from './schemes.js';

const URI = /^([a-z][a-z\d+.-]+):(?:\/\/([^/]*))?(.*)$/is;
const SCHEME_AND_AUTHORITY = /^([a-z][a-z\d+.-]+):\/\/[^/]/;

/** The path of a location, or of a bare local path. */
export function pathOf(location: string): string {
  const [, name, authority, rest = ''] = URI.exec(location) ?? [];
  // A relative path may have a colon in its first name.
  const isBare = authority === undefined && !rest.startsWith('/') && supports(location, 'direct-access');
  if (name === undefined || isBare) return path.resolve(location);
  const parsed = schemeNamed(name)?.pathOf(name.toLowerCase(), authority ?? '', rest);
  if (parsed !== undefined) return parsed;
  throw unsupported(`The location '${location}'`, 'Use a local path, or a file:, s3:// or s3a:// URI.');
}

/** For what only a local file can be used for. */
export function localPath(location: string): string {
  if (supports(location, 'direct-access')) return pathOf(location);
  throw unsupported(`The location '${location}' here`, 'Use a local path or a file: URI.');
}

export const locationOf = (entry: string): string =>
  SCHEME_AND_AUTHORITY.test(entry) ? pathOf(entry) : `file:${path.resolve(entry)}`;

/** Like `path.join`, which would spoil the two slashes of a URI. */
export const joinPath = (directory: string, ...names: string[]): string =>
  SCHEME_AND_AUTHORITY.test(directory) ? pathOf([directory, ...names].join('/')) : path.join(directory, ...names);

/** A path under each name of its scheme, such as `s3://` and `s3a://`. */
export const spellingsOf = (entry: string): string[] =>
  SCHEME_AND_AUTHORITY.test(entry) ? schemeOf(entry).names.map((name) => entry.replace(/^[^:]*/, name)) : [entry];

export const canonical = (entry: string): string => (entry.startsWith('/') ? entry : at(spellingsOf(entry), 0));

/** Equal for all the ways to write one location, symbolic links aside. */
export const comparablePath = (location: string): string => canonical(pathOf(location));

export function bucketAndKey(remote: string): { bucket: string; key: string } {
  const [bucket = '', ...names] = remote.replace(/^[^/]*\/\//, '').split('/');
  return { bucket, key: names.join('/') };
}

/** True when the path `inner` is `outer` or lies below it. */
export function isWithin(inner: string, outer: string): boolean {
  const [entry, root] = [canonical(inner), canonical(outer)];
  return entry === root || entry.startsWith(root.endsWith(path.sep) ? root : root + path.sep);
}

/** A root is its own parent. */
export function parentOf(entry: string): string {
  const parent = path.dirname(entry);
  return SCHEME_AND_AUTHORITY.test(entry) && !SCHEME_AND_AUTHORITY.test(parent) ? entry : parent;
}

/** A path, then each directory that holds it. */
export function ancestorsOf(entry: string): string[] {
  const parent = parentOf(entry);
  return parent === entry ? [entry] : [entry, ...ancestorsOf(parent)];
}

/** `entry`, which is within the path `from`, once that has become `to`. */
export const rebased = (entry: string, from: string, to: string): string =>
  to + canonical(entry).slice(canonical(from).length);

/** Where Hadoop keeps the checksum of a local file that it has written. */
export const checksumFileOf = (file: string): string => file.replace(/[^/]*$/, '.$&.crc');
