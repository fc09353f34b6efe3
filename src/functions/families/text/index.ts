import type { Families } from '../../definition.js';
import { hashes } from './hashes.js';
import { joining } from './joining.js';
import { letterCase } from './letter-case.js';
import { measuring } from './measuring.js';
import { patterns } from './patterns.js';
import { slicing } from './slicing.js';

export const TEXT: Families = {
  Strings: [...joining, ...slicing, ...letterCase, ...measuring],
  Patterns: patterns,
  Hashes: hashes,
};
