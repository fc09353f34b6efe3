// Reads and writes table metadata files of every format version.
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { isInteger, parse, stringify } from 'lossless-json';
import { executionError, HiveError, messageOf, unsupported } from '../../../core/errors.js';
import type { FileStore } from '../../../fs/file-store.js';
import { supports } from '../../../fs/schemes.js';
import { currentSchema, FIRST_PARTITION_ID, LATEST_FORMAT_VERSION, MAIN, specOf, UNSORTED } from './metadata.js';
import type { Ref, Schema, Snapshot, SpecField, TableMetadata } from './metadata.js';
import { checkMetadata } from './well-formed.js';

const NO_SNAPSHOT = -1n;
const GZIP_MAGIC = 0x1f;
const MAX_INFLATED_BYTES = 256 * 2 ** 20;

// Snapshot ids use 63 bits, which JSON.parse would round.
const parseNumber = (text: string) =>
  isInteger(text) && !Number.isSafeInteger(Number(text)) ? BigInt(text) : Number(text);
const revive = (key: string, value: unknown) =>
  key.endsWith('snapshot-id') && typeof value === 'number' ? BigInt(value) : value;

export const toJson = (value: unknown): string => stringify(value) ?? 'null';

/** Version 1 leaves much out, and has some fields of its own. */
type StoredMetadata = Omit<Partial<TableMetadata>, 'refs' | 'snapshots'> &
  Pick<TableMetadata, 'format-version' | 'location' | 'last-updated-ms' | 'last-column-id'> & {
    readonly refs?: Readonly<Record<string, Ref>>;
    readonly snapshots?: readonly (Omit<Snapshot, 'sequence-number' | 'summary'> & Partial<Snapshot>)[];
    readonly 'current-snapshot-id'?: bigint | null;
    readonly schema?: Schema;
    readonly 'partition-spec'?: readonly SpecField[];
  };

function normalize(file: StoredMetadata): TableMetadata {
  const { schema, 'partition-spec': onlySpec = [], 'current-snapshot-id': current, ...stored } = file;
  const version = stored['format-version'];
  if (!(version >= 1 && version <= LATEST_FORMAT_VERSION)) throw unsupported(`Iceberg format version ${version}`);
  const refs = new Map(Object.entries(stored.refs ?? {}));
  if (typeof current === 'bigint' && current !== NO_SNAPSHOT) {
    refs.set(MAIN, { ...refs.get(MAIN), 'snapshot-id': current, type: 'branch' });
  }
  const specs = (stored['partition-specs'] ?? [{ 'spec-id': 0, fields: onlySpec }]).map((spec) => ({
    ...spec,
    fields: spec.fields.map((field, i) => ({ ...field, 'field-id': field['field-id'] ?? FIRST_PARTITION_ID + i })),
  }));
  const partitionIds = specs.flatMap(({ fields }) => fields.map((field) => field['field-id']));
  return {
    'table-uuid': '',
    'last-sequence-number': 0,
    'current-schema-id': 0,
    schemas: schema ? [{ ...schema, 'schema-id': 0 }] : [],
    'default-spec-id': 0,
    'last-partition-id': Math.max(FIRST_PARTITION_ID - 1, ...partitionIds),
    'default-sort-order-id': 0,
    'sort-orders': [UNSORTED],
    properties: {},
    'snapshot-log': [],
    'metadata-log': [],
    ...stored,
    'partition-specs': specs,
    refs,
    snapshots: (stored.snapshots ?? []).map((snapshot) => ({ 'sequence-number': 0, summary: {}, ...snapshot })),
  };
}

// A commit repeats all of the table's history, which it would otherwise spell out anew each time.
const spelled = new WeakMap<object, string>();

function spellAll<T extends object>(items: readonly T[], stored: (item: T) => unknown = (item) => item): string {
  const texts = items.map((item) => {
    let text = spelled.get(item);
    // The copy is in one piece, where each join would walk all the pieces that the text was built of.
    if (text === undefined) spelled.set(item, (text = Buffer.from(toJson(stored(item))).toString()));
    return text;
  });
  return `[${texts.join()}]`;
}

