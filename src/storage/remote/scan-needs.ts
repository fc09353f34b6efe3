import type { Predicate } from '../../core/filters/predicate.js';
import type { Settings } from '../../core/settings/settings.js';
import type { Split } from '../../spi/scan.js';
import type { IdentifiedField } from '../../spi/versioned-files.js';

export interface ScanNeeds {
  readonly columns: readonly string[];
  /** Rows that fail it may be left out. */
  readonly predicate: Predicate;
  /** Any this many rows will do. */
  readonly limit?: number | undefined;
  readonly settings: Settings;
}

/** Of a file that is read by id: the scan's columns, and those by which its rows are deleted. */
export function fieldsRead({ layout, deletes = [] }: Split, { columns }: ScanNeeds): IdentifiedField[] {
  const keys = deletes.flatMap((file) => (file.kind === 'equality' ? file.keys.map(({ column }) => column) : []));
  const wanted = layout.format === 'by-id' ? layout.fields.filter(({ name }) => columns.includes(name)) : [];
  return [...new Map([...keys, ...wanted].map((field) => [field.id, field])).values()];
}
