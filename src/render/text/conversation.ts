import type {
  Block,
  MessageEvent,
  SessionEvent,
  SummaryEvent,
  ToolResultEvent,
  ToolUseBlock,
  TranscriptEvent,
} from '../../../transforms/events.js';
import { describeCall, recipientOf, sentMessage } from '../../../transforms/formats/tool-actions.js';
import { ToolPairing } from '../../../transforms/rules/tool-pairing.js';
import {
  asShown,
  blocksText,
  describeBlock,
  describeMarker,
  describeOutcome,
  describeReply,
  describeSpeaker,
  describeSummary,
  describeSummarySplit,
  diffOf,
  isDeliveryReceipt,
  isHidden,
  isWritten,
} from '../event-wording.js';
import { plural } from '../figures.js';
import { BOILERPLATE_TITLE, RepeatFolder, splitBoilerplate } from '../folding.js';
import { shortenId } from '../../store/sessions/short-id.js';
import type { EventView, ViewFields } from '../view.js';
import { truncateArgument } from './paths.js';
import { paint, type Screen, type Style } from './screen.js';
import { safeLine, safeText, truncate, truncateStart, widthOf, wrap } from './terminal-text.js';

/** Lines shown of each kind of text before the rest is folded. */
const FOLD = { output: 8, thinking: 6, diff: 30, notice: 12, message: 200 };

const SPEAKER_STYLES: Record<string, Style> = { user: 'cyan', assistant: 'green' };
const DIFF_STYLES: Record<string, Style> = { '+': 'green', '-': 'red', '@': 'cyan' };

export interface ConversationOptions {
  full?: boolean | undefined;
  at?: string | undefined;
  /** The sessions are still being written, and take turns. A header or a summary then ends none of them. */
  isLive?: boolean | undefined;
}

/** A readable conversation for a terminal, written as its events arrive. */
export class ConversationView implements EventView {
  readonly #screen: Screen;
  readonly #isAllFull: boolean;
  /** The entry that the reader came for, by its id or time, is not folded. */
  readonly #sought: string | undefined;
  #isFull = false;
  readonly #repeats = new RepeatFolder();
  readonly #isLive: boolean;
  #pairing = new ToolPairing<ToolUseBlock>();
  #sessionId: string | undefined;
  /** The open calls of the live sessions that have given way to another. */
  readonly #setAside = new Map<string | undefined, ToolPairing<ToolUseBlock>>();
  /** The last message's calls whose results are yet to come. Each is shown directly above its result. */
  #waiting: ToolUseBlock[] = [];
  /** The call on the last line, shown early so that a live reader sees what is running. */
  #announced: ToolUseBlock | undefined;
  /** Whether the last message's calls are shown in full. */
  #fullCalls = false;
  #day = '';

  constructor(screen: Screen, { full = false, at, isLive = false }: ConversationOptions = {}) {
    this.#isLive = isLive;
    this.#screen = screen;
    this.#isAllFull = full;
    this.#sought = at;
  }

  render(event: TranscriptEvent): string {
    const sought = this.#sought;
    const isSought = sought !== undefined && (event.id?.startsWith(sought) || event.timestamp === sought);
    this.#isFull = this.#isAllFull || isSought;
    return this.#lines(asShown(event))
      .map((line) => `${line}\n`)
      .join('');
  }

  finish(): string {
    return this.#unanswered()
      .map((line) => `${line}\n`)
      .join('');
  }

