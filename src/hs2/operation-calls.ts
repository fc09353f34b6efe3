import { batchOf } from '../core/data/column-batch.js';
import { HiveError } from '../core/errors.js';
import { STRING } from '../core/data/types.js';
import { oneColumn } from '../driver/command.js';
import type { Parameter } from '../driver/statements/parameters.js';
import type { OperationState } from '../session/operation-state.js';
import wire from './generated/TCLIService_types.js';
import { findOperation, operationHandle, operationOf, sessionOf, type Caller } from './handles.js';
import { fromInt64, toInt64 } from './int64.js';
import { progressUpdate } from './progress.js';
import { isSparkProtocol, PYTHON_VERSION } from './protocol-version.js';
import { askForArrow, resultMetadata, resultRows } from './results.js';
import { rowSet } from './row-sets.js';
import { rpc } from './rpc.js';

const { TOperationState: State, TFetchOrientation: Orientation } = wire;
const FETCH_LOG = 1;
const LOG_COLUMNS = [{ name: 'operation_log', type: STRING }];

// Never PENDING: Superset and gohive take it for done.
const STATES: Readonly<Record<OperationState, wire.TOperationState>> = {
  compiling: State.RUNNING_STATE,
  queued: State.RUNNING_STATE,
  running: State.RUNNING_STATE,
  finished: State.FINISHED_STATE,
  failed: State.ERROR_STATE,
  canceled: State.CANCELED_STATE,
  'timed-out': State.TIMEDOUT_STATE,
  closed: State.CLOSED_STATE,
};

// An unset field is null at run time, whatever the generated declarations say.
const parameterOf = ({ name, type, value }: wire.TSparkParameter): Parameter => ({
  name: name ?? undefined,
  type: type ?? undefined,
  value: (value?.stringValue ?? value?.doubleValue ?? value?.booleanValue)?.toString(),
});

async function executeStatement(request: wire.TExecuteStatementReq, caller: Caller) {
  const session = sessionOf(request, caller);
  // Databricks' clients wait only for a result set. They would close a running INSERT, which cancels it.
  const runAsync = isSparkProtocol(session.protocolVersion) ? 'queries' : true;
  const operation = await session.execute(request.statement, {
    runAsync: request.runAsync ? runAsync : false,
    overlay: request.confOverlay ?? {},
    timeoutMs: fromInt64(request.queryTimeout) * 1000,
    parameters: request.parameters?.map(parameterOf),
  });
  // Sending the reply takes a while, which the engine can use if it gets the statement first.
  await new Promise((resolve) => process.nextTick(resolve));
  if (request.canReadArrowResult) askForArrow(operation, request.useArrowNativeTypes ?? {});
  const handle = operationHandle(operation, wire.TOperationType.EXECUTE_STATEMENT);
  // PyHive's executemany, which pandas' to_sql uses, fetches after each INSERT, and fails if there is no result set.
  handle.hasResultSet ||=
    session.protocolVersion === PYTHON_VERSION && !request.runAsync && /^\s*INSERT\s/i.test(request.statement);
  return { operationHandle: handle };
}

async function getOperationStatus(request: wire.TGetOperationStatusReq, caller: Caller) {
  const { session, operation } = operationOf(request, caller);
  const { settings } = session.state;
  await operation.settled(settings.millis('hive.server2.long.polling.timeout'));
  const { state, error } = operation;
  // impyla's protocol has no TIMEDOUT.
  const lacksState =
    state === 'timed-out' && session.protocolVersion < Number(wire.TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V9);
  const showsProgress = request.getProgressUpdate && settings.flag('hive.server2.in.place.progress');
  return {
    progressUpdateResponse: showsProgress ? progressUpdate(operation) : undefined,
    operationState: STATES[lacksState ? 'failed' : state],
    hasResultSet: operation.columns !== undefined,
    sqlState: error?.sqlState,
    errorCode: error?.code,
    errorMessage: error?.message,
    displayMessage: isSparkProtocol(session.protocolVersion) ? error?.message : undefined,
    operationStarted: toInt64(operation.startedAt),
    operationCompleted: toInt64(operation.completedAt ?? 0),
    numModifiedRows: toInt64(operation.modifiedRows),
  };
}

async function fetchResults(request: wire.TFetchResultsReq, caller: Caller) {
  const { session, operation } = operationOf(request, caller);
  const { orientation = Orientation.FETCH_NEXT } = request;
  const fromStart = orientation === Orientation.FETCH_FIRST;
  if (!fromStart && orientation !== Orientation.FETCH_NEXT) {
    throw new HiveError(`The fetch type ${Orientation[orientation]} is not supported for this resultset`, 'HY106');
  }
  const { settings } = session.state;
  const asked =
    Math.max(fromInt64(request.maxRows), 0) || settings.number('hive.server2.thrift.resultset.default.fetch.size');
  const maxRows = Math.min(asked, settings.number('hive.server2.thrift.resultset.max.fetch.size'));
  if (request.fetchType === FETCH_LOG) {
    const batch = batchOf([STRING], oneColumn(operation.log.read(maxRows, fromStart)));
    return {
      hasMoreRows: false,
      results: rowSet(LOG_COLUMNS, [{ batch, start: 0, end: batch.rowCount }], 0, session.protocolVersion),
    };
  }
  const fetched = await operation.fetch(maxRows, fromStart);
  return { hasMoreRows: fetched.hasMore, results: await resultRows(operation, fetched, session.protocolVersion) };
}

export const OPERATION_CALLS = {
  ExecuteStatement: rpc(wire.TExecuteStatementReq, wire.TExecuteStatementResp, executeStatement),
  GetOperationStatus: rpc(wire.TGetOperationStatusReq, wire.TGetOperationStatusResp, getOperationStatus),
  FetchResults: rpc(wire.TFetchResultsReq, wire.TFetchResultsResp, fetchResults),
  GetResultSetMetadata: rpc(wire.TGetResultSetMetadataReq, wire.TGetResultSetMetadataResp, (request, caller) => {
    const { session, operation } = operationOf(request, caller);
    return resultMetadata(operation, session.protocolVersion);
  }),
  CancelOperation: rpc(wire.TCancelOperationReq, wire.TCancelOperationResp, (request, caller) => {
    operationOf(request, caller).operation.cancel();
    return {};
  }),
  CloseOperation: rpc(wire.TCloseOperationReq, wire.TCloseOperationResp, async (request, caller) => {
    const found = findOperation(request, caller);
    await found?.session.closeOperation(found.operation);
    return {};
  }),
  GetQueryId: rpc(
    wire.TGetQueryIdReq,
    wire.TGetQueryIdResp,
    (request, caller) => ({ queryId: findOperation(request, caller)?.operation.queryId ?? '' }),
    {
      queryId: '',
    },
  ),
};
