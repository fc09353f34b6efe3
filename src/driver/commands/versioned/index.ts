import type { IcebergStatement } from '../../../compiler/syntax/iceberg-statements.js';
import type { Compilers } from '../../command.js';
import { convertTable, tableProcedure } from './procedures.js';
import { changeRows } from './row-changes.js';

export const VERSIONED_COMMANDS: Compilers<IcebergStatement> = {
  'change-rows': changeRows,
  'table-procedure': tableProcedure,
  'convert-table': convertTable,
};
