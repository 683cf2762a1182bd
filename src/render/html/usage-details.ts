// The usage page's lists, and the details that their rows lead to. With no script, a link's target is what opens one.
import type { CommandFor } from '../../reports/commands.js';
import type { Dimension } from '../../reports/usage/dimensions.js';
import type { Detail, LinkedRow, Ranking } from '../../reports/usage/overview.js';
import type { UsageRow } from '../../reports/usage/usage.js';
import type { ShortId } from '../../store/sessions/short-id.js';
import { appBadge } from '../app-column.js';
import { formatCompact, formatCount, plural } from '../figures.js';
import { formatCacheHits, type Measure } from '../reports/usage.js';
import { describeCalls, describeSplit, formatSpend } from '../spend.js';
import { barColumn } from '../text/bar.js';
import { breakable, tag, type Content, type Html } from './html.js';
import { barParts, notesOf } from './sheet.js';

export interface Wording {
  measure: Measure;
  shortId: ShortId;
  commandFor: CommandFor;
}

const TITLES: Partial<Record<Dimension, string>> = {
  project: 'Top projects',
  app: 'Apps',
  model: 'Top models',
  kind: 'Kinds of work',
  session: 'Top sessions',
  cron: 'Top cron jobs',
  day: 'Top days',
};

export const DETAIL_STYLE = `
ol { margin: 0; padding: 0; list-style: none; font-size: .875rem; }
li > * { display: block; margin: 0 -.5rem; padding: .3rem .5rem; border-radius: 6px; color: inherit; text-decoration: none; }
li > a:hover { background: var(--sunk); } li > a .name { color: var(--accent); }
li .bar { height: .35rem; background: var(--sunk); }
li p { display: flex; gap: .6rem; margin: 0 0 .15rem; white-space: nowrap; font-variant-numeric: tabular-nums; }
li .name { flex: 1; overflow: hidden; text-overflow: ellipsis; } li .project { white-space: normal; }
.detail { display: none; position: fixed; inset: 0; padding: 8vh .6rem 1rem; overflow: auto; }
.detail:target { display: block; }
.detail > a { position: fixed; inset: 0; background: #0009; cursor: default; }
.detail .card { position: relative; max-width: 40rem; margin: auto; }
.detail .close { float: right; margin-left: 1rem; font-size: .875rem; }
.detail .figure { margin: 0; font-size: 1.8rem; font-weight: 700; } .detail h2 { margin: 0; } h3 { margin: 1rem 0 .2rem; font-size: .875rem; }
.detail code { display: block; margin-top: .4rem; padding: .3rem .5rem; border-radius: 6px; background: var(--sunk); font: .78rem/1.5 var(--mono); user-select: all; }
`;

/** It names no element, so following it closes a detail and leaves the page where it is. */
const CLOSE = '#close';

export function detailLink(detail: number | undefined): string | undefined {
  return detail === undefined ? undefined : `#detail-${detail}`;
}

export function rankingOf(
  { dimension, rows, more }: Ranking,
  { measure, shortId }: Wording,
  heading: 'h2' | 'h3',
): Content {
  const bars = barColumn('', 0, rows, measure.amountsOf);
  const itemOf = (row: LinkedRow): Html => {
    const aside = dimension === 'session' ? shortId(row.session!) : plural(row.calls, 'call');
    const item = tag`<p><span class="name ${dimension}"><bdi>${nameOf(row, dimension)}</bdi></span><span class="dim">${aside}</span>
${measure.name === 'Tokens' && tag`<span class="dim">${formatCompact(row.totalTokens)}</span>`}<span>${formatSpend(row)}</span></p>
<div class="bar">${barParts(bars.bar!(row), 'width')}</div>`;
    const link = detailLink(row.detail);
    return link ? tag`<li><a href="${link}">${item}</a></li>\n` : tag`<li><div>${item}</div></li>\n`;
  };
  const rest = more > 0 && notesOf([`… and ${formatCount(more)} more`]);
  return rows.length > 0 && tag`<${heading}>${TITLES[dimension]}</${heading}><ol>${rows.map(itemOf)}</ol>${rest}`;
}

export function detailOf({ by, row, rankings }: Detail, at: number, wording: Wording): Html {
  const id = row.conversation ?? row.session;
  const facts = [describeCalls(row), `${formatCompact(row.totalTokens)} tokens`, `${formatCacheHits(row)} cache hits`];
  const place = [row.app && appBadge(row.app), row.project].filter(Boolean).join(' · ');
  const names = by.map((dimension, nth) => [nth > 0 && ' · ', nameOf(row, dimension)]);
  const commands = id
    ? (['explain', 'show'] as const).map((verb) => tag`<code>${wording.commandFor(verb, id)}</code>`)
    : [];
  return tag`<aside class="detail" id="detail-${at}"><a href="${CLOSE}" tabindex="-1" aria-hidden="true"></a><div class="card">
<a class="close" href="${CLOSE}">Close</a><p class="note">${by.join(', ')}</p><h2 dir="auto">${names}</h2>
<p class="figure">${formatSpend(row)}</p>${notesOf([facts.join(' · '), ...describeSplit(row), ...(id && place ? [place] : [])])}
${commands}${rankings.map((ranking) => rankingOf(ranking, wording, 'h3'))}</div></aside>\n`;
}

function nameOf(row: UsageRow, dimension: Dimension): Content {
  const name = row[dimension];
  if (!name) return `no ${dimension}`;
  if (dimension === 'session' || dimension === 'conversation') return row.title ?? '(untitled)';
  return dimension === 'app' ? appBadge(name) : dimension === 'project' ? breakable(name) : name;
}
