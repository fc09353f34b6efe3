import type { Families } from '../../definition.js';
import { intervals } from './intervals.js';

export const TIME: Families = { 'Dates and times': [...intervals] };
