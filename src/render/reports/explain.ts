// The parts of an explanation, for a terminal and a page alike. A `~` marks each figure that is inferred or estimated.
import type { CacheMiss, CostlyOutput } from '../../reports/explain/causes.js';
import type { Explanation, KindCost } from '../../reports/explain/explain.js';
import { unknownCalls } from '../../reports/usage/usage.js';
import { formatCompact, formatCount, formatDollars, formatDuration, formatShare, plural } from '../figures.js';
import { renderSheet, type Sheet } from '../sheet.js';
import type { ShortId } from '../../store/sessions/short-id.js';
import { describeCalls, describeGaps, describeSplit, formatSpend } from '../spend.js';
import { barColumn } from '../text/bar.js';
import { renderContextChart } from '../text/context-chart.js';
import { renderWaste } from '../text/review.js';
import { minuteOf, paragraph, type Screen } from '../text/screen.js';
import { turnColumns } from './turns.js';
import { formatCacheHits } from './usage.js';

const KIND_NAMES = {
  input: 'input',
  cacheWrite: 'cache writes',
  cacheRead: 'cache reads',
  output: 'output',
  other: 'other',
};
const MAX_MISSES = 5;

export const WASTE_TITLE = 'What could have been saved';
export const CHART_TITLE = 'Context, call by call';

export function renderExplanation(screen: Screen, report: Explanation, shortId: ShortId): string {
  const heading = (title: string): string => `\n${paragraph(screen, 'bold', title)}`;
  const [kinds, ...causes] = explanationSheets(screen, report).map(
    (sheet) => heading(sheet.title) + renderSheet(screen, sheet, { isTight: true }),
  );
  const chart = report.context.length > 0 ? heading(CHART_TITLE) + renderContextChart(screen, report.context) : '';
  return [
    paragraph(screen, 'bold', verdictLine(report)),
    ...describeSplit(report.usage).map((line) => paragraph(screen, 'dim', line)),
    '\n',
    paragraph(screen, undefined, report.session.title ?? '(untitled)'),
    paragraph(screen, 'dim', placeOf(screen, report, shortId).join(' · ')),
    paragraph(screen, undefined, figuresOf(report).join(' · ')),
    report.waste.length > 0 ? heading(WASTE_TITLE) + renderWaste(screen, withoutOwners(report)) : '',
    kinds,
    chart,
    ...causes,
    '\n',
    ...explanationNotes(report).map((note) => paragraph(screen, 'dim', note)),
  ].join('');
}

export function verdictLine({ usage, verdict }: Explanation): string {
  return usage.totalCost > 0 ? `This cost ${formatSpend(usage)}. ${verdict}` : verdict;
}

/** They are all this session's. */
export function withoutOwners({ waste }: Explanation): Explanation['waste'] {
  return waste.map((item) => ({ ...item, title: undefined, agent: undefined }));
}

export function placeOf(screen: Screen, { session }: Explanation, shortId: ShortId): string[] {
  const times = [...new Set([session.createdAt, session.updatedAt].map((time) => minuteOf(screen, time)))];
  return [shortId(session.id), session.agent, session.primaryModel, times.join(' to ')].flatMap((fact) => fact || []);
}

function figuresOf({ usage, turnCount }: Explanation): string[] {
  const tokens = `${formatCompact(usage.totalTokens)} tokens`;
  return [
    formatSpend(usage),
    plural(turnCount, 'turn'),
    describeCalls(usage),
    tokens,
    `${formatCacheHits(usage)} cache hits`,
  ];
}

export function explanationNotes({ usage, gaps }: Explanation): string[] {
  const unknown = unknownCalls(usage);
  return [
    '~ is inferred or estimated, not recorded.',
    ...(unknown > 0
      ? [`No price for ${plural(unknown, 'call')}. Try "clawparse prices update", or give --prices FILE.`]
      : []),
    ...describeGaps(gaps),
  ];
}

/** The cost by kind of token, and then each cause. */
export function explanationSheets(screen: Screen, report: Explanation): Sheet<object>[] {
  const turns = {
    title: 'Most expensive turns',
    columns: turnColumns(screen),
    rows: report.turns,
    notes: report.turns.length === 0 ? ['No turns.'] : [],
    commandOf: ({ command }: Explanation['turns'][number]) => command,
    fields: [],
  };
  return [kindsSheet(screen, report), turns, outputsSheet(report), missesSheet(screen, report)] as Sheet<object>[];
}

