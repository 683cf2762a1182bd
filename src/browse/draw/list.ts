// The pane that lists sessions.
import { formatCompact, formatCount, formatDuration, formatShare, plural } from '../../render/figures.js';
import { speakerOf } from '../../render/reports/search.js';
import { badgeOf, KIND_STYLES } from '../../render/reports/sessions.js';
import { formatSpend } from '../../render/spend.js';
import { indented, plainLines, span, type Canvas, type Span } from '../../render/text/styled-text.js';
import { pad, safeLine, truncate, truncateStart } from '../../render/text/terminal-text.js';
import type { SearchHit } from '../../search/options.js';
import type { Session } from '../../store/sessions/session.js';
import { alertsOf, isLoading, listingOf, type Row, type State } from '../state/state.js';
import { fitLine, selectable, spread } from './line.js';
import { placeOf } from './place.js';

/** A session that was written to this lately is marked as active. */
const ACTIVE_MS = 2 * 60_000;
const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];
/** The width from which each optional column is shown. */
const SHOWN_FROM = { place: 44, kind: 76 };
const PLACE = { share: 0.22, maxWidth: 24 };
const MAX_DEPTH = 6;
const SNIPPET_LEAD = 14;

/** The figure that the list is sorted by, where no other column has it. */
const SORT_FIGURES: Partial<Record<State['sort'], (session: Session) => string>> = {
  tokens: ({ usage }) => formatCompact(usage.totalTokens),
  messages: ({ messages }) => formatCount(messages),
  duration: ({ durationMs }) => formatDuration(durationMs),
};

export function listHeading(state: State): [Span[], Span[]] {
  const { inProject, app, agent, kind } = state.filters;
  const { sessions } = listingOf(state);
  const choices = [
    inProject && 'this project',
    app && (sessions.find((listed) => listed.app.id === app)?.app.name ?? app),
    agent && `agent ${agent}`,
    kind,
    state.sort !== 'updated' && `by ${state.sort}`,
  ].filter(Boolean);
  const isNarrowed = state.search.query !== '' || inProject || (app ?? agent ?? kind) !== undefined;
  const shown = isNarrowed ? `${formatCount(state.rows.reduce((sum, row) => sum + sessionsIn(row), 0))} of ` : '';
  return [
    [span('Sessions', 'bold'), span(choices.map((choice) => ` · ${choice}`).join(''), 'yellow')],
    [span(`${shown}${formatCount(sessions.length)}`, 'dim')],
  ];
}

/** An open job's runs have lines of their own. */
function sessionsIn({ job, isExpanded, conversation, hit }: Row): number {
  if (job) return isExpanded ? 0 : job.runs.length;
  return conversation || hit ? 0 : 1;
}

export function listLines(canvas: Canvas, state: State, height: number): string[] {
  const { rows, list, focus } = state;
  if (rows.length === 0) return ['', ...indented(canvas, ' ', (inner) => plainLines(inner, whyEmpty(state)))];
  return rows
    .slice(list.top, list.top + height)
    .map((row, at) =>
      selectable(canvas, list.top + at === list.selected, focus === 'list', (inner) =>
        row.hit ? hitLine(inner, row.hit, row.depth) : sessionLine(inner, state, row),
      ),
    );
}

function whyEmpty(state: State): string {
  const { sessions, searched } = listingOf(state);
  if (isLoading(state)) return `Reading transcripts${state.progress ? `: ${formatShare(state.progress)}` : '…'}`;
  if (state.search.progress === 'searching') return 'Searching…';
  if (sessions.length > 0) return `No match among ${plural(sessions.length, 'session')}. Esc shows them all.`;
  if (searched.length === 0) return 'No sessions found.';
  const folders = searched.map((folder) => `  ${safeLine(folder)}`);
  const advice = 'Give a folder with --dir, or fewer filters. New sessions will appear here.';
  return ['No sessions found. Looked for transcripts and databases in:', ...folders, '', advice].join('\n');
}

function sessionLine(canvas: Canvas, state: State, row: Row): string {
  const { listed, conversation, job, depth, isExpanded } = row;
  const { session, figures } = job ?? listed;
  const placeWidth = Math.min(PLACE.maxWidth, Math.round(canvas.width * PLACE.share));
  const { title = '(untitled)', createdAt, updatedAt } = conversation ?? session;
  const isActive = !session.archived && Math.abs(state.now - Date.parse(updatedAt ?? '')) < ACTIVE_MS;
  const cell = (text: string, width: number, align?: 'right'): string =>
    ` ${pad(truncate(safeLine(text), width), width, align)}`;
  const figure = SORT_FIGURES[state.sort]?.(conversation ?? session);
  return spread(
    canvas,
    [
      span(
        `${'  '.repeat(Math.min(depth, MAX_DEPTH))}${isExpanded === undefined ? ' ' : isExpanded ? '▾' : '▸'} `,
        'dim',
      ),
      conversation ? span(`@${conversation.number} `, 'dim') : span(`${pad(safeLine(listed.app.icon), 2)} `),
      span(isActive ? '● ' : '', 'green'),
      span(alertsOf(row).length > 0 ? '⚠ ' : '', 'bold', 'red'),
      span(job ? `${formatCount(job.runs.length)}× ` : '', 'yellow'),
      span(title),
    ],
    [
      span(
        canvas.width >= SHOWN_FROM.place
          ? cell(conversation ? '' : placeOf(state, session, placeWidth), placeWidth)
          : '',
        'dim',
      ),
      figure !== undefined
        ? span(cell(figure, 11, 'right'))
        : span(
            canvas.width >= SHOWN_FROM.kind ? cell(conversation ? '' : badgeOf(session), 9) : '',
            session.archived ? 'dim' : KIND_STYLES[session.kind],
          ),
      span(cell(shortTime(canvas, state.sort === 'created' ? createdAt : updatedAt, state.now), 7, 'right'), 'dim'),
      span(` ${pad(formatSpend(figures(conversation?.number)), 9, 'right')}`),
    ],
  );
}

function hitLine(canvas: Canvas, hit: SearchHit, depth: number): string {
  const start = hit.matches[0]?.start ?? 0;
  const [before = '', after = ''] = [hit.snippet.slice(0, start), hit.snippet.slice(start)].map((text) =>
    safeLine(text).replace(/ +/g, ' '),
  );
  return fitLine(canvas, [
    span(`${'  '.repeat(depth)}   ${speakerOf(hit)}  `, 'dim'),
    span(truncateStart(before.trimStart(), SNIPPET_LEAD) + after),
  ]);
}

/** The time for today, the day for this year, and else the month. */
function shortTime({ calendar }: Canvas, timestamp: string | undefined, now: number): string {
  const time = Date.parse(timestamp ?? '');
  if (Number.isNaN(time)) return '';
  const [then, today] = [calendar.format(time), calendar.format(now)];
  if (then.slice(0, 10) === today.slice(0, 10)) return then.slice(11, 16);
  if (then.slice(0, 4) !== today.slice(0, 4)) return then.slice(0, 7);
  return `${MONTHS[Number(then.slice(5, 7)) - 1]} ${then.slice(8, 10)}`;
}
