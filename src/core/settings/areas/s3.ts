import {
  choice,
  duration,
  flag,
  freeText,
  integer,
  MAX_INT,
  secret,
  server,
  type SettingDefinition,
} from '../kinds.js';
import { parseList } from '../values.js';

/** Bytes in a size as Hadoop writes it, such as `64M`; NaN if it is none. */
export function parseSize(text: string): number {
  const [, amount, unit = ''] = /^(\d+)([kmg]?)$/i.exec(text) ?? [];
  return Number(amount) * 1024 ** ['', 'k', 'm', 'g'].indexOf(unit.toLowerCase());
}

const size = (value: string, min: string, max: string, description: string): SettingDefinition => ({
  default: value,
  description,
  check: (text) =>
    parseSize(text) >= parseSize(min) && parseSize(text) <= parseSize(max) ? undefined : `a size from ${min} to ${max}`,
});

const PROVIDER_CLASSES = [
  ['keys', /^(Simple|Temporary)AWS$/],
  ['anonymous', /^Anonymous(AWS)?$/],
  ['environment', /^EnvironmentVariable$/],
  ['profile', /^Profile(AWS)?$/],
  ['web identity', /^WebIdentityToken(File)?$/],
  ['instance', /^(IAMInstance|InstanceProfile|(EC2)?Container)$/],
  ['any', /^Default(AWS)?$/],
] as const;

export type CredentialSource = (typeof PROVIDER_CLASSES)[number][0];

/** What a provider class of Hadoop or of Java's AWS SDK stands for. Undefined for any other class. */
export function credentialSourceOf(className: string): CredentialSource | undefined {
  const standard =
    /^(?:org\.apache\.hadoop|com\.amazonaws|software\.amazon)\.[\w.]*?(\w+)CredentialsProvider(?:Chain|Wrapper)?$/;
  const name = standard.exec(className)?.[1] ?? '';
  return PROVIDER_CLASSES.find(([, pattern]) => pattern.test(name))?.[0];
}

const ALGORITHMS = ['', 'AES256', 'SSE-KMS', 'DSSE-KMS', 'SSE-C'] as const;
const CANNED_ACL =
  /^(private|(public|authenticated|awsexec|bucketowner)read|publicreadwrite|bucketownerfullcontrol)?$/i;

const OF_ANY_BUCKET = {
  'fs.s3a.endpoint': server(freeText("The host or URL of an S3 service. Empty means the AWS SDK's choice.")),
  'fs.s3a.endpoint.region': server(freeText("Empty means the AWS SDK's configuration, or else us-east-1.")),
  'fs.s3a.path.style.access': server(flag(false, "Put a bucket's name in the path of a request, not in its host.")),
  'fs.s3a.connection.ssl.enabled': server(flag(true, 'Use HTTPS for an endpoint that names no scheme.')),
  'fs.s3a.access.key': server(secret(freeText("Empty means the AWS SDK's credential chain."))),
  'fs.s3a.secret.key': server(secret(freeText('The secret of the access key.'))),
  'fs.s3a.session.token': server(secret(freeText('The token of temporary credentials.'))),
  'fs.s3a.aws.credentials.provider': server({
    ...freeText("The classes that may give credentials, in turn. Empty means the keys above, or else the SDK's chain."),
    check: (text) =>
      parseList(text).every(credentialSourceOf)
        ? undefined
        : "a list of Hadoop's or the AWS SDK's providers (to assume a role, use an AWS profile or web identity)",
  }),
  'fs.s3a.encryption.algorithm': server(
    choice(ALGORITHMS, "`AES256`, `SSE-KMS`, `DSSE-KMS` or `SSE-C`. Empty means the bucket's default."),
  ),
  'fs.s3a.encryption.key': server(secret(freeText('The id of the KMS key, or for SSE-C the key in Base64.'))),
  'fs.s3a.server-side-encryption-algorithm': server(
    choice(ALGORITHMS, 'The older name of `fs.s3a.encryption.algorithm`.'),
  ),
  'fs.s3a.server-side-encryption.key': server(secret(freeText('The older name of `fs.s3a.encryption.key`.'))),
  'fs.s3a.encryption.context': server({
    ...freeText('The context of KMS encryption, as `a=1,b=2`.'),
    check: (text) => (parseList(text).every((pair) => /^[^=]+=./.test(pair)) ? undefined : 'a list such as a=1,b=2'),
  }),
  'fs.s3a.acl.default': server({
    ...freeText('The canned ACL of new objects, such as `BucketOwnerFullControl`.'),
    check: (text) => (CANNED_ACL.test(text.replaceAll('-', '')) ? undefined : 'a canned ACL for objects'),
  }),
  'fs.s3a.cross.region.access.enabled': server(flag(true, "Follow S3 to a bucket's own region.")),
  'fs.s3a.connection.establish.timeout': server(duration('10s', 'How long connecting to S3 may take.', 'ms')),
  'fs.s3a.connection.timeout': server(duration('60s', 'How long S3 may stay silent during a request.', 'ms')),
  'fs.s3a.attempts.maximum': server(integer(5, 1, 20, 'How many times a request to S3 is tried.')),
  'fs.s3a.paging.maximum': server(integer(1000, 1, 5000, 'The objects in one page of a listing.')),
  'fs.s3a.multipart.size': server(size('16M', '5M', '1G', 'A larger file is uploaded in parts of this size.')),
  'fs.s3a.create.conditional.enabled': server(
    flag(true, 'Create files with If-None-Match. Without it, racing commits to one Hadoop or Hudi table can be lost.'),
  ),
} satisfies Record<string, SettingDefinition>;

const PER_BUCKET: Record<`fs.s3a.bucket.*.${string}`, SettingDefinition> = Object.fromEntries(
  Object.entries(OF_ANY_BUCKET).map(([key, definition]) => [
    key.replace('fs.s3a.', 'fs.s3a.bucket.*.'),
    { ...definition, description: `\`${key}\` for one bucket.` },
  ]),
);

export const S3_SETTINGS = {
  ...OF_ANY_BUCKET,
  ...PER_BUCKET,
  'skep.s3.cache.megabytes': server(
    integer(4096, 0, MAX_INT, 'Disk space for what was fetched from S3, which later statements reuse.'),
  ),
  'skep.s3.cache.max.megabytes': server(
    integer(65536, 1, MAX_INT, 'Disk space for what running statements fetch from S3. One that needs more fails.'),
  ),
  'skep.s3.whole.file.size': size('1M', '0', '1024G', 'A file of up to this size is fetched whole, not in ranges.'),
} satisfies Record<string, SettingDefinition>;
