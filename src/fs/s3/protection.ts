// The fields of requests that say how S3 protects an object.
import { createHash } from 'node:crypto';
import { ObjectCannedACL } from '@aws-sdk/client-s3';
import { executionError } from '../../core/errors.js';
import type { Settings } from '../../core/settings/settings.js';

const ALGORITHMS = new Map<string, 'AES256' | 'aws:kms' | 'aws:kms:dsse'>([
  ['AES256', 'AES256'],
  ['SSE-KMS', 'aws:kms'],
  ['DSSE-KMS', 'aws:kms:dsse'],
]);
const CUSTOMER_KEY_BYTES = 32;

/** For SSE-C, where every request for an object's contents or status carries the key. */
function customerKeyOf(encoded: string) {
  const key = Buffer.from(encoded, 'base64');
  if (key.length !== CUSTOMER_KEY_BYTES)
    throw executionError(`SSE-C needs ${CUSTOMER_KEY_BYTES} bytes, in Base64, as fs.s3a.encryption.key`);
  const digest = createHash('md5').update(key).digest('base64');
  return { SSECustomerAlgorithm: 'AES256', SSECustomerKey: key.toString('base64'), SSECustomerKeyMD5: digest };
}

function contextOf(settings: Settings): string | undefined {
  const pairs = settings.list('fs.s3a.encryption.context').map((pair) => pair.split(/\s*=\s*(.*)/s, 2));
  return pairs.length > 0 ? Buffer.from(JSON.stringify(Object.fromEntries(pairs))).toString('base64') : undefined;
}

/** `settings` are those of one bucket. */
export function objectProtection(settings: Settings) {
  const algorithm = settings.text('fs.s3a.encryption.algorithm').toUpperCase();
  const key = settings.text('fs.s3a.encryption.key');
  const customerKey = algorithm === 'SSE-C' ? customerKeyOf(key) : undefined;
  // Hadoop spells `public-read` as `PublicRead`.
  const acl = settings.text('fs.s3a.acl.default').toLowerCase();
  return {
    customerKey,
    newObject: {
      ...customerKey,
      ServerSideEncryption: ALGORITHMS.get(algorithm),
      ...(algorithm.endsWith('-KMS') && {
        SSEKMSKeyId: key || undefined,
        SSEKMSEncryptionContext: contextOf(settings),
      }),
      ACL: Object.values(ObjectCannedACL).find((name) => name.replaceAll('-', '') === acl.replaceAll('-', '')),
    },
  };
}

export type ObjectProtection = ReturnType<typeof objectProtection>;
