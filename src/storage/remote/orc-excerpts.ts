// Which parts of an ORC file a scan needs.
import { ALWAYS, mapTests } from '../../core/filters/predicate.js';
import { sameType, type Field } from '../../core/data/types.js';
import { checkedExcerpt } from '../../formats/files.js';
import type { ColumnMatching } from '../../formats/orc/options.js';
import type { Excerpt, Lease } from '../../fs/object-cache.js';
import type { Split } from '../../spi/scan.js';
import { neededRanges } from './orc-ranges.js';
import { fieldsRead, type ScanNeeds } from './scan-needs.js';

function readingOf(split: Split, needs: ScanNeeds): { columns: readonly Field[]; matching: ColumnMatching } {
  const { layout } = split;
  if (layout.format !== 'hive') {
    const fields = fieldsRead(split, needs);
    return { columns: fields, matching: { by: 'id', fields } };
  }
  const key = 'orc.force.positional.evolution';
  const byPosition = (layout.storage.properties.get(key) ?? needs.settings.text(key)).toLowerCase() === 'true';
  return {
    columns: layout.columns.filter(({ name }) => needs.columns.includes(name)),
    matching: { by: byPosition ? 'position' : 'name', columns: layout.columns.map(({ name }) => name) },
  };
}

export async function orcExcerpt(split: Split, needs: ScanNeeds, lease: Lease): Promise<Excerpt> {
  const { columns, matching } = readingOf(split, needs);
  const isStored = (name: string) => needs.columns.includes(name) && !split.constants?.has(name);
  const predicate = mapTests(needs.predicate, (test) =>
    columns.some(({ name, type }) => name === test.column && isStored(name) && sameType(type, test.type))
      ? test
      : ALWAYS,
  );
  const ranges = await neededRanges(
    split.bytes,
    (range) => lease.read(split, range),
    { columns, predicate, range: { start: 0, end: split.bytes } },
    { matching, timeZone: 'UTC', isProlepticByDefault: true },
  );
  return checkedExcerpt(ranges);
}
