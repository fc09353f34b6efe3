import type { AggregateFunction, Families } from '../../definition.js';
import { inSeconds } from './arguments.js';
import { aggregates } from './basic.js';
import { collectors } from './collect.js';
import { histogramNumeric } from './histograms.js';
import { navigation } from './navigation.js';
import { ngrams } from './ngrams.js';
import { percentiles } from './percentiles.js';
import { rankings } from './ranking.js';
import { statistics } from './statistics.js';

const withOrderedForms = (functions: readonly AggregateFunction[]) =>
  functions.flatMap((each) => (each.withinGroup ? [each, each.withinGroup] : [each]));

export const AGGREGATES: Families = {
  Aggregates: [...aggregates, ...collectors],
  'Statistical aggregates': [
    ...[...statistics, ...withOrderedForms(percentiles), histogramNumeric].map(inSeconds),
    ...ngrams,
  ],
  'Window functions': [...withOrderedForms(rankings), ...navigation],
};
