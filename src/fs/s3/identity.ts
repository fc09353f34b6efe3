// Whom requests are signed as: the first provider in fs.s3a.aws.credentials.provider that has credentials.
import { S3Client, type S3ClientConfig } from '@aws-sdk/client-s3';
import { executionError } from '../../core/errors.js';
import { credentialSourceOf, type CredentialSource } from '../../core/settings/areas/s3.js';
import type { Settings } from '../../core/settings/settings.js';

const SETTING = 'fs.s3a.aws.credentials.provider';

const UNSIGNED: S3ClientConfig = {
  credentials: { accessKeyId: '', secretAccessKey: '' },
  signer: { sign: (request) => Promise.resolve(request) },
};

/** Where the SDK's chain finds credentials, by the marks that it puts on them. Undefined if it finds none. */
async function sourceOfChain(config: S3ClientConfig): Promise<CredentialSource | undefined> {
  const found = await new S3Client(config).config.credentials().catch(() => undefined);
  if (!found) return undefined;
  const marks = Object.keys(('$source' in found && found.$source) || {}).join();
  if (/PROFILE|PROCESS|SSO/.test(marks)) return 'profile';
  if (marks.includes('WEB_ID')) return 'web identity';
  return marks.includes('ENV_VARS') ? 'environment' : 'instance';
}

/** `config` has the keys of the settings, if there are any. */
export async function withIdentity(config: S3ClientConfig, settings: Settings): Promise<S3ClientConfig> {
  const sources = settings.list(SETTING).map(credentialSourceOf);
  if (sources.length === 0) return config;
  const chain = { ...config, credentials: undefined };
  let found: Promise<CredentialSource | undefined> | undefined;
  for (const source of sources) {
    if (source === 'anonymous') return { ...config, ...UNSIGNED };
    if (source === 'keys') {
      if (config.credentials) return config;
    } else {
      const actual = await (found ??= sourceOfChain(chain));
      if (actual && [actual, 'any'].includes(source ?? '')) return chain;
    }
  }
  const other = await found;
  const note = other ? `: the AWS SDK comes to those of the ${other} first, which it does not list` : '';
  throw executionError(`No provider in ${SETTING} gives credentials${note}`);
}
