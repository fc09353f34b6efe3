import type { FunctionDefinition } from './definition.js';
import { builtInFunction, builtInNames } from './registry.js';

export interface ResolvedFunction {
  readonly definition: FunctionDefinition;
  readonly scope: 'session' | 'built-in';
}

/** The functions that one session can call. Its own hide the built-in ones. */
export class FunctionCatalog {
  private readonly own = new Map<string, FunctionDefinition>();

  resolve(name: string): ResolvedFunction | undefined {
    const [own, builtIn] = [this.own.get(name), builtInFunction(name)];
    return own ? { definition: own, scope: 'session' } : builtIn && { definition: builtIn, scope: 'built-in' };
  }

  names(): string[] {
    return [...new Set([...builtInNames(), ...this.own.keys()])].sort();
  }

  define(name: string, definition: FunctionDefinition): void {
    this.own.set(name, definition);
  }

  drop(name: string): void {
    this.own.delete(name);
  }
}
