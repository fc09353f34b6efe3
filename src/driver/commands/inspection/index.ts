import type { InspectionStatement } from '../../../compiler/syntax/inspection-statements.js';
import type { Compilers } from '../../command.js';
import { describeTable } from './describe-table.js';
import { describeDatabase, showDatabases, showTables } from './listings.js';

export const INSPECTION_COMMANDS: Compilers<InspectionStatement> = {
  'show-databases': showDatabases,
  'describe-database': describeDatabase,
  'show-tables': showTables,
  'describe-table': describeTable,
};
