import type { Families } from '../../definition.js';
import { dates } from './dates.js';
import { formatting } from './formatting.js';
import { instants } from './instants.js';
import { intervals } from './intervals.js';
import { parts } from './parts.js';
import { castsWithFormat } from './sql-patterns/cast-format.js';

export const TIME: Families = {
  'Dates and times': [...instants, ...parts, ...dates, ...formatting, ...intervals, ...castsWithFormat],
};
