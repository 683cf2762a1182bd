// What to do about a failed request. This follows the SDK, so that a host sees the same from both.
import { asObject, asText, tryParse } from '../../../transforms/json-fields.js';

const FIRST_DELAY_MS = 500;
const MAX_DELAY_MS = 30_000;

const PASSING_STATUSES = new Set([408, 409, 429]);
const PASSING_FAULT = /connection|terminated|overloaded|api_error|ended before|timed? ?out|socket|fetch failed/i;

/** Another model would not help with these. */
const ACCOUNT_STATUSES = new Set([401, 429]);

export function isWorthRetrying(error: string): boolean {
  const status = statusOf(error);
  return status === undefined ? PASSING_FAULT.test(error) : status >= 500 || PASSING_STATUSES.has(status);
}

export function isWorthFallingBack(error: string): boolean {
  const status = statusOf(error);
  return status !== undefined && !ACCOUNT_STATUSES.has(status);
}

export function isRefusedKey(error: string): boolean {
  const status = statusOf(error);
  // Some providers' errors come with no status.
  return status === undefined ? /authentication|API key/i.test(error) : status === 401 || status === 403;
}

export function retryDelayMs(retriesSoFar: number): number {
  return Math.min(MAX_DELAY_MS, FIRST_DELAY_MS * 2 ** retriesSoFar);
}

/** The server's words in place of the JSON that they came in. */
export function describeError(error: string): string {
  return error.replace(/\{.*\}$/s, (body) => {
    const { message, type } = asObject(asObject(tryParse(body))?.error) ?? {};
    return asText(message) ? `${asText(message)} (${asText(type) ?? 'error'})` : body;
  });
}

/** Pi keeps only an error's text, which starts with the HTTP status if there was one. */
function statusOf(error: string): number | undefined {
  return /^[45]\d\d\b/.test(error) ? Number.parseInt(error) : undefined;
}
