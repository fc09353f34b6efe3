import type { CreateTable } from '../../../compiler/syntax/table-statements.js';
import { invalid, messageOf, unsupported } from '../../../core/errors.js';
import type { Field } from '../../../core/data/types.js';
import { withInputFile, type InputFile } from '../../../formats/files.js';
import type { StatementContext } from '../../command.js';
import { declaredType, type Shape } from './table-shape.js';

const READERS = new Map<string, (file: InputFile) => Promise<readonly Field[]>>([
  ['parquet', async (file) => (await import('../../../formats/parquet/schema.js')).parquetColumns(file)],
  [
    'orc',
    async (file) => {
      const { type } = (await (await import('../../../formats/orc/tail.js')).readTail(file)).root;
      return type.kind === 'struct' ? type.fields : [{ name: '_col0', type }];
    },
  ],
]);

/** The columns of CREATE TABLE LIKE FILE. */
export async function shapeOfFile(
  { format, location }: NonNullable<CreateTable['likeFile']>,
  partitionColumns: Shape['partitionColumns'],
  { fileStore }: StatementContext,
): Promise<Shape> {
  const read = READERS.get(format);
  if (!read) throw unsupported(`LIKE FILE ${format.toUpperCase()}`, 'Use PARQUET or ORC.');
  const fields = await fileStore.withLocalFile(location, (local) =>
    withInputFile(local, read).catch((error: unknown) => {
      throw invalid(`Cannot read the columns of ${location}. ${messageOf(error)}`);
    }),
  );
  const columns = fields.map(({ name, type }) => ({ name: name.toLowerCase(), type: declaredType(type) }));
  return { columns, partitionColumns };
}
