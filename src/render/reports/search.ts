import { atFlag } from '../../../transforms/rules/show-command.js';
import type { CommandFor } from '../../reports/commands.js';
import type { SearchHit, SearchRole } from '../../search/options.js';
import { formatCount, plural } from '../figures.js';
import type { Sheet } from '../sheet.js';
import type { ShortId } from '../../store/sessions/short-id.js';
import { commandLine, minuteOf, paint, paragraph, type Screen, type Style } from '../text/screen.js';
import { pad, safeLine, safeText, truncate, truncateStart, widthOf } from '../text/terminal-text.js';

const ROLE_STYLES: Record<SearchRole, Style> = {
  user: 'cyan',
  assistant: 'green',
  thinking: 'dim',
  tool_use: 'yellow',
  tool_result: 'yellow',
  system: 'blue',
};

const TIME_WIDTH = 16;
const SPEAKER_WIDTH = 16;
/** On a narrower screen, the text has a line of its own. */
const ONE_LINE_FROM = 120;

/** Hits for a terminal, under their sessions, written as they are found. */
export class SearchView {
  readonly #screen: Screen;
  readonly #shortId: ShortId;
  readonly #commandFor: CommandFor;
  readonly #sessions = new Set<string>();
  #hits = 0;

  constructor(screen: Screen, shortId: ShortId, commandFor: CommandFor) {
    this.#commandFor = commandFor;
    this.#screen = screen;
    this.#shortId = shortId;
  }

  render(hit: SearchHit): string {
    const screen = this.#screen;
    const heading = this.#sessions.has(hit.sessionId) ? '' : this.#heading(hit);
    this.#sessions.add(hit.sessionId);
    this.#hits++;
    const time = paint(screen, 'dim', minuteOf(screen, hit.timestamp).padEnd(TIME_WIDTH));
    const isOneLine = screen.width >= ONE_LINE_FROM;
    const speaker = truncate(safeLine(speakerOf(hit)), isOneLine ? SPEAKER_WIDTH : screen.width - TIME_WIDTH - 4);
    const label = `  ${time}  ${paint(screen, ROLE_STYLES[hit.role], isOneLine ? pad(speaker, SPEAKER_WIDTH) : speaker)}`;
    const text = highlight(screen, hit, screen.width - (isOneLine ? TIME_WIDTH + SPEAKER_WIDTH + 6 : 4));
    return `${heading}${label}${isOneLine ? '  ' : '\n    '}${text}\n${commandLine(screen, commandOf(hit, this.#commandFor), '    ')}`;
  }

  finish(): string {
    return this.#hits === 0 ? '' : `\n${paragraph(this.#screen, 'dim', countHits(this.#hits, this.#sessions.size))}`;
  }

  #heading({ sessionId, title = '(untitled)' }: SearchHit): string {
    const id = safeLine(this.#shortId(sessionId));
    const name = truncate(safeLine(title), Math.max(2, this.#screen.width - widthOf(id) - 2));
    return `${this.#hits > 0 ? '\n' : ''}${paint(this.#screen, 'magenta', id)}  ${paint(this.#screen, 'bold', name)}\n`;
  }
}

export function searchSheet(
  screen: Screen,
  hits: SearchHit[],
  shortId: ShortId,
  commandFor: CommandFor,
): Sheet<SearchHit> {
  return {
    title: 'Search',
    columns: [
      { title: 'SESSION', cell: ({ sessionId }) => shortId(sessionId), style: 'dim' },
      { title: 'TITLE', cell: ({ title }) => title ?? '', shrinksTo: 14 },
      { title: 'TIME', cell: ({ timestamp }) => minuteOf(screen, timestamp) },
      { title: 'ROLE', cell: speakerOf, style: ({ role }) => ROLE_STYLES[role] },
      { title: 'TEXT', cell: ({ snippet }) => snippet, pieces: piecesOf, shrinksTo: 20 },
    ],
    rows: hits,
    notes: [countHits(hits.length, new Set(hits.map(({ sessionId }) => sessionId)).size)],
    commandOf: (hit) => commandOf(hit, commandFor),
    fields: ['sessionId', 'title', 'agent', 'timestamp', 'role', 'tool', 'snippet', 'id', 'file', 'line'],
  };
}

function commandOf(hit: SearchHit, commandFor: CommandFor): string {
  return commandFor('show', hit.sessionId, atFlag(hit));
}

function countHits(hits: number, sessions: number): string {
  return `${formatCount(hits)} ${hits === 1 ? 'match' : 'matches'} in ${plural(sessions, 'session')}.`;
}

export function speakerOf({ role, tool = 'tool' }: SearchHit): string {
  return role === 'tool_use' ? `${tool} input` : role === 'tool_result' ? `${tool} output` : role;
}

/** The snippet, cut so that every second piece is a match. */
function piecesOf({ snippet, matches }: SearchHit): string[] {
  const cuts = [0, ...matches.flatMap(({ start, end }) => [start, end])];
  return cuts.map((cut, at) => snippet.slice(cut, cuts[at + 1]));
}

/** One line that shows the first match, with more of what follows it than of what leads up to it. */
function highlight(screen: Screen, hit: SearchHit, width: number): string {
  const [before = '', ...rest] = piecesOf(hit).map((piece) => safeText(piece).replace(/\s+/g, ' '));
  if (rest.length === 0) return truncate(before, width);
  let line = truncateStart(before.trimStart(), Math.max(Math.floor(width / 3), width - widthOf(rest.join(''))));
  let room = width - widthOf(line);
  for (const [at, piece] of rest.entries()) {
    const shown = truncate(piece, room);
    line += at % 2 === 0 ? paint(screen, 'bold', paint(screen, 'red', shown)) : shown;
    room -= widthOf(shown);
    if (shown !== piece || room === 0) break;
  }
  return line.trimEnd();
}
