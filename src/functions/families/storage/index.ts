import type { Families } from '../../definition.js';

export const STORAGE: Families = {};
