import type { Families } from '../../definition.js';

export const TIME: Families = {};
