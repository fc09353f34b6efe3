import { unsupported, type Position } from '../errors.js';
import { childTypes, type HiveType } from './types.js';

/** The most that Hive's text files can hold. The time to plan a statement grows with the square of the depth. */
export const MAX_TYPE_DEPTH = 153;

/** The most levels on a way down the type, where `weightOf` says how many each complex type counts as. */
export function depthOf(type: HiveType, weightOf: (complex: HiveType) => number = () => 1): number {
  const depths = childTypes(type).map((child) => depthOf(child, weightOf));
  return depths.length === 0 ? 0 : weightOf(type) + depths.reduce((a, b) => Math.max(a, b));
}

export function checkTypeDepth(type: HiveType, position?: Position): HiveType {
  if (depthOf(type) <= MAX_TYPE_DEPTH) return type;
  throw unsupported(`A type that nests over ${MAX_TYPE_DEPTH} levels deep`, undefined, position);
}
