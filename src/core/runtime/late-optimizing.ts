// V8 optimizes a function once it has run for a while, on threads that take cores from the queries. A statement passes
// through thousands of small functions that gain next to nothing from it, and over a server's first thousand statements
// optimizing them took more time than running them. A loop over rows uses up even the larger budget in milliseconds.
import { setFlagsFromString } from 'node:v8';

/** In bytes of executed bytecode. V8's own is 67,584. */
const INTERRUPT_BUDGET = 500_000;

/** Call once the server has started: under a changed flag, V8 rejects the code that Node and the build have cached. */
export function optimizeOnlyHotCode(): void {
  // That of Node 20. Later versions lack the flag.
  if (process.versions.v8.startsWith('11.3.')) setFlagsFromString(`--interrupt-budget=${INTERRUPT_BUDGET}`);
}
