import { unsupported } from '../../../core/errors.js';
import type { Settings } from '../../../core/settings/settings.js';
import type { StorageFormat } from '../../../core/data/storage-format.js';
import type { Field } from '../../../core/data/types.js';
import { classify } from '../../../formats/hive-formats.js';
import { csvDialectOf } from '../../../formats/text/csv.js';
import { delimitersOf } from '../../../formats/text/delimiters.js';
import { CsvSerde } from './csv.js';
import { DelimitedSerde } from './delimited.js';
import { JsonSerde } from './json.js';
import type { LineSerde } from './line-serde.js';
import { RegexSerde } from './regex.js';

export function lineSerdeOf(storage: StorageFormat, columns: readonly Field[], settings: Settings): LineSerde {
  const { container, encoding } = classify(storage);
  switch (encoding) {
    case 'delimited':
    case 'multi-delimited':
      return new DelimitedSerde(delimitersOf(storage), columns.length, settings);
    case 'csv':
      return new CsvSerde(csvDialectOf(storage.properties), columns.length, settings);
    case 'json':
      return new JsonSerde(storage.properties, columns, settings);
    case 'regex':
      return new RegexSerde(storage.properties, columns.length, settings);
    case 'binary':
    case 'native':
      throw unsupported(`The SerDe ${storage.serde} with ${container} files`, 'Add the STORED AS that goes with it.');
  }
}
