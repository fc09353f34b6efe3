// The columns of a table, where its SerDe has a say in them.
import { HiveError, invalid, messageOf } from '../core/errors.js';
import type { StorageFormat } from '../core/data/storage-format.js';
import { isPrimitive, STRING, typeName, type Field } from '../core/data/types.js';
import { hiveTypeOf, rowFieldsOf, schemaOfColumns } from './avro/hive-types.js';
import { classify } from './hive-formats.js';
import { csvDialectOf } from './text/csv.js';
import { checkSeparators, delimitersOf } from './text/delimiters.js';

type Column = Field & { readonly comment?: string | undefined };
type Properties = ReadonlyMap<string, string>;
type ReadUrl = (url: string) => Promise<string>;

const [LITERAL, URL] = ['avro.schema.literal', 'avro.schema.url'];

/** Hive takes `none` for a property that is not set. */
const given = (properties: Properties, key: string) =>
  properties.get(key) === 'none' ? undefined : properties.get(key);

/** The table's own Avro schema, from properties that `withInlineSchema` has seen. */
export function avroSchemaOf(properties: Properties): string | undefined {
  const [literal, url] = [given(properties, LITERAL), given(properties, URL)];
  if (literal === undefined && url !== undefined) throw invalid(`The Avro schema at ${url} has not been read`);
  return literal;
}

/** Puts the schema that `avro.schema.url` names into `avro.schema.literal`. */
export async function withInlineSchema(properties: Properties, readUrl: ReadUrl): Promise<Properties> {
  const url = given(properties, URL);
  if (url === undefined || given(properties, LITERAL) !== undefined) return properties;
  const schema = await readUrl(url).catch((error: unknown) => {
    throw error instanceof HiveError
      ? error
      : invalid(`Unable to read schema from given path: ${url} (${messageOf(error)})`);
  });
  return new Map([...properties, [LITERAL, schema.replace(/^\uFEFF/, '')]]);
}

function avroColumns(schema: string | undefined, declared: readonly Column[]): Column[] {
  try {
    if (schema === undefined) {
      const fields = rowFieldsOf(schemaOfColumns(declared));
      // Avro has no integers narrower than INT; the rest only has to be possible.
      return declared.map((column, i) => {
        const stored = fields[i] && hiveTypeOf(fields[i].type);
        return stored?.kind === 'int' ? { ...column, type: stored } : column;
      });
    }
    return rowFieldsOf(schema).map(({ name, type, attributes: { doc } }) => ({
      name: name.toLowerCase(),
      type: hiveTypeOf(type),
      comment: typeof doc === 'string' ? doc : undefined,
    }));
  } catch (error) {
    throw invalid(messageOf(error));
  }
}

/** Throws for columns or properties that the format cannot work with. The properties include the table's. */
export async function columnsOfFormat(
  storage: StorageFormat,
  declared: readonly Column[],
  readUrl: ReadUrl,
): Promise<Column[]> {
  const { encoding } = classify(storage);
  if (storage.serde.endsWith('.AvroSerDe')) {
    return avroColumns(avroSchemaOf(await withInlineSchema(storage.properties, readUrl)), declared);
  }
  if (encoding === 'csv') {
    csvDialectOf(storage.properties);
    return declared.map((column) => ({ ...column, type: STRING }));
  }
  if (encoding === 'delimited' || encoding === 'multi-delimited') checkSeparators(delimitersOf(storage), declared);
  if (encoding === 'regex') {
    if (!storage.properties.has('input.regex')) throw invalid('This table does not have serde property "input.regex"!');
    const nested = declared.find(({ type }) => !isPrimitive(type));
    if (nested) throw invalid(`RegexSerDe doesn't allow the column ${nested.name} with type ${typeName(nested.type)}`);
  }
  return [...declared];
}
