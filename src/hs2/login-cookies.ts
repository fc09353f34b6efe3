import type { IncomingMessage } from 'node:http';
import type { Credentials } from '../session/auth/credentials.js';
import { SealedLogins } from '../session/auth/sealed-logins.js';

const COOKIE = /(?:^|;\s*)hive\.server2\.auth="?([\w-]+)/;

/** Cookies that stand in for a login. */
export class LoginCookies {
  private readonly logins: SealedLogins;

  constructor(maxAgeMs: number) {
    this.logins = new SealedLogins(maxAgeMs);
  }

  /** The value of Set-Cookie. */
  issue(credentials: Credentials, { socket }: IncomingMessage): string {
    const maxAge = Math.ceil(this.logins.maxAgeMs / 1000);
    const attributes = `Max-Age=${maxAge}; HttpOnly${'encrypted' in socket ? '; Secure' : ''}`;
    return `hive.server2.auth=${this.logins.issue(credentials)}; ${attributes}`;
  }

  credentialsOf({ headers }: IncomingMessage): Credentials | undefined {
    return this.logins.open(COOKIE.exec(headers.cookie ?? '')?.[1] ?? '');
  }
}
