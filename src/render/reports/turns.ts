import { clip } from '../../../transforms/rules/clip.js';
import type { Turn } from '../../reports/turns/turn-details.js';
import type { TurnsReport } from '../../reports/turns/turns.js';
import { appColumns } from '../app-column.js';
import { formatCompact, formatCount, formatDuration, plural } from '../figures.js';
import { TOTALS_FIELDS, type Sheet } from '../sheet.js';
import type { ShortId } from '../../store/sessions/short-id.js';
import { describeCalls, describeSplit, formatSpend, knownFigures } from '../spend.js';
import { minuteOf, type Screen, type Style } from '../text/screen.js';
import type { Column } from '../text/table.js';

// oxfmt-ignore
const FIELDS = [
  'sessionId', 'conversation', 'number', 'timestamp', 'origin', 'sender', 'prompt', 'outcome', 'error', 'durationMs', 'model',
  'toolCalls', 'toolErrors', 'contextStart', 'contextEnd', 'cacheMisses', ...TOTALS_FIELDS, 'estimatedCost', 'command',
  'totalCost',
];

const OUTCOMES: Record<Turn['outcome'] | 'running', [word: string, style: Style]> = {
  done: ['done', 'green'],
  error: ['error', 'red'],
  aborted: ['aborted', 'yellow'],
  unfinished: ['cut off', 'yellow'],
  running: ['open', 'dim'],
};

export function turnsSheet(screen: Screen, { turns, matched, totals }: TurnsReport, shortId: ShortId): Sheet<Turn> {
  // A narrow screen keeps the times of a list that is in their order.
  const isByTime = turns.every(({ timestamp = '' }, at) => at === 0 || timestamp <= (turns[at - 1]!.timestamp ?? ''));
  const footer = [
    turns.length < matched ? `${formatCount(turns.length)} of ${plural(matched, 'turn')}` : plural(matched, 'turn'),
    describeCalls(totals),
    `${formatCompact(totals.totalTokens)} tokens`,
    formatSpend(totals),
  ];
  return {
    title: 'Turns',
    columns: [
      { title: 'SESSION', cell: ({ sessionId }) => shortId(sessionId), style: 'dim' },
      ...appColumns(turns),
      ...turnColumns(screen, isByTime),
    ],
    rows: turns,
    notes: [footer.filter(Boolean).join(' · '), ...describeSplit(totals)],
    commandOf: ({ command }) => command,
    fields: FIELDS,
    record: (turn) => ({ ...turn, ...knownFigures(turn.usage), sender: turn.sender?.name ?? turn.sender?.id }),
  };
}

export function turnColumns(screen: Screen, isByTime = false): Column<Turn>[] {
  return [
    { title: 'TURN', cell: ({ number }) => String(number || '–'), align: 'right', style: 'dim' },
    { title: 'STARTED', cell: ({ timestamp }) => minuteOf(screen, timestamp), optional: isByTime ? 1 : 3 },
    { title: 'BY', cell: (turn) => clip(starterOf(turn), 16), style: 'cyan', optional: 5 },
    { title: 'PROMPT', cell: ({ prompt }) => prompt ?? '(no prompt)', shrinksTo: 22 },
    { title: 'ENDED', cell: (turn) => endOf(turn)[0], style: (turn) => endOf(turn)[1] },
    { title: 'TOOK', cell: ({ durationMs }) => formatDuration(durationMs), align: 'right', optional: 6 },
    { title: 'CALLS', cell: ({ usage }) => formatCalls(usage), align: 'right', optional: 2 },
    { title: 'TOOLS', cell: ({ toolCalls }) => formatCount(toolCalls), align: 'right', optional: 4 },
    { title: 'CONTEXT', cell: formatContext, align: 'right', optional: isByTime ? 3 : 1 },
    { title: 'TOKENS', cell: ({ usage }) => formatCompact(usage.totalTokens), align: 'right', optional: 7 },
    { title: 'COST', cell: ({ usage }) => formatSpend(usage), align: 'right' },
  ];
}

function endOf({ outcome, isRunning }: Turn): [word: string, style: Style] {
  return OUTCOMES[isRunning ? 'running' : outcome];
}

function formatCalls({ calls, unmeteredCalls }: Turn['usage']): string {
  return formatCount(calls) + (unmeteredCalls > 0 ? ` +${formatCount(unmeteredCalls)} unmetered` : '');
}

function starterOf({ origin, sender }: Turn): string {
  return (origin === 'person' ? (sender?.name ?? sender?.id) : undefined) ?? origin ?? '';
}

function formatContext({ contextStart, contextEnd }: Turn): string {
  const sizes = [contextStart, contextEnd].flatMap((tokens) => (tokens === undefined ? [] : formatCompact(tokens)));
  return [...new Set(sizes)].join(' → ');
}
