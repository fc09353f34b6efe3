import os from 'node:os';

const MEBIBYTE = 2 ** 20;
// The engine's limit does not cover JavaScript's heap, the worker threads or results on their way out.
const KEPT_FOR_THE_SERVER = 512 * MEBIBYTE;

/** The container's, or the machine's where that is less. */
export const totalMemory = (): number => Math.min(os.totalmem(), process.constrainedMemory() || Infinity);

/** The engine's share of all memory. */
export function defaultMemoryLimit(): string {
  const total = totalMemory();
  const share = Math.max(total / 4, Math.min(0.8 * total, total - KEPT_FOR_THE_SERVER));
  return `${Math.floor(share / MEBIBYTE)}MiB`;
}

// Each thread of a sort or a join keeps blocks that cannot spill.
const BYTES_PER_THREAD = 128 * MEBIBYTE;

/** Of a limit such as `4GB`. */
export function bytesOf(limit: string): number {
  const [, amount = '', unit = '', binary] = /^([\d.]+) ?([KMGT])(i)?B$/i.exec(limit) ?? [];
  return Number(amount) * (binary ? 1024 : 1000) ** ('KMGT'.indexOf(unit.toUpperCase()) + 1);
}

/** How many threads the engine can spill with. */
export const mostThreadsUnder = (limit: string): number => Math.max(Math.floor(bytesOf(limit) / BYTES_PER_THREAD), 1);
