// What calls to all other catalogs share: their keys, time-outs and retries, and the care for a lost answer.
import { setTimeout as sleep } from 'node:timers/promises';
import { executionError, invalid, messageOf, systemCodeOf, type HiveError } from '../../../core/errors.js';
import { isSecretKey, redactText } from '../../../core/settings/redaction.js';
import type { Settings } from '../../../core/settings/settings.js';
import type { Properties } from '../../../spi/catalog.js';
import type { StorageContext } from '../../context.js';
import { CATALOG } from '../entry.js';
import { UnknownOutcome } from './pointer.js';

const FIRST_WAIT_MILLIS = 100;
const MAX_WAIT_MILLIS = 3000;
const NEVER_CONNECTED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];

/** A table in a registered catalog. */
export interface ForeignTable {
  readonly namespace: readonly string[];
  readonly name: string;
  readonly owner: string;
  readonly remote: Remote;
  readonly context: StorageContext;
}

/** A call failed in a way that may pass. */
export class NoAnswer extends Error {
  constructor(
    message: string,
    readonly mayHaveActed = true,
  ) {
    super(message);
  }
}

/** For a failure of the network. */
export function noAnswer(error: unknown): NoAnswer {
  const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  const code = String(systemCodeOf(cause));
  return new NoAnswer(messageOf(cause) || code, !NEVER_CONNECTED.includes(code));
}

export const isCatalogSecret = (key: string): boolean => isSecretKey(key) || key.startsWith('header.');

export const pause = (attempt: number): Promise<void> =>
  sleep(Math.min(FIRST_WAIT_MILLIS * 2 ** attempt, MAX_WAIT_MILLIS) * (0.5 + Math.random() / 2));

export class Remote {
  constructor(
    readonly name: string,
    /** Without `iceberg.catalog.<name>.` in front. */
    readonly keys: Properties,
    readonly settings: Settings,
  ) {}

  get timeoutMillis(): number {
    return this.settings.number('skep.catalog.timeout.ms');
  }

  required(key: string): string {
    const value = this.keys.get(key);
    if (value) return value;
    throw invalid(`The Iceberg catalog '${this.name}' needs the setting ${CATALOG}.${this.name}.${key}`);
  }

  /** A server may repeat in its message what it was sent, or the part of it after a client's id or a scheme. */
  failure(what: string): HiveError {
    const secrets = [...this.keys].flatMap(([key, value]) =>
      isCatalogSecret(key) ? [value, value.replace(/^.*?[: ]/, '')] : [],
    );
    return executionError(`The Iceberg catalog '${this.name}' ${redactText(what, secrets)}`);
  }

  /** For a call that can be repeated without harm. */
  async read<T>(call: () => Promise<T>): Promise<T> {
    for (let attempt = 0; ; attempt++) {
      try {
        return await call();
      } catch (error) {
        if (!(error instanceof NoAnswer)) throw error;
        if (attempt >= this.settings.number('skep.catalog.retries'))
          throw this.failure(`does not answer: ${error.message}`);
      }
      await pause(attempt);
    }
  }

  /**
   * For a conditional change, which gives undefined when its condition fails. After a lost answer the change is looked
   * for and then sent again: its condition lets it land only once, and once that fails, the first one never will.
   */
  async change<T>(send: () => Promise<T | undefined>, find: () => Promise<T | undefined>): Promise<T | undefined> {
    let doubt: NoAnswer | undefined;
    try {
      return await this.read(async () => {
        try {
          const done = (doubt && (await find())) ?? (await send());
          // Even a first refusal may answer a repeat of the request, made by a gateway or inside the catalog.
          return done ?? (await (doubt ? find() : find().catch(() => undefined)));
        } catch (error) {
          if (error instanceof NoAnswer && error.mayHaveActed) doubt ??= error;
          throw error;
        }
      });
    } catch (error) {
      if (!doubt) throw error;
      const found = await find().catch(() => undefined);
      if (found !== undefined) return found;
      const advice = 'Its files are kept. Look at the table before you run the statement again.';
      const { message, sqlState, code } = this.failure(
        `did not say whether the commit landed (${doubt.message}). ${advice}`,
      );
      throw new UnknownOutcome(message, sqlState, code, { cause: error });
    }
  }
}
