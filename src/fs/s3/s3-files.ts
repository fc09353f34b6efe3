// S3 as a file system. A directory is a prefix; as in Hadoop, an empty one is marked by an object whose key ends in `/`.
import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { DeleteObjectCommand, ListObjectsV2Command, type ListObjectsV2Output } from '@aws-sdk/client-s3';
import { executionError } from '../../core/errors.js';
import { mapConcurrently } from '../../core/lists.js';
import type { Settings } from '../../core/settings/settings.js';
import type { ByteRange } from '../byte-ranges.js';
import type {
  Contents,
  Delivery,
  DirectoryEntry,
  Expected,
  FileStatus,
  FileSystem,
  ListedFile,
  Publication,
} from '../file-system.js';
import { ancestorsOf, bucketAndKey } from '../location.js';
import { settingsOfBucket } from './aws-client.js';
import { Bucket, codedError, explained, isNoSuchKey, statusOf as httpStatusOf } from './bucket.js';
import { download } from './downloads.js';
import { copy, head, put, putIfAbsent, upload, writeIdOf } from './uploads.js';

const prefixOf = (key: string) => (key === '' ? '' : `${key}/`);

const isMarker = ({ name }: { readonly name: string }) => name === '' || name.endsWith('/');

const statusOf = (bytes = 0, modified = new Date(0), version = ''): FileStatus => ({
  bytes,
  modifiedMillis: modified.getTime(),
  version,
});

async function* pages(bucket: Bucket, key: string, options: { Delimiter?: string; MaxKeys?: number } = {}) {
  const MaxKeys = bucket.settings.number('fs.s3a.paging.maximum');
  let ContinuationToken: string | undefined;
  do {
    const input = { Bucket: bucket.name, Prefix: prefixOf(key), MaxKeys, ContinuationToken, ...options };
    const page: ListObjectsV2Output = await bucket.request((client) => client.send(new ListObjectsV2Command(input)));
    ContinuationToken = page.IsTruncated ? page.NextContinuationToken : undefined;
    if (page.IsTruncated && !ContinuationToken)
      throw executionError(`S3 cut the listing of ${bucket.name}/${key} short`);
    yield page;
  } while (ContinuationToken);
}

/** Markers included. */
async function objectsUnder(bucket: Bucket, key: string): Promise<ListedFile[]> {
  const objects: ListedFile[] = [];
  for await (const { Contents = [] } of pages(bucket, key)) {
    for (const { Key = '', Size, LastModified, ETag } of Contents)
      objects.push({ name: Key.slice(prefixOf(key).length), ...statusOf(Size, LastModified, ETag) });
  }
  return objects;
}

// One by one, since services disagree on the checksum that a request for many must carry.
const deleteObject = (bucket: Bucket, Key: string) =>
  bucket
    .request((client) => client.send(new DeleteObjectCommand({ Bucket: bucket.name, Key })))
    .catch((error: unknown) => {
      if (!isNoSuchKey(error)) throw error;
    });

/** Those in a directory before its marker, for services whose directories are real. */
async function deleteListed(bucket: Bucket, key: string, objects: readonly ListedFile[]): Promise<void> {
  const remove = ({ name }: ListedFile) => deleteObject(bucket, prefixOf(key) + name);
  await mapConcurrently(
    objects.filter((object) => !isMarker(object)),
    remove,
  );
  for (const marker of objects.filter(isMarker).sort((a, b) => b.name.length - a.name.length)) await remove(marker);
}

export class S3Files implements FileSystem {
  private readonly buckets = new Map<string, Promise<Bucket>>();

  constructor(private readonly settings: Settings) {}

  read(file: string, range?: ByteRange, expected?: Expected): Promise<Buffer> {
    return this.on('read', file, (bucket, key) => download(bucket, key, file, { range, ...expected }));
  }

  stat(file: string): Promise<FileStatus | undefined> {
    return this.on('read', file, async (bucket, key) => {
      const found = key === '' ? undefined : await head(bucket, key);
      const isFile = found && !/^(application\/x|httpd\/unix)-directory/.test(found.ContentType ?? '');
      return isFile
        ? { ...statusOf(found.ContentLength, found.LastModified, found.ETag), writeId: writeIdOf(found) }
        : undefined;
    });
  }

