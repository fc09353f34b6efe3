import type { Families } from '../../definition.js';
import { access } from './access.js';
import { arrays } from './arrays.js';
import { constructors } from './constructors.js';
import { generators } from './generators.js';
import { sorting } from './sorting.js';
import { unions } from './unions.js';

export const COLLECTIONS: Families = {
  'Arrays, maps and structs': [...constructors, ...access, ...arrays, ...sorting, ...unions],
  'Table functions': generators,
};
