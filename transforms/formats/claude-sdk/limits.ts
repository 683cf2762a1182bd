// The plan's windows, in a `rate_limit_event`.
import type { LimitEvent } from '../../events.js';
import { asNumber, asObject, asText, defined, type JsonObject } from '../../json-fields.js';
import { isoTime, readTime } from '../../rules/time.js';
import { timeOf } from './content.js';

/** Such as `five_hour`, or `seven_day_opus` for one model's. */
const WINDOW = /^(?:(five_hour)|seven_day)(?:_(.+))?$/;

/** Older releases name one window, and give its share only once it is high. */
export function limitsIn(message: JsonObject): LimitEvent[] {
  const info = message.type === 'rate_limit_event' ? asObject(message.rate_limit_info) : undefined;
  if (!info) return [];
  const windows = { [asText(info.rateLimitType) ?? '']: info, ...asObject(info.unifiedWindows) };
  return Object.entries(windows).flatMap(([kind, window]) => {
    const [isKnown, isShort, name] = WINDOW.exec(kind) ?? [];
    const { utilization, status, resetsAt } = asObject(window) ?? {};
    const share = asNumber(utilization) ?? (status === 'rejected' ? 1 : undefined);
    if (!isKnown || share === undefined) return [];
    return defined({
      type: 'limit' as const,
      timestamp: isoTime(timeOf(message)),
      app: 'claude-code',
      name,
      windowMinutes: isShort ? 300 : 10_080,
      usedPercent: Math.round(share * 10_000) / 100,
      resetsAt: isoTime(readTime(resetsAt)),
    });
  });
}
