import type { TableStatement } from '../../../compiler/syntax/table-statements.js';
import type { Compilers } from '../../command.js';
import { createDatabase, dropDatabase, use } from './databases.js';
import { createTable, dropTable } from './tables.js';

export const TABLE_COMMANDS: Compilers<TableStatement> = {
  use,
  'create-database': createDatabase,
  'drop-database': dropDatabase,
  'create-table': createTable,
  'drop-table': dropTable,
};
