import { at, sumOf } from '../../../core/lists.js';
import { BIGINT, BOOLEAN } from '../../../core/data/types.js';
import { literal } from '../../../spi/expr.js';
import type { RowChanges } from '../../../spi/row-changes.js';
import type { Split } from '../../../spi/scan.js';
import type { IdentifiedField } from '../../../spi/versioned-files.js';
import type { Task } from '../scan/snapshot-files.js';
import { Internal } from '../scan/splits.js';
import { countOf, scanSplits, select, type Rows } from '../../plans.js';
import type { RowWork } from './row-work.js';

const PRESENT: IdentifiedField = { id: 2147483450, name: '$present', type: BOOLEAN, children: [] };

export const rowIdentity = (formatVersion: number): IdentifiedField[] => [
  Internal.file,
  Internal.position,
  ...(formatVersion > 2 ? [Internal.rowId] : []),
];

/** A statement's changes, worked out once and kept in scratch files for the several reads that follow. */
export class StagedChanges {
  private constructor(
    private readonly work: RowWork,
    private readonly splits: readonly Split[],
    private readonly fields: readonly IdentifiedField[],
  ) {}

  static async stage({ plan, identity, replacement }: RowChanges, work: RowWork): Promise<StagedChanges> {
    const { metadata, reader } = work.branch;
    const values = [...identity, ...(replacement ? [replacement.present, ...replacement.columns] : [])];
    // Under ids of their own, which mean nothing more to a reader.
    const keys = rowIdentity(metadata['format-version']).map((field, i) => ({ ...field, id: PRESENT.id + 1 + i }));
    const fields = [...keys, ...(replacement ? [PRESENT, ...reader.fields] : [])];
    const written = await work.runner.write(plan, {
      directory: work.files.scratchDirectory(),
      output: { format: 'parquet', compression: 'snappy', fieldIds: fields },
      columns: fields.map(({ name }, i) => ({ name, expr: at(values, i) })),
      partitionBy: [],
    });
    const layout = { format: 'by-id', container: 'parquet', fields } as const;
    const splits = written.map(({ path, bytes, rows }) => ({ path, location: path, bytes, rows, layout }));
    return new StagedChanges(work, splits, fields);
  }

  get count(): number {
    return sumOf(this.splits, (split) => split.rows ?? 0);
  }

  /** The places of the rows that go. */
  removals(): Rows {
    const rows = this.scan();
    return rows.where(this.work.runner.call('isnotnull', rows.column(Internal.file)));
  }

  /** How many rows each data file loses, by its number. */
  async losses(): Promise<{ number: number; task: Task; lost: number }[]> {
    const { runner, branch } = this.work;
    const rows = this.removals();
    const [keys, calls] = [[rows.column(Internal.file)], [countOf([rows.column(Internal.position)], runner, true)]];
    const counts = await runner.values({ kind: 'aggregate', input: rows.plan, keys, calls });
    return counts
      .map(([file, lost]) => ({ number: Number(file), lost: Number(lost) }))
      .map((loss) => ({ ...loss, task: at(branch.reader.splits.tasksByNumber, loss.number) }))
      .sort((a, b) => a.number - b.number);
  }

  /** The rows that come, as the work's `keptFields`. They take the sequence number of the commit. */
  additions(): Rows | undefined {
    if (!this.fields.includes(PRESENT)) return undefined;
    const rows = this.scan();
    const values = this.work.keptFields.map((field) =>
      field === Internal.rowSequence ? literal(null, BIGINT) : rows.column(field),
    );
    return select(rows.where(rows.column(PRESENT)).plan, values, this.work.runner);
  }

  private scan(): Rows {
    return scanSplits(this.work.branch.handle, this.splits, this.fields, this.work.runner);
  }
}
