// The whole screen, from a state.
import { formatCount, plural } from '../../render/figures.js';
import { formatSpend } from '../../render/spend.js';
import { paint, type Screen } from '../../render/text/screen.js';
import { hasHighlight, indented, plainLines, span, type Canvas, type Span } from '../../render/text/styled-text.js';
import { pad, widthOf } from '../../render/text/terminal-text.js';
import { compilePattern } from '../../search/pattern.js';
import { panesOf } from '../state/panes.js';
import type { Measures, Reader, State } from '../state/state.js';
import { clipLine, spread } from './line.js';
import { listHeading, listLines } from './list.js';
import { PAGE_TITLES, pageLines } from './pages.js';
import { placeOf } from './place.js';
import type { ReaderBody } from './reader-body.js';
import { statusLine } from './status.js';

/** A read that has come this far is slow enough to say so. */
const PROGRESS_FROM = 2000;
/** The reader's heading names the agent and project while that leaves the title the rest. */
const FACTS_SHARE = 0.6;
const MIN_PLACE_WIDTH = 10;

export class View implements Measures {
  readonly #screen: Screen;
  #body: ReaderBody | undefined;

  constructor(screen: Screen) {
    this.#screen = screen;
  }

  /** Before any state has a transcript or a report. The list alone needs less, and so is drawn sooner. */
  async loadReader(): Promise<void> {
    const { ReaderBody } = await import('./reader-body.js');
    this.#body ??= new ReaderBody();
  }

  /** One line for each row of the terminal. */
  draw(state: State): string[] {
    const whole = { ...this.#screen, width: panesOf(state).width };
    const lines = state.page ? this.#page(whole, state, state.page) : this.#panes(state);
    return [...lines, statusLine(whole, state)]
      .slice(0, state.size.rows)
      .map((line) => clipLine(line, state.size.columns));
  }

  heightOf(state: State, reader: Reader, at: number): number {
    return this.#itemLines(state, reader, at).length;
  }

  matchIn(state: State, reader: Reader, at: number): number {
    return Math.max(0, this.#itemLines(state, reader, at).findIndex(hasHighlight));
  }

  reportHeight(state: State, reader: Reader): number {
    return this.#body!.explanation(this.#canvas(state, panesOf(state).readerWidth), reader).length;
  }

  pageHeight(state: State): number {
    return pageLines({ ...this.#screen, width: panesOf(state).width }, state).length;
  }

  #itemLines(state: State, reader: Reader, at: number): string[] {
    return this.#body!.messages.ofItem(this.#canvas(state, panesOf(state).readerWidth), reader, at);
  }

  #canvas({ search: { query } }: State, width: number): Canvas {
    return { ...this.#screen, width, highlight: query === '' ? undefined : compilePattern(query, {}) };
  }

  #page(canvas: Canvas, state: State, { name, top }: NonNullable<State['page']>): string[] {
    const { height } = panesOf(state);
    const lines = pageLines(canvas, state).slice(top);
    return pane(
      canvas,
      [[span(PAGE_TITLES[name], 'bold')], [span(lines.length > height ? '↓ more' : '', 'dim')]],
      lines,
      height,
    );
  }

  #panes(state: State): string[] {
    const { hasTwo, listWidth, height } = panesOf(state);
    if (!hasTwo && state.focus === 'reader') return this.#reader(state);
    const canvas = this.#canvas(state, listWidth);
    const list = pane(canvas, listHeading(state), listLines(canvas, state, height), height);
    if (!hasTwo) return list;
    const reader = this.#reader(state);
    return list.map((line, at) => pad(line, listWidth) + paint(canvas, 'dim', '│') + reader[at]!);
  }

  #reader(state: State): string[] {
    const { readerWidth, height } = panesOf(state);
    const canvas = this.#canvas(state, readerWidth);
    const { reader } = state;
    if (!reader) return pane(canvas, [[], []], [], height);
    const lines = this.#body?.inView(canvas, reader, height, state.focus === 'reader') ?? [];
    const why = (): string[] => ['', ...indented(canvas, ' ', (inner) => plainLines(inner, whyEmpty(reader), 'dim'))];
    return pane(canvas, readerHeading(state, reader), lines.length > 0 ? lines : why(), height);
  }
}

/** A heading, and exactly `height` lines. */
function pane(canvas: Canvas, [left, right]: [Span[], Span[]], lines: string[], height: number): string[] {
  const heading = ` ${spread({ ...canvas, width: canvas.width - 2, highlight: undefined }, left, right)}`;
  return [heading, ...Array.from({ length: height }, (_, at) => lines[at] ?? '')];
}

function readerHeading(state: State, reader: Reader): [Span[], Span[]] {
  const { listed, conversation } = reader.row;
  const { title = '(untitled)' } = conversation ?? listed.session;
  const facts = [
    reader.withAbandoned && 'all branches',
    listed.shortId(listed.session.id) + (conversation ? `@${conversation.number}` : ''),
    formatSpend(listed.figures(conversation?.number)),
    reader.view === 'messages' ? describePosition(reader) : reader.view,
  ].filter(Boolean);
  const room = Math.floor(panesOf(state).readerWidth * FACTS_SHARE) - widthOf(['', ...facts].join(' · '));
  const place = room >= MIN_PLACE_WIDTH && placeOf(state, listed.session, room);
  return [
    [span(`${listed.app.icon} `), span(title, 'bold')],
    [span([place, ...facts].filter(Boolean).join(' · '), 'dim')],
  ];
}

function describePosition({ transcript, entriesRead, items, selected, follows }: Reader): string {
  if (transcript?.isOnlyEnd) return `reading earlier events: ${formatCount(entriesRead)}`;
  return items.length === 0 ? '' : follows ? 'following' : `${formatCount(selected + 1)}/${formatCount(items.length)}`;
}

function whyEmpty({ view, report, failure, transcript, entriesRead }: Reader): string {
  if (view !== 'messages')
    return !report ? 'Working it out…' : report.failure ? `This cannot be shown: ${report.failure}.` : 'No turns yet.';
  if (failure) return `This session cannot be read: ${failure}.`;
  if (transcript) return 'No messages yet.';
  return entriesRead < PROGRESS_FROM ? '' : `Reading: ${plural(entriesRead, 'event')} so far`;
}
