import { containsType, isInterval, isPrimitive, type HiveType } from '../../core/data/types.js';

/** The types that a client wants in Arrow's own layouts; it gets the others as Hive's text. */
export interface ArrowOptions {
  readonly timestampAsArrow?: boolean;
  readonly decimalAsArrow?: boolean;
  readonly complexTypesAsArrow?: boolean;
}

/** A complex type whose text is neither JSON nor sure to read back, since some value in it has no quotes to end it. */
export const isOpaque = (type: HiveType): boolean =>
  !isPrimitive(type) && containsType(type, (part) => ['binary', 'uniontype'].includes(part.kind) || isInterval(part));

/** Whether a type that batches hold as text goes out in Arrow's own layout. */
export function isNative(type: HiveType, options: ArrowOptions): boolean {
  if (type.kind === 'timestamp') return options.timestampAsArrow === true;
  if (type.kind === 'decimal') return options.decimalAsArrow === true;
  if (isPrimitive(type)) return type.kind === 'date';
  return options.complexTypesAsArrow === true && !isOpaque(type);
}
