import { createRequire } from 'node:module';

/** Loads a package on first use. A host function cannot wait, so `await import` would not do. */
export function lazyModule<Module>(name: string): () => Module {
  let loaded: Module | undefined;
  return () => (loaded ??= createRequire(`${import.meta.dirname}/`)(name) as Module);
}
