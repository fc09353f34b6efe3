// The data files of Iceberg and Hudi, less their deleted rows.
import { at } from '../../../core/lists.js';
import { BIGINT } from '../../../core/data/types.js';
import * as spark from '../../../functions/spark/index.js';
import { sql, type Sql } from '../../../functions/sql.js';
import type { Split } from '../../../spi/scan.js';
import { ROW_ID, ROW_POSITION, ROW_SEQUENCE } from '../../../spi/versioned-files.js';
import type { IdentifiedField, VersionedLayout } from '../../../spi/versioned-files.js';
import { fieldsToRead, idsWithFallbacks, withFallbacks } from '../../versioned-reads.js';
import { readById } from './by-id.js';
import { antiJoins } from './deletes.js';
import { FileFacts } from './file-facts.js';
import type { FileRows, FileScan } from './reader.js';

/** A row's lineage is in its file once it has been rewritten, and until then it follows from the file's. */
function withLineage({ id }: IdentifiedField, stored: Sql, facts: FileFacts): Sql {
  const inherited = (value: (split: Split) => bigint) =>
    facts.column((split) => (split.firstRowId === undefined ? null : value(split)), BIGINT);
  if (id === ROW_ID.id) return sql`coalesce(${stored}, ${inherited((split) => split.firstRowId ?? 0n)} + stored.place)`;
  if (id === ROW_SEQUENCE.id) return sql`coalesce(${stored}, ${inherited((split) => BigInt(split.sequence ?? 0))})`;
  return stored;
}

export async function readVersioned(
  layout: VersionedLayout & { format: 'by-id' },
  { splits, columns, statement }: FileScan,
): Promise<FileRows[]> {
  if (layout.container !== 'parquet') spark.refuse(`Reading a table format's ${layout.container} files`);
  const { wanted, needed } = fieldsToRead(layout.fields, columns, splits);
  const fields = needed.filter(({ id }) => id !== ROW_POSITION.id);
  const lacking = idsWithFallbacks(fields, at(splits, 0));
  const parts: FileRows[] = [];
  for (const rows of await readById(fields, splits, statement)) {
    const facts = new FileFacts(rows.splits);
    const valueOf = (field: IdentifiedField) => {
      if (field.id === ROW_POSITION.id) return sql`stored.place`;
      if (layout.fields.includes(field) && at(splits, 0).constants?.has(field.name))
        return facts.column((split) => split.constants?.get(field.name) ?? null, field.type);
      const stored = at(
        rows.values,
        fields.findIndex(({ id }) => id === field.id),
      );
      return withFallbacks(field, withLineage(field, stored, facts), lacking, {
        fallback: ({ id, type }) => facts.column((split) => split.fallbacks?.get(id) ?? null, type),
        fieldOf: spark.fieldOf,
        struct: (members, values) => spark.structValue({ fields: members }, values),
      });
    };
    const joins = await antiJoins({ splits: rows.splits, facts, valueOf, statement });
    parts.push({ ...rows, values: wanted.map(valueOf), facts, joins });
  }
  return parts;
}
