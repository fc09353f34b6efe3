// The Avro records of the timeline, with the fields that Skep fills. Java resolves them against its own by name.
import { LruCache } from '../../../core/runtime/lru-cache.js';
import { avroType, decodeContainer, encodeContainer } from '../../../formats/avro/container.js';

type Fields = Readonly<Record<string, unknown>>;

const record = (name: string, required: Fields, optional: Fields = {}) => ({
  type: 'record',
  name,
  namespace: 'org.apache.hudi.avro.model',
  fields: [
    ...Object.entries(required).map(([field, type]) => ({ name: field, type })),
    ...Object.entries(optional).map(([field, type]) => ({ name: field, type: ['null', type], default: null })),
  ],
});
const array = (items: unknown) => ({ type: 'array', items });
const map = (values: unknown) => ({ type: 'map', values });
const all = (names: string, type: string) => Object.fromEntries(names.split(' ').map((name) => [name, type]));
const VERSIONED = { version: ['int', 'null'] };

const WRITE_STAT = record(
  'HoodieWriteStat',
  {},
  {
    ...all('fileId path prevCommit partitionPath', 'string'),
    ...all('numWrites numInserts numUpdateWrites numDeletes totalWriteBytes fileSizeInBytes totalWriteErrors', 'long'),
  },
);

const COMMIT_FIELDS = {
  partitionToWriteStats: map(array(WRITE_STAT)),
  compacted: 'boolean',
  extraMetadata: map('string'),
  operationType: 'string',
};

const SLICE = record('HoodieSliceInfo', VERSIONED, {
  ...all('dataFilePath fileId partitionPath bootstrapFilePath', 'string'),
  deltaFilePaths: array('string'),
});

const CLUSTERING_PLAN = record('HoodieClusteringPlan', VERSIONED, {
  inputGroups: array(
    record(
      'HoodieClusteringGroup',
      { ...VERSIONED, numOutputFileGroups: ['int', 'null'] },
      { slices: array(SLICE), metrics: map('double') },
    ),
  ),
  strategy: record('HoodieClusteringStrategy', VERSIONED, {
    strategyClassName: 'string',
    strategyParams: map('string'),
  }),
  extraMetadata: map('string'),
  preserveHoodieMetadata: 'boolean',
});

const SCHEMAS = {
  commit: record('HoodieCommitMetadata', VERSIONED, COMMIT_FIELDS),
  replaceCommit: record('HoodieReplaceCommitMetadata', VERSIONED, {
    ...COMMIT_FIELDS,
    partitionToReplaceFileIds: map(array('string')),
  }),
  replaceRequest: record('HoodieRequestedReplaceMetadata', VERSIONED, {
    operationType: 'string',
    clusteringPlan: CLUSTERING_PLAN,
    extraMetadata: map('string'),
  }),
  cleanPlan: record(
    'HoodieCleanerPlan',
    { ...VERSIONED, ...all('policy lastCompletedCommitTimestamp', 'string') },
    {
      earliestInstantToRetain: record('HoodieActionInstant', all('timestamp action state', 'string')),
      filesToBeDeletedPerPartition: map(array('string')),
      filePathsToBeDeletedPerPartition: map(
        array(record('HoodieCleanFileInfo', {}, { filePath: 'string', isBootstrapBaseFile: 'boolean' })),
      ),
      partitionsToBeDeleted: array('string'),
    },
  ),
  clean: record('HoodieCleanMetadata', {
    ...VERSIONED,
    ...all('startCleanTime earliestCommitToRetain lastCompletedCommitTimestamp', 'string'),
    timeTakenInMillis: 'long',
    totalFilesDeleted: 'int',
    partitionMetadata: map(
      record('HoodieCleanPartitionMetadata', {
        ...all('partitionPath policy', 'string'),
        deletePathPatterns: array('string'),
        successDeleteFiles: array('string'),
        failedDeleteFiles: array('string'),
      }),
    ),
  }),
};

const MAX_CODECS = 256;
const codecs = new LruCache<ReturnType<typeof avroType>>(MAX_CODECS);
const codecOf = (schemaText: string) => codecs.obtain(schemaText, () => avroType(JSON.parse(schemaText)));

/** Longs are bigints. */
export function encodeRecord(kind: keyof typeof SCHEMAS, fields: Fields): Promise<Buffer> {
  const schemaText = JSON.stringify(SCHEMAS[kind]);
  return encodeContainer(schemaText, codecOf(schemaText), [{ version: 1, ...fields }], {});
}

/** The one record of a timeline file, in Avro or JSON. An empty file has no fields. */
export async function decodeRecord(bytes: Buffer): Promise<unknown> {
  if (bytes.length === 0) return {};
  if (bytes.toString('latin1', 0, 3) !== 'Obj') return JSON.parse(bytes.toString());
  return (await decodeContainer(bytes, codecOf))[0] ?? {};
}
