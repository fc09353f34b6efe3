// REST clients see properties as statements show them, with their secrets masked, and may send them back so.
import { REDACTED, redactValue, secretsAmong } from '../../../core/settings/redaction.js';
import { isColumnKey } from '../column-properties.js';
import { badRequest } from './errors.js';

type Properties = Readonly<Record<string, string>>;

/** Writers must see that a column named `password` is to have no metrics. */
const masked = (key: string, value: string) => (isColumnKey(key) ? value : redactValue(key, value));

export const withSecretsMasked = (properties: Properties): Properties =>
  Object.fromEntries(Object.entries(properties).map(([key, value]) => [key, masked(key, value)]));

/** A value that comes back as it was shown stands for the stored one. Any other with a mask would lose its secret. */
export function withSecretsRestored(given: Properties, stored: Properties = {}): Properties {
  const restored = Object.entries(given).map(([key, value]) => {
    const old = Object.hasOwn(stored, key) ? stored[key] : undefined;
    if (old !== undefined && value === masked(key, old)) return [key, old] as const;
    if (!secretsAmong([[key, value]]).includes(REDACTED)) return [key, value] as const;
    throw badRequest(
      `The property ${key} has a mask in the place of its secret. Give the secret, or leave the property out.`,
    );
  });
  return Object.fromEntries(restored);
}
