import { createContext, Script } from 'node:vm';
import { systemCodeOf } from '../errors.js';

let runner: { readonly script: Script; readonly context: { work?: () => unknown } } | undefined;

/** Runs code that never yields, such as a user's pattern. Undefined when it had to be stopped. */
export function runForAtMost<T>(millis: number, work: () => T): { readonly result: T } | undefined {
  runner ??= { script: new Script('work()'), context: createContext() };
  const { script, context } = runner;
  try {
    context.work = work;
    return { result: script.runInContext(context, { timeout: millis }) as T };
  } catch (error) {
    if (systemCodeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  } finally {
    context.work = undefined;
  }
}
