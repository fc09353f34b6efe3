import type { Families } from '../../definition.js';
import { access } from './access.js';
import { constructors } from './constructors.js';
import { generators } from './generators.js';

export const COLLECTIONS: Families = {
  'Arrays, maps and structs': [...constructors, ...access],
  'Table functions': generators,
};
