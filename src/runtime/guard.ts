// Catches the errors of a host's hooks and callbacks, so that they cannot end the run.
import { messageOf } from '../../transforms/json-fields.js';

export type Warn = (what: string, cause: unknown) => void;

export function createWarn(onWarning?: (message: string, cause: unknown) => void): Warn {
  return (what, cause) => {
    const message = `${what} failed: ${messageOf(cause)}`;
    if (onWarning) guard(createWarn(), 'onWarning', () => onWarning(message, cause));
    else process.emitWarning(message, 'ClawparseWarning');
  };
}

/** Calls the host without waiting for it. Returns undefined if it throws. */
export function guard<Result>(warn: Warn, what: string, call: () => Result): Result | undefined {
  try {
    const result = call();
    if (result instanceof Promise) result.catch((error: unknown) => warn(what, error));
    return result;
  } catch (error) {
    warn(what, error);
    return undefined;
  }
}
