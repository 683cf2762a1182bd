// Confines the errors of a user's format to the file being read: what it throws becomes a diagnostic.
import { isObject, messageOf } from '../json-fields.js';
import type { LazyEvent } from '../lazy-events.js';
import type { Emit } from '../stage.js';
import type { AnyFormat, FormatContext, FormatCore } from './format.js';
import { FORMAT_HELPERS } from './helpers.js';

/** Thrown where a format's state cannot be had, since no event can stand in for that. */
export class FormatStateError extends Error {}

export function describeFault({ name }: AnyFormat, method: string, error: unknown): string {
  return `The format "${name}" failed in ${method}(): ${messageOf(error).replace(/\.?$/, '.')}`;
}

export function createGuarded(
  format: AnyFormat,
  emit: Emit<LazyEvent>,
  state: unknown,
  context: FormatContext,
): FormatCore<unknown, unknown> {
  /** What a later stage threw passes through the format, but is not its fault. */
  let passing: { error: unknown } | undefined;

  function downstream(give: () => void): void {
    try {
      give();
    } catch (error) {
      passing = { error };
      throw error;
    }
  }

  function attempt(method: string, work: () => void): void {
    try {
      work();
    } catch (error) {
      if (passing && passing.error === error) throw error;
      context.report('format-error', describeFault(format, method, error));
    }
  }

  function checkedEmit(event: LazyEvent): void {
    if (!isObject(event) || typeof event.type !== 'string') throw new TypeError('An event needs a `type`.');
    if (event.type === 'message' && !Array.isArray(event.blocks))
      throw new TypeError('A message event needs `blocks`.');
    downstream(() => emit(event));
  }

  const report: FormatContext['report'] = (code, message) => downstream(() => context.report(code, message));
  let core: FormatCore<unknown, unknown>;
  try {
    core = format.create(checkedEmit, state, { ...FORMAT_HELPERS, ...context, report });
  } catch (error) {
    if (passing) throw error;
    return failedCore(() => context.report('format-error', describeFault(format, 'create', error)), state);
  }
  return {
    write: (record) => attempt('write', () => core.write(record)),
    ...(core.release && { release: (isAbandoned) => attempt('release', () => core.release!(isAbandoned)) }),
    finish: () => attempt('finish', () => core.finish?.()),
    state: () => core.state?.(),
  };
}

/** Reports at the first record that it drops, and keeps the state for a later try. */
function failedCore(report: () => void, state: unknown): FormatCore<unknown, unknown> {
  let hasReported = false;
  return {
    write() {
      if (!hasReported) report();
      hasReported = true;
    },
    state: () => state,
  };
}
