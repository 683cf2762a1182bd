// Puts what the native logs add into an OpenClaw session's own events, each where its time belongs.
import type { MessageEvent, TranscriptEvent, UsageEvent } from '../../../transforms/events.js';
import { defined } from '../../../transforms/json-fields.js';
import { isEntry } from '../../../transforms/rules/session-facts.js';
import { readTime } from '../../../transforms/rules/time.js';
import { ToolPairing } from '../../../transforms/rules/tool-pairing.js';
import { isCall } from '../../../transforms/rules/usage.js';
import { keepToolUse } from '../../read/session-ref.js';
import type { Part } from '../sessions/copies.js';

/** What a native event adds: a tool call or result that OpenClaw lacks, or else only the model call. */
export function addedBy(event: TranscriptEvent, { transcript, session, id }: Part): TranscriptEvent | undefined {
  if ('duplicate' in event && event.duplicate) return undefined;
  const isKept = event.type === 'usage' || (transcript.role === 'live' && keepToolUse(event));
  const added = isKept ? event : event.type === 'message' ? callOf(event) : undefined;
  if (!added) return undefined;
  delete added.parentId;
  delete added.title;
  if (session.facts.openedBy === 'subagent') added.parentToolUseId = id;
  return added;
}

function callOf({ id, timestamp, provider, model, responseId, usage }: MessageEvent): UsageEvent | undefined {
  if (!isCall(usage)) return undefined;
  return defined({ type: 'usage', id, timestamp, provider, model, usage, pricedCalls: 0, call: true, responseId });
}

export class Weave {
  /** Latest first, so that the next is taken off the end. */
  readonly #waiting: TranscriptEvent[];
  readonly #replaced: Set<number> | undefined;
  #lastOwnId: string | undefined;

  /** `replaced` has the times of the mirrored replies whose usage the native events stand in for. */
  constructor(native: TranscriptEvent[], replaced: Set<number> | undefined) {
    // A reply has the time of its last block, by which the result of its first call can have come.
    const pairing = new ToolPairing<number>();
    this.#waiting = native
      .map((event) => ({ event, time: Math.max(timeOf(event), pairing.follow(event, () => timeOf(event)) ?? 0) }))
      .sort((a, b) => a.time - b.time)
      .map(({ event }) => event)
      .reverse();
    this.#replaced = replaced;
  }

  /** One of the session's own events, after the native ones that came before it. */
  add(own: TranscriptEvent): TranscriptEvent[] {
    if (own.type === 'session' || !isEntry(own)) return [own];
    const time = timeOf(own);
    const before: TranscriptEvent[] = [];
    while (this.#waiting.length > 0 && timeOf(this.#waiting.at(-1)!) <= time) before.push(this.#waiting.pop()!);
    if (own.type === 'message' && own.role === 'assistant' && this.#replaced?.has(time)) takeUsage(own, before);
    // Otherwise they would be a branch of their own.
    if (before.length > 0 && own.parentId === this.#lastOwnId) delete own.parentId;
    this.#lastOwnId = own.id;
    return [...before, own];
  }

  /** Those of a turn that was stopped, or is still running. */
  finish(): TranscriptEvent[] {
    return this.#waiting.splice(0).reverse();
  }
}

/** The mirrored reply is given the usage of the call that wrote it. */
function takeUsage(reply: MessageEvent, before: TranscriptEvent[]): void {
  const last = before.at(-1);
  const isItsCall = last?.type === 'usage' && last.kind === undefined && last.parentToolUseId === undefined;
  delete reply.usage;
  if (isItsCall) reply.usage = (before.pop() as UsageEvent).usage;
  else reply.continues = true;
}

function timeOf({ timestamp }: TranscriptEvent): number {
  return readTime(timestamp) ?? 0;
}
