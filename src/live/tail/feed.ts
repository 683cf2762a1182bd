import type { SummaryEvent, TranscriptEvent } from '../../../transforms/events.js';
import { packNumbers, unpackNumbers } from '../../../transforms/packed-numbers.js';
import { hashText } from '../../../transforms/rules/hash.js';
import type { PromptOrigin } from '../../../transforms/rules/prompt.js';
import { headerStartsNewSession } from '../../../transforms/rules/session-facts.js';
import { createSessionStages } from '../../../transforms/session-stages.js';
import type { Stage } from '../../../transforms/stage.js';
import type { SessionStagesState } from '../../../transforms/state-schemas.js';
import type { SessionIdentity } from '../../parts/session-ref.js';
import { packStages, unpackStages } from './packed-stages.js';
import type { FeedState } from './state.js';

/**
 * One session as a tail knows it, whatever sources it moves between: which entries were delivered, and the stages
 * that they went through. Entries that come again are dropped before the stages, so links and usage carry on.
 */
export class Feed {
  /** Its `started` is unknown until a header is seen. */
  readonly session: SessionIdentity;
  goneSince: number | undefined;
  /** Entries were skipped, so the stages must catch up on them before they see a new one. */
  isBehind: boolean;
  openedBy: PromptOrigin | undefined;
  /** Kept packed until it is needed: most sessions of a store never change. */
  #stored: FeedState;
  #delivered: Set<number> | undefined;
  #stages: Stage<TranscriptEvent, SessionStagesState> | undefined;
  /** See `backfill`. */
  #backfilled: Stage<TranscriptEvent, SessionStagesState> | undefined;
  #hasChanged = false;
  readonly #output: TranscriptEvent[] = [];

  constructor(stored: FeedState) {
    this.session = stored.session;
    this.#stored = stored;
    this.goneSince = stored.goneSince;
    this.isBehind = stored.isBehind === true;
    this.openedBy = stored.openedBy;
  }

  /** Whether a header with this time is this session's. */
  beganAt(started: number | undefined): boolean {
    const { standsForUntil = -Infinity } = this.#stored;
    return started === undefined || started <= standsForUntil || started === (this.session.started ??= started);
  }

  /** A header has come late, so the entries that the other feed was given were this session's first. */
  adopt(other: Feed): void {
    const { stages } = other.state();
    if (this.#stages || this.#stored.stages || !stages || headerStartsNewSession(unpackStages(stages).header)) return;
    this.#stored = { ...this.#stored, stages };
    this.openedBy = other.openedBy;
    other.#stored = { ...other.#stored, stages: undefined };
    other.#stages = undefined;
  }

  /** Notes an entry's identity. Returns false if it was known. */
  add(identity: string): boolean {
    const delivered = this.#identities();
    const isNew = delivered.size < delivered.add(hashText(identity)).size;
    this.#hasChanged ||= isNew;
    return isNew;
  }

  /** Notes an entry that the stages are not shown. */
  skip(identity: string): void {
    this.add(identity);
    this.isBehind = this.#stages === undefined && this.#stored.stages === undefined;
  }

  get lacksRepeats(): boolean {
    return this.#stored.lacksRepeats === true;
  }

  /** Replays a delivered entry through separate stages, which rebuild the state that the stored ones lack. */
  backfill(identity: string, events: TranscriptEvent[]): void {
    if (!this.lacksRepeats || !this.#identities().has(hashText(identity))) return;
    for (const event of events) (this.#backfilled ??= createSessionStages(() => {})).write(event);
  }

  /** The stored stages keep their figures and their calls, since the source may have been trimmed of some. */
  endBackfill(): void {
    this.rest();
    const [stages, backfilled] = [this.#unpacked(), this.#backfilled?.state().usage];
    this.#backfilled = undefined;
    this.#stored = { ...this.#stored, lacksRepeats: undefined };
    if (!stages || !backfilled) return;
    const { responses, others, lastPrompt, repeatedCalls } = backfilled;
    const calls = packNumbers(
      Float64Array.from([backfilled, stages.usage].flatMap((one) => [...unpackNumbers(one.calls)])),
    );
    const usage = { ...stages.usage, calls, responses, others, lastPrompt, repeatedCalls };
    this.#stored.stages = packStages({ ...stages, usage });
  }

  /** Passes an event through the stages. */
  write(event: TranscriptEvent): TranscriptEvent[] {
    this.#hasChanged = true;
    this.#open().write(event);
    for (const output of this.#output) if (output.type === 'message' && output.title) this.openedBy ??= output.origin;
    return this.#output.splice(0);
  }

  /** The figures so far, if the stages have seen the session. */
  summary(): SummaryEvent | undefined {
    let summary: SummaryEvent | undefined;
    const stages = this.#stages?.state() ?? this.#unpacked();
    if (stages) createSessionStages((event) => (summary = event as SummaryEvent), {}, stages).finish();
    return summary;
  }

  /** Frees what was unpacked. */
  rest(): void {
    this.state();
    this.#delivered = undefined;
    this.#stages = undefined;
  }

  state(): FeedState {
    if (this.#hasChanged) {
      const delivered = this.#delivered ? packNumbers(Float64Array.from(this.#delivered)) : this.#stored.delivered;
      this.#stored = {
        ...this.#stored,
        delivered,
        stages: this.#stages ? packStages(this.#stages.state()) : this.#stored.stages,
      };
      this.#hasChanged = false;
    }
    return {
      ...this.#stored,
      openedBy: this.openedBy,
      isBehind: this.isBehind || undefined,
      goneSince: this.goneSince,
    };
  }

  #identities(): Set<number> {
    return (this.#delivered ??= new Set(unpackNumbers(this.#stored.delivered)));
  }

  #open(): Stage<TranscriptEvent, SessionStagesState> {
    return (this.#stages ??= createSessionStages(
      (event) => this.#output.push(event),
      { sessionId: this.session.id },
      this.#unpacked(),
    ));
  }

  #unpacked(): SessionStagesState | undefined {
    return this.#stored.stages === undefined ? undefined : unpackStages(this.#stored.stages);
  }
}
