import type { InspectionStatement } from '../../../compiler/syntax/inspection-statements.js';
import { listing, type Compilers } from '../../command.js';
import { showCompactions } from '../versioned/compactions.js';
import { describeTable } from './describe-table.js';
import { killQuery } from './kill-query.js';
import { describeDatabase, showColumns, showDatabases, showProperties, showTables } from './listings.js';
import { showPartitions } from './partitions.js';
import { describeFunction, showConf, showFunctions } from './registry.js';
import { showCreateDatabase, showCreateTable } from './show-create.js';
import { showTableStatus } from './table-status.js';

export const INSPECTION_COMMANDS: Compilers<InspectionStatement> = {
  'show-databases': showDatabases,
  'describe-database': describeDatabase,
  'show-create-database': showCreateDatabase,
  'show-tables': showTables,
  'show-table-status': showTableStatus,
  'show-columns': showColumns,
  'show-properties': showProperties,
  'show-create-table': showCreateTable,
  'show-partitions': showPartitions,
  'describe-table': describeTable,
  'show-functions': showFunctions,
  'describe-function': describeFunction,
  'show-compactions': showCompactions,
  'show-conf': showConf,
  'kill-query': killQuery,
  'show-nothing': ({ columns }) => listing(columns, () => []),
};
