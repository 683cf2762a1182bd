import type { TranscriptEvent } from '../../transforms/events.js';

/** Turns events into output as they come. */
export interface EventView {
  render(event: TranscriptEvent): string;
  /** Whatever was held back, and any closing text. */
  finish(): string;
}

export const jsonView: EventView = { render: (event) => `${JSON.stringify(event)}\n`, finish: () => '' };
