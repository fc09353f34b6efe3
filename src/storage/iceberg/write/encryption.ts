// A REST catalog asks its clients for S3's encryption by `s3.sse.*`. Skep encrypts as its own settings say, so the two must agree.
import { invalid } from '../../../core/errors.js';
import type { Settings } from '../../../core/settings/settings.js';
import { bucketAndKey, pathOf } from '../../../fs/location.js';
import { settingsOfBucket } from '../../../fs/s3/aws-client.js';
import { schemeNamed, schemeOf } from '../../../fs/schemes.js';
import type { Properties } from '../../../spi/catalog.js';

/** Hadoop's name for each `s3.sse.type`. */
const ALGORITHMS = new Map([
  ['s3', 'AES256'],
  ['kms', 'SSE-KMS'],
  ['dsse-kms', 'DSSE-KMS'],
  ['custom', 'SSE-C'],
]);

/** Throws unless what the server writes to `location` is encrypted as the catalog's `config` asks. */
export function checkEncryption(config: Properties | undefined, location: string, server: Settings): void {
  const type = config?.get('s3.sse.type')?.toLowerCase() ?? 'none';
  if (type === 'none' || schemeOf(location) !== schemeNamed('s3')) return;
  const algorithm = ALGORITHMS.get(type);
  if (!algorithm) throw invalid(`The table's catalog asks for the unknown encryption s3.sse.type=${type}`);
  const { bucket } = bucketAndKey(pathOf(location));
  const [settings, key] = [settingsOfBucket(server, bucket), type === 's3' ? '' : config?.get('s3.sse.key')];
  const hasKey = !key || settings.text('fs.s3a.encryption.key') === key;
  if (hasKey && settings.text('fs.s3a.encryption.algorithm').toUpperCase() === algorithm) return;
  const prefix = `fs.s3a.bucket.${bucket}.encryption`;
  throw invalid(
    `The table's catalog asks for the encryption s3.sse.type=${type}. To write to it, start the server with ` +
      `${prefix}.algorithm=${algorithm}${key ? `, and the catalog's s3.sse.key as ${prefix}.key` : ''}.`,
  );
}
