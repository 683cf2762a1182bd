// The usage page: the money and its trend, where most of it went, the table that was asked for, and then the caveats.
import type { Days, Overview } from '../../reports/usage/overview.js';
import { unknownCalls, type UsageFigures, type UsageRow } from '../../reports/usage/usage.js';
import { formatCompact, formatCount, formatGrowth, plural } from '../figures.js';
import { amountBy, formatCacheHits, measureOf, type Measure } from '../reports/usage.js';
import type { Sheet } from '../sheet.js';
import { formatSpend } from '../spend.js';
import { CHART_STYLE, chartOf } from './chart.js';
import { tag, type Content } from './html.js';
import { PAGE_END, pageStart } from './page.js';
import { notesOf, SHEET_STYLE, tablePieces, tile, TILE_STYLE } from './sheet.js';
import { DETAIL_STYLE, detailLink, detailOf, rankingOf, type Wording } from './usage-details.js';

const STYLE = `
h1 { margin: 0; font-size: 1rem; font-weight: 400; color: var(--dim); }
h1 b { display: block; color: var(--text); font-size: clamp(2.4rem, 11vw, 3.4rem); line-height: 1.15; letter-spacing: -.02em; }
h1 a { padding: .1rem .6rem; border: 1px solid; border-radius: 1rem; font-size: .8rem; font-weight: 400; letter-spacing: 0; vertical-align: middle;
  white-space: nowrap; text-decoration: none; }
.trend { margin: .2rem 0 0; font-size: 1.1rem; }
.tiles { grid-template-columns: repeat(auto-fit, minmax(6.5rem, 1fr)); gap: .6rem; } .tiles .card { padding: .6rem .8rem; } .tiles b { font-size: 1.25rem; }
.rankings { display: grid; gap: 1rem; margin: 1rem 0; } .rankings .card { margin: 0; min-width: 0; }
.rankings { grid-template-columns: repeat(auto-fit, minmax(min(26rem, 100%), 1fr)); }
.rankings > :last-child:nth-child(odd) { grid-column: 1 / -1; }
`;

export interface UsagePageOptions extends Omit<Wording, 'measure'> {
  /** Some spend is known to be missing, or some transcripts were not read. */
  hasGaps: boolean;
}

/** In pieces, as its table is. */
export function* usagePage(sheet: Sheet<UsageRow>, overview: Overview, options: UsagePageOptions): Generator<string> {
  const { totals, span, trend, rankings, details, rowDetails } = overview;
  const measure = measureOf(totals);
  const wording = { ...options, measure };
  const isIncomplete = options.hasGaps || unknownCalls(totals) > 0;
  const cards = rankings
    .filter(({ rows }) => rows.length > 0)
    .map((ranking) => tag`<section class="card">${rankingOf(ranking, wording, 'h2')}</section>\n`);
  const body = tag`<h1>Usage${span.length > 0 && `, ${span.join(' to ')}`}
<b>${formatSpend(totals)} ${isIncomplete && tag`<a class="yellow" href="#notes">incomplete</a>`}</b></h1>
${trend && trendOf(trend, measure)}
${span.length > 0 && chartOf(overview, measure)}
<div class="rankings">${cards}</div>
<section class="tiles">${tilesOf(totals)}</section>
`;
  yield pageStart('Usage', SHEET_STYLE + TILE_STYLE + CHART_STYLE + DETAIL_STYLE + STYLE) + body.markup;
  if (sheet.rows.length > 0) {
    const links = new Map(rowDetails.map(([at, detail]) => [sheet.rows[at], detailLink(detail)]));
    const limit =
      links.size < sheet.rows.length && notesOf([`The ${formatCount(links.size)} largest rows lead to their details.`]);
    yield tag`<section class="card"><h2>${sheet.title}</h2>${limit}<div class="scroll">`.markup;
    yield* tablePieces(sheet, (row) => links.get(row));
    yield '</div></section>\n';
  }
  yield tag`<section id="notes">${notesOf(sheet.notes)}</section>\n`.markup;
  for (const [at, detail] of details.entries()) yield detailOf(detail, at, wording).markup;
  yield PAGE_END;
}

function trendOf({ length, current, previous }: NonNullable<Overview['trend']>, measure: Measure): Content {
  const [now, before] = [amountBy(measure, current.figures), amountBy(measure, previous.figures)];
  const figureOf = ({ figures }: Days): string =>
    measure.name === 'Spend' ? formatSpend(figures) : `${formatCompact(figures.totalTokens)} tokens`;
  const earlier = `the ${length === 1 ? 'day' : plural(length, 'day')} before`;
  const when = length === 1 ? `on ${current.last}` : `in the ${plural(length, 'day')} to ${current.last}`;
  const size = formatGrowth(Math.abs(now - before) / before);
  const change =
    previous.figures.calls === 0
      ? `with no calls in ${earlier}`
      : before === 0 || now === before
        ? `after ${figureOf(previous)} in ${earlier}`
        : tag`<b class="${now > before ? 'red' : 'green'}">${now > before ? '▲ up' : '▼ down'} ${size}</b> from ${figureOf(previous)} in ${earlier}`;
  return tag`<p class="trend"><b>${figureOf(current)}</b> ${when}, ${change}</p>`;
}

function tilesOf(totals: UsageFigures): Content {
  const { calls, unmeteredCalls, totalTokens, output } = totals;
  const unknown = unknownCalls(totals);
  const missing = [
    unknown > 0 && `${formatCount(unknown)} with no price`,
    unmeteredCalls > 0 && `${formatCount(unmeteredCalls)} more unmetered`,
  ];
  return [
    tile('Model calls', formatCount(calls), missing.filter(Boolean).join(', ') || 'all priced'),
    tile('Tokens', formatCompact(totalTokens), `${formatCompact(output)} of output`),
    tile('Cache hits', formatCacheHits(totals), 'of prompt tokens'),
  ];
}
