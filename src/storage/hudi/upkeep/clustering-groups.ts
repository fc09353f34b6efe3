// Which files a clustering rewrites, as Hudi's size-based strategy chooses them.
import { invalid } from '../../../core/errors.js';
import { groupBy, sumOf } from '../../../core/lists.js';
import { runForAtMost } from '../../../core/runtime/time-limit.js';
import { compareText } from '../../../core/data/values.js';
import type { Options } from '../options.js';
import type { Slice } from '../scan/snapshot.js';

const HOURS_PER_DAY = 24;

const MATCHING_LIMIT_MS = 1000;

/** The pattern is a user's, and may backtrack without end. */
function matchingPartitions(all: readonly string[], pattern: RegExp | undefined): readonly string[] {
  if (!pattern) return all;
  const matched = runForAtMost(MATCHING_LIMIT_MS, () => all.filter((path) => pattern.test(path)));
  if (!matched) throw invalid('The pattern for the partitions to cluster takes too long to match');
  return matched.result;
}

function selectedPartitions(all: readonly string[], options: Options): string[] {
  const listed = options
    .text('selectedPartitions')
    ?.split(',')
    .map((path) => path.trim());
  if (listed?.some(Boolean)) return all.filter((path) => listed.includes(path));
  const matching = matchingPartitions(all, options.partitionPattern).toSorted(compareText);
  switch (options.choice('partitionMode')) {
    case 'none':
      return matching;
    case 'recent_days':
      return matching
        .reverse()
        .slice(options.number('skippedPartitions'))
        .slice(0, options.number('recentPartitions') || undefined);
    case 'selected_partitions': {
      const [first = '', last] = [options.text('firstPartition'), options.text('lastPartition')];
      return matching.filter((path) => compareText(path, first) >= 0 && compareText(path, last ?? path) <= 0);
    }
    case 'day_rolling':
      return matching.filter((_, i) => i % HOURS_PER_DAY === new Date().getHours());
  }
}

/** The largest files first, up to the cap on a group's bytes. */
function pack(slices: readonly Slice[], cap: number): Slice[][] {
  const groups: Slice[][] = [];
  let room = 0;
  for (const slice of slices.toSorted((a, b) => b.bytes - a.bytes)) {
    if (groups.length === 0 || slice.bytes > room) {
      groups.push([]);
      room = cap;
    }
    groups.at(-1)?.push(slice);
    room -= slice.bytes;
  }
  return groups;
}

/** Each group lies in one partition, and is sorted on its own. `isWanted` has the last word on one. */
export function clusteringGroups(
  slices: readonly Slice[],
  options: Options,
  isWanted: (group: readonly Slice[]) => boolean,
): Slice[][] {
  const partitions = groupBy(slices, ({ partition }) => partition);
  const limit = options.number('candidateBytes');
  return selectedPartitions([...partitions.keys()], options)
    .flatMap((path) =>
      pack(partitions.get(path)?.filter(({ bytes }) => bytes < limit) ?? [], options.number('groupBytes')),
    )
    .filter((group) => (group.length > 1 || options.flag('clustersLoneFiles')) && isWanted(group))
    .slice(0, options.number('maxGroups'));
}

export const bytesOf = (slices: readonly Slice[]): number => sumOf(slices, ({ bytes }) => bytes);
