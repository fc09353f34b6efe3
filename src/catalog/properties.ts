import { isSet, type Properties, type Table } from '../spi/catalog.js';
import type { PropertyChange } from '../spi/table-definition.js';

export const changedProperties = (properties: Properties, change: PropertyChange): Properties =>
  new Map(
    change.kind === 'set-properties'
      ? [...properties, ...change.properties]
      : [...properties].filter(([key]) => !change.keys.includes(key)),
  );

/** In any format, the property EXTERNAL is what makes a table external. */
export function withPropertyChange(table: Table, change: PropertyChange): Table {
  const properties = changedProperties(table.properties, change);
  const isSwitched = properties.get('EXTERNAL') !== table.properties.get('EXTERNAL');
  return { ...table, properties, isExternal: isSwitched ? isSet(properties, 'EXTERNAL') : table.isExternal };
}
