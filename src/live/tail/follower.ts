import { SQLITE } from '../../../transforms/input/to-utf8.js';
import type { Transcript } from '../../apps/catalog.js';
import { refOf } from '../../parts/session-ref.js';
import { readSource } from '../../sources/read-source.js';
import { sourceName, type Step } from '../../sources/source.js';
import type { DatabasePool } from '../../sources/sqlite/database-pool.js';
import type { Feed } from './feed.js';
import { Feeds } from './feeds.js';
import { SourcePass, type Delivery, type Mode } from './source-pass.js';
import type { SourceState, TailState } from './state.js';

/** A reply in a log that has been still for so long will get no more blocks. */
const ABANDONED_MS = 600_000;

/** Keeps a cursor for each source and a feed for each session, and reads what is new. It never waits. */
export class Follower {
  readonly feeds: Feeds;
  readonly #sources: Map<string, SourceState>;
  /** The sources that were read further than their cursors, as one with a compressed end is. */
  readonly #pastCursor = new Set<string>();
  readonly #imageData: boolean | undefined;

  constructor(state?: TailState, imageData?: boolean) {
    this.feeds = new Feeds(state?.sessions);
    this.#sources = new Map(state?.sources);
    this.#imageData = imageData;
  }

  /** Whether this is a source, or a new home of a session, that was read before. */
  knows(transcript: Transcript): boolean {
    return (
      this.#sources.has(sourceName(transcript.source)) || this.feeds.find(refOf(transcript, {}, true)) !== undefined
    );
  }

  /** Whether a read would give nothing. */
  isUpToDate(transcript: Transcript): boolean {
    const { source, stamp } = transcript;
    const state = this.#sources.get(sourceName(source));
    return stamp !== undefined && state?.stamp === stamp && !(state.isHolding && isAbandoned(transcript));
  }

  /** Treats the source as read, for as long as it stays as it is. */
  skip({ source, stamp }: Transcript): void {
    this.#sources.set(sourceName(source), { stamp });
  }

  /** Take each batch whole before asking for the next. */
  async *read(transcript: Transcript, mode: Mode, databases: DatabasePool): AsyncGenerator<Iterable<Delivery>> {
    const { source, stamp, role, size } = transcript;
    const name = sourceName(source);
    const canGrow = role === 'live';
    const limit = mode === 'deliver' ? undefined : size;
    const read = (from?: object) => readSource(source, { databases, from, cursors: 'ends', isTailing: canGrow, limit });
    let state = this.#sources.get(name) ?? {};
    const isFinal = isAbandoned(transcript);
    if (state.hasOnlyIds && ((state.isHolding && isFinal) || (await firstOf(read(state.cursor))))) {
      state = { firstSession: state.firstSession };
    }
    const feed = this.feeds.find(state.session ?? refOf(transcript, {}, true));
    if (feed?.lacksRepeats) await this.#backfill(transcript, feed, read());

    let pass: SourcePass | undefined;
    let end: object | undefined;
    for await (const { input, cursor, isFromStart } of read(state.cursor)) {
      if (input === SQLITE)
        throw new Error("it is a SQLite database. Give a session's `source`, or use tailSessions()");
      if (isFromStart) [state, pass] = [{ firstSession: state.firstSession }, undefined];
      pass ??= new SourcePass(transcript, this.feeds, mode, state, this.#imageData);
      yield pass.read(input);
      this.#sources.set(name, (state = pass.state((end = cursor), state)));
    }
    if (pass) this.#pastCursor[end ? 'delete' : 'add'](name);
    if (pass && !canGrow) yield pass.finish();
    pass?.markCaughtUp();
    // Also with nothing new, since the tail before may have been left halfway through what was released.
    if (!pass && state.reader && !state.hasOnlyIds) {
      [pass, end] = [new SourcePass(transcript, this.feeds, mode, state, this.#imageData), state.cursor];
    }
    if (pass && canGrow) {
      yield pass.release(isFinal);
      state = pass.state(end, state);
    }
    if (pass) yield pass.faults();
    const isHolding = canGrow && !isFinal && (pass?.mayHold ?? state.isHolding);
    this.#sources.set(name, { ...state, stamp, isHolding });
  }

  /** Whether what was read of the source is still valid, so that a read would only add to it. */
  async canResume(transcript: Transcript, databases: DatabasePool): Promise<boolean> {
    if (this.isUpToDate(transcript)) return true;
    const from = this.#sources.get(sourceName(transcript.source))?.cursor;
    if (!from || transcript.role !== 'live') return false;
    return !(await firstOf(readSource(transcript.source, { databases, from, cursors: 'ends' })))?.isFromStart;
  }

  /** What the last read held back, such as a reply that is still being written. A later read gives it again. */
  async peek(transcript: Transcript, databases: DatabasePool): Promise<Delivery[]> {
    const name = sourceName(transcript.source);
    const state = this.#sources.get(name);
    if (!state?.cursor || this.#pastCursor.has(name) || transcript.role !== 'live') return [];
    const pass = new SourcePass(transcript, new Feeds(), 'deliver', state, this.#imageData);
    const held: Delivery[] = [];
    for await (const step of readSource(transcript.source, { databases, from: state.cursor, cursors: 'ends' })) {
      if (step.isFromStart) return [];
      held.push(...pass.read(step.input));
    }
    return [...held, ...pass.finish()];
  }

  /** Drops the cursors of sources that are gone. Their sessions are kept longer, so nothing repeats if they return. */
  keepOnly(transcripts: Transcript[]): void {
    const names = new Set(transcripts.map(({ source }) => sourceName(source)));
    for (const known of [this.#sources, this.#pastCursor]) {
      for (const name of known.keys()) if (!names.has(name)) known.delete(name);
    }
    const held = [...this.#sources.values()].flatMap(({ session, firstSession }) => [session, firstSession]);
    this.feeds.expireAllBut(held.filter((session) => session !== undefined));
  }

  state(): TailState {
    return { sources: [...this.#sources], sessions: this.feeds.state() };
  }

  async #backfill(transcript: Transcript, feed: Feed, steps: AsyncGenerator<Step>): Promise<void> {
    const pass = new SourcePass(transcript, this.feeds, 'backfill', { firstSession: feed.session }, false);
    for await (const { input } of steps) if (input !== SQLITE) Array.from(pass.read(input));
    feed.endBackfill();
  }
}

function isAbandoned({ stamp, time }: Transcript): boolean {
  return stamp !== undefined && Date.now() - time > ABANDONED_MS;
}

async function firstOf(steps: AsyncGenerator<Step>): Promise<Step | undefined> {
  for await (const step of steps) return step;
  return undefined;
}
