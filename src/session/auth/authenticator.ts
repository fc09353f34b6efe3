import { createHmac, randomBytes } from 'node:crypto';
import { statSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { authenticationMethods, isAuthenticationOn, isReadOnlyUser } from '../../core/settings/access.js';
import { messageOf } from '../../core/errors.js';
import type { Logger } from '../../core/logger.js';
import type { Settings } from '../../core/settings/settings.js';
import { AuthenticationError, basicCredentials, LOGIN_FAILED, NO_KERBEROS } from './credentials.js';
import type { Credentials, PasswordCheck, TokenCheck } from './credentials.js';
import { passwordFilePath } from './exposure.js';
import { foreignRequestProblem } from './foreign-requests.js';

export interface Identity {
  readonly user: string;
  readonly readOnly: boolean;
}

/** An HTTP request is turned away: answer with this status, these headers and the message. */
export class HttpRefusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly headers: Readonly<Record<string, string>> = {},
  ) {
    super(message);
  }
}

export const ANONYMOUS = 'anonymous';

// HTTP clients send their password with every call, and checking one is slow on purpose.
const REMEMBER_MS = 10_000;

/** Tells who a client is, for every port and transport. */
export class Authenticator {
  private readonly recentLogins = new Map<string, Promise<string>>();
  private readonly salt = randomBytes(32);

  private constructor(
    private readonly settings: Settings,
    private readonly logger: Logger,
    private readonly passwordChecks: readonly PasswordCheck[],
    private readonly tokenCheck: TokenCheck | undefined,
    private readonly passwordFile: string,
  ) {}

  /** Throws a `StartupError` when a method lacks what it needs. */
  static async open(settings: Settings, dataDirectory: string, logger: Logger): Promise<Authenticator> {
    const passwordChecks: PasswordCheck[] = [];
    let tokenCheck: TokenCheck | undefined;
    for (const method of authenticationMethods(settings)) {
      if (method === 'JWT') tokenCheck = (await import('./jwt.js')).jwtCheck(settings);
      else if (method === 'LDAP') passwordChecks.push((await import('./ldap.js')).ldapCheck(settings));
      else passwordChecks.push(await (await import('./password-file.js')).passwordFileCheck(settings, dataDirectory));
    }
    return new Authenticator(settings, logger, passwordChecks, tokenCheck, passwordFilePath(settings, dataDirectory));
  }

  /** While it is off, a client is whoever it says it is. */
  get isOn(): boolean {
    return isAuthenticationOn(this.settings);
  }

  /** Gives the user's name as the server knows it, or throws an `AuthenticationError`. */
  async logIn(user: string, password: string, peer: string | undefined): Promise<string> {
    if (!this.isOn) return user || ANONYMOUS;
    if (this.passwordChecks.length === 0) throw new AuthenticationError('This server takes only a JWT, over HTTP');
    // A change to the password file ends what is remembered.
    const { ino, size, ctimeMs } = statSync(this.passwordFile, { throwIfNoEntry: false }) ?? {};
    const key = createHmac('sha256', this.salt)
      .update(JSON.stringify([user, password, ino, size, ctimeMs]))
      .digest('base64');
    const recent = this.recentLogins.get(key);
    if (recent) return recent;
    const login = this.checkPassword(user, password, peer);
    const forget = () => this.recentLogins.delete(key);
    this.recentLogins.set(key, login);
    login.then(() => setTimeout(forget, REMEMBER_MS).unref(), forget);
    return login;
  }

  /** Throws an `HttpRefusal` for a request from another site's page. */
  checkOrigin({ headers }: IncomingMessage): void {
    const problem = foreignRequestProblem(headers, this.settings);
    if (problem) throw new HttpRefusal(403, problem);
  }

  /**
   * The one door for HTTP: checks Origin and Host, then the credentials. Throws an `HttpRefusal`, 403 or 401.
   * `unsealed` are those of a cookie or a token of this server, in place of the request's own.
   */
  async identify(request: IncomingMessage, unsealed?: Credentials): Promise<Identity> {
    this.checkOrigin(request);
    const { authorization = '' } = request.headers;
    const credentials = unsealed ?? basicCredentials(authorization);
    const peer = request.socket.remoteAddress;
    try {
      const user = await (credentials
        ? this.logIn(credentials.user, credentials.password, peer)
        : this.withoutPassword(authorization, peer));
      return { user, readOnly: isReadOnlyUser(this.settings, user) };
    } catch (error) {
      if (!(error instanceof AuthenticationError)) throw error;
      const challenge = this.passwordChecks.length > 0 ? 'Basic realm="Skep", charset="UTF-8"' : 'Bearer realm="Skep"';
      throw new HttpRefusal(401, `Authentication Error: ${error.message}`, { 'www-authenticate': challenge });
    }
  }

  private async withoutPassword(header: string, peer: string | undefined): Promise<string> {
    const [scheme = '', credentials = ''] = header.split(/ +/);
    switch (scheme.toLowerCase()) {
      case 'negotiate':
        throw new AuthenticationError(NO_KERBEROS);
      case 'bearer':
        if (this.tokenCheck) return this.logged(this.tokenCheck(credentials), { peer });
    }
    if (!this.isOn) return ANONYMOUS;
    throw new AuthenticationError(
      `This server needs ${this.passwordChecks.length > 0 ? 'a user name and password' : 'a JWT'}`,
    );
  }

  private checkPassword(user: string, password: string, peer: string | undefined): Promise<string> {
    const tryEach = async () => {
      let outage: Error | undefined;
      // To LDAP an empty password means an anonymous bind, which succeeds.
      for (const check of user && password ? this.passwordChecks : []) {
        const known = await check(user, password).catch(
          (cause: unknown) => void (outage = new Error(messageOf(cause))),
        );
        if (known !== undefined) return known;
      }
      throw outage ?? new AuthenticationError(LOGIN_FAILED);
    };
    return this.logged(tryEach(), { user: user.slice(0, 200), peer });
  }

  /** A fault of the server's own goes to the log, and is no business of a stranger. */
  private async logged(login: Promise<string>, fields: object): Promise<string> {
    try {
      return await login;
    } catch (error) {
      const isRefusal = error instanceof AuthenticationError;
      this.logger[isRefusal ? 'warn' : 'error'](fields, `Refused a login: ${messageOf(error)}`);
      throw isRefusal
        ? error
        : new AuthenticationError(`${LOGIN_FAILED}: it could not be checked; see the server's log`);
    }
  }
}
