import { createHash, randomUUID } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import {
  AbortMultipartUploadCommand,
  CompleteMultipartUploadCommand,
  CopyObjectCommand,
  CreateMultipartUploadCommand,
  HeadObjectCommand,
  PutObjectCommand,
  UploadPartCommand,
  UploadPartCopyCommand,
  type HeadObjectOutput,
} from '@aws-sdk/client-s3';
import { executionError } from '../../core/errors.js';
import { mapConcurrently } from '../../core/lists.js';
import { parseSize } from '../../core/settings/areas/s3.js';
import { piecesOf, type ByteRange } from '../byte-ranges.js';
import type { Contents, Delivery, FileStatus } from '../file-system.js';
import { localFiles } from '../local-files.js';
import { isNoSuchKey, statusOf, type Bucket } from './bucket.js';

const MAX_PARTS = 10_000;
const PARTS_AT_ONCE = 4;
/** Tells an object that this request wrote from another writer's. */
const WRITE_ID = 'skep-write';

const md5 = (contents: Contents) => createHash('md5').update(contents).digest('base64');

const newObject = ({ name, protection }: Bucket, Key: string, writeId?: string) => ({
  Bucket: name,
  Key,
  ...protection.newObject,
  ...(writeId !== undefined && { Metadata: { [WRITE_ID]: writeId } }),
});

export const writeIdOf = (object: HeadObjectOutput | undefined): string | undefined => object?.Metadata?.[WRITE_ID];

const deliveryOf = ({ $metadata }: { $metadata: { attempts?: number } }): Delivery => ({
  mayRepeat: $metadata.attempts !== 1,
});

export const head = (bucket: Bucket, Key: string) =>
  bucket
    .request((client) =>
      client.send(new HeadObjectCommand({ Bucket: bucket.name, Key, ...bucket.protection.customerKey })),
    )
    .catch((error: unknown) => {
      if (isNoSuchKey(error)) return undefined;
      throw error;
    });

export async function put(bucket: Bucket, key: string, Body: Contents, more = {}): Promise<Delivery> {
  const command = new PutObjectCommand({
    ...newObject(bucket, key),
    Body,
    ContentLength: Buffer.byteLength(Body),
    ContentMD5: md5(Body),
    ...more,
  });
  return deliveryOf(await bucket.request((client) => client.send(command)));
}

/** False if another writer has the name. */
export async function putIfAbsent(bucket: Bucket, key: string, contents: Contents): Promise<boolean> {
  const isConditional = bucket.settings.flag('fs.s3a.create.conditional.enabled');
  if (!isConditional && (await head(bucket, key))) return false;
  const id = randomUUID();
  for (let attempt = 1; ; attempt++) {
    try {
      await put(bucket, key, contents, { ...newObject(bucket, key, id), ...(isConditional && { IfNoneMatch: '*' }) });
      return true;
    } catch (error) {
      const status = statusOf(error);
      if (status !== 412 && status !== 409) throw error;
      // When a reply is lost, the retry finds the object that the first attempt made.
      const found = await head(bucket, key);
      if (found) return writeIdOf(found) === id;
      if (attempt >= bucket.settings.number('fs.s3a.attempts.maximum')) throw error;
      await setTimeout(50 * attempt);
    }
  }
}

const partsOf = ({ settings }: Bucket, bytes: number) =>
  piecesOf(
    { offset: 0, bytes },
    Math.max(parseSize(settings.text('fs.s3a.multipart.size')), Math.ceil(bytes / MAX_PARTS)),
  );

interface Part {
  readonly Bucket: string;
  readonly Key: string;
  readonly UploadId: string | undefined;
  readonly PartNumber: number;
}

/** `send` gives the part's ETag. An upload in parts completes only once, however often it is asked to. */
async function inParts(
  bucket: Bucket,
  Key: string,
  writeId: string,
  ranges: readonly ByteRange[],
  send: (part: Part, range: ByteRange) => Promise<string | undefined>,
): Promise<Delivery> {
  const create = new CreateMultipartUploadCommand(newObject(bucket, Key, writeId));
  const { UploadId } = await bucket.request((client) => client.send(create));
  const upload = { Bucket: bucket.name, Key, UploadId, ...bucket.protection.customerKey };
  try {
    const sendPart = async (range: ByteRange, i: number) => ({
      PartNumber: i + 1,
      ETag: await send({ ...upload, PartNumber: i + 1 }, range),
    });
    const Parts = await mapConcurrently(ranges, sendPart, PARTS_AT_ONCE);
    const complete = new CompleteMultipartUploadCommand({ ...upload, MultipartUpload: { Parts } });
    await bucket.request((client) => client.send(complete));
  } catch (error) {
    // A retry does not find the upload that an attempt with a lost reply completed.
    if (statusOf(error) !== 404 || writeIdOf(await head(bucket, Key)) !== writeId) {
      await bucket.request((client) => client.send(new AbortMultipartUploadCommand(upload))).catch(() => undefined);
      throw error;
    }
  }
  return { mayRepeat: false };
}

export async function upload(bucket: Bucket, key: string, local: string, writeId: string): Promise<Delivery> {
  const parts = partsOf(bucket, (await stat(local)).size);
  if (parts.length <= 1)
    return bucket.transfers.run(async () =>
      put(bucket, key, await localFiles.read(local), newObject(bucket, key, writeId)),
    );
  return inParts(bucket, key, writeId, parts, (part, range) =>
    bucket.transfers.run(async () => {
      const Body = await localFiles.read(local, range);
      if (Body.length < range.bytes) throw executionError(`${local} shrank while it was uploaded`);
      const command = new UploadPartCommand({ ...part, Body, ContentMD5: md5(Body) });
      return (await bucket.request((client) => client.send(command))).ETag;
    }),
  );
}

/** Within the bucket, and without the bytes leaving S3. */
export async function copy(
  bucket: Bucket,
  from: string,
  to: string,
  { bytes, version }: FileStatus,
  writeId: string,
): Promise<Delivery> {
  const CopySource = [bucket.name, ...from.split('/')].map(encodeURIComponent).join('/');
  const source = { CopySource, CopySourceIfMatch: version };
  const parts = partsOf(bucket, bytes);
  if (parts.length <= 1) {
    const command = new CopyObjectCommand({
      ...newObject(bucket, to, writeId),
      ...source,
      MetadataDirective: 'REPLACE',
    });
    return deliveryOf(await bucket.request((client) => client.send(command)));
  }
  return inParts(bucket, to, writeId, parts, async (part, { offset, bytes: length }) => {
    const CopySourceRange = `bytes=${offset}-${offset + length - 1}`;
    const command = new UploadPartCopyCommand({ ...part, ...source, CopySourceRange });
    return (await bucket.request((client) => client.send(command))).CopyPartResult?.ETag;
  });
}
