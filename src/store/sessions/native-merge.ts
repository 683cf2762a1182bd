// Puts what the native logs add into a session's own events, each where its time belongs.
import type { TranscriptEvent, UsageEvent } from '../../../transforms/events.js';
import { hashText } from '../../../transforms/rules/hash.js';
import { isEntry } from '../../../transforms/rules/session-facts.js';
import { continuationsOf, type Copies } from '../../parts/copies.js';
import { LogMerge, timeOf, type PartReader } from './log-merge.js';

export class NativeMerge {
  /** Of the native events given so far. */
  readonly counts = { toolCalls: 0, toolResults: 0, toolErrors: 0 };
  /** A log that was forked from another repeats it. */
  readonly #seen = new Set<number>();
  readonly #ready: TranscriptEvent[] = [];
  /** The last native event, if it is a call that the next mirrored reply may stand for. */
  #call: UsageEvent | undefined;
  /** The last of the session's own entries, and whether native events have come since. */
  #last: { id?: string | undefined; isFollowed?: true } = {};

  /** The events that `read` gives of the parts, but for their summaries. It can be called again for later events. */
  async *join(copies: Copies, read: PartReader): AsyncGenerator<TranscriptEvent[]> {
    const logs = new LogMerge(
      copies.filter(({ ref }) => ref.isNative),
      read,
    );
    try {
      for (const part of [copies[0], ...continuationsOf(copies)]) {
        for await (const batch of read(part)) {
          for (const own of batch) {
            if (own.type !== 'session' && isEntry(own)) {
              const time = timeOf(own);
              if (logs.isBehind(time)) yield* this.#readUpTo(time, logs);
              this.#addNative(logs.take(time));
              this.#addOwn(own, copies[0].replaced?.has(time) === true);
            } else if (own.type === 'session' ? part === copies[0] : own.type !== 'summary') this.#ready.push(own);
          }
          yield this.#ready.splice(0);
        }
      }
      // Those of a turn that was stopped, or is still running.
      yield* this.#readUpTo(Infinity, logs);
    } finally {
      await logs.close();
    }
  }

  /** What was held back for a reply that has not come. */
  finish(): TranscriptEvent[] {
    return this.#call ? [this.#call] : [];
  }

  async *#readUpTo(time: number, logs: LogMerge): AsyncGenerator<TranscriptEvent[]> {
    for (;;) {
      this.#addNative(logs.take(time));
      if (this.#ready.length > 0) yield this.#ready.splice(0);
      if (!logs.isBehind(time)) return;
      await logs.read();
    }
  }

  #addNative(events: TranscriptEvent[]): void {
    for (const event of events) {
      if (this.#seen.size === this.#seen.add(hashText(`${event.id} ${event.timestamp}`)).size) continue;
      this.#releaseCall();
      if (event.type === 'usage' && event.kind === undefined && event.parentToolUseId === undefined) this.#call = event;
      else this.#give(event);
    }
  }

  /** A mirrored reply whose turn is in a log is given the usage of the call that wrote it. */
  #addOwn(own: TranscriptEvent, isReplaced: boolean): void {
    if (isReplaced && own.type === 'message' && own.role === 'assistant') {
      delete own.usage;
      if (this.#call) own.usage = this.#call.usage;
      else own.continues = true;
      this.#call = undefined;
    }
    this.#releaseCall();
    // Otherwise the native events would be a branch of their own.
    if (this.#last.isFollowed && own.parentId === this.#last.id) delete own.parentId;
    this.#last = { id: own.id };
    this.#ready.push(own);
  }

  #releaseCall(): void {
    if (this.#call) this.#give(this.#call);
    this.#call = undefined;
  }

  #give(event: TranscriptEvent): void {
    const { counts } = this;
    if (event.type === 'message') counts.toolCalls += event.blocks.filter(({ type }) => type === 'tool_use').length;
    if (event.type === 'tool_result') counts.toolResults++;
    if (event.type === 'tool_result' && event.isError) counts.toolErrors++;
    this.#last.isFollowed = true;
    this.#ready.push(event);
  }
}
