// A turn can be stored twice in one session: by a retry, by a mirror, or when history is rewritten as a side branch.
// This says when a message or a `usage` event is one that the session already holds.
import type { MessageEvent, UsageEvent } from '../events.js';
import { CallSet, keyHash, modelKey } from './call-set.js';
import { contentText } from './content.js';
import { hashText } from './hash.js';
import { readTime } from './time.js';
import { isCall, NO_TOKENS } from './usage.js';

export interface PromptKeys {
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
  lastPrompt: PromptKeys | undefined;
  readonly #calls: CallSet;
  readonly #others: CallSet;

  constructor(state?: RepeatsState) {
    this.#calls = state?.calls ? CallSet.unpack(state.calls, state.responses) : new CallSet();
    this.#others = state?.others ? CallSet.unpack(state.others) : new CallSet();
    this.lastPrompt = state?.lastPrompt;
  }

  /** Notes a prompt, a reply or a `usage` event. Returns false if it was known. */
  add(event: MessageEvent | UsageEvent): boolean {
    if (event.duplicate) return false;
    if (event.type === 'message' && event.role === 'user') return this.#addPrompt(event);
    const { usage = NO_TOKENS } = event;
    const [time, model, response] = [ownTimeOf(event), modelKey(event.provider, event.model), responseOf(event)];
    const isOneCall = event.type === 'usage' ? event.call : isCall(usage);
    return isOneCall
      ? this.#calls.addCall(time, model, usage, response)
      : this.#calls.addSpend(time, model, usage, response);
  }

  state(): RepeatsState {
    const [calls, responses] = this.#calls.pack();
    return { calls, responses, others: this.#others.pack()[0] || undefined, lastPrompt: this.lastPrompt };
  }

  #addPrompt(prompt: MessageEvent): boolean {
    const [key, mirror] = [keyHash(prompt.idempotencyKey), keyHash(prompt.mirrorIdentity)];
    const last = this.lastPrompt;
    this.lastPrompt = key || mirror ? { key, mirror } : undefined;
    const isRetry = last !== undefined && ((key !== 0 && key === last.key) || (mirror !== 0 && mirror === last.mirror));
    // A channel's times are whole seconds, in which two people can say the same.
    const words = `${prompt.parentToolUseId} ${prompt.sender?.id} ${prompt.blocks.length} ${contentText(prompt.blocks)}`;
    return this.#others.add(readTime(prompt.messageTimestamp), hashText(words)) && !isRetry;
  }
}

/** The time that its copies keep. */
export function ownTimeOf(event: MessageEvent | UsageEvent): number | undefined {
  return readTime(event.messageTimestamp ?? event.timestamp);
}

/** What tells it from another with the same time, model and counts. A reply with no counts needs more than its id. */
export function responseOf(event: MessageEvent | UsageEvent): number {
  if (event.type === 'usage' || isCall(event.usage)) return keyHash(event.responseId);
  // Not its text, which the pipe does not let the stages see.
  const blocks = event.blocks.map((block) => (block.type === 'tool_use' ? block.id : block.type));
  return hashText([event.responseId, event.idempotencyKey, event.mirrorIdentity, event.stopReason, ...blocks].join());
}
