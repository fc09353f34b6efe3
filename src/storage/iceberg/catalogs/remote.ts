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
/** Any other status, such as 408 or nginx's 499, may come from a gateway while the catalog is still at work. */
const REFUSALS = [301, 302, 307, 308, 400, 401, 403, 404, 405, 406, 409, 410, 413, 414, 415, 419, 422, 431];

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
    /** What became of the request. If that is unknown, the catalog may have acted on it, or may yet. */
    readonly fate: 'unsent' | 'refused' | 'unknown' = 'unknown',
  ) {
    super(message);
  }
}

export const isRefusal = (status: number): boolean => REFUSALS.includes(status);

/** For a failure of the network. */
export function noAnswer(error: unknown): NoAnswer {
  const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  const code = String(systemCodeOf(cause));
  return new NoAnswer(messageOf(cause) || code, NEVER_CONNECTED.includes(code) ? 'unsent' : 'unknown');
}

export const isCatalogSecret = (key: string): boolean => isSecretKey(key) || key.startsWith('header.');

export const pause = (attempt: number): Promise<void> =>
  sleep(Math.min(FIRST_WAIT_MILLIS * 2 ** attempt, MAX_WAIT_MILLIS) * (0.5 + Math.random() / 2));

/** A change that a catalog makes at most once, however often it is sent. */
export interface Change<T> {
  readonly what: 'commit' | 'creation' | 'drop';
  /** One attempt, which calls `sending` just before its request leaves. Undefined when the change's condition fails. */
  readonly send: (sending: () => void) => Promise<T | undefined>;
  /** Undefined only when it is certain that the change has not landed so far. */
  readonly find: () => Promise<T | undefined>;
}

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
  redacted(text: string): string {
    const secrets = [...this.keys].flatMap(([key, value]) =>
      isCatalogSecret(key) ? [value, value.replace(/^.*?[: ]/, '')] : [],
    );
    return redactText(text, secrets);
  }

  failure(what: string): HiveError {
    return executionError(`The Iceberg catalog '${this.name}' ${this.redacted(what)}`);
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
   * After a lost answer the change is looked for and then sent again: its condition lets it land only once, and once
   * that fails, the first request never will. It gives undefined, or throws anything but `UnknownOutcome`, only if
   * nothing was sent, or the catalog has both refused the change and shown the table without it.
   */
  async change<T>({ what, send, find }: Change<T>): Promise<T | undefined> {
    let sent = 0;
    let pending: NoAnswer | undefined;
    const attempt = async () => {
      const [found, sentBefore] = [pending && (await find()), sent];
      try {
        return found ?? (await send(() => sent++));
      } catch (error) {
        if (error instanceof NoAnswer && error.fate === 'unsent') sent = sentBefore;
        if (error instanceof NoAnswer && error.fate === 'unknown' && sent > sentBefore) pending ??= error;
        throw error;
      }
    };
    const unknown = (cause: unknown) => {
      const advice = 'Its files are kept. Look at the table before you run the statement again.';
      const reason = messageOf(pending ?? cause)
        .replace(/^Error while .*?return code \d+\. /, '')
        .replace(/^The Iceberg catalog '.*?'/, 'it');
      const { message, sqlState, code } = this.failure(`did not say whether the ${what} landed (${reason}). ${advice}`);
      return new UnknownOutcome(message, sqlState, code, { cause });
    };
    // Even a first refusal may answer a repeat of the request, made by a gateway or inside the catalog.
    const check = async () =>
      sent > 0 ? this.read(find).catch((error: unknown) => Promise.reject(unknown(error))) : undefined;
    return this.read(attempt).then(
      (done) => done ?? check(),
      async (error: unknown) => {
        const found = await check();
        if (found !== undefined) return found;
        throw pending ? unknown(error) : error;
      },
    );
  }
}
