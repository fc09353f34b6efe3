export const GROUP_BYTES = 4 << 20;
/** Binary cells say nothing of their types, so Skep notes them, and a column's type can change later. */
export const COLUMN_TYPES = 'skep.column.types';
/** An empty binary cell is NULL, so empty text is this byte, which no UTF-8 starts with. */
export const EMPTY_TEXT = 0xbf;
