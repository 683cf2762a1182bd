// The plan's windows. Each `token_count` repeats the last that the server told the thread, however long ago that was.
import type { LazyLimit } from '../../lazy-events.js';
import { isoTime, readTime } from '../../rules/time.js';
import type { LimitWindow, RateLimits } from './fields.js';
import type { CodexState } from './state.js';

/** The id of the plan's main limit. Others are a model's or a feature's. */
const MAIN_LIMIT = 'codex';
/** A call that confirms a reading gives it again after this long, so that its age is known. */
const CONFIRM_MS = 60_000;

/** Notes the readings in `state`. Returns whether they are news. */
export function noteLimits(state: CodexState, stored: RateLimits, time: number, isNewCall: boolean): boolean {
  const [first, second] = windowsOf(stored);
  const key = `${stored.limit_id} ${keyOf(first)} ${keyOf(second)}`;
  const known = state.limits;
  if (known?.key === key && !(isNewCall && time - known.time >= CONFIRM_MS)) return false;
  state.limits = { key, time };
  return true;
}

export function limitEvents(stored: RateLimits, time: number | undefined): LazyLimit[] {
  const { limit_id: id = MAIN_LIMIT, limit_name: label } = stored;
  const name = id === MAIN_LIMIT ? undefined : (label ?? id);
  return windowsOf(stored).flatMap((window, at): LazyLimit[] => {
    if (window?.used_percent === undefined) return [];
    const { used_percent: usedPercent, window_minutes: minutes, resets_in_seconds: seconds } = window;
    const resetsAt =
      window.resets_at ?? (time === undefined || seconds === undefined ? undefined : time + seconds * 1000);
    // Two windows of unknown length differ only in their places.
    const place = minutes || at === 0 ? name : `${name ?? ''} secondary`.trim();
    return [
      {
        type: 'limit',
        app: 'codex',
        name: place,
        windowMinutes: minutes || undefined,
        usedPercent,
        resetsAt: isoTime(readTime(resetsAt)),
      },
    ];
  });
}

/** Release 0.40 has them flat, and with no time of reset. */
function windowsOf(stored: RateLimits): (Partial<LimitWindow> | undefined)[] {
  if (stored.primary_used_percent === undefined) return [stored.primary, stored.secondary];
  return [
    { used_percent: stored.primary_used_percent, window_minutes: stored.primary_window_minutes },
    { used_percent: stored.secondary_used_percent, window_minutes: stored.secondary_window_minutes },
  ];
}

function keyOf(window: Partial<LimitWindow> | undefined): string {
  return window ? `${window.used_percent} ${window.resets_at ?? window.resets_in_seconds}` : '';
}
