import { SDK_PROVIDER } from '../../../transforms/formats/claude-sdk/pi-entries.js';
import type { JsonObject } from '../../../transforms/json-fields.js';
import { RunFailure } from '../run-failure.js';

/** Values of an assistant message's `error`. */
const AUTH_ERRORS = new Set<unknown>([
  'authentication_failed',
  'oauth_org_not_allowed',
  'account_on_hold',
  'verification_required',
  'cloud_credential_error',
]);

/** Values of a result's `terminal_reason`. */
const OVERFLOW_REASONS = new Set<unknown>(['prompt_too_long', 'blocking_limit', 'rapid_refill_breaker']);

/** From a result that failed, and the assistant message before it. `api_error` is undeclared; tests pin both values. */
export function failureOf(text: string, result: JsonObject, lastReply: JsonObject = {}): RunFailure {
  if (lastReply.api_error === 'no_credential') {
    // The SDK's own advice is a command of its terminal program.
    return new RunFailure('auth', `No API key for ${SDK_PROVIDER}. Set ANTHROPIC_API_KEY, or pass apiKey.`);
  }
  if (AUTH_ERRORS.has(lastReply.error)) return new RunFailure('auth', text);
  const isOverflow = OVERFLOW_REASONS.has(result.terminal_reason) || lastReply.api_error === 'request_too_large';
  return new RunFailure(isOverflow ? 'context_overflow' : 'run_failure', text);
}
