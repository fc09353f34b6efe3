import type { Families } from '../../definition.js';
import { checks } from './checks.js';
import { transforms } from './transforms.js';

export const STORAGE: Families = { 'Iceberg transforms': [...transforms, ...checks] };
