// The contract of an authentication method.

export const LOGIN_FAILED = 'Error validating the login';
export const NO_KERBEROS = 'Kerberos is not supported; connect with a password or a JWT';

export interface Credentials {
  readonly user: string;
  readonly password: string;
}

/** Those in an HTTP `Authorization` header, if its scheme is Basic. */
export function basicCredentials(header = ''): Credentials | undefined {
  const [scheme = '', encoded = ''] = header.split(/ +/);
  if (scheme.toLowerCase() !== 'basic') return undefined;
  const [user = '', ...password] = Buffer.from(encoded, 'base64').toString().split(':');
  return { user, password: password.join(':') };
}

/** The client is not let in. It may be told the message. */
export class AuthenticationError extends Error {}

/** Gives the user's name as the server knows it, or undefined for a wrong name or password. Throws when it cannot tell. */
export type PasswordCheck = (user: string, password: string) => Promise<string | undefined>;

/** Gives the user that a bearer token names, or throws an `AuthenticationError`. */
export type TokenCheck = (token: string) => Promise<string>;
