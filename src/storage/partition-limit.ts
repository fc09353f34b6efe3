import { executionError } from '../core/errors.js';
import type { Settings } from '../core/settings/settings.js';
import type { PartitionLimit } from '../spi/write.js';

/** Hive has a limit only for native tables, so the other formats have a higher one of their own. */
type LimitSetting = 'hive.exec.max.dynamic.partitions' | 'skep.write.max.partitions';

export function partitionLimit(setting: LimitSetting, settings: Settings, keys: number): PartitionLimit {
  const max = settings.number(setting);
  const check = (count: number) => {
    if (keys === 0 || count <= max) return;
    throw executionError(
      `Number of dynamic partitions created is at least ${count}, which is more than ${max}. To solve this try to set ${setting} to at least ${count}.`,
    );
  };
  return { keys, surelyTooMany: 2 * max + 2, check };
}