  async kindOf(entry: string): Promise<'file' | 'directory' | undefined> {
    const isDirectory = await this.on('list', entry, async (bucket, key) => {
      for await (const { Contents } of pages(bucket, key, { MaxKeys: 1 })) if (Contents?.length) return true;
      return key === '';
    });
    return isDirectory ? 'directory' : (await this.stat(entry)) && 'file';
  }

  list(directory: string): Promise<DirectoryEntry[]> {
    return this.on('list', directory, async (bucket, key) => {
      const entries: DirectoryEntry[] = [];
      const start = prefixOf(key).length;
      for await (const { Contents = [], CommonPrefixes = [] } of pages(bucket, key, { Delimiter: '/' })) {
        for (const { Key = '' } of Contents) entries.push({ name: Key.slice(start), isDirectory: false });
        for (const { Prefix = '' } of CommonPrefixes)
          entries.push({ name: Prefix.slice(start, -1), isDirectory: true });
      }
      return entries.filter((entry) => !isMarker(entry) && !['.', '..'].includes(entry.name));
    });
  }

  walk(directory: string): Promise<ListedFile[]> {
    return this.on('list', directory, async (bucket, key) => {
      const files = (await objectsUnder(bucket, key)).filter((object) => !isMarker(object));
      // As a path, such a key would name another object.
      const odd = files.find(({ name }) => /(^|\/)\.{0,2}(\/|$)/.test(name));
      if (odd) throw executionError(`The key of ${directory}/${odd.name} has a part that is empty, '.' or '..'`);
      return files;
    });
  }

  create(file: string, contents: Contents): Promise<void> {
    return this.on('write', file, async (bucket, key) => {
      if (!(await putIfAbsent(bucket, key, contents))) throw codedError(`${file} exists already`, 'EEXIST');
    });
  }

  async replace(file: string, contents: Contents): Promise<void> {
    await this.on('write', file, (bucket, key) => put(bucket, key, contents));
  }

  upload(local: string, to: string, writeId: string): Promise<Delivery> {
    return this.on('write', to, (bucket, key) => upload(bucket, key, local, writeId));
  }

  /** Within one bucket. */
  copy(from: string, to: string, status: FileStatus, writeId: string): Promise<Delivery | undefined> {
    return this.on(`copy ${from} to`, to, async (bucket, key) => {
      // SeaweedFS garbles its copy of an SSE-C object, and refuses the ETag of other encrypted ones.
      if (bucket.protection.customerKey) return undefined;
      return copy(bucket, bucketAndKey(from).key, key, status, writeId).catch((error: unknown) => {
        if (httpStatusOf(error) === 412) return undefined;
        throw error;
      });
    });
  }

  async publish(files: readonly Publication[]): Promise<void> {
    await mapConcurrently(files, async ({ from, to }) => {
      await this.upload(from, to, randomUUID());
      await rm(from);
    });
  }

  async remove(files: readonly string[]): Promise<void> {
    await mapConcurrently(files, (file) => this.on('delete', file, deleteObject));
  }

  removeTree(directory: string): Promise<void> {
    return this.on('delete', directory, async (bucket, key) =>
      deleteListed(bucket, key, await objectsUnder(bucket, key)),
    );
  }

  makeDirectory(directory: string): Promise<void> {
    return this.on('write', directory, async (bucket, key) => {
      if (key !== '') await put(bucket, prefixOf(key), '', { ContentType: 'application/x-directory' });
    });
  }

  removeEmptyDirectories(directory: string): Promise<void> {
    return this.on('delete', directory, async (bucket, key) => {
      const objects = await objectsUnder(bucket, key);
      const filled = new Set(objects.flatMap((object) => (isMarker(object) ? [] : ancestorsOf(`/${object.name}`))));
      const isEmpty = (object: ListedFile) => isMarker(object) && !filled.has(`/${object.name.slice(0, -1)}`);
      await deleteListed(bucket, key, objects.filter(isEmpty));
    });
  }

  private on<T>(action: string, entry: string, work: (bucket: Bucket, key: string) => Promise<T>): Promise<T> {
    const { bucket: name, key } = bucketAndKey(entry);
    const bucket = this.buckets.get(name) ?? this.open(name);
    return explained(action, entry, async () => work(await bucket, key));
  }

  private open(name: string): Promise<Bucket> {
    const bucket = Bucket.open(name, settingsOfBucket(this.settings, name));
    this.buckets.set(name, bucket);
    // Credentials that were missing may be there next time.
    bucket.catch(() => this.buckets.delete(name));
    return bucket;
  }
}
