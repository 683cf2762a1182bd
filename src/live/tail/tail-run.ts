import type { Checkpoint } from '../../../transforms/checkpoint.js';
import { fuseStages, type FusedState, type StageLike } from '../../../transforms/define-stage.js';
import type { SessionEvent, SummaryEvent, TranscriptEvent } from '../../../transforms/events.js';
import { defined } from '../../../transforms/json-fields.js';
import type { Stage } from '../../../transforms/stage.js';
import type { Transcript } from '../../apps/catalog.js';
import { isGone } from '../../disk/errors.js';
import { cannotRead, type Problem } from '../../sources/problems.js';
import { yieldToEventLoop } from '../../sources/read-source.js';
import { sourceName, type Source } from '../../sources/source.js';
import { DatabasePool } from '../../sources/sqlite/database-pool.js';
import { ChangedSources } from '../../store/changed-sources.js';
import type { Change, Changes } from '../changes.js';
import { checkpointOf, stateIn } from './checkpoint.js';
import { Follower } from './follower.js';
import type { Delivery, Mode } from './source-pass.js';
import type { Target } from './targets.js';

export interface TailOptions {
  /** Resumes from here, whatever `from` says. */
  checkpoint?: Checkpoint | undefined;
  /** Without a checkpoint: whether what is already there is delivered. By default `start`. */
  from?: 'start' | 'end' | undefined;
  /** Waits for more, until the signal aborts or the loop is left. */
  follow?: boolean | undefined;
  /** Ends the iteration, without an error. */
  signal?: AbortSignal | undefined;
  /** Keeps the base64 `data` of images. */
  imageData?: boolean | undefined;
  /** More stages. All sessions' events go through the one instance of each, whose state is part of the checkpoint. */
  stages?: readonly StageLike[] | undefined;
  /** How often to look in case the watcher missed a change. By default 1000, and longer in a large store. */
  pollMs?: number | undefined;
  /** Told once of each source that cannot be read. It is tried again later, and the others carry on. */
  onProblem?: ((problem: Problem) => void) | undefined;
}

/** When starting from the end, so many of the newest sessions are made ready for their next entry. */
const WARMED_UP_SESSIONS = 4;

/** Drives a follower: once over everything, then over whatever changes. */
export class TailRun {
  readonly #target: Target;
  readonly #options: TailOptions;
  readonly #follower: Follower;
  readonly #stages: Stage<TranscriptEvent, FusedState | undefined>;
  /** What the stages gave for the last entry, and is yet to be taken. */
  readonly #pending: TranscriptEvent[];
  readonly #reported = new Set<string>();
  /** The sources that are followed, among all that were listed. */
  #followed = new Set<Source>();
  readonly #sources = new ChangedSources<Transcript>();
  #hasStarted: boolean;

  constructor(target: Target, options: TailOptions) {
    this.#target = target;
    // The checkpoint is large, and is not needed again.
    this.#options = { ...options, checkpoint: undefined };
    const state = stateIn(options.checkpoint);
    this.#follower = new Follower(state, options.imageData);
    this.#pending = state?.pending ?? [];
    this.#stages = fuseStages(options.stages ?? [], (event) => this.#pending.push(event), state?.stages);
    this.#hasStarted = options.checkpoint !== undefined;
  }

  /** Whether any transcript was found to follow. */
  get isFollowingAny(): boolean {
    return this.#followed.size > 0;
  }

