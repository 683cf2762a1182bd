import { asObject } from '../../json-fields.js';

const FAILED_STATUSES = new Set<unknown>(['error', 'failed', 'timeout']);

/** Most failures do not set `isError`: older releases record them only in the details. */
export function hasToolFailed(isError: unknown, details: unknown): boolean {
  const { status, exitCode } = asObject(details) ?? {};
  return isError === true || FAILED_STATUSES.has(status) || (typeof exitCode === 'number' && exitCode !== 0);
}
