// What the server's configuration leaves within reach.
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { isAuthenticationOn } from '../../core/settings/access.js';
import type { Settings } from '../../core/settings/settings.js';

export const isLoopback = (host: string): boolean => /^(localhost|(::ffff:)?127(\.\d+){3}|::1)$/i.test(host);

export const bindHost = (settings: Settings): string => settings.text('hive.server2.thrift.bind.host') || '127.0.0.1';

/** It can only narrow who reaches the web port: Hive's files often name an address that was never meant for Skep. */
export function webHost(settings: Settings): string {
  const [host, own] = [bindHost(settings), settings.text('hive.server2.webui.host')];
  return isLoopback(host) || ['', '0.0.0.0'].includes(own) ? host : own;
}

export function exposureWarning(settings: Settings): string | undefined {
  const host = bindHost(settings);
  if (isLoopback(host)) return undefined;
  if (!isAuthenticationOn(settings))
    return `Listening on ${host} without authentication: anyone who can reach it can read and change every table. Set hive.server2.authentication.`;
  return settings.flag('hive.server2.use.SSL')
    ? undefined
    : `Listening on ${host} without TLS: passwords and data cross the network in the clear. Set hive.server2.use.SSL.`;
}

export const passwordFilePath = (settings: Settings, dataDirectory: string): string =>
  path.resolve(settings.text('skep.authentication.password.file') || path.join(dataDirectory, 'passwd'));

/** The files that decide who gets in, which no statement may read or write, wherever they lie. */
export function credentialFiles(settings: Settings, dataDirectory: string): string[] {
  const keys = settings.text('hive.server2.authentication.jwt.jwks.url');
  return [
    passwordFilePath(settings, dataDirectory),
    settings.text('skep.tls.certificate.file'),
    settings.text('skep.tls.key.file'),
    settings.text('hive.server2.keystore.path'),
    settings.text('hive.server2.webui.keystore.path'),
    keys.startsWith('file:') ? fileURLToPath(keys) : '',
  ].filter((file) => file !== '');
}
