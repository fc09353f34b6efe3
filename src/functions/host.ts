import { sql, Sql } from './sql.js';

interface HostValues {
  text: string;
  integer: number;
  bigint: bigint;
  double: number;
  boolean: boolean;
  binary: Uint8Array;
}

export type HostType = keyof HostValues;
export type HostValue = HostValues[HostType];

export interface HostFunction {
  readonly name: string;
  readonly takes: readonly HostType[];
  readonly returns: HostType;
  /** Not called when an argument is NULL; the result is NULL then. Throwing fails the statement. */
  run(...args: HostValue[]): HostValue | null;
}

/**
 * A JavaScript function that the engine calls for each row, and the way to call it from SQL. It runs on the main
 * thread, so it is the last resort, and its time per row must be bounded.
 */
export function hostFunction<const Takes extends readonly HostType[], Returns extends HostType>(definition: {
  readonly name: string;
  readonly takes: Takes;
  readonly returns: Returns;
  readonly run: (...args: { -readonly [I in keyof Takes]: HostValues[Takes[I]] }) => HostValues[Returns] | null;
}): (...args: { readonly [I in keyof Takes]: Sql }) => Sql {
  const host = { ...definition, name: `skep_${definition.name}` } as unknown as HostFunction;
  // Impure, so that an enclosing `try` cannot swallow its errors.
  const callee = new Sql(host.name, { impure: true, hosts: [host] });
  return (...args) => sql`${callee}(${args})`;
}
