import type { QualifiedName } from './query.js';

export type InspectionStatement =
  | { readonly kind: 'show-databases'; readonly pattern?: string | undefined }
  | { readonly kind: 'describe-database'; readonly name: string; readonly extended: boolean }
  | { readonly kind: 'show-tables'; readonly database?: string | undefined; readonly pattern?: string | undefined }
  | { readonly kind: 'describe-table'; readonly table: QualifiedName; readonly formatted: boolean };
