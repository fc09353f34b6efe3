import { unsupported } from '../../../core/errors.js';
import { at } from '../../../core/lists.js';
import { BIGINT } from '../../../core/data/types.js';
import { fieldOf, structValue } from '../../../functions/duckdb/types.js';
import { join, sql, type Sql } from '../../../functions/sql.js';
import type { Split } from '../../../spi/scan.js';
import { ROW_ID, ROW_POSITION, ROW_SEQUENCE, withDescendants } from '../../../spi/versioned-files.js';
import type { Container, IdentifiedField, VersionedLayout } from '../../../spi/versioned-files.js';
import { fieldsToRead, idsWithFallbacks, withFallbacks } from '../../versioned-reads.js';
import { readById, valueOfFile } from './by-id.js';
import { antiJoins } from './deletes.js';
import { readListed } from './listed-rows.js';
import { shapesOf } from './parquet-shapes.js';
import type { FileRows, FileScan } from './reader.js';

const SPLIT = sql`stored.split`;
const PLACE = sql`stored.place`;

/** A row's lineage is in its file once it has been rewritten, and until then it follows from the file's. */
function withLineage({ id }: IdentifiedField, stored: Sql, splits: readonly Split[]): Sql {
  const inherited = (value: (split: Split) => bigint) =>
    valueOfFile(
      splits.map((split) => (split.firstRowId === undefined ? null : value(split))),
      BIGINT,
      SPLIT,
    );
  if (id === ROW_ID.id) return sql`coalesce(${stored}, ${inherited((split) => split.firstRowId ?? 0n)} + ${PLACE})`;
  if (id === ROW_SEQUENCE.id) return sql`coalesce(${stored}, ${inherited((split) => BigInt(split.sequence ?? 0))})`;
  return stored;
}

/** The ids that some file may lack. DuckDB skips row groups by a join's keys only in a column that is read as it is. */
async function lackingAmong(ids: number[], container: Container, { splits, connection }: FileScan): Promise<number[]> {
  if (ids.length === 0 || container !== 'parquet') return ids;
  const shapes = [...new Set(await shapesOf(splits, connection))].map(({ columns }) => withDescendants(columns));
  return ids.filter((id) => !shapes.every((stored) => stored.some((each) => each.id === id)));
}

export async function readVersioned(layout: VersionedLayout, scan: FileScan): Promise<FileRows> {
  const { splits, columns } = scan;
  if (layout.format === 'listed') return readListed(layout.rows(columns.map(({ name }) => name)), scan);
  const { wanted, needed } = fieldsToRead(layout.fields, columns, splits);
  const fields = needed.filter(({ id }) => id !== ROW_POSITION.id);
  const withPositions =
    needed.some(({ id }) => id === ROW_POSITION.id || id === ROW_ID.id) ||
    splits.some(({ deletes }) => deletes?.length);
  const rows = await readById(layout.container, fields, scan, withPositions);
  const defaulted = withDescendants(fields).find(({ initialDefault = null }) => initialDefault !== null);
  if (defaulted && layout.container !== 'parquet') {
    throw unsupported(`The default value of ${defaulted.name} in ${layout.container} files`);
  }
  const first = at(splits, 0);
  const lacking = await lackingAmong(idsWithFallbacks(fields, first), layout.container, scan);
  const isAsStored = ({ id, name }: IdentifiedField) => id !== ROW_SEQUENCE.id && !first.constants?.has(name);
  // Each further SELECT costs the engine's parser time.
  if (!withPositions && lacking.length === 0 && wanted.every(isAsStored))
    return {
      ...rows,
      values: wanted.map(({ id }) =>
        at(
          rows.values,
          fields.findIndex((field) => field.id === id),
        ),
      ),
    };
  const valueOf = (field: IdentifiedField) => {
    if (field.id === ROW_POSITION.id) return PLACE;
    if (layout.fields.includes(field) && first.constants?.has(field.name)) {
      const constants = splits.map((split) => split.constants?.get(field.name) ?? null);
      return valueOfFile(constants, field.type, SPLIT);
    }
    return withFallbacks(field, withLineage(field, sql`stored.id${field.id}`, splits), lacking, {
      fallback: ({ id, type }) =>
        valueOfFile(
          splits.map((split) => split.fallbacks?.get(id) ?? null),
          type,
          SPLIT,
        ),
      fieldOf,
      struct: (members, values) => structValue(members.map(({ name }, i) => [name, at(values, i)])),
    });
  };
  const items = [
    ...fields.map(({ id }, i) => sql`${at(rows.values, i)} AS id${id}`),
    sql`CAST(${rows.fileIndex} AS INTEGER) AS split`,
    ...(withPositions ? [sql`CAST(${rows.position} AS BIGINT) AS place`] : []),
  ];
  return {
    from: join([sql`(SELECT ${items} FROM ${rows.from}) AS stored`, ...(await antiJoins(scan, valueOf))], ' '),
    values: wanted.map(valueOf),
    fileIndex: SPLIT,
  };
}
