import { isObject } from '../../json-fields.js';

const FAILED = new Set<unknown>(['error', 'failed', 'timeout']);
/** OpenClaw takes these for failure too, in any case, unless the details also say that all went well. */
const REFUSED =
  /^(?:error|failed|failure|timeout|timed_out|blocked|denied|forbidden|(?:approval-)?unavailable|disabled|aborted|cancell?ed|killed|invalid)$/i;

/** Most failures do not set `isError`: they show only in the details. */
export function hasToolFailed(isError: unknown, details: unknown): boolean {
  if (isError === true) return true;
  if (!isObject(details)) return false;
  const { status, exitCode, ok, success, timedOut, error } = details;
  if (ok === false || success === false || timedOut === true || Boolean(error) || FAILED.has(status)) return true;
  // OpenClaw lets such a code pass beside the status `completed`, but that is how it once stored failed commands.
  if (typeof exitCode === 'number' && exitCode !== 0) return true;
  return ok !== true && success !== true && typeof status === 'string' && REFUSED.test(status.trim());
}
