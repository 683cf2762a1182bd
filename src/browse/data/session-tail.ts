// Reads an open session through the tail's follower, so that a new message does not cost a read of the whole session.
import type { TranscriptEvent } from '../../../transforms/events.js';
import type { Transcript } from '../../apps/catalog.js';
import { Follower } from '../../live/tail/follower.js';
import type { Delivery } from '../../live/tail/source-pass.js';
import { DatabasePool } from '../../sources/sqlite/database-pool.js';
import { NativeMerge } from '../../store/sessions/native-merge.js';
import { joinedPartsOf, partFinder, type Copies, type Part } from '../../parts/copies.js';
import type { Batch } from './collection.js';

interface Followed {
  follower: Follower;
  isInPart: (event: TranscriptEvent) => boolean;
}

export class SessionTail {
  #parts = new Map<string, Followed>();
  #merge = new NativeMerge();
  #count = 0;

  /** What is new in the session as it now stands, or all of it if what was read is no longer valid. */
  async *read(copies: Copies): AsyncGenerator<Batch> {
    const parts = joinedPartsOf(copies);
    const databases = new DatabasePool();
    try {
      if (!(await this.#canResume(parts, databases))) this.#restart(parts);
      for await (const events of this.#merge.join(copies, (part) => this.#readPart(part, databases))) {
        yield { from: this.#count, events };
        this.#count += events.length;
      }
      // A tail holds back what is unfinished, such as a reply whose tools are still running. It is shown all the same.
      const [merge, held] = [new NativeMerge(), [] as TranscriptEvent[]];
      for await (const events of merge.join(copies, (part) => this.#peekPart(part, databases))) held.push(...events);
      yield { from: this.#count, events: held, isProvisional: true };
    } finally {
      databases.close();
    }
  }

  async #canResume(parts: Part[], databases: DatabasePool): Promise<boolean> {
    for (const part of parts) {
      if (!(await this.#parts.get(keyOf(part))?.follower.canResume(transcriptOf(part), databases))) return false;
    }
    return parts.length === this.#parts.size;
  }

  #restart(parts: Part[]): void {
    const follow = (part: Part): Followed => ({ follower: new Follower(), isInPart: partFinder(part) });
    this.#parts = new Map(parts.map((part) => [keyOf(part), follow(part)]));
    this.#merge = new NativeMerge();
    this.#count = 0;
  }

  async *#readPart(part: Part, databases: DatabasePool): AsyncGenerator<TranscriptEvent[]> {
    const { follower, isInPart } = this.#parts.get(keyOf(part))!;
    const transcript = transcriptOf(part);
    if (follower.isUpToDate(transcript)) return;
    for await (const batch of follower.read(transcript, 'deliver', databases)) yield eventsOf(batch).filter(isInPart);
  }

  async *#peekPart(part: Part, databases: DatabasePool): AsyncGenerator<TranscriptEvent[]> {
    const { follower, isInPart } = this.#parts.get(keyOf(part))!;
    const events = eventsOf(await follower.peek(transcriptOf(part), databases));
    if (events.some(({ type }) => type === 'session')) return;
    // A last line that is cut short may only be unfinished.
    yield events.filter((event) => event.type !== 'diagnostic' && isInPart(event));
  }
}

/** A native log can grow, whatever its role in the session. */
function transcriptOf({ ref, transcript }: Part): Transcript {
  return ref.isNative ? { ...transcript, role: 'live' } : transcript;
}

function keyOf({ ref }: Part): string {
  return JSON.stringify(ref);
}

function eventsOf(deliveries: Iterable<Delivery>): TranscriptEvent[] {
  return Array.from(deliveries).flatMap(({ events }) => events);
}
