// A turn can be stored twice in one session: by a retry, by a mirror, or when history is rewritten as a side branch.
// This says when a message or a `usage` event is one that the session already holds.
import { stringOf } from '../fields/span.js';
import type { LazyMessage, LazyUsage } from '../lazy-events.js';
import { CallSet, keyHash, modelKey } from './call-set.js';
import { contentText } from './content.js';
import { hashText } from './hash.js';
import { timeOf } from './time.js';
import { isCall, isUnmetered, NO_TOKENS } from './usage.js';

interface PromptKeys {
  key: number;
  mirror: number;
}

export interface RepeatsState {
  calls: string;
  responses?: string | undefined;
  others?: string | undefined;
  lastPrompt?: PromptKeys | undefined;
}

export class Repeats {
  /** A retry follows its prompt at once, perhaps with a new time, so only the last prompt's keys are kept. */
  #lastPrompt: PromptKeys | undefined;
  readonly #hashWords: (prompt: LazyMessage) => number;
  readonly #calls: CallSet;
  readonly #others: CallSet;

  /** The hash of a prompt must be the one that the state was made with. */
  constructor(state?: RepeatsState, hashWords = hashOfWords) {
    this.#hashWords = hashWords;
    this.#calls = state?.calls ? CallSet.unpack(state.calls, state.responses) : new CallSet();
    this.#others = state?.others ? CallSet.unpack(state.others) : new CallSet();
    this.#lastPrompt = state?.lastPrompt;
  }

  /** Notes a prompt, a reply or a `usage` event. Returns false if it was known. */
  add(event: LazyMessage | LazyUsage): boolean {
    if (event.duplicate) return false;
    if (event.type === 'message' && event.role === 'user') return this.#addPrompt(event);
    const { usage = NO_TOKENS } = event;
    const time = ownTimeOf(event);
    const model = modelKey(event.provider, event.model);
    const response = responseOf(event);
    const isOneCall = event.type === 'usage' ? event.call : isCall(usage);
    return isOneCall
      ? this.#calls.addCall(time, model, usage, response)
      : this.#calls.addSpend(time, model, usage, response);
  }

  state(): RepeatsState {
    const [calls, responses] = this.#calls.pack();
    return { calls, responses, others: this.#others.pack()[0] || undefined, lastPrompt: this.#lastPrompt };
  }

  #addPrompt(prompt: LazyMessage): boolean {
    const key = keyHash(prompt.idempotencyKey);
    const mirror = keyHash(prompt.mirrorIdentity);
    const last = this.#lastPrompt;
    this.#lastPrompt = key || mirror ? { key, mirror } : undefined;
    const isRetry = last !== undefined && ((key !== 0 && key === last.key) || (mirror !== 0 && mirror === last.mirror));
    const time = timeOf(prompt.messageTimestamp);
    return (time === undefined || this.#others.add(time, this.#hashWords(prompt))) && !isRetry;
  }
}

/** A channel's times are whole seconds, in which two people can say the same. */
function hashOfWords({ parentToolUseId, sender, blocks }: LazyMessage): number {
  return hashText(`${parentToolUseId} ${sender?.id} ${blocks.length} ${contentText(blocks)}`);
}

/** The time that its copies keep. */
export function ownTimeOf(event: LazyMessage | LazyUsage): number | undefined {
  return timeOf(event.messageTimestamp ?? event.timestamp);
}

/** What tells it from another with the same time, model and counts. A reply with no counts needs more than its id. */
export function responseOf(event: LazyMessage | LazyUsage): number {
  if (event.type === 'usage' && isUnmetered(event)) return keyHash(event.responseId ?? event.kind);
  return event.type === 'usage' || isCall(event.usage) ? keyHash(event.responseId) : hashOfUncounted(event);
}

function hashOfUncounted(event: LazyMessage): number {
  const blocks = event.blocks.map((block) => (block.type === 'tool_use' ? block.id : block.type));
  return hashText(
    [event.responseId, event.idempotencyKey, event.mirrorIdentity, event.stopReason, ...blocks]
      .map((text) => stringOf(text))
      .join(),
  );
}
