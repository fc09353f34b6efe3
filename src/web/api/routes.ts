import type { IncomingMessage, ServerResponse } from 'node:http';
import { bodyWithin } from '../../session/request-body.js';
import { HttpRefusal } from '../../session/auth/authenticator.js';
import { requireMethod, sendJson } from '../replies.js';
import { activity, cancel, statement } from './activity.js';
import { boxes } from './boxes.js';
import type { Call, Caller } from './call.js';
import { run } from './scripts.js';
import type { Calls } from './shapes.js';
import { databases, table } from './tables.js';

const CALLS: { readonly [Name in keyof Calls]: Call<Name> } = {
  activity,
  statement,
  cancel,
  run,
  databases,
  table,
  boxes,
};

const MAX_BODY_BYTES = 4 * 1024 * 1024;

async function readJson(request: IncomingMessage): Promise<Readonly<Record<string, unknown>>> {
  // No other site's form can send this type, and its scripts would have to ask first.
  if (!/^application\/json\b/i.test(request.headers['content-type'] ?? ''))
    throw new HttpRefusal(415, 'The request must be application/json.');
  const body = await bodyWithin(request, MAX_BODY_BYTES);
  if (!body) throw new HttpRefusal(413, `The request is larger than ${MAX_BODY_BYTES} bytes.`);
  try {
    return { ...(JSON.parse(body.toString()) as object) };
  } catch {
    throw new HttpRefusal(400, 'The request is not valid JSON.');
  }
}

export async function serveApi(
  request: IncomingMessage,
  response: ServerResponse,
  caller: Omit<Caller, 'signal'>,
  name: string,
): Promise<void> {
  if (!Object.hasOwn(CALLS, name)) throw new HttpRefusal(404, 'There is no such call.');
  requireMethod(request, 'POST');
  const gone = new AbortController();
  response.once('close', () => gone.abort());
  const body = await readJson(request);
  const field = (key: string) => {
    const value = body[key];
    if (typeof value !== 'string') throw new HttpRefusal(400, `The request needs the text '${key}'.`);
    return value;
  };
  sendJson(response, 200, await CALLS[name as keyof Calls](field, { ...caller, signal: gone.signal }));
}
