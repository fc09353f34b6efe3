// OAuth2's client credentials grant, for the clients that know no other login. The client's id is a user's name.
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Authenticator, Identity } from '../../session/auth/authenticator.js';
import { AuthenticationError, basicCredentials } from '../../session/auth/credentials.js';
import { SealedLogins } from '../../session/auth/sealed-logins.js';
import { sendJson } from '../replies.js';
import { readBody } from './call.js';

const MAX_FORM_BYTES = 16 * 1024;

export class Tokens {
  private readonly logins: SealedLogins;

  constructor(
    private readonly authenticator: Authenticator,
    maxAgeMs: number,
  ) {
    this.logins = new SealedLogins(maxAgeMs);
  }

  /** Takes a token of ours, and whatever the server's other routes do. */
  identify(request: IncomingMessage): Promise<Identity> {
    const token = /^bearer +(.*)$/i.exec(request.headers.authorization ?? '')?.[1];
    return this.authenticator.identify(request, this.logins.open(token ?? ''));
  }

  /** A token cannot be exchanged for a newer one, so a stolen one expires. */
  async grant(request: IncomingMessage, response: ServerResponse): Promise<void> {
    this.authenticator.checkOrigin(request);
    const form = new URLSearchParams(await readBody(request, 'application/x-www-form-urlencoded', MAX_FORM_BYTES));
    const refuse = (status: number, error: string, text: string) =>
      sendJson(response, status, { error, error_description: text });
    const basic = basicCredentials(request.headers.authorization);
    if (form.get('grant_type') !== 'client_credentials' && !basic)
      return refuse(400, 'unsupported_grant_type', "Use client_credentials, with a user's name and password");
    try {
      const credentials = basic ?? { user: form.get('client_id') ?? '', password: form.get('client_secret') ?? '' };
      await this.authenticator.logIn(credentials.user, credentials.password, request.socket.remoteAddress);
      sendJson(response, 200, {
        access_token: this.logins.issue(credentials),
        token_type: 'bearer',
        issued_token_type: 'urn:ietf:params:oauth:token-type:access_token',
        expires_in: Math.floor(this.logins.maxAgeMs / 1000),
      });
    } catch (error) {
      if (!(error instanceof AuthenticationError)) throw error;
      refuse(401, 'invalid_client', error.message);
    }
  }
}
