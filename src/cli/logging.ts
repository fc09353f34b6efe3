import { pino } from 'pino';
import type { Logger } from '../core/logger.js';

/** Readable on a terminal, and a JSON object per line anywhere else. */
export async function createLogger(level: string): Promise<Logger> {
  const options = { level: level.toLowerCase(), base: undefined };
  if (!process.stdout.isTTY) return pino<never>(options);
  const { default: pretty } = await import('pino-pretty');
  return pino<never>(options, pretty({ singleLine: true, sync: true }));
}
