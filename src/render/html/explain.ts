import type { ContextPoint, Explanation } from '../../reports/explain/explain.js';
import { contextColumns } from '../context-columns.js';
import { formatCompact, formatCount } from '../figures.js';
import {
  CHART_TITLE,
  explanationNotes,
  explanationSheets,
  placeOf,
  verdictLine,
  WASTE_TITLE,
  withoutOwners,
} from '../reports/explain.js';
import { formatCacheHits } from '../reports/usage.js';
import type { ShortId } from '../../store/sessions/short-id.js';
import { describeCalls, describeSplit, formatSpend } from '../spend.js';
import type { Screen } from '../text/screen.js';
import { CHART_STYLE, roundUp } from './chart.js';
import { tag, type Html } from './html.js';
import { PAGE_END, pageStart } from './page.js';
import { notesOf, SHEET_STYLE, tableOf, tile, TILE_STYLE, WIDE_STYLE } from './sheet.js';
import { WASTE_STYLE, wasteList } from './waste.js';

const MAX_COLUMNS = 200;

const STYLE = `
.column { min-width: 0; } .missed { background: var(--red); }
.column.compaction { border-left: 2px dashed var(--yellow); } .column.reset { border-left: 2px solid var(--dim); }
.key.compaction { background: var(--yellow); } .key.reset { background: var(--dim); }
.verdict { border-left: 4px solid var(--accent); font-size: 1.15rem; font-weight: 600; }
h2 small { display: inline-block; }
`;

export function explanationPage(
  screen: Screen,
  report: Explanation,
  shortId: ShortId,
  warnings: string[] = [],
): string {
  const { session, usage, context, turnCount, cacheMisses } = report;
  const title = session.title ?? 'Untitled session';
  const [kinds, ...causes] = explanationSheets(screen, report).map((sheet) => {
    const table = sheet.rows.length > 0 && tag`<div class="scroll">${tableOf(sheet)}</div>`;
    return tag`<section class="card"><h2>${sheet.title}</h2>${table}${notesOf(sheet.notes)}</section>\n`;
  });
  const peak = context.reduce((most, { tokens }) => Math.max(most, tokens), 0);
  const tiles = [
    tile('Cost', formatSpend(usage), `for ${formatCompact(usage.totalTokens)} tokens`),
    tile('Turns', formatCount(turnCount), describeCalls(usage)),
    tile('Largest context', formatCompact(peak), 'tokens'),
    tile('Cache hits', formatCacheHits(usage), `of prompt tokens; misses: ${formatCount(cacheMisses.length)}`),
  ];
  const waste =
    report.waste.length > 0 &&
    tag`<section class="card"><h2>${WASTE_TITLE}</h2>${wasteList(withoutOwners(report))}</section>`;
  const body = tag`<h1 dir="auto">${title}</h1><p class="note">${placeOf(screen, report, shortId).join(' · ')}</p>
<p class="card verdict" dir="auto">${verdictLine(report)}</p>${notesOf(describeSplit(usage))}
<section class="tiles">${tiles}</section>
${waste}${kinds}${context.length > 0 && chartOf(context, peak)}${causes}${notesOf([...explanationNotes(report), ...warnings])}`;
  return (
    pageStart(`Cost of ${title}`, SHEET_STYLE + TILE_STYLE + CHART_STYLE + WIDE_STYLE + WASTE_STYLE + STYLE) +
    body.markup +
    PAGE_END
  );
}

function chartOf(points: ContextPoint[], peak: number): Html {
  const top = roundUp(peak);
  const columns = contextColumns(points, MAX_COLUMNS).map(({ first, last, turn, tokens, isMiss, after }) => {
    const facts = [
      first === last ? `call ${first}` : `calls ${first} to ${last}`,
      `turn ${turn}`,
      `${formatCompact(tokens)} tokens`,
      isMiss && 'cache miss',
      after && `after a ${after}`,
    ];
    const bar = tag`<span class="${isMiss ? 'missed' : 'recorded'}" style="height:${((tokens / top) * 100).toFixed(2)}%"></span>`;
    return tag`<div class="column ${after}" title="${facts.filter(Boolean).join(' · ')}">${bar}</div>\n`;
  });
  const key = [
    points.some(({ isMiss }) => isMiss) && tag`<i class="key missed"></i>cache miss`,
    ['compaction', 'reset'].map(
      (name) => points.some(({ after }) => after === name) && tag`<i class="key ${name}"></i>${name}`,
    ),
  ];
  return tag`<section class="card"><h2>${CHART_TITLE} <small>${key}</small></h2><div class="chart">
<div class="scale">${[top, top / 2, 0].map((tokens) => tag`<span>${formatCompact(tokens)}</span>`)}</div>
<div class="plot" role="img" aria-label="${CHART_TITLE}">${columns}</div>
<div class="periods"><span>call 1</span><span>call ${formatCount(points.length)}</span></div>
</div></section>`;
}
