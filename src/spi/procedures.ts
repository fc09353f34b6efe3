// What CALL runs. A handler declares the procedures of its tables.
import type { Predicate } from '../core/filters/predicate.js';
import type { Field } from '../core/data/types.js';
import type { Value } from '../core/data/values.js';
import type { Table } from './catalog.js';
import type { PlanRunner } from './row-changes.js';

/**
 * The driver finds the table by a `table` parameter, its name, or by a `location`. A `condition` is given as text, in
 * HiveQL, about the table's columns.
 */
export type ParameterKind = 'table' | 'location' | 'condition' | 'string' | 'int' | 'boolean';

/** By name. An argument that is left out or NULL is absent. */
export interface Arguments {
  text(name: string): string | undefined;
  number(name: string): number | undefined;
  flag(name: string): boolean;
  /** Exactly the condition that was given. */
  condition(name: string): Predicate | undefined;
}

export interface Procedure {
  readonly name: string;
  /** In the order of arguments that are given without names. */
  readonly parameters: Readonly<Record<string, ParameterKind>>;
  readonly columns: readonly Field[];
  run(table: Table, args: Arguments, runner: PlanRunner): Promise<(readonly Value[])[]>;
}
