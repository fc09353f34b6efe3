import type { Intent } from '../../catalog/intent-log.js';
import type { Table } from '../../spi/catalog.js';
import type { StorageContext } from '../context.js';

export const INTENT_OWNER = 'hudi';

export type HudiIntent = { readonly location: string; readonly tableId: string } & (
  | { readonly kind: 'write' | 'create' }
  /** A write whose completed instant has been sent to S3. */
  | { readonly kind: 'commit'; readonly time: string; readonly sentMillis: number }
  | { readonly kind: 'drop'; readonly files: readonly string[] }
);

export const newIntent = ({ catalog }: StorageContext): Intent<HudiIntent> => catalog.intents.begin(INTENT_OWNER);

export function recordIntent(
  kind: 'write' | 'create',
  { location, id }: Table,
  context: StorageContext,
): Intent<HudiIntent> {
  const intent = newIntent(context);
  intent.record({ kind, location, tableId: id });
  return intent;
}

/** When this server sent S3 the commit of an instant that it did not see to its end, if it did. */
export function whenSent(time: string, { id }: Table, { catalog }: StorageContext): number | undefined {
  for (const [, intent] of catalog.intents.pending<HudiIntent>(INTENT_OWNER))
    if (intent.kind === 'commit' && intent.tableId === id && intent.time === time) return intent.sentMillis;
  return undefined;
}
