import type { Families } from '../../definition.js';

export const COLLECTIONS: Families = {};
