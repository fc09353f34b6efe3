// From ROW FORMAT and STORED AS to the classes that they stand for.
import type { FormatClauses } from '../../../compiler/syntax/table-statements.js';
import type { Settings } from '../../../core/settings/settings.js';
import type { StorageFormat } from '../../../core/data/storage-format.js';
import { classify, storedAs } from '../../../formats/hive-formats.js';

/** A named format, with the SerDe that the settings give to one that has none of its own. */
export function namedFormat(name: string, settings: Settings): StorageFormat {
  const format = storedAs(name);
  const { container, encoding } = classify(format);
  if (container === 'rc') return { ...format, serde: settings.text('hive.default.rcfile.serde') };
  return encoding === 'delimited' ? { ...format, serde: settings.text('hive.default.serde') } : format;
}

export function defaultFormat(settings: Settings, isManaged: boolean): StorageFormat {
  const managed = settings.text('hive.default.fileformat.managed');
  const applies = isManaged && managed.toLowerCase() !== 'none';
  return namedFormat(applies ? managed : settings.text('hive.default.fileformat'), settings);
}

/** `base` supplies what the clauses leave out. Throws for a format that Skep cannot read. */
export function resolveFormat(
  clauses: FormatClauses,
  settings: Settings,
  base = namedFormat('textfile', settings),
): StorageFormat {
  const named = clauses.storedAs === undefined ? base : namedFormat(clauses.storedAs, settings);
  const format = {
    serde: clauses.serde ?? named.serde,
    inputFormat: clauses.inputFormat ?? named.inputFormat,
    outputFormat: clauses.outputFormat ?? named.outputFormat,
    properties: new Map([['serialization.format', '1'], ...base.properties, ...clauses.serdeProperties]),
  };
  const { container, encoding } = classify(format);
  const hasOwnEncoding = ['parquet', 'orc', 'avro'].includes(container);
  if (hasOwnEncoding && encoding !== 'native' && clauses.inputFormat !== undefined && clauses.serde === undefined)
    return { ...format, serde: storedAs(container).serde };
  return format;
}
