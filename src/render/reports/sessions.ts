import type { SessionKind } from '../../apps/app.js';
import type { SessionsReport } from '../../reports/sessions.js';
import { sumFigures } from '../../reports/usage/call-figures.js';
import type { Session } from '../../store/sessions/session.js';
import { appColumns } from '../app-column.js';
import { formatCompact, formatCount, plural } from '../figures.js';
import { TOTALS_FIELDS, type Sheet } from '../sheet.js';
import type { ShortId } from '../../store/sessions/short-id.js';
import { describeSplit, formatSpend, knownFigures } from '../spend.js';
import { minuteOf, type Screen, type Style } from '../text/screen.js';
import { renderTable, type Column } from '../text/table.js';

// oxfmt-ignore
const FIELDS = [
  'id', 'key', 'agent', 'title', 'kind', 'channel', 'cron', 'cwd', 'createdAt', 'updatedAt', 'durationMs', 'archived',
  'parentId', 'primaryModel', 'messages',
];

const SEVERAL = 'Some hold several conversations. --conversations lists each, under its own title.';

export const KIND_STYLES: Record<SessionKind, Style> = {
  chat: 'cyan',
  cron: 'yellow',
  subagent: 'magenta',
  hook: 'blue',
  acp: 'blue',
};

export function renderSessionTable(screen: Screen, sessions: Session[], shortId: ShortId): string {
  return renderTable(screen, columnsOf(screen, sessions, shortId), sessions);
}

function columnsOf(screen: Screen, sessions: Session[], shortId: ShortId): Column<Session>[] {
  const hasAgents = new Set(sessions.map(({ agent }) => agent)).size > 1;
  return [
    { title: 'ID', cell: ({ id }) => shortId(id), style: 'dim' },
    ...appColumns(sessions),
    {
      title: 'KIND',
      shrinksTo: 10,
      cell: badgeOf,
      style: ({ kind, archived }) => (archived ? 'dim' : KIND_STYLES[kind]),
    },
    ...(hasAgents ? [{ title: 'AGENT', cell: ({ agent }: Session) => agent ?? '', shrinksTo: 8, optional: 3 }] : []),
    { title: 'TITLE', cell: ({ title }) => title ?? '(untitled)', shrinksTo: 14 },
    { title: 'MODEL', cell: ({ primaryModel }) => primaryModel ?? '', style: 'dim', optional: 4 },
    {
      title: 'UPDATED',
      cell: ({ updatedAt }) => minuteOf(screen, updatedAt),
      optional: 1,
    },
    { title: 'MSGS', cell: ({ messages }) => formatCount(messages), align: 'right', optional: 2 },
    { title: 'TOKENS', cell: ({ usage }) => formatCompact(usage.totalTokens), align: 'right', optional: 2 },
    { title: 'COST', cell: ({ usage }) => formatSpend(usage), align: 'right' },
  ];
}

export function sessionsSheet(
  screen: Screen,
  { sessions, matched }: SessionsReport,
  shortId: ShortId,
  noun = 'session',
): Sheet<Session> {
  const totals = sumFigures(sessions.map(({ usage }) => usage));
  const footer = [
    sessions.length < matched ? `${sessions.length} of ${plural(matched, noun)}` : plural(matched, noun),
    `${formatCompact(totals.totalTokens)} tokens`,
    formatSpend(totals),
    totals.unmeteredCalls > 0 && `${plural(totals.unmeteredCalls, 'call')} unmetered`,
    sessions.some(({ archived }) => archived) && '* archived',
  ];
  return {
    title: noun === 'session' ? 'Sessions' : 'Conversations',
    columns: columnsOf(screen, sessions, shortId),
    rows: sessions,
    notes: [
      footer.filter(Boolean).join(' · '),
      ...describeSplit(totals),
      ...(sessions.some(({ conversations = 1 }) => conversations > 1) ? [SEVERAL] : []),
    ],
    fields: [
      ...FIELDS,
      ...TOTALS_FIELDS,
      ...(totals.estimatedCalls ? ['estimatedCost', 'estimatedCalls'] : []),
      'app',
      'conversations',
      'totalCost',
    ],
    record: (session) => ({ ...session, ...knownFigures(session.usage) }),
  };
}

export function badgeOf({ kind, channel, archived }: Session): string {
  const isOnChannel = kind === 'chat' && channel !== undefined && channel !== 'webchat';
  return `${isOnChannel ? channel : kind}${archived ? '*' : ''}`;
}
