import type { LimitReading } from '../../../transforms/rules/limits.js';
import type { Status } from '../../apps/status-line.js';
import type { StatusSpend } from '../../reports/status/spend.js';
import type { UsageFigures } from '../../reports/usage/usage.js';
import { formatCompact, formatPercent, formatSpan } from '../figures.js';
import { formatSpend } from '../spend.js';

/** Such as `5h 42% (2h10m) · 7d 18% (3d4h) · session ~$1.20 · today ~$8.40 · context 31% (62.0k)`. */
export function renderStatusLine(status: Status, spend: StatusSpend | undefined, now = Date.now()): string {
  const { limits, contextPercent: percent, contextTokens: tokens } = status;
  const context = [percent !== undefined && formatPercent(percent), tokens && formatCompact(tokens)].filter(Boolean);
  const parts = [
    ...limits.map((limit) => describeLimit(limit, now)),
    spend?.session !== undefined && `session ${describeSpend(spend.session)}`,
    spend && `today ${describeSpend(spend.today)}`,
    context.length > 0 && `context ${context[0]}${context[1] ? ` (${context[1]})` : ''}`,
  ];
  return parts.filter(Boolean).join(' · ');
}

function describeLimit({ windowMinutes = 0, usedPercent, resetsAt }: LimitReading, now: number): string {
  const window = formatSpan(windowMinutes * 60_000).replace(/(?<=\D)0\D$/, '');
  if (resetsAt === undefined) return `${window} ${formatPercent(usedPercent)}`;
  return resetsAt <= now
    ? `${window} reset`
    : `${window} ${formatPercent(usedPercent)} (${formatSpan(resetsAt - now)})`;
}

function describeSpend(figures: UsageFigures | null): string {
  return figures ? formatSpend(figures) : '…';
}
