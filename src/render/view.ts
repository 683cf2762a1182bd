import type { TranscriptEvent } from '../../transforms/events.js';

export interface Estimate {
  estimatedCost?: number | undefined;
  estimatedCalls?: number | undefined;
}

/** What a command can add to an event, for views for people. It is never added for JSON. */
export interface ViewFields {
  /** On a prompt, or a failure that is a turn by itself: its turn's number in the whole session. */
  turnNumber?: number | undefined;
  /** On a header. */
  agent?: string | undefined;
  /** On a reply or a summary. */
  estimate?: Estimate | undefined;
}

export type ViewEvent = TranscriptEvent & ViewFields;

/** Turns events into output as they come. */
export interface EventView {
  render(event: ViewEvent): string;
  /** Whatever was held back, and any closing text. */
  finish(): string;
}

export const jsonView: EventView = { render: (event) => `${JSON.stringify(event)}\n`, finish: () => '' };
