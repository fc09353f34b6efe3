// The metadata tables that come from the metadata file alone.
import { mapOf, STRING } from '../../../core/data/types.js';
import { ancestorsOf, findSnapshot, MAIN } from '../format/metadata.js';
import { currentAt } from '../scan/versions.js';
import { columnOf, flag, instant, int, listing, long, text, type MetadataTable } from './listing.js';

/** `pointer` is the location of the current metadata file. */
export const historyTables = (pointer: string): Record<string, MetadataTable> => ({
  snapshots: ({ metadata }) =>
    listing(
      () => metadata.snapshots,
      [
        instant('committed_at', (snapshot) => snapshot['timestamp-ms']),
        long('snapshot_id', (snapshot) => snapshot['snapshot-id']),
        long('parent_id', (snapshot) => snapshot['parent-snapshot-id']),
        text('operation', ({ summary }) => summary.operation),
        text('manifest_list', (snapshot) => snapshot['manifest-list']),
        columnOf(mapOf(STRING, STRING))('summary', ({ summary }) =>
          Object.entries(summary).filter(([key]) => key !== 'operation'),
        ),
      ],
    ),
  history({ metadata }) {
    const line = new Set(
      ancestorsOf(metadata, metadata.refs.get(MAIN)?.['snapshot-id']).map((each) => each['snapshot-id']),
    );
    return listing(
      () => metadata['snapshot-log'],
      [
        instant('made_current_at', (entry) => entry['timestamp-ms']),
        long('snapshot_id', (entry) => entry['snapshot-id']),
        long('parent_id', (entry) => findSnapshot(metadata, entry['snapshot-id'])?.['parent-snapshot-id']),
        flag('is_current_ancestor', (entry) => line.has(entry['snapshot-id'])),
      ],
    );
  },
  refs: ({ metadata }) =>
    listing(
      () => [...metadata.refs],
      [
        text('name', ([name]) => name),
        text('type', ([, ref]) => ref.type.toUpperCase()),
        long('snapshot_id', ([, ref]) => ref['snapshot-id']),
        long('max_reference_age_in_ms', ([, ref]) => ref['max-ref-age-ms']),
        int('min_snapshots_to_keep', ([, ref]) => ref['min-snapshots-to-keep']),
        long('max_snapshot_age_in_ms', ([, ref]) => ref['max-snapshot-age-ms']),
      ],
    ),
  metadata_log_entries: ({ metadata }) =>
    listing(
      () =>
        [...metadata['metadata-log'], { 'timestamp-ms': metadata['last-updated-ms'], 'metadata-file': pointer }].map(
          (entry) => ({ entry, latest: findSnapshot(metadata, currentAt(metadata, entry['timestamp-ms'])) }),
        ),
      [
        instant('timestamp', ({ entry }) => entry['timestamp-ms']),
        text('file', ({ entry }) => entry['metadata-file']),
        long('latest_snapshot_id', ({ latest }) => latest?.['snapshot-id']),
        int('latest_schema_id', ({ latest }) => latest?.['schema-id']),
        long('latest_sequence_number', ({ latest }) => latest?.['sequence-number']),
      ],
    ),
});
