import {
  containsType,
  isTimestamp,
  mapPrimitives,
  STRING,
  type Field,
  type HiveType,
} from '../../../core/data/types.js';
import * as spark from '../../../functions/spark/index.js';
import { sql, typed, type Operand } from '../../../functions/sql.js';
import type { HiveLayout } from '../../../spi/scan.js';
import { checkStorable, converted, numbered, pathsOf, schemaOf, type FileRows, type FileScan } from './reader.js';

const ORC_SETTINGS = ['orc.force.positional.evolution', 'orc.proleptic.gregorian.default'] as const;

/** As text, ORC's reader gives a timestamp with its nanoseconds, and whatever the executor's time zone is. */
const asRead = (type: HiveType) => mapPrimitives(type, (leaf) => (isTimestamp(leaf) ? STRING : leaf));

/** Any other text comes from a file whose column has another type, which ORC would convert in a way of its own. */
const timestampOf = (spelled: Operand, type: HiveType) =>
  isTimestamp(type)
    ? sql`CASE WHEN NOT ${spark.matches(spelled, String.raw`\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?`)}
      THEN ${spark.refuseRow("An ORC file whose types are not the table's")}
      ELSE ${spark.makeTimestamp(sql`CAST(${spelled} AS TIMESTAMP)`, spark.nanosIn(spelled), type)} END`
    : spelled;

export function readOrc(
  { storage, columns: declared }: HiveLayout,
  { splits, columns, statement }: FileScan,
): FileRows {
  const { settings } = statement;
  for (const { type } of columns) checkStorable(type, 'ORC');
  // Spark cannot open such a file, whichever columns it reads.
  const has = (kind: HiveType['kind']) => declared.some(({ type }) => containsType(type, (each) => each.kind === kind));
  if (has('uniontype')) spark.refuse('An ORC table that has a uniontype');
  if (has('timestamptz')) spark.refuse('An ORC table that has a timestamp with local time zone');
  // All of the columns, since old files have only their positions.
  const isRead = ({ name }: Field) => columns.some((column) => column.name === name);
  const schema = schemaOf(
    declared.map((column) => ({ ...column, type: isRead(column) ? asRead(column.type) : STRING })),
  );
  const options = Object.fromEntries(
    ORC_SETTINGS.map((key) => [key, storage.properties.get(key) ?? settings.text(key)]),
  );
  const items = numbered(columns.map(({ name }) => name));
  return {
    splits,
    from: statement.addView({ format: 'orc', schema, options, paths: pathsOf(splits), items }),
    values: columns.map(({ type }, i) => converted(typed(sql`value${i}`, asRead(type)), type, timestampOf)),
  };
}
