import type { Transcript } from '../../apps/listing.js';
import { readSteps, type StepOptions } from '../../sources/read-source.js';
import { sourceName } from '../../sources/source.js';
import type { DatabasePool } from '../../sources/sqlite/database-pool.js';
import { feedKey, Feeds } from './feeds.js';
import { SourceReader, type Delivery, type Mode } from './source-pass.js';
import type { CursorState, TailState } from './state.js';

/** Keeps a cursor for each source and a feed for each session, and reads what is new. It knows nothing of time. */
export class Follower {
  readonly feeds: Feeds;
  readonly #cursors: Map<string, CursorState>;
  readonly #imageData: boolean | undefined;

  constructor(state: TailState | undefined, imageData: boolean | undefined) {
    this.feeds = new Feeds(state?.sessions);
    this.#cursors = new Map(state?.sources);
    this.#imageData = imageData;
  }

  /** Whether this is a source, or a new home of a session, that was read before. */
  knows({ source, agent, id }: Transcript): boolean {
    return this.#cursors.has(sourceName(source)) || this.feeds.has(feedKey(agent, id));
  }

  isUpToDate({ source, stamp }: Transcript): boolean {
    return stamp !== undefined && this.#cursors.get(sourceName(source))?.stamp === stamp;
  }

  /** Treats the source as read, for as long as it stays as it is. */
  passOver({ source, stamp }: Transcript): void {
    this.#cursors.set(sourceName(source), { stamp });
  }

  /** Take each batch whole before asking for the next. */
  async *read(transcript: Transcript, mode: Mode, databases: DatabasePool): AsyncGenerator<Iterable<Delivery>> {
    const { source, stamp, role, size } = transcript;
    const name = sourceName(source);
    const options = { canGrow: role === 'live', databases, limit: mode === 'deliver' ? undefined : size };
    let cursor = this.#cursors.get(name) ?? {};
    if (cursor.isSkimmed && (await hasNews(transcript, cursor, options)))
      cursor = { firstSession: cursor.firstSession };

    let reader: SourceReader | undefined;
    for await (const step of readSteps(source, cursor.position, options)) {
      if (!reader || step.isFromStart) {
        const from = step.isFromStart ? { firstSession: cursor.firstSession } : cursor;
        reader = new SourceReader(transcript, this.feeds, mode, from, this.#imageData);
      }
      yield reader.read(step);
      this.#cursors.set(name, (cursor = reader.cursor(step.position)));
    }
    if (reader && !options.canGrow) yield reader.finish();
    reader?.markCaughtUp();
    this.#cursors.set(name, { ...cursor, stamp });
  }

  /** Drops the cursors of sources that are gone. Their sessions are kept longer, so nothing repeats if they return. */
  keepOnly(transcripts: Transcript[]): void {
    const names = new Set(transcripts.map(({ source }) => sourceName(source)));
    for (const name of this.#cursors.keys()) if (!names.has(name)) this.#cursors.delete(name);
    this.feeds.expireAllBut(
      new Set([...this.#cursors.values()].flatMap(({ session, firstSession }) => [session, firstSession])),
    );
  }

  state(): TailState {
    return { sources: [...this.#cursors], sessions: this.feeds.state() };
  }
}

async function hasNews({ source }: Transcript, cursor: CursorState, options: StepOptions): Promise<boolean> {
  const steps = readSteps(source, cursor.position, options);
  const { done } = await steps.next();
  await steps.return(undefined);
  return !done;
}
