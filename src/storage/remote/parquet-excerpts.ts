// Which parts of a Parquet file a scan needs.
import { at } from '../../core/lists.js';
import { ALWAYS, mapTests } from '../../core/filters/predicate.js';
import { mightMatch } from '../../core/filters/pruner.js';
import { sameType, type HiveType } from '../../core/data/types.js';
import { footerBytes, ParquetFooter, type ParquetColumn, type RowGroup } from '../../formats/parquet/footer.js';
import { summaryOf } from '../../formats/parquet/summaries.js';
import type { Excerpt, Lease } from '../../fs/object-cache.js';
import { BLOCK_OFFSET, type Split } from '../../spi/scan.js';
import { ROW_ID, ROW_POSITION, type IdentifiedField } from '../../spi/versioned-files.js';
import { fieldsRead, type ScanNeeds } from './scan-needs.js';

const TAIL_BYTES = 64 << 10;

/** How a reader finds one of the table's columns in a file. */
interface Match {
  readonly name: string;
  readonly type: HiveType;
  /** All that it may read for it. */
  readonly columns: readonly ParquetColumn[];
  /** Whether it is certain to read the one of them. */
  readonly isSure: boolean;
}

const named = (columns: readonly ParquetColumn[], names: readonly string[]) =>
  columns.filter((column) => names.some((name) => name.toLowerCase() === column.name.toLowerCase()));

function matchField(field: IdentifiedField, inFile: readonly ParquetColumn[]): Match {
  const { names = [], ignoresIds = false } = field;
  const hasIds = !ignoresIds && inFile.some(({ id }) => id !== undefined);
  const columns = hasIds ? inFile.filter(({ id }) => id === field.id) : named(inFile, [field.name, ...names]);
  return {
    ...field,
    columns,
    isSure: columns.length === 1 && (hasIds || (names.length === 1 && named(columns, names).length === 1)),
  };
}

function matchesOf(split: Split, needs: ScanNeeds, inFile: readonly ParquetColumn[]): Match[] {
  const { layout } = split;
  if (layout.format !== 'hive') return fieldsRead(split, needs).map((field) => matchField(field, inFile));
  const setting = 'parquet.column.index.access';
  const byPosition =
    (layout.storage.properties.get(setting) ?? needs.settings.lookup(setting))?.toLowerCase() === 'true';
  return layout.columns.flatMap(({ name, type }, i) => {
    if (!needs.columns.includes(name)) return [];
    const columns = byPosition ? inFile.slice(i, i + 1) : named(inFile, [name]);
    return [{ name, type, columns, isSure: columns.length === 1 }];
  });
}

/** Whether rows must keep their numbers in the file. */
function needsPositions({ layout, deletes = [] }: Split, { columns }: ScanNeeds): boolean {
  if (columns.includes(BLOCK_OFFSET) || deletes.some(({ kind }) => kind !== 'equality')) return true;
  const counted = [ROW_POSITION.id, ROW_ID.id];
  return (
    layout.format === 'by-id' && layout.fields.some(({ id, name }) => counted.includes(id) && columns.includes(name))
  );
}

function rowGroupsFor(split: Split, needs: ScanNeeds, all: readonly RowGroup[], matches: readonly Match[]) {
  const sure = new Map(
    matches.filter(({ name, isSure }) => isSure && !split.constants?.has(name)).map((match) => [match.name, match]),
  );
  const predicate = mapTests(needs.predicate, (test) => {
    const match = sure.get(test.column);
    return match && sameType(match.type, test.type) ? test : ALWAYS;
  });
  const mightHoldMatches = (group: RowGroup) =>
    mightMatch(predicate, (name) => {
      const match = sure.get(name);
      return match && summaryOf(group, at(match.columns, 0), match.type);
    });
  const limit = split.deletes?.length ? Infinity : (needs.limit ?? Infinity);
  let rows = 0;
  const groups = all.filter((group) => rows < limit && mightHoldMatches(group) && (rows += group.rows) > 0);
  const last = groups.at(-1);
  return last && needsPositions(split, needs) ? all.slice(0, all.indexOf(last) + 1) : groups;
}

async function footerOf(split: Split, lease: Lease): Promise<Buffer | undefined> {
  const last = (bytes: number) => ({ offset: split.bytes - bytes, bytes });
  const tail = await lease.read(split, last(Math.min(TAIL_BYTES, Math.ceil(split.bytes / 8))));
  const bytes = footerBytes(tail);
  if (bytes === undefined || bytes > split.bytes) return undefined;
  if (bytes <= tail.length) return tail.subarray(-bytes);
  return Buffer.concat([await lease.read(split, { ...last(bytes), bytes: bytes - tail.length }), tail]);
}

export async function parquetExcerpt(split: Split, needs: ScanNeeds, lease: Lease): Promise<Excerpt | 'all' | 'none'> {
  const bytes = await footerOf(split, lease);
  if (!bytes) return 'all';
  const footer = new ParquetFooter(bytes, split.bytes - bytes.length);
  const matches = matchesOf(split, needs, footer.columns);
  const groups = rowGroupsFor(split, needs, footer.rowGroups, matches);
  const columns = [...new Set(matches.flatMap((match) => match.columns))];
  if (groups.length === 0) return 'none';
  const isAll = groups.length === footer.rowGroups.length && columns.length === footer.columns.length;
  return isAll ? 'all' : footer.excerpt(groups, columns);
}
