import type { Families } from '../../definition.js';
import { aggregates } from './basic.js';

export const AGGREGATES: Families = { Aggregates: aggregates };
