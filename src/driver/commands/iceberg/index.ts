import type { IcebergStatement } from '../../../compiler/syntax/iceberg-statements.js';
import type { Compilers } from '../../command.js';

export const ICEBERG_COMMANDS: Compilers<IcebergStatement> = {};
