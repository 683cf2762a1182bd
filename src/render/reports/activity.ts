import { recipientOf } from '../../../transforms/formats/tool-actions.js';
import { activityId, type ActivityItem, type ActivityReport, type SessionActivity } from '../../reports/activity.js';
import { appBadge, appColumns } from '../app-column.js';
import { formatCount, plural } from '../figures.js';
import type { Sheet } from '../sheet.js';
import type { ShortId } from '../../store/sessions/short-id.js';
import { shortenPaths } from '../text/paths.js';
import { commandLine, minuteOf, paint, paragraph, periodOf, type Screen, type Style } from '../text/screen.js';
import { safeLine, truncate, widthOf, wrap } from '../text/terminal-text.js';

type Row = ActivityItem & { session: SessionActivity };

/** Neighbouring actions that are the same are shown as one. */
type Folded = ActivityItem & { times: number };

const VERBS = { file: 'changed', command: 'ran', message: 'sent' };
const VERB_STYLES: Record<ActivityItem['kind'], Style> = { file: 'cyan', command: 'yellow', message: 'magenta' };
const MARKS: Record<ActivityItem['outcome'], [mark: string, style: Style]> = {
  ok: ['✓', 'green'],
  failed: ['✗', 'red'],
  unanswered: ['?', 'yellow'],
};

const MARGIN = ' '.repeat('  09:30 ✓ changed '.length);
/** The room that a path leaves for a count of repeats. */
const TIMES_WIDTH = '99× '.length;
/** Lines shown of each kind of text, unless all is asked for. */
const FOLD = { file: 2, command: 2, message: 6 };
/** A disabled key fails every run until someone sees to it. */
const LATEST_FAILURES = 5;

export function activitySheet(screen: Screen, report: ActivityReport, shortId: ShortId): Sheet<Row> {
  return {
    title: 'Activity',
    columns: [
      { title: 'TIME', cell: ({ timestamp }) => minuteOf(screen, timestamp) },
      { title: 'SESSION', cell: ({ session }) => shortId(activityId(session)), style: 'dim' },
      ...appColumns(report.sessions).map((column) => ({
        title: column.title,
        cell: ({ session }: Row) => column.cell(session),
      })),
      { title: 'TITLE', cell: ({ session }) => session.title ?? '', shrinksTo: 14 },
      { title: 'ACTION', cell: ({ kind }) => VERBS[kind], style: ({ kind }) => VERB_STYLES[kind] },
      { title: 'WHAT', cell: describeAction, shrinksTo: 20 },
      {
        title: 'OUTCOME',
        cell: ({ outcome, error }) => (error ? `${outcome}: ${error}` : outcome),
        style: ({ outcome }) => MARKS[outcome][1],
        shrinksTo: 10,
      },
    ],
    rows: report.sessions.flatMap((session) => session.actions.map((action) => ({ ...action, session }))),
    notes: [countActions(screen, report)],
    fields: [
      'timestamp',
      'sessionId',
      'agent',
      'title',
      'turn',
      'kind',
      'tool',
      'text',
      'channel',
      'to',
      'outcome',
      'error',
    ],
    record: ({ session: { sessionId, agent, title }, ...action }) => ({ sessionId, agent, title, ...action }),
  };
}

export function renderActivity(screen: Screen, report: ActivityReport, shortId: ShortId, isFull = false): string {
  const hasApps = appColumns(report.sessions).length > 0;
  const sessions = report.sessions.map((session) => {
    const id = safeLine(shortId(activityId(session)));
    const facts = safeLine(
      [hasApps && appBadge(session.app ?? ''), session.agent, session.channel ?? session.kind]
        .filter(Boolean)
        .join(' · '),
    );
    const room = Math.max(8, screen.width - widthOf(id) - widthOf(facts) - 4);
    const title = paint(screen, 'bold', truncate(safeLine(session.title ?? '(untitled)'), room));
    const heading = `${paint(screen, 'magenta', id)}  ${title}  ${paint(screen, 'dim', facts)}\n`;
    return `${heading}${renderActions(screen, session.actions, isFull)}${commandLine(screen, session.command, '  ')}\n`;
  });
  return (
    sessions.join('') +
    renderFailedTurns(screen, report, shortId, isFull) +
    paragraph(screen, 'dim', countActions(screen, report))
  );
}

