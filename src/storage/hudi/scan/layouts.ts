// How the engine is told to read Parquet files that have no field ids.
import { BIGINT, childTypes, INT, type Field } from '../../../core/data/types.js';
import type { Value } from '../../../core/data/values.js';
import { joinPath, locationOf } from '../../../fs/location.js';
import type { FileLayout, Split } from '../../../spi/scan.js';
import { ROW_POSITION, type IdentifiedField } from '../../../spi/versioned-files.js';
import type { HudiTable } from '../table.js';
import type { Slice } from './snapshot.js';

/** Where a row is: its slice's number, and its own in the file. No Avro name has a dollar sign. */
export const FILE: Field = { name: '$file', type: INT };
export const POSITION: Field = { name: '$position', type: BIGINT };

function childrenOf({ type }: Field): readonly Field[] {
  if (type.kind === 'struct') return type.fields;
  const names = type.kind === 'map' ? ['key', 'value'] : ['element'];
  return childTypes(type).map((child, i) => ({ name: names[i] ?? '', type: child }));
}

/** `position` is the column that counts a file's rows. */
export function layoutByName(fields: readonly Field[], position: Field = POSITION): FileLayout {
  let lastId = 0;
  const identify = (field: Field): IdentifiedField => {
    const { name, type } = field;
    return { id: ++lastId, name, type, names: [name], ignoresIds: true, children: childrenOf(field).map(identify) };
  };
  const counter = { ...ROW_POSITION, name: position.name };
  return { format: 'by-id', container: 'parquet', fields: [...fields.map(identify), counter] };
}

export function splitOf(
  table: HudiTable,
  slice: Slice,
  layout: FileLayout,
  constants: Iterable<readonly [string, Value]> = [],
): Split {
  const { bytes, rows, number } = slice;
  const path = table.context.guard.readable(joinPath(table.root, slice.path));
  const all = new Map([[FILE.name, number], ...constants]);
  return { path, location: locationOf(path), bytes, layout, constants: all, ...(rows !== undefined && { rows }) };
}
