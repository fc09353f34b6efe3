import type { Families } from '../../definition.js';
import { aggregates } from './basic.js';
import { collectors } from './collect.js';
import { navigation } from './navigation.js';
import { rankings } from './ranking.js';

export const AGGREGATES: Families = {
  Aggregates: [...aggregates, ...collectors],
  'Window functions': [...rankings, ...navigation],
};
