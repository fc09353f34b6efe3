import type { Families } from '../../definition.js';
import { patterns } from './patterns.js';

export const TEXT: Families = { Patterns: patterns };
