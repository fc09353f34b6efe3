import * as types from '../../../core/data/types.js';
import type { HiveType } from '../../../core/data/types.js';
import { castTo } from '../../parameters.js';

const EXPECTED = 'a date, a timestamp or a string';
const isTimeOrText = (type: HiveType) => types.isTemporal(type) || types.isText(type);

export const asDate = castTo(types.DATE, EXPECTED, isTimeOrText);
export const asTimestamp = castTo(types.TIMESTAMP_MICROS, EXPECTED, isTimeOrText);
