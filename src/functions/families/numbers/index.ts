import type { Families } from '../../definition.js';
import { arithmetic } from './arithmetic.js';
import { bits } from './bits.js';
import { math } from './math.js';
import { rand } from './random.js';
import { rounding } from './rounding.js';
import { widthBucket } from './width-bucket.js';

export const NUMBERS: Families = {
  Arithmetic: arithmetic,
  Mathematics: [...rounding, ...math, ...bits, rand, widthBucket],
};
