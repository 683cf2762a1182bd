// A conversation as a document to keep or share. This file says what goes in one; a `Markup` says how it is written.
import type { SummaryEvent } from '../../transforms/events.js';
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
import {
  groupSteps,
  summarizeSteps,
  type Exchange,
  type MessagePart,
  type NoticePart,
  type Part,
  type StepsSummary,
} from './steps.js';
import type { EventView, ViewEvent } from './view.js';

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
  message(part: MessagePart): string;
  /** A fold around steps that are written already. */
  steps(summary: StepsSummary, steps: string): string;
  /** A message inside that fold. */
  step(part: MessagePart): string;
  exchange(exchange: Exchange): string;
  notice(part: NoticePart): string;
  close(): string;
}

/** A session is held until its summary, which heads it. One with more parts than this is written as it comes. */
const MAX_HELD = 10_000;
const UNTITLED = 'Untitled session';

export class DocumentView implements EventView {
  readonly #markup: Markup;
  readonly #calendar: Calendar;
  /** They are written once the results of their calls have had time to come. */
  readonly #held: Part[] = [];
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

  #partOf(event: ViewEvent): Part | undefined {
    switch (event.type) {
      case 'message': {
        if (isHidden(event)) return undefined;
        const repeat = this.#repeats.fold(event);
        if (repeat) return { title: repeat };
        const turn =
          isPrompt(event) || event.turnNumber ? (this.#turn = event.turnNumber ?? this.#turn + 1) : undefined;
        const exchanges: Exchange[] = [];
        this.#pairing.follow(event, (call) => exchanges[exchanges.push({ call }) - 1]!);
        return { message: event, facts: [...this.#time(event.timestamp), ...describeReply(event)], exchanges, turn };
      }
      case 'tool_result': {
        const exchange = this.#pairing.close(event.toolUseId);
        if (!exchange) return event.duplicate ? undefined : { orphan: { result: event } };
        exchange.result = event;
        return undefined;
      }
      case 'custom_message':
        return event.display === false
          ? undefined
          : { title: event.customType ?? 'note', text: blocksText(event.blocks) };
      case 'diagnostic':
        return { title: `line ${event.line}: ${event.message}`, isWarning: true };
      default: {
        const marker = describeMarker(event);
        return marker === undefined
          ? undefined
          : { title: marker, text: 'summary' in event ? event.summary : undefined };
      }
    }
  }

  #endSession(summary: SummaryEvent): string {
    const isHeadedAlready = this.#hasHeading;
    const text = this.#write(summary);
    [this.#title, this.#hasHeading] = [undefined, false];
    return isHeadedAlready
      ? text +
          this.#markup.notice({ title: [...describeSummary(summary), ...describeSummarySplit(summary)].join(' · ') })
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
    return groupSteps(this.#held.splice(0)).reduce((text, part) => text + this.#markupOf(part), start);
  }

  #markupOf(part: Part | Part[], isStep = false): string {
    const markup = this.#markup;
    if (Array.isArray(part))
      return markup.steps(summarizeSteps(part), part.map((step) => this.#markupOf(step, true)).join(''));
    if ('message' in part) return isStep ? markup.step(part) : markup.message(part);
    return 'orphan' in part ? markup.exchange(part.orphan) : markup.notice(part);
  }

  #time(timestamp: string | undefined): string[] {
    return timestamp === undefined ? [] : [this.#calendar.format(Date.parse(timestamp))];
  }
}
