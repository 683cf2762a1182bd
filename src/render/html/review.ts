import { dayName } from '../../../transforms/rules/time.js';
import type { Changes } from '../../reports/review/changes.js';
import type { Review } from '../../reports/review/review.js';
import { formatDollars } from '../figures.js';
import {
  changesIn,
  changesTitle,
  describeRest,
  formatChange,
  hasPrevious,
  headlineOf,
  nameOf,
  NO_WASTE,
  periodLine,
  priceNotes,
  SETS,
  trendStyle,
  wasteTitle,
} from '../reports/review.js';
import type { ShortId } from '../../store/sessions/short-id.js';
import { formatSpend } from '../spend.js';
import type { Screen } from '../text/screen.js';
import { CHART_STYLE, roundUp } from './chart.js';
import { breakable, tag, type Content } from './html.js';
import { PAGE_END, pageStart } from './page.js';
import { notesOf } from './sheet.js';
import { WASTE_STYLE, wasteList } from './waste.js';

const CHANGES_A_SET = 3;
const MAX_DAYS = 200;

const STYLE = `
main { max-width: 58rem; }
h1 { font-size: 1.25rem; font-weight: 400; } h1 b { font-size: clamp(2.2rem, 9vw, 3.2rem); letter-spacing: -.02em; }
h1 .trend { display: block; font-weight: 600; text-decoration: none; }
h2 { margin: 0 0 .6rem; font-size: 1.1rem; }
h3 { margin: 0; color: var(--dim); font-size: .72rem; letter-spacing: .06em; text-transform: uppercase; }
.plot { height: 7rem; } .column { min-width: 0; } h2 small { display: inline-block; font-size: .8rem; }
.now { background: var(--accent); } .before { background: color-mix(in srgb, var(--dim) 45%, transparent); }
.sets { display: grid; gap: 1.1rem 2.5rem; grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr)); }
.change { display: grid; grid-template-columns: minmax(0, 1fr) auto; align-items: center; gap: 0 .8rem; margin-top: .45rem;
  font-variant-numeric: tabular-nums; }
.change .name { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; overflow: hidden; line-height: 1.3; }
.change .projects { display: block; }
.change b, .change small { text-align: right; white-space: nowrap; } .change small { color: var(--dim); }
.change i { height: .35rem; min-width: 2px; border-radius: 2px; background: currentColor; opacity: .75; }
`;

export function reviewPage(screen: Screen, review: Review, shortId: ShortId, notes: string[]): string {
  const [spend, span, trend] = headlineOf(review);
  const sets = SETS.flatMap((set) => setOf(review, set, shortId) || []);
  const waste = review.wasteTotals.items === 0 ? notesOf([NO_WASTE]) : wasteList(review.waste);
  const body = tag`<h1><b>${spend}</b> ${span} <span class="trend ${hasPrevious(review) ? trendStyle(review) : 'dim'}">${trend}</span>
${review.wasteTotals.items > 0 && tag`<a class="trend yellow" href="#waste">${wasteTitle(review)}</a>`}</h1>
${notesOf([periodLine(screen, review), ...priceNotes(review)])}${chartOf(screen, review)}
${sets.length > 0 && tag`<section class="card"><h2>${changesTitle(review)}</h2><div class="sets">${sets}</div></section>`}
<section class="card" id="waste"><h2>${review.wasteTotals.items > 0 ? 'What to do' : wasteTitle(review)}</h2>${waste}${notesOf(describeRest(review))}</section>
${notesOf(['Reviewed by clawparse. ~ is estimated or inferred.', ...notes])}`;
  return pageStart(`${spend} ${span}, ${trend}`, CHART_STYLE + WASTE_STYLE + STYLE) + body.markup + PAGE_END;
}

/** All the sets' bars are on one scale. */
function setOf(review: Review, set: keyof Changes, shortId: ShortId): Content {
  const longest = Math.max(...SETS.flatMap((one) => changesIn(review, one, 1)).map(({ change }) => Math.abs(change)));
  const isCompared = hasPrevious(review);
  const rows = changesIn(review, set, CHANGES_A_SET).map((row) => {
    const [name, style] = [nameOf(row, shortId), isCompared ? trendStyle(row) : 'cyan'];
    const width = ((Math.abs(row.change) / (longest || 1)) * 100).toFixed(1);
    return tag`<div class="change"><span class="name ${set}" dir="auto" title="${name}">${breakable(name)}</span>
<b class="${isCompared && style}">${isCompared ? formatChange(row) : formatSpend(row.current)}</b><i class="${style}" style="width:${width}%"></i>
<small>${isCompared && `${formatSpend(row.previous)} → ${formatSpend(row.current)}`}</small></div>\n`;
  });
  return rows.length > 0 && tag`<div><h3>${set}</h3>${rows}</div>`;
}

/** A day on which the periods meet has both colours. */
function chartOf({ calendar }: Screen, review: Review): Content {
  const byName = new Map(review.days.map((day) => [day.name, day]));
  const peak = review.days.reduce((most, day) => Math.max(most, day.current.totalCost + day.previous.totalCost), 0);
  const first = calendar.dayNumber(Date.parse(hasPrevious(review) ? review.previousSince : review.since));
  const last = calendar.dayNumber(Date.parse(review.until) - 1);
  if (peak === 0 || last === first || last - first >= MAX_DAYS) return false;
  const names = Array.from({ length: last - first + 1 }, (_, at) => dayName(first + at));
  const top = roundUp(peak);
  const columns = names.map((name) => {
    const day = byName.get(name);
    const parts = Object.entries(day ? { before: day.previous, now: day.current } : {}).filter(
      ([, { calls }]) => calls > 0,
    );
    const bars = parts.map(
      ([part, { totalCost }]) =>
        tag`<span class="${part}" style="height:${((totalCost / top) * 100).toFixed(2)}%"></span>`,
    );
    const facts = parts.map(([, figures]) => formatSpend(figures)).join(', then ') || 'no calls';
    return tag`<div class="column" title="${name}: ${facts}">${bars}</div>\n`;
  });
  const key = hasPrevious(review) && tag`<small><i class="key before"></i>before<i class="key now"></i>now</small>`;
  return tag`<section class="card"><h2>Day by day ${key}</h2><div class="chart">
<div class="scale">${[top, top / 2, 0].map((dollars) => tag`<span>${formatDollars(dollars).replace(/(?<=\.\d\d)00$/, '')}</span>`)}</div>
<div class="plot" role="img" aria-label="Spend by day">${columns}</div>
<div class="periods"><span>${names[0]}</span><span>${names.at(-1)}</span></div>
</div></section>`;
}
