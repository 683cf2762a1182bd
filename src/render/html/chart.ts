// Columns over time, drawn with boxes, so that they fit any width and their labels keep their size.
import { DAY_MS } from '../../../transforms/rules/time.js';
import { PERIODS, type Dimension } from '../../reports/usage/dimensions.js';
import type { UsageReport, UsageRow } from '../../reports/usage/usage.js';
import { formatCompact } from '../figures.js';
import type { Measure } from '../reports/usage.js';
import { describeSplit, formatSpend } from '../spend.js';
import { tag, type Html } from './html.js';
import { barParts } from './sheet.js';

const MAX_COLUMNS = 120;
/** A few days would be a few very fat columns. */
const MIN_DAYS = 7;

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

/** `days` are those with calls, in order. The quiet ones between them get an empty column. */
export function chartOf(days: string[], groupBy: (by: Dimension[]) => UsageReport, measure: Measure): Html {
  const last = Date.parse(days.at(-1)!) / DAY_MS;
  const length = Math.max(MIN_DAYS, last - Date.parse(days[0]!) / DAY_MS + 1);
  const period = length <= MAX_COLUMNS ? 'day' : length <= MAX_COLUMNS * 7 ? 'week' : 'month';
  const rows = new Map(groupBy([period]).rows.flatMap((row) => (row[period] ? [[row[period], row] as const] : [])));
  // One wrong clock can put a call decades away, and then the gaps are not worth drawing.
  const names =
    length > MAX_COLUMNS * 31
      ? [...rows.keys()]
      : [...new Set(Array.from({ length }, (_, at) => PERIODS[period](last - length + 1 + at)))];
  const top = roundUp([...rows.values()].map(measure.amountsOf).reduce((most, [a, b]) => Math.max(most, a + b), 0));
  const columns = names.map((name) => {
    const row = rows.get(name);
    const [recorded, estimated] = row ? measure.amountsOf(row) : [0, 0];
    return tag`<div class="column" title="${name}: ${describe(row)}">${barParts([recorded / top, estimated / top], 'height')}</div>\n`;
  });
  const hasEstimate = measure.name === 'Spend' && [...rows.values()].some(({ estimatedCalls }) => estimatedCalls);
  const key = tag`<small><i class="key recorded"></i>recorded<i class="key estimated"></i>estimated</small>`;
  return tag`<section class="card"><h2>${measure.name} by ${period} ${hasEstimate && key}</h2><div class="chart">
<div class="scale">${[top, top / 2, 0].map((amount) => tag`<span>${measure.format(amount)}</span>`)}</div>
<div class="plot" role="img" aria-label="${measure.name} by ${period}">${columns}</div>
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
