import { project } from '../../fields/project.js';
import type { LazyFields } from '../../fields/shape.js';

/** What a result's `details` can say of how it went. */
export const DETAILS = {
  self: 'self',
  status: 'word',
  exitCode: 'json',
  ok: 'flag',
  success: 'flag',
  timedOut: 'flag',
  error: 'json',
} as const;

const FAILED = new Set<unknown>(['error', 'failed', 'timeout']);
/** OpenClaw takes these for failure too, in any case, unless the details also say that all went well. */
const REFUSED =
  /^(?:error|failed|failure|timeout|timed_out|blocked|denied|forbidden|(?:approval-)?unavailable|disabled|aborted|cancell?ed|killed|invalid)$/i;

export function hasToolFailed(isError: unknown, details: unknown): boolean {
  return isError === true || showsFailure(project(DETAILS, details));
}

/** Most failures do not set `isError`: they show only in the details. */
export function showsFailure(details: LazyFields<typeof DETAILS> | undefined): boolean {
  if (!details) return false;
  const { status, exitCode, ok, success, timedOut, error } = details;
  if (ok === false || success === false || timedOut === true || Boolean(error) || FAILED.has(status)) return true;
  // OpenClaw lets such a code pass beside the status `completed`, but that is how it once stored failed commands.
  if (typeof exitCode === 'number' && exitCode !== 0) return true;
  return ok !== true && success !== true && status !== undefined && REFUSED.test(status.trim());
}
