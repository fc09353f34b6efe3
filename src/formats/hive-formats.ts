// Hive's names for file formats, and what each of its Java classes means.
import { unsupported } from '../core/errors.js';
import type { StorageFormat } from '../core/data/storage-format.js';

const IO = 'org.apache.hadoop.hive.ql.io';
const SERDE = 'org.apache.hadoop.hive.serde2';

/** What holds the records. */
export type Container = 'text' | 'sequence' | 'rc' | 'parquet' | 'orc' | 'avro';

/** How a record is encoded. `native` is for the containers that have an encoding of their own. */
export type Encoding = 'delimited' | 'multi-delimited' | 'csv' | 'json' | 'regex' | 'binary' | 'native';

const LAZY_SIMPLE = `${SERDE}.lazy.LazySimpleSerDe`;
const TEXT = ['org.apache.hadoop.mapred.TextInputFormat', `${IO}.HiveIgnoreKeyTextOutputFormat`] as const;

type Classes = readonly [container: Container, serde: string, inputFormat: string, outputFormat: string];

const STORED_AS: ReadonlyMap<string, Classes> = new Map<string, Classes>([
  ['textfile', ['text', LAZY_SIMPLE, ...TEXT]],
  ['jsonfile', ['text', `${SERDE}.JsonSerDe`, ...TEXT]],
  [
    'sequencefile',
    ['sequence', LAZY_SIMPLE, 'org.apache.hadoop.mapred.SequenceFileInputFormat', `${IO}.HiveSequenceFileOutputFormat`],
  ],
  [
    'rcfile',
    ['rc', `${SERDE}.columnar.LazyBinaryColumnarSerDe`, `${IO}.RCFileInputFormat`, `${IO}.RCFileOutputFormat`],
  ],
  ['orc', ['orc', `${IO}.orc.OrcSerde`, `${IO}.orc.OrcInputFormat`, `${IO}.orc.OrcOutputFormat`]],
  [
    'parquet',
    [
      'parquet',
      `${IO}.parquet.serde.ParquetHiveSerDe`,
      `${IO}.parquet.MapredParquetInputFormat`,
      `${IO}.parquet.MapredParquetOutputFormat`,
    ],
  ],
  [
    'avro',
    ['avro', `${SERDE}.avro.AvroSerDe`, `${IO}.avro.AvroContainerInputFormat`, `${IO}.avro.AvroContainerOutputFormat`],
  ],
]);

/** By the class's simple name, since several have lived in more than one package. */
const ENCODINGS: ReadonlyMap<string, Encoding> = new Map<string, Encoding>([
  ['LazySimpleSerDe', 'delimited'],
  ['ColumnarSerDe', 'delimited'],
  ['MultiDelimitSerDe', 'multi-delimited'],
  ['OpenCSVSerde', 'csv'],
  ['JsonSerDe', 'json'],
  ['RegexSerDe', 'regex'],
  ['LazyBinarySerDe', 'binary'],
  ['LazyBinaryColumnarSerDe', 'binary'],
  ['OrcSerde', 'native'],
  ['ParquetHiveSerDe', 'native'],
  ['AvroSerDe', 'native'],
]);

const simpleName = (className: string) => className.slice(className.lastIndexOf('.') + 1);

/** The classes that `STORED AS name` stands for. */
export function storedAs(name: string): StorageFormat {
  const key = name.toLowerCase();
  const classes = STORED_AS.get(key) ?? STORED_AS.get(key.replace(/file$/, ''));
  if (!classes) throw unsupported(`The file format ${name}`, `Use one of ${[...STORED_AS.keys()].join(', ')}.`);
  const [, serde, inputFormat, outputFormat] = classes;
  return { serde, inputFormat, outputFormat, properties: new Map() };
}

/** Whether the table's own files are manifests, which list the files that have its rows. */
export const hasManifests = ({ inputFormat }: StorageFormat): boolean =>
  simpleName(inputFormat) === 'SymlinkTextInputFormat';

function containerOf(storage: StorageFormat): Container | undefined {
  const formats = [...STORED_AS.values()];
  if (hasManifests(storage)) {
    const own = formats.find(([, serde]) => serde === storage.serde && ENCODINGS.get(simpleName(serde)) === 'native');
    return own?.[0] ?? 'text';
  }
  // Hadoop's combining formats only group the same files into fewer tasks.
  const name = simpleName(storage.inputFormat).replace(/^Combine(?=Text|SequenceFile)/, '');
  return formats.find(([, , input]) => simpleName(input) === name)?.[0];
}

/** Throws for a class that Skep has no equivalent of. */
export function classify(storage: StorageFormat): { container: Container; encoding: Encoding } {
  const { serde, inputFormat } = storage;
  const instead = 'Skep loads no Java; use one of the built-in formats.';
  const container = containerOf(storage);
  if (!container) throw unsupported(`The input format ${inputFormat}`, instead);
  const encoding = serde.startsWith('org.apache.') ? ENCODINGS.get(simpleName(serde)) : undefined;
  if (!encoding) throw unsupported(`The SerDe ${serde}`, instead);
  return { container, encoding };
}
