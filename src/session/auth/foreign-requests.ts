// Keeps other sites' pages from driving the server through a user's browser.
import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import os from 'node:os';
import type { Settings } from '../../core/settings/settings.js';
import { bindHost, isLoopback } from './exposure.js';

const parseUrl = (text: string) => (URL.canParse(text) ? new URL(text) : undefined);

const allowedHosts = (settings: Settings) => settings.list('skep.http.allowed.hosts').map((name) => name.toLowerCase());

/** Whether `name` is one that a stranger's DNS cannot have pointed at this server. */
function isOwnName(name: string, settings: Settings): boolean {
  const bound = bindHost(settings).toLowerCase();
  const listed = allowedHosts(settings);
  if (isIP(name.replace(/^\[|\]$/g, '')) !== 0 || /(^|\.)localhost$/.test(name) || listed.includes('*')) return true;
  if ([bound, os.hostname().toLowerCase(), ...listed].includes(name)) return true;
  // How containers and clusters name their services.
  return !isLoopback(bound) && /^[^.]+$|\.(local|internal)$/.test(name);
}

/** Why a request is taken for another site's, as a sentence; undefined when it is not. */
export function foreignRequestProblem(
  { host = '', origin }: IncomingHttpHeaders,
  settings: Settings,
): string | undefined {
  const name = parseUrl(`http://${host}`)?.hostname;
  if (name === undefined || !isOwnName(name, settings))
    return `This server does not answer to the name '${host}'; add it to skep.http.allowed.hosts.`;
  if (origin === undefined) return undefined;
  const page = parseUrl(origin);
  // A proxy may have replaced the Host, so the page can also be at a listed name.
  const isOwn =
    page &&
    (page.host === parseUrl(`${page.protocol}//${host}`)?.host || allowedHosts(settings).includes(page.hostname));
  return isOwn ? undefined : `A page at ${origin} cannot use this server.`;
}