function renderFailedTurns(
  screen: Screen,
  { failedTurns = [] }: ActivityReport,
  shortId: ShortId,
  isFull: boolean,
): string {
  const shown = isFull ? failedTurns : failedTurns.slice(-LATEST_FAILURES);
  if (shown.length === 0) return '';
  const heading = `Failed before any reply${shown.length < failedTurns.length ? `: the last ${shown.length} (--full)` : ''}`;
  const rows = shown.map(({ timestamp, sessionId, turn, error = 'no reason given' }) => {
    const line = `✗ ${minuteOf(screen, timestamp)} ${shortId(sessionId)} turn ${turn}: ${error}`;
    return `  ${paint(screen, 'red', truncate(safeLine(line), screen.width - 2))}\n`;
  });
  return `${paragraph(screen, 'bold', heading)}${rows.join('')}${commandLine(screen, shown.at(-1)!.command, '  ')}\n`;
}

function renderActions(screen: Screen, actions: ActivityItem[], isFull: boolean): string {
  const width = screen.width - MARGIN.length;
  const files = actions.filter(({ kind }) => kind === 'file').map(({ text }) => safeLine(text));
  const paths = shortenPaths(files, isFull ? Infinity : width - TIMES_WIDTH);
  let day = '';
  const rows = foldRepeats(actions).map((action) => {
    const [date = '', time = ''] = minuteOf(screen, action.timestamp).split(' ');
    const dateLine = date === day ? '' : `  ${paint(screen, 'dim', (day = date))}\n`;
    const [mark, style] = MARKS[action.outcome];
    const text = safeLine(describeAction(action));
    const what = action.kind === 'file' ? paths.get(text)! : text;
    const lines = wrap(`${action.times > 1 ? `${action.times}× ` : ''}${what}`, width);
    const limit = isFull ? Infinity : FOLD[action.kind];
    if (lines.length > limit) lines.push(truncate(lines.splice(limit - 1).join(' '), width));
    if (action.error) lines.push(paint(screen, 'red', truncate(safeLine(action.error), width)));
    const verb = paint(screen, VERB_STYLES[action.kind], VERBS[action.kind].padEnd(7));
    return `${dateLine}  ${paint(screen, 'dim', time)} ${paint(screen, style, mark)} ${verb} ${lines.join(`\n${MARGIN}`)}\n`;
  });
  return rows.join('');
}

function foldRepeats(actions: ActivityItem[]): Folded[] {
  const folded: Folded[] = [];
  for (const action of actions) {
    const last = folded.at(-1);
    const isSame =
      last?.kind === action.kind && last.outcome === action.outcome && describeAction(last) === describeAction(action);
    if (isSame && last.turn === action.turn) last.times++;
    else folded.push({ ...action, times: 1 });
  }
  return folded;
}

function describeAction(action: ActivityItem): string {
  return action.kind === 'message' ? `to ${recipientOf(action)}: ${action.text}` : action.text;
}

function countActions(screen: Screen, report: ActivityReport): string {
  const actions = report.sessions.flatMap((session) => session.actions);
  const failedTurns = report.failedTurns && `${plural(report.failedTurns.length, 'turn')} failed before any reply`;
  if (actions.length === 0)
    return `No file changed, command run or message sent ${periodOf(screen, report)}.${failedTurns ? ` ${failedTurns}.` : ''}`;
  const count = (test: (action: ActivityItem) => boolean): number => actions.filter(test).length;
  const nouns = { file: 'file change', command: 'command', message: 'message' };
  const kinds = Object.entries(nouns).map(([kind, noun]) =>
    plural(
      count((action) => action.kind === kind),
      noun,
    ),
  );
  const [failed, open] = [
    count(({ outcome }) => outcome === 'failed'),
    count(({ outcome }) => outcome === 'unanswered'),
  ];
  const marks = [
    failed > 0 && `${formatCount(failed)} failed (✗)`,
    open > 0 && `${formatCount(open)} with no result (?)`,
    failedTurns,
  ];
  return [`${kinds.join(', ')} ${periodOf(screen, report)}`, ...marks.filter(Boolean)].join(' · ');
}
