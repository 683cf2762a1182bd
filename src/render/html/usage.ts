// The usage page: the totals, spend over time, where most of it went, and the table that was asked for.
import type { Dimension } from '../../reports/usage/dimensions.js';
import { unknownCalls, type UsageFigures, type UsageReport, type UsageRow } from '../../reports/usage/usage.js';
import { formatCompact, formatCount, plural } from '../figures.js';
import { formatCacheHits, measureOf, type Measure } from '../reports/usage.js';
import type { Sheet } from '../sheet.js';
import { shortenId } from '../short-id.js';
import { formatSpend } from '../spend.js';
import { barColumn } from '../text/bar.js';
import { CHART_STYLE, chartOf } from './chart.js';
import { tag, type Content } from './html.js';
import { PAGE_END, pageStart } from './page.js';
import { barParts, notesOf, SHEET_STYLE, tablePieces, tile, TILE_STYLE } from './sheet.js';

const TOP = 8;

const RANKINGS: [Dimension, string][] = [
  ['model', 'Top models'],
  ['kind', 'Kinds of work'],
  ['session', 'Top sessions'],
  ['cron', 'Top cron jobs'],
];

const STYLE = `
.rankings { display: grid; gap: 1rem; margin: 1rem 0; } .rankings .card { margin: 0; min-width: 0; }
.rankings { grid-template-columns: repeat(auto-fit, minmax(min(26rem, 100%), 1fr)); }
.rankings > :last-child:nth-child(odd) { grid-column: 1 / -1; }
ol { margin: 0; padding: 0; list-style: none; font-size: .875rem; }
li { margin-top: .6rem; } li .bar { height: .35rem; background: var(--sunk); }
li p { display: flex; gap: .6rem; margin: 0 0 .15rem; white-space: nowrap; font-variant-numeric: tabular-nums; }
li .name { flex: 1; overflow: hidden; text-overflow: ellipsis; }
`;

/** In pieces, as its table is. */
export function* usagePage(sheet: Sheet<UsageRow>, groupBy: (by: Dimension[]) => UsageReport): Generator<string> {
  const { rows, totals } = groupBy(['day']);
  const measure = measureOf(totals);
  const days = rows.flatMap(({ day }) => day ?? []);
  const rankings = RANKINGS.map(([dimension, title]) =>
    rankingOf(title, dimension, groupBy([dimension]).rows, measure),
  );
  const body = tag`<h1>Usage</h1>
<p class="note">${[...new Set([days[0], days.at(-1)])].join(' to ')}</p>
<section class="tiles">${tilesOf(totals)}</section>
${notesOf(sheet.notes)}
${days.length > 0 && chartOf(days, groupBy, measure)}
<div class="rankings">${rankings}</div>
`;
  yield pageStart('Usage', SHEET_STYLE + TILE_STYLE + CHART_STYLE + STYLE) + body.markup;
  if (rows.length > 0) {
    yield tag`<section class="card"><h2>${sheet.title}</h2><div class="scroll">`.markup;
    yield* tablePieces(sheet);
    yield '</div></section>\n';
  }
  yield PAGE_END;
}

function tilesOf(totals: UsageFigures): Content {
  const { calls, unmeteredCalls, estimatedCalls, totalTokens, output } = totals;
  const unknown = unknownCalls(totals);
  const missing = [
    unknown > 0 && `${formatCount(unknown)} with no price`,
    unmeteredCalls > 0 && `${formatCount(unmeteredCalls)} more unmetered`,
  ];
  return [
    tile(
      'Cost',
      formatSpend(totals),
      estimatedCalls
        ? `estimated for ${formatCount(estimatedCalls)} of ${plural(calls, 'call')}`
        : `recorded for ${plural(calls - unknown, 'call')}`,
    ),
    tile('Model calls', formatCount(calls), missing.filter(Boolean).join(', ') || 'all priced'),
    tile('Tokens', formatCompact(totalTokens), `${formatCompact(output)} of output`),
    tile('Cache hits', formatCacheHits(totals), 'of prompt tokens'),
  ];
}

function rankingOf(title: string, dimension: Dimension, all: UsageRow[], measure: Measure): Content {
  const amountOf = (row: UsageRow): number => measure.amountsOf(row).reduce((sum, part) => sum + part);
  const named = all.filter((row) => row[dimension] !== null).sort((a, b) => amountOf(b) - amountOf(a));
  const rows = named.slice(0, TOP);
  const bars = barColumn('', 0, rows, measure.amountsOf);
  const items = rows.map((row) => {
    const aside = dimension === 'session' ? shortenId(row.session ?? '') : plural(row.calls, 'call');
    return tag`<li><p><span class="name"><bdi>${row.title ?? row[dimension] ?? ''}</bdi></span><span class="dim">${aside}</span>
${measure.name === 'Tokens' && tag`<span class="dim">${formatCompact(row.totalTokens)}</span>`}<span>${formatSpend(row)}</span></p>
<div class="bar">${barParts(bars.bar!(row), 'width')}</div></li>\n`;
  });
  const rest = named.length > TOP && notesOf([`… and ${formatCount(named.length - TOP)} more`]);
  return rows.length > 0 && tag`<section class="card"><h2>${title}</h2><ol>${items}</ol>${rest}</section>\n`;
}
