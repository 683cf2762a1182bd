// How far each session has been sent, in a few numbers however long it is. Users store this, so the order of a
// session's spans and what goes into a checksum must not change.
import { crc32 } from 'node:zlib';
import * as z from 'zod/mini';
import { restoreState, toCheckpoint, type Checkpoint } from '../../../transforms/checkpoint.js';
import { DAY_MS } from '../../../transforms/rules/time.js';
import type { SessionSpan } from './traces.js';

export const CHECKPOINT_NAME = 'otlp';

/** A session that is gone is forgotten once this long has passed since it was last sent. */
const MEMORY_MS = 35 * DAY_MS;

const markSchema = z.object({
  /** How many of the session's spans it covers. */
  count: z.number(),
  /**
   * Of the first `count` spans, and of 1, 2, 4, 8 … fewer. When a span changes, sending goes on from the longest of these
   * runs that is still valid, which for a turn that grew is all but the turn's own span.
   */
  checksums: z.array(z.number()),
  /** The latest time of a span that it covers, but that `since` kept from being sent. */
  skipped: z.optional(z.number()),
  sentAt: z.number(),
});

export type Mark = z.infer<typeof markSchema>;

/** By session id. */
export type Marks = Map<string, Mark>;

export function restoreMarks(checkpoint: Checkpoint | undefined): Marks {
  return new Map(restoreState(CHECKPOINT_NAME, z.array(z.tuple([z.string(), markSchema])), checkpoint));
}

export function checkpointOf(marks: Marks): Checkpoint {
  return toCheckpoint(CHECKPOINT_NAME, [...marks]);
}

export function forgetGone(marks: Marks, present: Set<string>): void {
  for (const [id, { sentAt }] of marks) if (!present.has(id) && sentAt < Date.now() - MEMORY_MS) marks.delete(id);
}

/** A session's spans as they are now, beside its mark. */
export class SessionProgress {
  /** The places of the spans that are still to be sent. */
  readonly due: number[] = [];
  /** That of the first N spans is at N. */
  readonly #checksums = [0];
  readonly #skipped: number | undefined;

  constructor(spans: SessionSpan[], mark: Mark | undefined, since = -Infinity) {
    for (const { traceId, spanId, end, revision } of spans)
      this.#checksums.push(crc32(`${traceId} ${spanId} ${end} ${revision}`, this.#checksums.at(-1)));
    const covered = runLengths(mark?.count ?? 0).find((length, at) => this.#checksums[length] === mark!.checksums[at]);
    for (const [place, { time }] of spans.entries()) {
      if (place < (covered ?? 0) && time > (mark!.skipped ?? -Infinity)) continue;
      if (time >= since) this.due.push(place);
      else this.#skipped = Math.max(this.#skipped ?? time, time);
    }
  }

  /** For when those that were due have been sent, up to and including this place. */
  markAt(place: number): Mark {
    const count = place === this.due.at(-1) ? this.#checksums.length - 1 : place + 1;
    const checksums = runLengths(count).map((length) => this.#checksums[length]!);
    return { count, checksums, skipped: this.#skipped, sentAt: Date.now() };
  }
}

function runLengths(count: number): number[] {
  const lengths: number[] = [];
  for (let fewer = 0; fewer < count; fewer = fewer * 2 || 1) lengths.push(count - fewer);
  return lengths;
}
