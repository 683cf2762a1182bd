import type { Waste } from '../../reports/review/waste.js';
import { formatSavings, ownerOf } from '../reports/review.js';
import { tag, type Html } from './html.js';

export const WASTE_STYLE = `
.waste { margin: 0; padding: 0; list-style: none; }
.waste li { display: grid; grid-template-columns: 7rem minmax(0, 1fr); gap: .1rem 1rem; padding: .8rem 0; border-top: 1px solid var(--line); }
.waste li:last-child { padding-bottom: .1rem; }
.waste .saving { color: var(--yellow); font-size: 1.2rem; line-height: 1.25; font-variant-numeric: tabular-nums; white-space: nowrap; }
.waste p { margin: 0 0 .15rem; } .waste .what { font-weight: 600; }
.waste code { display: inline-block; margin-top: .2rem; padding: .15rem .45rem; border-radius: 5px; background: var(--sunk);
  color: var(--dim); font: .78rem/1.5 var(--mono); user-select: all; }
@media (max-width: 34rem) { .waste li { grid-template-columns: minmax(0, 1fr); } }
`;

export function wasteList(items: Waste[]): Html {
  const rows = items.map(
    (item) => tag`<li><b class="saving">${formatSavings(item)}</b><div><p class="what" dir="auto">${item.message}</p>
<p class="note" dir="auto">${ownerOf(item)}</p><p class="green">${item.remedy}</p><code>${item.command}</code></div></li>\n`,
  );
  return tag`<ol class="waste">${rows}</ol>`;
}
