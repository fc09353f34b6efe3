// Each decimal as the fewest bytes that hold its precision. DuckDB itself has only integers and sixteen bytes.
import { decimalBytes } from '../../core/data/decimals.js';
import { ELEMENT, LOGICAL, Physical } from './ids.js';
import { copyNarrowed } from './narrowing.js';

export const copyWithFixedDecimals = (file: { path: string; bytes: number }, copy: string): Promise<void> =>
  copyNarrowed(file, copy, (element) => {
    if (!element.struct(ELEMENT.logical)?.has(LOGICAL.decimal)) return undefined;
    const size = decimalBytes(element.number(ELEMENT.precision) ?? 0);
    return { element: element.withInt32(ELEMENT.type, Physical.fixed).withInt32(ELEMENT.length, size), size };
  });
