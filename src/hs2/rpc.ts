import type thrift from 'thrift';
import { toHiveError } from '../core/errors.js';
import { asStruct, type Struct } from './codec.js';
import wire from './generated/TCLIService_types.js';
import type { Caller } from './handles.js';

/** Reads a request, and returns the work that answers it. */
export type Rpc = (input: thrift.TProtocol) => (caller: Caller) => Promise<Struct>;

type Fields<Response> = Partial<Omit<Response, 'status'>>;

/**
 * A method of the service. A failure of `answer` becomes an error status; `required` has the fields that Java clients
 * insist on even then.
 */
export function rpc<Request extends object, Response extends object>(
  Request: new () => Request,
  Response: new () => Response,
  answer: (request: Request, caller: Caller) => Fields<Response> | Promise<Fields<Response>>,
  required: Fields<Response> = {},
): Rpc {
  return (input) => {
    const request = new Request();
    asStruct(request).read(input);
    return async (caller) => {
      const respond = (status: wire.TStatus, fields: Fields<Response>) =>
        asStruct(Object.assign(new Response(), { status: new wire.TStatus(status) }, fields));
      try {
        return respond({ statusCode: wire.TStatusCode.SUCCESS_STATUS }, await answer(request, caller));
      } catch (cause) {
        const { message: errorMessage, sqlState, code: errorCode } = toHiveError(cause);
        return respond(
          { statusCode: wire.TStatusCode.ERROR_STATUS, errorMessage, errorCode, sqlState: sqlState || undefined },
          required,
        );
      }
    };
  };
}
