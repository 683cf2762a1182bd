// Columns over time, drawn with boxes, so that they fit any width and their labels keep their size.
import type { Overview } from '../../reports/usage/overview.js';
import type { UsageRow } from '../../reports/usage/usage.js';
import { formatCompact } from '../figures.js';
import { amountBy, type Measure } from '../reports/usage.js';
import { describeSplit, formatSpend } from '../spend.js';
import { tag, type Html } from './html.js';
import { barParts } from './sheet.js';
import { detailLink } from './usage-details.js';

export const CHART_STYLE = `
.chart { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: .3rem .6rem; margin-top: 1rem; color: var(--dim); font-size: .75rem; white-space: nowrap; }
.scale, .periods { display: flex; justify-content: space-between; }
.scale { flex-direction: column; margin: -.6em 0; text-align: right; } .periods { grid-column: 2; }
.plot { display: flex; height: 13rem; border-bottom: 1px solid var(--line);
  background: linear-gradient(var(--line) 1px, transparent 1px) 0 0 / 100% 50%; }
.column { display: flex; flex: 1; flex-direction: column-reverse; align-items: center; }
.column:hover { background: color-mix(in srgb, var(--text) 7%, transparent); }
.column span { width: 78%; max-width: 4rem; min-height: 1px; }
.key { display: inline-block; width: .7em; height: .7em; margin: 0 .35em 0 1em; }
h2 small { color: var(--dim); font-weight: 400; white-space: nowrap; }
`;

export function chartOf({ period, columns: periods }: Overview, measure: Measure): Html {
  const [names, rows] = [periods.map(({ name }) => name), periods.flatMap(({ row }) => row ?? [])];
  const top = roundUp(rows.reduce((most, row) => Math.max(most, amountBy(measure, row)), 0));
  const columns = periods.map(({ name, row }) => {
    const [recorded, estimated] = row ? measure.amountsOf(row) : [0, 0];
    const link = detailLink(row?.detail);
    return tag`<a class="column" ${link && tag`href="${link}" `}title="${name}: ${describe(row)}">${barParts([recorded / top, estimated / top], 'height')}</a>\n`;
  });
  const hasEstimate = measure.name === 'Spend' && rows.some(({ estimatedCalls }) => estimatedCalls);
  const key = tag`<small><i class="key recorded"></i>recorded<i class="key estimated"></i>estimated</small>`;
  return tag`<section class="card"><h2>${measure.name} by ${period} ${hasEstimate && key}</h2><div class="chart">
<div class="scale">${[top, top / 2, 0].map((amount) => tag`<span>${measure.format(amount)}</span>`)}</div>
<div class="plot" role="group" aria-label="${measure.name} by ${period}">${columns}</div>
<div class="periods">${[0, names.length >> 1, -1].map((at) => tag`<span>${names.at(at)}</span>`)}</div>
</div></section>`;
}

function describe(row: UsageRow | undefined): string {
  if (!row) return 'no calls';
  return [formatSpend(row), `${formatCompact(row.totalTokens)} tokens`, ...describeSplit(row)].join(' · ');
}

/** To a figure that reads well on a scale, and whose half does too. */
export function roundUp(amount: number): number {
  if (amount === 0) return 1;
  const unit = 10 ** Math.floor(Math.log10(amount));
  return [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10].find((step) => step * unit >= amount)! * unit;
}