  #lines(event: TranscriptEvent): string[] {
    switch (event.type) {
      case 'session':
        return [
          ...this.#unanswered(),
          ...(this.#isLive && this.#sessionId !== undefined ? [''] : []),
          ...this.#header(event),
        ];
      case 'message': {
        if (isHidden(event)) return [];
        const repeat = this.#repeats.fold(event);
        return repeat && !this.#isFull ? this.#notice(repeat) : [...this.#leftWaiting(), ...this.#message(event)];
      }
      case 'tool_result':
        return [...this.#result(event), ...this.#announceNext()];
      case 'custom_message':
        return event.display === false ? [] : this.#notice(event.customType ?? 'note', blocksText(event.blocks));
      case 'diagnostic':
        this.#announced = undefined;
        return this.#block(`! line ${event.line}: ${event.message}`, '', Infinity, () => 'yellow');
      case 'summary':
        return [...this.#unanswered(), ...this.#summary(event)];
      default: {
        const marker = describeMarker(event);
        return marker === undefined ? [] : this.#notice(marker, 'summary' in event ? event.summary : undefined);
      }
    }
  }

  #header({ sessionId, cwd, title, agent }: SessionEvent & ViewFields): string[] {
    this.#day = '';
    this.#turnTo(sessionId);
    if (title || agent) {
      const name = truncate(safeLine([agent, title].filter(Boolean).join(': ')), Math.max(12, this.#screen.width - 22));
      return [this.#heading(name, 'bold', [`session ${shortenId(sessionId ?? '')}`], cwd)];
    }
    return [this.#heading(`session ${sessionId ?? ''}`, 'bold', [], cwd)];
  }

  #turnTo(sessionId: string | undefined): void {
    if (this.#pairing.size > 0) this.#setAside.set(this.#sessionId, this.#pairing);
    this.#pairing = this.#setAside.get(sessionId) ?? new ToolPairing();
    this.#setAside.delete(sessionId);
    this.#sessionId = sessionId;
  }

  #summary(summary: SummaryEvent): string[] {
    const title = this.#heading(summary.title ?? 'untitled', 'bold', [shortenId(summary.sessionId ?? '')]);
    const lines = [describeSummary(summary).join(' · '), ...describeSummarySplit(summary)];
    return ['', title, ...lines.flatMap((line) => this.#block(line, '  ', Infinity)), ''];
  }

  #message(message: MessageEvent): string[] {
    const facts = [...this.#time(message.timestamp), ...describeReply(message)];
    const lines = ['', this.#heading(describeSpeaker(message), SPEAKER_STYLES[message.role] ?? 'magenta', facts)];
    if (message.command !== undefined) lines.push(...this.#block(`$ ${message.command}`, '  ', FOLD.output));
    const fold = isWritten(message) ? FOLD.message : FOLD.notice;
    const { blocks, boilerplate } = this.#isFull ? { blocks: message.blocks } : splitBoilerplate(message);
    const body = blocks.flatMap((block) => this.#messageBlock(block, fold));
    if (boilerplate) body.push(...this.#block(`… ${BOILERPLATE_TITLE} (--full)`, '  ', Infinity, () => 'dim'));
    this.#pairing.follow(message, (call) => call);
    this.#fullCalls = this.#isFull;
    this.#waiting = message.blocks.filter((block) => block.type === 'tool_use');
    const error = this.#block(message.errorMessage ?? '', '  ', FOLD.output, () => 'red');
    return [...lines, ...body, ...error, ...this.#announceNext()];
  }

  #messageBlock(block: Block, fold: number): string[] {
    if (block.type === 'tool_use') return [];
    if (block.type === 'thinking') return this.#block(describeBlock(block), '  ┆ ', FOLD.thinking, () => 'dim');
    return this.#block(describeBlock(block), '  ', fold);
  }

  #result(result: ToolResultEvent): string[] {
    const call = this.#pairing.close(result.toolUseId);
    // Its call was folded.
    if (!call && result.duplicate) return [];
    this.#waiting = this.#waiting.filter((other) => other !== call);
    const heading = this.#callHeading(call ?? { type: 'tool_use', id: '', name: result.toolName ?? 'tool', input: {} });
    const outcome = `${result.isError ? '✗' : '✓'} ${describeOutcome(result).join(' · ')}`;
    const isReceipt = call && !this.#isFull && isDeliveryReceipt(call, result);
    return [
      ...heading,
      `    ${paint(this.#screen, result.isError ? 'red' : 'green', outcome)}`,
      ...this.#block(isReceipt ? '' : blocksText(result.blocks), '    │ ', FOLD.output, () => 'dim'),
      ...this.#block(diffOf(result) ?? '', '    │ ', FOLD.diff, (line) => DIFF_STYLES[line.charAt(0)]),
    ];
  }

  #announceNext(): string[] {
    const [next] = this.#waiting;
    const lines = next ? this.#callHeading(next) : [];
    this.#announced = next;
    return lines;
  }

  /** A message can come between a call and its result, so only the session's end shows that there is none. */
  #leftWaiting(): string[] {
    return this.#marked(this.#waiting.splice(0), 'dim', '… still open');
  }

  #unanswered(): string[] {
    if (this.#isLive) return this.#leftWaiting();
    this.#waiting = [];
    return this.#marked(this.#pairing.closeAll(), 'yellow', '? no result');
  }

  #marked(calls: ToolUseBlock[], style: Style, mark: string): string[] {
    return calls.flatMap((call) => [...this.#callHeading(call), `    ${paint(this.#screen, style, mark)}`]);
  }

  #callHeading(call: ToolUseBlock): string[] {
    const isShown = call === this.#announced;
    this.#announced = undefined;
    if (isShown) return [];
    const name = truncate(safeLine(call.name), this.#screen.width - 6);
    const sent = sentMessage(call.name, call.input);
    const argument = sent ? `to ${recipientOf(sent)}` : describeCall(call.name, call.input);
    const short = truncateArgument(safeLine(argument), this.#screen.width - widthOf(name) - 5);
    const heading = `  ${paint(this.#screen, 'yellow', `▸ ${name}`)} ${short}`.trimEnd();
    if (sent) return [heading, ...this.#block(sent.text, '    » ', FOLD.message)];
    const isAllShown = short === argument && Object.keys(call.input ?? {}).length <= 1;
    if (!this.#fullCalls || isAllShown) return [heading];
    return [heading, ...this.#block(JSON.stringify(call.input, null, 2) ?? '', '    ', Infinity)];
  }

  #notice(title: string, text = ''): string[] {
    this.#announced = undefined;
    const heading = paint(this.#screen, 'blue', truncate(`── ${safeLine(title)}`, this.#screen.width));
    return [heading, ...this.#block(text, '  ', FOLD.output, () => 'dim')];
  }

  #heading(title: string, style: Style, facts: string[], path = ''): string {
    const name = truncate(safeLine(title), this.#screen.width - 2);
    const room = this.#screen.width - widthOf(name) - 4;
    const pathRoom = room - widthOf(safeLine([...facts, ''].join(' · ')));
    const all = path !== '' && pathRoom > 1 ? [...facts, truncateStart(safeLine(path), pathRoom)] : facts;
    const rest = room > 1 ? truncate(safeLine(all.join(' · ')), room) : '';
    return `${paint(this.#screen, style, `● ${name}`)}  ${paint(this.#screen, 'dim', rest)}`.trimEnd();
  }

  /** The date is given only when it changes. */
  #time(timestamp: string | undefined): string[] {
    if (timestamp === undefined) return [];
    const time = this.#screen.calendar.format(Date.parse(timestamp));
    const isSameDay = time.slice(0, 10) === this.#day;
    this.#day = time.slice(0, 10);
    return [isSameDay ? time.slice(11) : time];
  }

  #block(text: string, gutter: string, fold: number, styleOf?: (line: string) => Style | undefined): string[] {
    if (text.trim() === '') return [];
    const limit = this.#isFull ? Infinity : fold;
    const width = this.#screen.width - gutter.length;
    const margin = gutter.trim() === '' ? gutter : paint(this.#screen, 'dim', gutter);
    const source = text.trimEnd().split('\n');
    const lines: string[] = [];
    for (const [index, line] of source.entries()) {
      const room = limit - lines.length;
      const pieces = safeText(line.slice(0, (room + 1) * width * 8).replace(/\r$/, ''))
        .split('\n')
        .flatMap((part) => wrap(part, width));
      for (const piece of pieces.slice(0, room)) lines.push(margin + paint(this.#screen, styleOf?.(line), piece));
      if (pieces.length <= room) continue;
      const folded = `… ${plural(source.length - index, 'more line')} (--full)`;
      return [...lines, margin + paint(this.#screen, 'dim', folded)];
    }
    return lines;
  }
}