  checkpoint(): Checkpoint {
    if (!this.#hasStarted && this.#options.from === 'end')
      throw new Error('The tail has no position before it is iterated.');
    const pending = this.#pending.length > 0 ? this.#pending : undefined;
    return checkpointOf({ ...this.#follower.state(), stages: this.#stages.state(), pending });
  }

  summaries(sessionId?: string): SummaryEvent[] {
    return this.#follower.feeds.values(sessionId).flatMap((feed) => feed.summary() ?? []);
  }

  /**
   * Batches of events, to be taken whole before the next is asked for. Nothing is read until then, so a slow
   * consumer leaves the backlog on disk.
   */
  async *batches(signal = this.#options.signal): AsyncGenerator<Iterable<TranscriptEvent>> {
    if (!this.#hasStarted) await this.start();
    if (this.#pending.length > 0) yield this.#take();
    const { follow, pollMs } = this.#options;
    const changes = follow ? new (await import('../changes.js')).Changes(pollMs) : undefined;
    const stop = (): void => void changes?.close();
    signal?.addEventListener('abort', stop);
    try {
      let change: Change | undefined = { paths: new Set(), needsListing: true };
      while (change && !signal?.aborted) {
        const changed = change.needsListing ? undefined : await this.#sources.at(change.paths);
        const due = changed?.filter(({ source }) => this.#followed.has(source)) ?? (await this.#list(changes));
        const hasMoved = yield* this.#read(due, 'deliver', signal);
        if (hasMoved) yield* this.#read(await this.#list(changes), 'deliver', signal);
        change = await changes?.next();
      }
    } finally {
      signal?.removeEventListener('abort', stop);
      await changes?.close();
    }
  }

  /** Notes what is not to be delivered. It is not cut short by the signal, or the rest would count as new. */
  async start(): Promise<void> {
    const transcripts = await this.#list(undefined);
    if (this.#hasStarted) return;
    const history = transcripts.filter((transcript) => this.#target.isHistory(transcript));
    for (const transcript of transcripts) if (!this.#target.isHistory(transcript)) this.#follower.skip(transcript);
    if (this.#options.from === 'end') {
      const warm = this.#options.follow ? history.filter(({ role }) => role === 'live').slice(-WARMED_UP_SESSIONS) : [];
      const cold = history.filter((transcript) => !warm.includes(transcript));
      for (const reading of [this.#read(cold, 'ids-only'), this.#read(warm, 'warm-up')]) {
        // Such a batch has no events, but is read only as it is taken.
        for await (const batch of reading) Array.from(batch);
      }
    }
    this.#hasStarted = true;
  }

  /** Oldest first, so that the archive that a reset left comes before the session that followed it. */
  async #list(changes: Changes | undefined): Promise<Transcript[]> {
    const began = performance.now();
    const listing = await this.#target.list();
    for (const problem of listing.problems) this.#report(problem);
    const transcripts = withoutSpareCopies(listing.transcripts)
      .filter((transcript) => this.#target.selects(transcript) || this.#follower.knows(transcript))
      .sort((a, b) => a.time - b.time || Number(a.role === 'live') - Number(b.role === 'live'));
    this.#follower.keepOnly(transcripts);
    this.#followed = new Set(transcripts.map(({ source }) => source));
    this.#sources.reset(listing.transcripts);
    changes?.listed(listing, performance.now() - began);
    return transcripts;
  }

  /** Returns whether a source was gone, and so may have been renamed. */
  async *#read(
    transcripts: Transcript[],
    mode: Mode,
    signal?: AbortSignal,
  ): AsyncGenerator<Iterable<TranscriptEvent>, boolean> {
    const databases = new DatabasePool();
    let hasMoved = false;
    try {
      for (const transcript of transcripts) {
        if (this.#follower.isUpToDate(transcript)) continue;
        try {
          for await (const batch of this.#follower.read(transcript, mode, databases)) {
            if (signal?.aborted) return false;
            yield this.#passing(batch, transcript);
            await yieldToEventLoop();
          }
        } catch (error) {
          if (isGone(error)) hasMoved = true;
          else this.#report(cannotRead(sourceName(transcript.source), error));
        }
      }
      return hasMoved;
    } finally {
      databases.close();
    }
  }

  *#passing(batch: Iterable<Delivery>, transcript: Transcript): Generator<TranscriptEvent> {
    for (const { events, feed } of batch) {
      for (const event of events) {
        if (!this.#target.passes(event, transcript, feed)) continue;
        this.#stages.write(
          event.type === 'session' && event.app === undefined ? { ...event, ...this.#ownerOf(transcript) } : event,
        );
      }
      yield* this.#take();
    }
  }

  #ownerOf(transcript: Transcript): Pick<SessionEvent, 'app' | 'agent' | 'info'> {
    const { agent = transcript.info?.agent } = transcript;
    return defined({ app: this.#target.appOf(transcript), agent, info: infoOf(transcript) });
  }

  *#take(): Generator<TranscriptEvent> {
    while (this.#pending.length > 0) yield this.#pending.shift()!;
  }

  #report(problem: Problem): void {
    const key = `${problem.source} ${problem.message}`;
    if (this.#reported.size < this.#reported.add(key).size) this.#options.onProblem?.(problem);
  }
}

/** What a reader of the events needs to list the session as the store does. */
function infoOf({ info = {}, role, continues }: Transcript): SessionEvent['info'] {
  const { key, title, fallbackTitle, kind, channel, cronName, cronId, parentId, parentKey } = info;
  const isArchived = role === 'reset' || role === 'deleted' || info.isArchived || undefined;
  const names = { key, title, fallbackTitle, kind, channel, cronName, cronId, parentId, parentKey };
  const told = defined({ ...names, isArchived, continues: continues || undefined });
  return Object.keys(told).length > 0 ? told : undefined;
}

/** A backup is followed only if nothing else holds its session. */
function withoutSpareCopies(transcripts: Transcript[]): Transcript[] {
  if (!transcripts.some(({ role }) => role === 'copy')) return transcripts;
  const held = new Set(transcripts.filter(({ role }) => role !== 'copy').map(({ agent, id }) => `${agent}/${id}`));
  return transcripts.filter(({ role, agent, id }) => role !== 'copy' || !held.has(`${agent}/${id}`));
}
