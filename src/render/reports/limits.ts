import { NEARLY_USED_PERCENT } from '../../reports/alerts/limit.js';
import { nameOfWindow, type Limit, type LimitsReport } from '../../reports/limits.js';
import { formatPercent, formatSpan } from '../figures.js';
import type { Sheet } from '../sheet.js';
import { minuteOf, type Screen, type Style } from '../text/screen.js';
import type { Column } from '../text/table.js';

export function limitsSheet(screen: Screen, { limits, now }: LimitsReport, advice: string[]): Sheet<Limit> {
  const spanTo = (time: string): string => formatSpan(Math.abs(Date.parse(time) - Date.parse(now)));

  function resets({ hasReset, resetsAt }: Limit): string {
    if (hasReset) return 'has reset';
    return resetsAt ? `in ${spanTo(resetsAt)}` : 'unknown';
  }

  function pace({ hasReset, usedPercent, runsOutAt, resetsAt, windowMinutes }: Limit): string {
    if (usedPercent >= 100) return 'used up';
    if (runsOutAt) return `out in ${spanTo(runsOutAt)}`;
    return hasReset || !resetsAt || !windowMinutes ? '' : 'lasts';
  }

  const notes = [
    limits.some(({ hasReset }) => hasReset) && 'A window that has reset has no new reading until its app is used.',
    limits.some(pace) && "PACE is where the window's average use so far leads, before it resets.",
  ].filter((note) => note !== false);
  return {
    title: 'Limits',
    columns: [
      { title: 'APP', cell: ({ app }) => app },
      { title: 'WINDOW', cell: nameOfWindow, shrinksTo: 8 },
      gauge(screen.width < 110 ? 10 : 20),
      { title: 'USED', cell: (one) => (one.hasReset ? '–' : formatPercent(one.usedPercent)), align: 'right', style },
      { title: 'RESETS', cell: resets },
      { title: 'AT', cell: ({ resetsAt }) => minuteOf(screen, resetsAt ?? undefined), style: 'dim', optional: 2 },
      { title: 'PACE', cell: pace, style: ({ runsOutAt }) => (runsOutAt ? 'yellow' : undefined) },
      { title: 'READ', cell: ({ readAt }) => `${spanTo(readAt)} ago`, style: 'dim' },
    ],
    rows: limits,
    notes: [...notes, ...advice],
    // oxfmt-ignore
    fields: ['app', 'name', 'windowMinutes', 'usedPercent', 'resetsAt', 'hasReset', 'readAt', 'runsOutAt', 'sessionId'],
  };
}

function gauge(width: number): Column<Limit> {
  const share = ({ usedPercent, hasReset }: Limit): number => (hasReset ? 0 : Math.min(1, usedPercent / 100));
  function cell(limit: Limit): string {
    const filled = share(limit) < 1 ? Math.min(width - 1, Math.ceil(share(limit) * width)) : width;
    return '█'.repeat(filled).padEnd(width, '·');
  }
  return { title: '', cell, style, bar: (limit) => [share(limit), 0], isEssential: true };
}

function style({ usedPercent, runsOutAt, hasReset }: Limit): Style {
  if (hasReset) return 'dim';
  return usedPercent >= NEARLY_USED_PERCENT ? 'red' : runsOutAt ? 'yellow' : 'green';
}
