// Finds snapshots by the ways that statements name them.
import { invalid } from '../../../core/errors.js';
import type { TimeTravel } from '../../../spi/storage-handler.js';
import { findSnapshot, headOf, MAIN, type Ref, type Snapshot, type TableMetadata } from '../format/metadata.js';

/** The name as the table spells it. The third part of a table's name has lost its case. */
export function findRefName({ refs }: TableMetadata, name: string): string | undefined {
  if (refs.has(name)) return name;
  const [match, other] = [...refs.keys()].filter((each) => each.toLowerCase() === name.toLowerCase());
  if (other !== undefined) throw invalid(`The name ${name} is ambiguous: it could be ${match} or ${other}`);
  return match;
}

export function requireRef(metadata: TableMetadata, name: string, type?: Ref['type']): [name: string, ref: Ref] {
  const found = findRefName(metadata, name) ?? name;
  const ref = metadata.refs.get(found);
  if (!ref) throw invalid(`Cannot use snapshotRef (does not exist): ${name}`);
  if (type && ref.type !== type) throw invalid(`Ref ${name} is a ${ref.type}, not a ${type}`);
  return [found, ref];
}

/** `main` exists even before its first snapshot. */
export const requireBranch = (metadata: TableMetadata, name: string): string =>
  name === MAIN ? MAIN : requireRef(metadata, name, 'branch')[0];

export function requireSnapshot(metadata: TableMetadata, version: TimeTravel): Snapshot {
  const snapshot =
    version.by === 'name'
      ? headOf(metadata, requireRef(metadata, version.name)[0])
      : findSnapshot(metadata, version.by === 'version' ? version.id : currentAt(metadata, version.millis));
  if (snapshot) return snapshot;
  if (version.by === 'time')
    throw invalid(`Cannot find a snapshot older than ${new Date(version.millis).toISOString()}`);
  throw invalid(`Cannot find snapshot with ID ${version.by === 'version' ? version.id : version.name}`);
}

export const currentAt = (metadata: TableMetadata, millis: number): bigint | undefined =>
  metadata['snapshot-log'].findLast((entry) => entry['timestamp-ms'] <= millis)?.['snapshot-id'];
