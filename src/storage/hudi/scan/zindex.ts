// `.hoodie/.zindex/<instant>/`: the bounds of each base file's columns. A base file never changes, so no row is stale.
import path from 'node:path';
import { at } from '../../../core/lists.js';
import type { ColumnSummary } from '../../../core/filters/pruner.js';
import { LruCache } from '../../../core/runtime/lru-cache.js';
import { BIGINT, isFloating, isPrimitive, sameType, STRING, type Field } from '../../../core/data/types.js';
import type { Value } from '../../../core/data/values.js';
import { joinPath } from '../../../fs/location.js';
import type { OpenOptions, TableHandle } from '../../../spi/storage-handler.js';
import type { WrittenFile } from '../../../spi/write.js';
import { columnCounter, scanSplits } from '../../plans.js';
import { columnsOf } from '../format/schema.js';
import { META_DIRECTORY, nameList } from '../format/table-config.js';
import type { HudiTable } from '../table.js';
import { layoutByName } from './layouts.js';
import type { Slice } from './snapshot.js';

export const ZINDEX = `${META_DIRECTORY}/.zindex`;
const MAX_REMEMBERED_TABLES = 100;

/** NULL stands for unknown. As in Spark, NaN is the largest number, so a maximum also says whether there is one. */
type Bounds = readonly [min: Value, max: Value, nulls: Value];
const UNKNOWN: Bounds = [null, null, null];

export type FileBounds = ReadonlyMap<string, Bounds>;

/** By the table's id. */
const remembered = new LruCache<{ readonly version: string; readonly index: ZIndex }>(MAX_REMEMBERED_TABLES);

const hasBounds = ({ type }: Field) => isPrimitive(type) && type.kind !== 'binary';

/** The first columns, and those that rows are sorted and found by. */
export function indexedColumns(table: HudiTable, others: readonly string[] = []): Field[] {
  const { options, config, columns } = table;
  const wanted = [...nameList(options.text('sortColumns')), ...config.keyFields, ...others];
  const limit = options.number('indexedColumns');
  return columns.filter(hasBounds).filter(({ name }, i) => i < limit || wanted.includes(name));
}

/** `rename` gives the name that a column has in the index. */
export const indexFields = (columns: readonly Field[], rename = (name: string) => name.toLowerCase()): Field[] =>
  [
    { name: 'file', type: STRING },
    ...columns.flatMap(({ name, type }) => [
      { name: `${name}_minValue`, type },
      { name: `${name}_maxValue`, type },
      { name: `${name}_num_nulls`, type: BIGINT },
    ]),
  ].map(({ name, type }) => ({ name: rename(name), type }));

export function boundsOf({ statistics }: WrittenFile, columns: readonly Field[]): FileBounds {
  return new Map(
    columns.map(({ name, type }): [string, Bounds] => {
      const found = statistics.find((each) => each.path.length === 1 && each.path[0]?.toLowerCase() === name);
      const { lower = null, upper = null, nulls, nans } = found ?? {};
      const max = found && isFloating(type) && nans !== 0 ? NaN : upper;
      return [name, [lower, max, nulls === undefined ? null : BigInt(nulls)]];
    }),
  );
}

export class ZIndex {
  static readonly EMPTY = new ZIndex(new Map());

  /** By the base file's name. */
  constructor(readonly files: ReadonlyMap<string, FileBounds>) {}

  summaryOf(slice: Slice, column: Field): ColumnSummary | undefined {
    const [min, max, nulls] = this.files.get(path.basename(slice.path))?.get(column.name) ?? UNKNOWN;
    return {
      lower: min ?? undefined,
      upper: max ?? undefined,
      hasNulls: nulls === null ? undefined : Number(nulls) > 0,
      hasNaNs: max === null ? undefined : Number.isNaN(max),
      onlyNulls: nulls !== null && Number(nulls) === slice.rows,
    };
  }

  /** The columns that some file has facts about. */
  get columnNames(): string[] {
    const names = [...this.files.values()].flatMap((bounds) => [...bounds].filter(([, each]) => each[2] !== null));
    return [...new Set(names.map(([name]) => name))];
  }

  /** In the order of `indexFields`. */
  rows(columns: readonly Field[]): Value[][] {
    return [...this.files].map(([file, bounds]) => [
      file,
      ...columns.flatMap(({ name }) => bounds.get(name) ?? UNKNOWN),
    ]);
  }
}

export function rememberIndex({ entry }: HudiTable, file: string, index: ZIndex): void {
  remembered.set(entry.id, { version: file, index });
}

type ReadRows = NonNullable<OpenOptions['readRows']>;

async function readIndexFile(
  file: string,
  columns: readonly Field[],
  table: HudiTable,
  owner: TableHandle,
  readRows: ReadRows,
) {
  const fields = indexFields(columns);
  const rows = await table.files.withLocalFile(file, (local) => {
    const split = { path: local, location: file, bytes: 0, layout: layoutByName(fields) };
    return readRows(scanSplits(owner, [split], fields, { newColumn: columnCounter() }).plan);
  });
  return rows.map((row): [string, FileBounds] => {
    const boundsAt = (i: number): Bounds => [at(row, 3 * i + 1), at(row, 3 * i + 2), at(row, 3 * i + 3)];
    return [String(row[0]), new Map(columns.map(({ name }, i) => [name, boundsAt(i)]))];
  });
}

/** The latest index of a completed commit, without the columns whose types have changed since. */
export async function readIndex(table: HudiTable, owner: TableHandle, readRows: ReadRows): Promise<ZIndex> {
  const { files, root, commits, laterCommits, entry } = table;
  const times = new Set((await files.list(joinPath(root, ZINDEX))).map(({ name }) => name));
  const all = [...commits, ...laterCommits];
  const commit = all.findLast(({ time }) => times.has(time));
  if (!commit?.schema) return ZIndex.EMPTY;
  const directory = joinPath(root, ZINDEX, commit.time);
  const parts = (await files.list(directory)).flatMap(({ name }) =>
    name.endsWith('.parquet') ? joinPath(directory, name) : [],
  );
  const known = remembered.get(entry.id);
  const isCurrent = commit.schema === table.schema;
  if (isCurrent && known?.version === parts.join()) return known.index;
  const unchanged = columnsOf(commit.schema).filter(
    ({ name, type }) => hasBounds({ name, type }) && table.columnsNamed([name]).some((now) => sameType(now.type, type)),
  );
  const entries: [string, FileBounds][][] = [];
  for (const part of parts) entries.push(await readIndexFile(part, unchanged, table, owner, readRows));
  const index = new ZIndex(new Map(entries.flat()));
  if (isCurrent) rememberIndex(table, parts.join(), index);
  return index;
}
