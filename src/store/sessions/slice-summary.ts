// The summary of a slice. People share a slice to keep the rest private, so its title and figures come from it alone.
import type { SummaryEvent, TranscriptEvent } from '../../../transforms/events.js';
import { readPrompt } from '../../../transforms/rules/prompt-words.js';
import { defined } from '../../../transforms/json-fields.js';
import { titleOfPrompt } from '../../../transforms/rules/session-facts.js';
import { isPrompt } from '../../../transforms/rules/turns.js';
import { sumTotals } from '../../../transforms/rules/usage.js';
import { createAccumulator } from '../../../transforms/stages/accumulate-usage.js';
import { conversationId, conversationsOf } from './conversations.js';
import { hasBounds, type Slice } from './slice.js';
import type { Session } from './session.js';
import type { StoredSession } from './stored-session.js';

const NO_COUNTS = { messages: 0, toolCalls: 0, toolResults: 0, toolErrors: 0, unansweredCalls: 0, orphanResults: 0 };

export class SliceSummarizer {
  /** Where the slice is one whole conversation, its summary agrees with the list of them. */
  readonly #listed: Session | undefined;
  readonly #id: string;
  #title: string | undefined;
  #counted: SummaryEvent | undefined;
  readonly #counter = createAccumulator((event) => {
    if (event.type === 'summary') this.#counted = event as SummaryEvent;
  });

  constructor(stored: StoredSession, { conversation, ...rest }: Slice) {
    const { id } = stored.session;
    this.#id = conversation === undefined ? id : conversationId(id, conversation);
    this.#listed =
      conversation === undefined || hasBounds(rest) ? undefined : conversationsOf(stored)[conversation - 1];
  }

  /** Mutates the event. */
  pass(event: TranscriptEvent): TranscriptEvent {
    if (event.type === 'summary') return this.#summary(event);
    delete event.title;
    if (this.#title === undefined && isPrompt(event)) {
      this.#title = titleOfPrompt(readPrompt(event));
      if (this.#title !== undefined) event.title = this.#title;
    }
    if (event.type !== 'session') this.#counter.write(event);
    return event;
  }

  #summary({ cwd, version, diagnostics }: SummaryEvent): SummaryEvent {
    this.#counter.finish();
    const counted = this.#counted ?? { type: 'summary', ...NO_COUNTS, usage: sumTotals([]), models: [] };
    const { title = this.#title, usage = counted.usage } = this.#listed ?? {};
    return defined({ ...counted, sessionId: this.#id, cwd, version, diagnostics, title, usage });
  }
}
