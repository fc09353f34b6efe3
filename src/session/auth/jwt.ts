// Bearer tokens, checked against a JSON Web Key Set.
import { readFile } from 'node:fs/promises';
import {
  createLocalJWKSet,
  createRemoteJWKSet,
  errors,
  jwtVerify,
  type JSONWebKeySet,
  type JWTVerifyGetKey,
} from 'jose';
import { StartupError } from '../../core/errors.js';
import type { Settings } from '../../core/settings/settings.js';
import { AuthenticationError, type TokenCheck } from './credentials.js';
import { isLoopback } from './exposure.js';

const KEYS_SETTING = 'hive.server2.authentication.jwt.jwks.url';
const CLOCK_TOLERANCE_SECONDS = 30;

function keysAt(location: string): JWTVerifyGetKey {
  const url = URL.canParse(location) ? new URL(location) : undefined;
  // Read each time, so that keys can be rotated while the server runs.
  if (url?.protocol === 'file:')
    return async (header, token) =>
      createLocalJWKSet(JSON.parse(await readFile(url, 'utf8')) as JSONWebKeySet)(header, token);
  // Whoever can change the keys on their way here can be any user.
  if (url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(url.hostname)))
    return createRemoteJWKSet(url);
  throw new StartupError(`JWT authentication needs an https: or file: URL in ${KEYS_SETTING}.`);
}

/** jose gives its base class to an answer that is not a key set. */
const isTokensFault = (error: unknown): error is Error =>
  error instanceof errors.JOSEError &&
  !['ERR_JOSE_GENERIC', 'ERR_JWKS_TIMEOUT', 'ERR_JWKS_INVALID'].includes(error.code);

export function jwtCheck(settings: Settings): TokenCheck {
  const keys = keysAt(settings.text(KEYS_SETTING));
  const audiences = settings.list('skep.authentication.jwt.audience');
  const options = {
    issuer: settings.text('skep.authentication.jwt.issuer') || undefined,
    audience: audiences.includes('*') ? undefined : audiences,
    requiredClaims: ['exp'],
    clockTolerance: CLOCK_TOLERANCE_SECONDS,
  };
  return async (token) => {
    const { payload } = await jwtVerify(token, keys, options).catch((error: unknown) => {
      throw isTokensFault(error) ? new AuthenticationError(`The token is not valid: ${error.message}`) : error;
    });
    if (typeof payload.sub === 'string' && payload.sub !== '') return payload.sub;
    throw new AuthenticationError('The token names no user in "sub"');
  };
}
