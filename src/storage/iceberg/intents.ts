import type { Intent } from '../../catalog/intent-log.js';
import type { StorageContext } from '../context.js';

export const INTENT_OWNER = 'iceberg';

/** A write whose files, in `directories`, have its id in their names. */
export interface WriteIntent {
  readonly kind: 'write';
  readonly location: string;
  readonly tableId: string;
  readonly writeId: string;
  readonly staging: string;
  readonly directories: readonly string[];
  /** No commit has been asked for that may have landed, or may yet. */
  readonly isUnsent?: boolean;
  /** Only for a table of another catalog. */
  readonly overlay?:
    | { readonly catalog: string; readonly identifier: string; readonly uuid: string; readonly owner: string }
    | undefined;
}

/** A metadata file, which the table is to point at in place of `base`. A new table has none. */
export interface VersionIntent {
  readonly kind: 'version';
  readonly location: string;
  readonly tableId: string;
  readonly base?: string | undefined;
}

export type IcebergIntent =
  | WriteIntent
  | VersionIntent
  | { readonly kind: 'drop'; readonly location: string; readonly tableId: string; readonly files: readonly string[] };

export const newIntent = ({ catalog }: StorageContext): Intent<IcebergIntent> => catalog.intents.begin(INTENT_OWNER);
