import type { SettingKey } from '../core/settings/definitions.js';
import type { Settings } from '../core/settings/settings.js';

export interface Opener {
  readonly user: string;
  /** Absent for a session that the server opens for itself. */
  readonly address?: string | undefined;
}

const sameUser = (a: Opener, b: Opener) => a.user === b.user;
const sameAddress = (a: Opener, b: Opener) => a.address !== undefined && a.address === b.address;

const LIMITS: readonly (readonly [SettingKey, (a: Opener, b: Opener) => boolean])[] = [
  ['skep.server.max.sessions', () => true],
  ['hive.server2.limit.connections.per.user', sameUser],
  ['hive.server2.limit.connections.per.ipaddress', sameAddress],
  ['hive.server2.limit.connections.per.user.ipaddress', (a, b) => sameUser(a, b) && sameAddress(a, b)],
];

/** Throws if one more session would be too many. */
export function checkSessionLimits(opener: Opener, open: ReadonlyMap<unknown, Opener>, settings: Settings): void {
  for (const [key, counts] of LIMITS) {
    const limit = settings.number(key);
    if (limit > 0 && open.size >= limit && [...open.values()].filter((other) => counts(opener, other)).length >= limit)
      throw new Error(`Too many are open (${key} is ${limit})`);
  }
}
