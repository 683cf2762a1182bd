// Sends spans in batches, and keeps account of what became of them.
import type { Checkpoint } from '../../../transforms/checkpoint.js';
import { clip } from '../../../transforms/rules/clip.js';
import { causeOf } from '../../disk/errors.js';
import type { Answer, Exporter } from './exporter.js';
import { checkpointOf, forgetGone, restoreMarks, SessionProgress, type Marks } from './progress.js';
import type { SessionSpan } from './traces.js';

/** The SDKs' usual batch. */
const MAX_SPANS = 512;
/** Of attributes. At three bytes each, it is still under the 4 MiB that many collectors take. */
const MAX_CHARACTERS = 1_000_000;
const MESSAGE_LENGTH = 300;

/** These are about one request. Any other status would be given to every request. */
const BATCH_STATUSES = new Set([400, 413, 422, 500]);

export interface OtlpCounts {
  /** The turns in requests that were accepted whole. */
  traces: number;
  /** The spans that were accepted. */
  spans: number;
  /** The spans that the collector turned down. */
  refused: number;
  /** The spans that did not reach it, or were not sent once it was seen to be unavailable. */
  undelivered: number;
}

export interface DeliveryOptions {
  checkpoint?: Checkpoint | undefined;
  signal?: AbortSignal | undefined;
  onAccepted(): void;
  onFailure(reason: string): void;
}

/** The last span that a batch has of a session. */
interface Reach {
  progress: SessionProgress;
  place: number;
}

export class Delivery {
  readonly counts: OtlpCounts = { traces: 0, spans: 0, refused: 0, undelivered: 0 };
  /** Why nothing more is being sent. An `unavailable` collector is worth another try. */
  halt: 'unavailable' | 'refusing' | undefined;
  readonly #exporter: Exporter;
  readonly #options: DeliveryOptions;
  /** Past all that the collector has answered, since the specification forbids retrying what it refused. */
  readonly #answered: Marks;
  /** Only past what it accepted, so that the next run offers the rest again. */
  readonly #accepted: Marks;
  readonly #refusedSessions = new Set<string>();
  #batch = emptyBatch();

  constructor(exporter: Exporter, options: DeliveryOptions) {
    this.#exporter = exporter;
    this.#options = options;
    this.#accepted = restoreMarks(options.checkpoint);
    this.#answered = new Map(this.#accepted);
  }

  get isSending(): boolean {
    return !this.halt && !this.#options.signal?.aborted;
  }

  /** What was undelivered is still due, and is counted again if it fails again. */
  resume(): void {
    this.halt = undefined;
    this.counts.undelivered = 0;
  }

  progressOf(sessionId: string, spans: SessionSpan[], since: Date | undefined): SessionProgress {
    return new SessionProgress(spans, this.#answered.get(sessionId), since?.getTime());
  }

  async add(sessionId: string, spans: SessionSpan[], progress: SessionProgress): Promise<void> {
    for (const place of progress.due) {
      const [batch, span] = [this.#batch, spans[place]!];
      batch.spans.push(span);
      batch.reaches.set(sessionId, { progress, place });
      for (const value of Object.values(span.attributes))
        if (typeof value === 'string') batch.characters += value.length;
      if (batch.spans.length >= MAX_SPANS || batch.characters >= MAX_CHARACTERS) await this.flush();
    }
  }

  async flush(): Promise<void> {
    const { spans, reaches } = this.#batch;
    this.#batch = emptyBatch();
    if (spans.length === 0) return;
    const answer = this.isSending ? await this.#exporter.send(spans) : undefined;
    if (answer && answer.type !== 'accepted') this.#fail(answer);
    if (!answer || answer.type === 'undelivered') {
      this.counts.undelivered += spans.length;
      return;
    }

    const refused = answer.type === 'accepted' ? 0 : answer.type === 'partial' ? answer.rejected : Infinity;
    this.counts.refused += Math.min(refused, spans.length);
    this.counts.spans += Math.max(0, spans.length - refused);
    for (const [sessionId, { progress, place }] of reaches) {
      const mark = progress.markAt(place);
      this.#answered.set(sessionId, mark);
      // A partial success does not say which spans it left out.
      if (refused > 0) this.#refusedSessions.add(sessionId);
      if (!this.#refusedSessions.has(sessionId)) this.#accepted.set(sessionId, mark);
    }
    if (refused > 0) return;
    this.counts.traces += spans.filter(({ parentId }) => parentId === undefined).length;
    this.#options.onAccepted();
  }

  forgetAllBut(sessionIds: Set<string>): void {
    for (const marks of [this.#answered, this.#accepted]) forgetGone(marks, sessionIds);
  }

  checkpoint(): Checkpoint {
    return checkpointOf(this.#accepted);
  }

  #fail(answer: Exclude<Answer, { type: 'accepted' }>): void {
    if (answer.type === 'undelivered') this.halt = 'unavailable';
    if (answer.type === 'refused' && !BATCH_STATUSES.has(answer.status)) this.halt = 'refusing';
    this.#options.onFailure(reasonOf(answer));
  }
}

function emptyBatch(): { spans: SessionSpan[]; characters: number; reaches: Map<string, Reach> } {
  return { spans: [], characters: 0, reaches: new Map() };
}

function reasonOf(answer: Exclude<Answer, { type: 'accepted' }>): string {
  if (answer.type === 'undelivered') {
    if (!answer.error)
      return 'was still busy after the retries. OTEL_EXPORTER_OTLP_TIMEOUT gives them more milliseconds.';
    return `could not be reached: ${causeOf(answer.error instanceof AggregateError ? answer.error.errors[0] : answer.error)}`;
  }
  // A status in protobuf has its words between bytes of framing.
  const words = clip(answer.message.replace(/[\p{Cc}\ufffd]+/gu, ' '), MESSAGE_LENGTH);
  const what = answer.type === 'partial' ? 'rejected some spans' : `answered ${answer.status}`;
  return words ? `${what}: ${words}` : `${what}.`;
}
