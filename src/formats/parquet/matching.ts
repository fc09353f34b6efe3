import type { HiveType } from '../../core/data/types.js';

/** Whether a file's column has none of the fields that the table declares in it. Hive then reads nothing, and gives NULL. */
export function sharesNoField(stored: HiveType, declared: HiveType): boolean {
  if (stored.kind === 'array' && declared.kind === 'array') return sharesNoField(stored.element, declared.element);
  if (stored.kind !== 'struct' || declared.kind !== 'struct') return false;
  return declared.fields.every(({ name, type }) => {
    const field = stored.fields.find((each) => each.name.toLowerCase() === name.toLowerCase());
    return !field || sharesNoField(field.type, type);
  });
}
