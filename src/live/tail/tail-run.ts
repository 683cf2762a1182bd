import { setImmediate } from 'node:timers/promises';
import type { SummaryEvent, TranscriptEvent } from '../../../transforms/events.js';
import { restoreState, toCheckpoint, type Checkpoint } from '../../../transforms/stage.js';
import type { Transcript } from '../../apps/listing.js';
import { errorCode } from '../../disk/errors.js';
import { cannotRead, type Problem } from '../../sources/problems.js';
import { sourceName } from '../../sources/source.js';
import { DatabasePool } from '../../sources/sqlite/database-pool.js';
import type { Change, Changes } from '../changes.js';
import { Follower } from './follower.js';
import type { Delivery, Mode } from './source-pass.js';
import { tailState } from './state.js';
import type { Target } from './targets.js';

export interface TailOptions {
  /** Carries on from here, whatever `from` says. */
  checkpoint?: Checkpoint | undefined;
  /** Without a checkpoint: whether what is already there is delivered. By default `start`. */
  from?: 'start' | 'end' | undefined;
  /** Waits for more, until the signal aborts or the loop is left. */
  follow?: boolean | undefined;
  /** Ends the iteration, without an error. */
  signal?: AbortSignal | undefined;
  /** Keeps the base64 `data` of images. */
  imageData?: boolean | undefined;
  /** How often to look in case the watcher missed a change. By default 1000, and longer in a large store. */
  pollMs?: number | undefined;
  /** Told once of each source that cannot be read. It is tried again later, and the others carry on. */
  onProblem?: ((problem: Problem) => void) | undefined;
}

const CHECKPOINT_NAME = 'tail';

/** When starting from the end, so many of the newest sessions are made ready for their next entry. */
const PRIMED_SESSIONS = 4;

const STEPS_BETWEEN_PAUSES = 8;

/** Drives a follower: once over everything, then over whatever changes. */
export class TailRun {
  readonly #target: Target;
  readonly #options: TailOptions;
  readonly #follower: Follower;
  readonly #reported = new Set<string>();
  /** The followed transcripts, by the path of their file or database. */
  #byPath = new Map<string, Transcript[]>();
  #hasStarted: boolean;

  constructor(target: Target, options: TailOptions) {
    this.#target = target;
    this.#options = options;
    this.#follower = new Follower(restoreState(CHECKPOINT_NAME, tailState, options.checkpoint), options.imageData);
    this.#hasStarted = options.checkpoint !== undefined;
  }

  /** Whether any transcript was found to follow. */
  get isFollowingAny(): boolean {
    return this.#byPath.size > 0;
  }

  checkpoint(): Checkpoint {
    if (!this.#hasStarted && this.#options.from === 'end')
      throw new Error('The tail has no position before it is iterated.');
    return toCheckpoint(CHECKPOINT_NAME, this.#follower.state());
  }

  summaries(sessionId?: string): SummaryEvent[] {
    const feeds = this.#follower.feeds.values().filter(({ id }) => sessionId === undefined || id === sessionId);
    return feeds.flatMap((feed) => feed.summary() ?? []);
  }

  /**
   * Batches of events, to be taken whole before the next is asked for. Nothing is read until then, so a slow
   * consumer leaves the backlog on disk.
   */
  async *batches(): AsyncGenerator<Iterable<TranscriptEvent>> {
    if (!this.#hasStarted) await this.start();
    const { follow, signal, pollMs } = this.#options;
    const changes = follow ? new (await import('../changes.js')).Changes(pollMs) : undefined;
    const stop = (): void => void changes?.close();
    signal?.addEventListener('abort', stop);
    try {
      let change: Change | undefined = { paths: new Set(), needsListing: true };
      while (change && !signal?.aborted) {
        const due = (change.needsListing ? undefined : this.#changed(change.paths)) ?? (await this.#list(changes));
        const hasMoved = yield* this.#read(due, 'deliver');
        if (hasMoved) yield* this.#read(await this.#list(changes), 'deliver');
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
    for (const transcript of transcripts) if (!this.#target.isHistory(transcript)) this.#follower.passOver(transcript);
    if (this.#options.from === 'end') {
      const primed = this.#options.follow ? history.filter(({ role }) => role === 'live').slice(-PRIMED_SESSIONS) : [];
      const skimmed = history.filter((transcript) => !primed.includes(transcript));
      for (const reading of [this.#read(skimmed, 'skim'), this.#read(primed, 'prime')]) {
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
    const transcripts = listing.transcripts
      .filter((transcript) => this.#target.selects(transcript) || this.#follower.knows(transcript))
      .sort((a, b) => a.time - b.time || Number(a.role === 'live') - Number(b.role === 'live'));
    this.#follower.keepOnly(transcripts);
    this.#byPath = new Map();
    for (const transcript of transcripts) {
      const { path } = transcript.source;
      if (this.#byPath.get(path)?.push(transcript) === undefined) this.#byPath.set(path, [transcript]);
    }
    const folders = listing.folders.map(({ path }) => path);
    changes?.listed(
      folders,
      listing.transcripts.map(({ source }) => source.path),
      performance.now() - began,
    );
    return transcripts;
  }

  /** The transcripts at these paths, without listing the rest. Undefined where only a listing can tell. */
  #changed(paths: Set<string>): Transcript[] | undefined {
    const followed = [...paths].flatMap((path) => this.#byPath.get(path) ?? []);
    const isInDatabase = [...paths].some((path) => path.endsWith('.sqlite'));
    return isInDatabase ? undefined : followed.map((transcript) => ({ ...transcript, stamp: undefined }));
  }

  /** Returns whether a source was gone, and so may have been renamed. */
  async *#read(transcripts: Transcript[], mode: Mode): AsyncGenerator<Iterable<TranscriptEvent>, boolean> {
    const databases = new DatabasePool();
    let [hasMoved, steps] = [false, 0];
    try {
      for (const transcript of transcripts) {
        if (this.#follower.isUpToDate(transcript)) continue;
        try {
          for await (const batch of this.#follower.read(transcript, mode, databases)) {
            if (mode === 'deliver' && this.#options.signal?.aborted) return false;
            yield this.#passing(batch, transcript);
            // A plain file is read without waiting, which would keep signals and timers from running.
            if (++steps % STEPS_BETWEEN_PAUSES === 0) await setImmediate();
          }
        } catch (error) {
          if (errorCode(error) === 'ENOENT') hasMoved = true;
          else this.#report(cannotRead(sourceName(transcript.source), error));
        }
      }
      return hasMoved;
    } finally {
      databases.close();
    }
  }

  *#passing(batch: Iterable<Delivery>, transcript: Transcript): Generator<TranscriptEvent> {
    for (const { event, feed } of batch) if (this.#target.passes(event, transcript, feed)) yield event;
  }

  #report(problem: Problem): void {
    const key = `${problem.source} ${problem.message}`;
    if (this.#reported.size < this.#reported.add(key).size) this.#options.onProblem?.(problem);
  }
}