function kindsSheet(screen: Screen, { byKind, usage }: Explanation): Sheet<KindCost> {
  const total = usage.totalCost;
  const amountsOf = ({ cost, inferredCost, tokens }: KindCost): [number, number] =>
    total > 0 ? [cost - inferredCost, inferredCost] : [tokens, 0];
  return {
    title: 'Cost by kind of token',
    columns: [
      { title: 'KIND', cell: ({ kind }) => KIND_NAMES[kind] },
      { title: 'TOKENS', cell: ({ tokens }) => formatCompact(tokens), align: 'right' },
      {
        title: 'COST',
        cell: ({ cost, inferredCost }) => (total === 0 ? '–' : (inferredCost > 0 ? '~' : '') + formatDollars(cost)),
        align: 'right',
      },
      { title: 'SHARE', cell: ({ cost }) => (total === 0 ? '–' : formatShare(cost / total)), align: 'right' },
      barColumn(total > 0 ? '' : 'BY TOKENS', Math.min(40, screen.width >> 2), byKind, amountsOf),
    ],
    rows: byKind,
    notes: [],
    fields: [],
  };
}

function outputsSheet({ outputs }: Explanation): Sheet<CostlyOutput> {
  return {
    title: 'Tool outputs that stayed in the context',
    columns: [
      { title: 'TURN', cell: ({ turn }) => String(turn), align: 'right', style: 'dim' },
      { title: 'CALL', cell: ({ tool, input }) => `${tool} ${input}`, shrinksTo: 24 },
      { title: 'TIMES', cell: ({ times }) => formatCount(times), align: 'right' },
      { title: 'TOKENS', cell: ({ tokens }) => `~${formatCompact(tokens)}`, align: 'right' },
      { title: 'STAYED', cell: ({ calls }) => plural(calls, 'call'), align: 'right', optional: 1 },
      { title: 'COST', cell: ({ cost }) => roughly(cost), align: 'right' },
    ],
    rows: outputs,
    notes: outputs.length === 0 ? ['None.'] : [],
    fields: [],
  };
}

function missesSheet(screen: Screen, { cacheMisses, usage }: Explanation): Sheet<CacheMiss> {
  const sum = (field: 'cost' | 'extraCost'): number => cacheMisses.reduce((all, miss) => all + miss[field], 0);
  const rows = cacheMisses.toSorted((a, b) => b.cost - a.cost || b.tokens - a.tokens).slice(0, MAX_MISSES);
  const count = `${formatCount(cacheMisses.length)} of ${plural(usage.calls, 'call')} missed`;
  const share = formatShare(Math.min(1, sum('cost') / usage.totalCost));
  const cost =
    sum('cost') > 0
      ? `, for ${roughly(sum('cost'))}: ${share} of the cost, and ${roughly(sum('extraCost'))} more than hits`
      : '';
  return {
    title: 'Cache misses',
    columns: [
      { title: 'TURN', cell: ({ turn }) => String(turn), align: 'right', style: 'dim' },
      { title: 'TIME', cell: ({ timestamp }) => minuteOf(screen, timestamp), optional: 1 },
      { title: 'TOKENS', cell: ({ tokens }) => `~${formatCompact(tokens)}`, align: 'right' },
      { title: 'COST', cell: (miss) => roughly(miss.cost), align: 'right' },
      { title: 'LIKELY CAUSE', cell: describeCause, shrinksTo: 20 },
    ],
    rows,
    notes: [
      rows.length === 0
        ? 'None.'
        : `${count}${cost}.${rows.length < cacheMisses.length ? ' These are the most expensive.' : ''}`,
    ],
    fields: [],
  };
}

function describeCause({ cause, pauseMs = 0 }: CacheMiss): string {
  return {
    compaction: 'a compaction',
    model: 'a change of model',
    pause: `a pause of ${formatDuration(pauseMs)}`,
    thinking: 'a change of thinking level',
    unknown: 'the start of the prompt changed',
  }[cause];
}

function roughly(dollars: number): string {
  return dollars > 0 ? `~${formatDollars(dollars)}` : '–';
}
