import * as metadata from '../driver/metadata/calls.js';
import wire from './generated/TCLIService_types.js';
import { operationHandle, sessionOf } from './handles.js';
import { rpc } from './rpc.js';

const { TOperationType: Type } = wire;

const metadataRpc = <Request extends { sessionHandle: wire.TSessionHandle }>(
  Request: new () => Request,
  Response: new () => { operationHandle?: wire.TOperationHandle },
  type: wire.TOperationType,
  callFor: (request: Request) => metadata.MetadataCall,
) =>
  rpc(Request, Response, async (request, caller) => ({
    operationHandle: operationHandle(await sessionOf(request, caller).metadata(Type[type], callFor(request)), type),
  }));

// An unset field is null at run time, whatever the generated declarations say.
const filterOf = (request: Partial<wire.TGetColumnsReq & wire.TGetTablesReq>): metadata.MetadataFilter => ({
  catalog: request.catalogName ?? undefined,
  schema: request.schemaName ?? undefined,
  table: request.tableName ?? undefined,
  column: request.columnName ?? undefined,
  tableTypes: request.tableTypes ?? undefined,
});

export const METADATA_CALLS = {
  GetTypeInfo: metadataRpc(wire.TGetTypeInfoReq, wire.TGetTypeInfoResp, Type.GET_TYPE_INFO, () => metadata.getTypeInfo),
  GetCatalogs: metadataRpc(wire.TGetCatalogsReq, wire.TGetCatalogsResp, Type.GET_CATALOGS, () => metadata.getCatalogs),
  GetSchemas: metadataRpc(wire.TGetSchemasReq, wire.TGetSchemasResp, Type.GET_SCHEMAS, (request) =>
    metadata.getSchemas(filterOf(request)),
  ),
  GetTables: metadataRpc(wire.TGetTablesReq, wire.TGetTablesResp, Type.GET_TABLES, (request) =>
    metadata.getTables(filterOf(request)),
  ),
  GetTableTypes: metadataRpc(
    wire.TGetTableTypesReq,
    wire.TGetTableTypesResp,
    Type.GET_TABLE_TYPES,
    () => metadata.getTableTypes,
  ),
  GetColumns: metadataRpc(wire.TGetColumnsReq, wire.TGetColumnsResp, Type.GET_COLUMNS, (request) =>
    metadata.getColumns(filterOf(request)),
  ),
  GetFunctions: metadataRpc(wire.TGetFunctionsReq, wire.TGetFunctionsResp, Type.GET_FUNCTIONS, (request) =>
    metadata.getFunctions(filterOf(request), request.functionName),
  ),
  // Hive labels these two as GET_FUNCTIONS.
  GetPrimaryKeys: metadataRpc(wire.TGetPrimaryKeysReq, wire.TGetPrimaryKeysResp, Type.GET_FUNCTIONS, (request) =>
    metadata.getPrimaryKeys(filterOf(request)),
  ),
  GetCrossReference: metadataRpc(
    wire.TGetCrossReferenceReq,
    wire.TGetCrossReferenceResp,
    Type.GET_FUNCTIONS,
    (request) =>
      metadata.getCrossReference(
        { schema: request.parentSchemaName, table: request.parentTableName },
        { schema: request.foreignSchemaName, table: request.foreignTableName },
      ),
  ),
};
