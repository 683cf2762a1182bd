// Merges what a session's native logs add to it, by time. Memory holds about two batches of each log that is under way.
import type { MessageEvent, TranscriptEvent, UsageEvent } from '../../../transforms/events.js';
import { defined } from '../../../transforms/json-fields.js';
import { readTime } from '../../../transforms/rules/time.js';
import { ToolPairing } from '../../../transforms/rules/tool-pairing.js';
import { isCall } from '../../../transforms/rules/usage.js';
import { keepToolUse } from '../../parts/session-ref.js';
import type { Part } from '../../parts/copies.js';

export type PartReader = (part: Part) => AsyncGenerator<TranscriptEvent[]>;

interface Log {
  part: Part;
  /** Decides between events of the same time. */
  rank: number;
  batches: AsyncGenerator<TranscriptEvent[]>;
  pairing: ToolPairing<number>;
  /** What is yet to be read of it is taken to be no earlier than this. */
  watermark: number;
}

export class LogMerge {
  /** Those with more to read, lowest watermark first. */
  readonly #logs: Log[];
  /** Latest first, so that the next is taken off the end. */
  #waiting: { event: TranscriptEvent; time: number; rank: number }[] = [];

  constructor(parts: Part[], read: PartReader) {
    this.#logs = parts
      .map((part, rank) => {
        const watermark = part.session.first ?? 0;
        return { part, rank, batches: read(part), pairing: new ToolPairing<number>(), watermark };
      })
      .sort((a, b) => a.watermark - b.watermark);
  }

  /** Whether more must be read before all the events up to this time can be taken. */
  isBehind(time: number): boolean {
    return this.#logs.length > 0 && this.#logs[0]!.watermark <= time;
  }

  /** The events up to this time whose order is settled. */
  take(time: number): TranscriptEvent[] {
    const last = this.#waiting.findLastIndex((next) => next.time > time || this.isBehind(next.time));
    return this.#waiting
      .splice(last + 1)
      .map(({ event }) => event)
      .reverse();
  }

  /** Reads one batch of the log that is furthest behind. */
  async read(): Promise<void> {
    const log = this.#logs[0]!;
    const { done, value } = await log.batches.next();
    if (done) return void this.#logs.shift();
    const added = value
      .flatMap((stored) => addedBy(stored, log.part) ?? [])
      .map((event) => {
        // A reply has the time of its last block, by which the result of its first call can have come.
        const time = Math.max(timeOf(event), log.pairing.follow(event, () => timeOf(event)) ?? 0);
        return { event, time, rank: log.rank };
      });
    // A log is only roughly in order, so a batch waits for the next. The watermark always rises, to bound what waits.
    const earliest = added.reduce((least, { time }) => Math.min(least, time || Infinity), Infinity);
    if (added.length > 0) log.watermark = Math.max(log.watermark + 0.001, earliest === Infinity ? 0 : earliest);
    this.#waiting = [...added.reverse(), ...this.#waiting].sort((a, b) => b.time - a.time || b.rank - a.rank);
    this.#logs.sort((a, b) => a.watermark - b.watermark);
  }

  async close(): Promise<void> {
    for (const { batches } of this.#logs.splice(0)) await batches.return(undefined);
  }
}

/** What a native event adds: a tool call or result that OpenClaw lacks, or else only the model call. */
function addedBy(event: TranscriptEvent, { transcript, session, id }: Part): TranscriptEvent | undefined {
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

export function timeOf({ timestamp }: TranscriptEvent): number {
  return readTime(timestamp) ?? 0;
}
