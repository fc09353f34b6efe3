import type { Families } from '../../definition.js';
import { arithmetic } from './arithmetic.js';

export const NUMBERS: Families = { Arithmetic: arithmetic };
