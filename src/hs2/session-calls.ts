import { mayImpersonate } from '../core/settings/access.js';
import { HiveError } from '../core/errors.js';
import { ANONYMOUS } from '../session/auth/authenticator.js';
import wire from './generated/TCLIService_types.js';
import { bindSession, findSession, identifierOf, operationHandle, sessionOf, type Caller } from './handles.js';
import { negotiateVersion, PYTHON_VERSION } from './protocol-version.js';
import { rpc } from './rpc.js';
import { serverInfo } from './server-info.js';

const PROXY_USER = 'hive.server2.proxy.user';
// JDBC cannot connect without these.
const REPORTED_SETTINGS = ['hive.server2.thrift.resultset.default.fetch.size', 'hive.default.nulls.last'] as const;

function effectiveUser(user: string, proxyUser: string | undefined, { sessions }: Caller): string {
  if (!proxyUser || proxyUser === user) return user;
  if (mayImpersonate(sessions.settings, user)) return proxyUser;
  throw new HiveError(
    `Failed to validate proxy privilege of ${user} for ${proxyUser}; see skep.users.proxy and hive.server2.allow.user.substitution`,
    '08S01',
  );
}

async function openSession(request: wire.TOpenSessionReq, caller: Caller) {
  const { 'use:database': database, [PROXY_USER]: proxyUser, ...others } = request.configuration ?? {};
  const protocolVersion = negotiateVersion(request);
  const session = await caller.sessions.open({
    user: effectiveUser(caller.user || request.username || ANONYMOUS, proxyUser || caller.doAs, caller),
    address: caller.address,
    database: database ?? request.initialNamespace?.schemaName,
    assignments: Object.entries(others).map(([key, value]) => [key.replace(/^set:/, ''), value]),
    protocolVersion,
    strictDescribe: protocolVersion === PYTHON_VERSION,
  });
  bindSession(session, caller);
  return {
    serverProtocolVersion: protocolVersion,
    sessionHandle: new wire.TSessionHandle({ sessionId: identifierOf(session) }),
    configuration: Object.fromEntries(REPORTED_SETTINGS.map((key) => [key, session.state.settings.text(key)])),
  };
}

async function closeSession(request: wire.TCloseSessionReq, caller: Caller) {
  const session = findSession(request, caller);
  if (session) {
    caller.opened.delete(session);
    await caller.sessions.close(session);
  }
  return {};
}

function getInfo(request: wire.TGetInfoReq, caller: Caller) {
  sessionOf(request, caller);
  return { infoValue: serverInfo(request.infoType) };
}

const refuse = (reason: string) => (): never => {
  throw new HiveError(reason, '0A000');
};
const noTokens = refuse('Delegation tokens need Kerberos, which is not supported');
const noTransfer = refuse('Uploading and downloading data is not supported');
const NO_OPERATION = {
  operationHandle: operationHandle({ id: '', secret: '', columns: undefined }, wire.TOperationType.UNKNOWN),
};

export const SESSION_CALLS = {
  OpenSession: rpc(wire.TOpenSessionReq, wire.TOpenSessionResp, openSession, { serverProtocolVersion: PYTHON_VERSION }),
  CloseSession: rpc(wire.TCloseSessionReq, wire.TCloseSessionResp, closeSession),
  GetInfo: rpc(wire.TGetInfoReq, wire.TGetInfoResp, getInfo, {
    infoValue: new wire.TGetInfoValue({ stringValue: '' }),
  }),
  SetClientInfo: rpc(
    wire.TSetClientInfoReq,
    wire.TSetClientInfoResp,
    (request, caller) => sessionOf(request, caller) && {},
  ),
  GetDelegationToken: rpc(wire.TGetDelegationTokenReq, wire.TGetDelegationTokenResp, noTokens),
  CancelDelegationToken: rpc(wire.TCancelDelegationTokenReq, wire.TCancelDelegationTokenResp, noTokens),
  RenewDelegationToken: rpc(wire.TRenewDelegationTokenReq, wire.TRenewDelegationTokenResp, noTokens),
  UploadData: rpc(wire.TUploadDataReq, wire.TUploadDataResp, noTransfer, NO_OPERATION),
  DownloadData: rpc(wire.TDownloadDataReq, wire.TDownloadDataResp, noTransfer, NO_OPERATION),
};