const storedSnapshot = (snapshot: Snapshot) => ({
  ...snapshot,
  'sequence-number': snapshot['sequence-number'] || undefined,
  summary: snapshot.summary.operation === undefined ? undefined : snapshot.summary,
});

export function serialize(metadata: TableMetadata): string {
  const { snapshots, 'snapshot-log': log, 'metadata-log': files, refs, ...rest } = metadata;
  const version = metadata['format-version'];
  const head = toJson({
    ...rest,
    ...(version === 1 && {
      'last-sequence-number': undefined,
      schema: currentSchema(metadata),
      'partition-spec': specOf(metadata).fields,
    }),
    'current-snapshot-id': refs.get(MAIN)?.['snapshot-id'] ?? (version < 3 ? NO_SNAPSHOT : undefined),
    refs: Object.fromEntries(refs),
  });
  const history = `"snapshots":${spellAll(snapshots, storedSnapshot)},"snapshot-log":${spellAll(log)}`;
  return `${head.slice(0, -1)},${history},"metadata-log":${spellAll(files)}}`;
}

export const parseJson = (text: string): unknown => parse(text, revive, parseNumber);

export function metadataOf(json: unknown): TableMetadata {
  const metadata = normalize(json as StoredMetadata);
  checkMetadata(metadata, 'the metadata');
  return metadata;
}

/** Works on one of a table's metadata or manifest files; a failure names the file. */
export async function withTableFile<T>(location: string, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    throw error instanceof HiveError ? error : executionError(`Cannot read ${location}: ${messageOf(error)}`, error);
  }
}

const MAX_REMEMBERED_TABLES = 64;
/** The last version seen of each table, by its location. */
const remembered = new Map<string, { readonly stamp: string; readonly metadata: TableMetadata }>();

async function stampOf(location: string, fileStore: FileStore): Promise<string> {
  // A name with a UUID is never used again, which saves a request.
  const isUnique = !supports(location, 'offline') && /-[\da-f-]{36}(\.gz)?\.metadata\.json$/.test(location);
  return `${isUnique ? '' : (await fileStore.stat(location))?.version} ${fileStore.guard.readable(location)}`;
}

function remember(stamp: string, metadata: TableMetadata): TableMetadata {
  remembered.delete(metadata.location);
  remembered.set(metadata.location, { stamp, metadata });
  const [oldest = ''] = remembered.keys();
  if (remembered.size > MAX_REMEMBERED_TABLES) remembered.delete(oldest);
  return metadata;
}

export const isMetadataFile = (file: string): boolean => /\.metadata\.json(\.gz)?$/.test(file);

export const isGzipped = (file: Buffer): boolean => file[0] === GZIP_MAGIC;

export const metadataText = async (file: Buffer): Promise<string> =>
  (isGzipped(file) ? await promisify(gunzip)(file, { maxOutputLength: MAX_INFLATED_BYTES }) : file).toString();

export const readMetadata = (location: string, fileStore: FileStore): Promise<TableMetadata> =>
  withTableFile(location, async () => {
    const stamp = await stampOf(location, fileStore);
    const known = [...remembered.values()].find((each) => each.stamp === stamp);
    if (known) return known.metadata;
    return remember(stamp, metadataOf(parseJson(await metadataText(await fileStore.read(location)))));
  });

/** Throws what `isTaken` knows if there is such a file. */
export async function writeMetadataFile(
  location: string,
  metadata: TableMetadata,
  fileStore: FileStore,
): Promise<void> {
  const json = serialize(metadata);
  const contents = location.endsWith('.gz.metadata.json') ? await promisify(gzip)(json) : json;
  await fileStore.create(location, contents);
  remember(await stampOf(location, fileStore), metadata);
}
