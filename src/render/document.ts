// A conversation as a document to keep or share. This file says what goes in one; a `Markup` says how it is written.
import type { MessageEvent, SummaryEvent, ToolResultEvent, ToolUseBlock } from '../../transforms/events.js';
import { ToolPairing } from '../../transforms/rules/tool-pairing.js';
import { isPrompt } from '../../transforms/rules/turns.js';
import type { Calendar } from '../reports/calendar.js';
import {
  asShown,
  blocksText,
  describeMarker,
  describeReply,
  describeSummary,
  describeSummarySplit,
  isHidden,
} from './event-wording.js';
import { RepeatFolder } from './folding.js';
import type { EventView, ViewEvent } from './view.js';

/** A tool call with its result. An orphan result has no call, and an unanswered call no result. */
export interface Exchange {
  call?: ToolUseBlock | undefined;
  result?: ToolResultEvent | undefined;
}

export interface Heading {
  title: string;
  /** Where and when the session ran. */
  place: string[];
  figures: string[];
  /** What the cost among them is made of. One line, or none. */
  split: string[];
}

export interface Markup {
  open(title: string): string;
  heading(heading: Heading): string;
  /** `turn` is given with the message that begins one. */
  message(message: MessageEvent, facts: string[], exchanges: Exchange[], turn?: number): string;
  exchange(exchange: Exchange): string;
  notice(title: string, text: string | undefined, isWarning?: boolean): string;
  close(): string;
}

/** A session is held until its summary, which heads it. One with more parts than this is written as it comes. */
const MAX_HELD = 10_000;
const UNTITLED = 'Untitled session';

export class DocumentView implements EventView {
  readonly #markup: Markup;
  readonly #calendar: Calendar;
  /** Each writes one part, once the results of its calls have had time to come. */
  #held: (() => string)[] = [];
  readonly #pairing = new ToolPairing<Exchange>();
  readonly #repeats = new RepeatFolder();
  /** It counts on through a document of several sessions, so that no two turns share an anchor. */
  #turn = 0;
  #title: string | undefined;
  #hasHeading = false;
  #isOpen = false;

  constructor(markup: Markup, calendar: Calendar) {
    this.#markup = markup;
    this.#calendar = calendar;
  }

  render(event: ViewEvent): string {
    if (event.type === 'summary') return this.#endSession(event);
    this.#title = event.title || this.#title;
    const written = event.type === 'message' && this.#held.length >= MAX_HELD ? this.#write() : '';
    const part = this.#partOf(asShown(event));
    if (part) this.#held.push(part);
    return written;
  }

  finish(): string {
    return (this.#held.length > 0 || !this.#isOpen ? this.#write() : '') + this.#markup.close();
  }

  #partOf(event: ViewEvent): (() => string) | undefined {
    const markup = this.#markup;
    switch (event.type) {
      case 'message': {
        if (isHidden(event)) return undefined;
        const repeat = this.#repeats.fold(event);
        if (repeat) return () => markup.notice(repeat, undefined);
        const turn =
          isPrompt(event) || event.turnNumber ? (this.#turn = event.turnNumber ?? this.#turn + 1) : undefined;
        const exchanges: Exchange[] = [];
        this.#pairing.follow(event, (call) => exchanges[exchanges.push({ call }) - 1]!);
        return () => markup.message(event, [...this.#time(event.timestamp), ...describeReply(event)], exchanges, turn);
      }
      case 'tool_result': {
        const exchange = this.#pairing.close(event.toolUseId);
        if (!exchange) return event.duplicate ? undefined : () => markup.exchange({ result: event });
        exchange.result = event;
        return undefined;
      }
      case 'custom_message':
        return event.display === false
          ? undefined
          : () => markup.notice(event.customType ?? 'note', blocksText(event.blocks));
      case 'diagnostic':
        return () => markup.notice(`line ${event.line}: ${event.message}`, undefined, true);
      default: {
        const marker = describeMarker(event);
        return marker === undefined
          ? undefined
          : () => markup.notice(marker, 'summary' in event ? event.summary : undefined);
      }
    }
  }

  #endSession(summary: SummaryEvent): string {
    const isHeadedAlready = this.#hasHeading;
    const text = this.#write(summary);
    [this.#title, this.#hasHeading] = [undefined, false];
    return isHeadedAlready
      ? text +
          this.#markup.notice([...describeSummary(summary), ...describeSummarySplit(summary)].join(' · '), undefined)
      : text;
  }

  #write(summary?: SummaryEvent): string {
    const title = summary?.title ?? this.#title ?? UNTITLED;
    const place = [...this.#time(summary?.firstTimestamp), summary?.primaryModel, summary?.cwd, summary?.sessionId];
    const heading = {
      title,
      place: place.filter((fact) => fact !== undefined),
      figures: summary ? describeSummary(summary) : [],
      split: summary ? describeSummarySplit(summary) : [],
    };
    const start =
      (this.#isOpen ? '' : this.#markup.open(title)) + (this.#hasHeading ? '' : this.#markup.heading(heading));
    this.#isOpen = this.#hasHeading = true;
    this.#pairing.closeAll();
    return this.#held.splice(0).reduce((text, part) => text + part(), start);
  }

  #time(timestamp: string | undefined): string[] {
    return timestamp === undefined ? [] : [this.#calendar.format(Date.parse(timestamp))];
  }
}
