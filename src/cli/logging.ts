import { fstatSync, writeSync } from 'node:fs';
import { pino, type Logger as Pino } from 'pino';
import type { Logger } from '../core/logger.js';
import { redactText } from '../core/settings/redaction.js';

/** pino's own destination would end the process when the disk is full. */
function writeToLogFile(line: string): void {
  try {
    writeSync(process.stdout.fd, line);
  } catch {
    // The line is lost, and there is nowhere to say so.
  }
}

/** Readable on a terminal, and a JSON object per line anywhere else. */
export async function createLogger(level: string): Promise<Pino> {
  const options = { level: level.toLowerCase(), base: undefined };
  if (fstatSync(process.stdout.fd).isFile()) return pino<never>(options, { write: writeToLogFile });
  if (!process.stdout.isTTY) return pino<never>(options);
  const { default: pretty } = await import('pino-pretty');
  return pino<never>(options, pretty({ singleLine: true, sync: true }));
}

/** `logger`, with no secret in a message, a field or an error. `known` are those of the server's settings. */
export function redacting(logger: Pino, known: readonly string[]): Logger {
  const clean = (value: unknown): unknown => {
    if (typeof value === 'string') return redactText(value, known);
    // Not its other properties: a client library's error may hold the whole request.
    if (!(value instanceof Error)) return value;
    const cause = value.cause instanceof Error ? clean(value.cause) : undefined;
    return { message: clean(value.message), stack: clean(value.stack), cause };
  };
  const at = (level: keyof Logger) => (fields: object, message: string) => {
    if (!logger.isLevelEnabled(level)) return;
    const cleaned = Object.entries(fields).map(([name, value]) => [name, clean(value)] as const);
    logger[level](Object.fromEntries(cleaned), redactText(message, known));
  };
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}
