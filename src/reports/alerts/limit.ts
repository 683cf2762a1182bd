import { RESET_SLACK_MS } from '../../../transforms/rules/limits.js';
import { shellCommand } from '../../../transforms/rules/show-command.js';
import type { Snapshot } from '../../store/store.js';
import { Calendar } from '../calendar.js';
import { locationFlags } from '../commands.js';
import { nameOfWindow, reportLimits, type Limit } from '../limits.js';
import { sumFigures } from '../usage/call-figures.js';
import type { Alert, AlertsOptions } from './alerts.js';

export const NEARLY_USED_PERCENT = 90;

/** For the windows that hold `until`, or the present. `since` counts only for a reading with no known end. */
export function limitAlerts(snapshot: Snapshot, { since, ...options }: AlertsOptions): Alert[] {
  const calendar = new Calendar(options.timezone);
  const isCurrent = ({ resetsAt, windowMinutes, readAt }: Limit): boolean =>
    (resetsAt ?? windowMinutes) !== null || !since || new Date(readAt) >= since;
  return reportLimits(snapshot, options)
    .limits.filter((limit) => !limit.hasReset && limit.usedPercent >= NEARLY_USED_PERCENT && isCurrent(limit))
    .map((limit) => {
      const { app, usedPercent, resetsAt, readAt } = limit;
      const reset = resetsAt ? ` It resets at ${calendar.format(Date.parse(resetsAt)).slice(0, 16)}.` : '';
      return {
        code: 'limit',
        timestamp: readAt,
        message: `${Math.floor(usedPercent)}% of ${app}'s ${nameOfWindow(limit)} limit is used.${reset}`,
        usage: sumFigures([]),
        limit,
        command: shellCommand(['clawparse', 'limits', ...locationFlags(options)]),
        causes: causesOf(limit),
      };
    });
}

/** Two neighbouring slots, so that readings which differ a little on the time of reset still share a cause. */
function causesOf(limit: Limit): string[] {
  const { app, resetsAt, readAt, windowMinutes } = limit;
  const slotMs = resetsAt ? RESET_SLACK_MS : (windowMinutes ?? 24 * 60) * 30_000;
  const slot = Math.floor(Date.parse(resetsAt ?? readAt) / slotMs);
  return [slot, slot + 1].map((one) => `limit:${app}:${nameOfWindow(limit)}:${one}`);
}
