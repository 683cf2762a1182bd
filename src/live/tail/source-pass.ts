import { diagnostic } from '../../../transforms/diagnostics.js';
import type { TranscriptEvent } from '../../../transforms/events.js';
import type { DecoderInput } from '../../../transforms/formats/decoder.js';
import { FormatStateError } from '../../../transforms/formats/guard.js';
import type { Damage } from '../../../transforms/input/to-utf8.js';
import { retain, stringOf, valueOf } from '../../../transforms/fields/span.js';
import { asText, type JsonObject } from '../../../transforms/json-fields.js';
import { createReader, type Reader, type ReaderHooks } from '../../../transforms/reader.js';
import { readTime } from '../../../transforms/rules/time.js';
import type { Transcript } from '../../apps/catalog.js';
import { refOf, type SessionIdentity } from '../../parts/session-ref.js';

import { sourceName } from '../../sources/source.js';
import type { Feed } from './feed.js';
import type { Feeds } from './feeds.js';
import type { SourceState } from './state.js';

/**
 * `deliver` gives the events of new entries. Two modes mark what is already there as delivered: `warm-up` also runs it
 * through the stages, and `ids-only`, which is much faster, leaves that until the session changes. `backfill` marks
 * nothing, and replays delivered entries for a feed whose version 1 checkpoint cannot detect repeats.
 */
export type Mode = 'deliver' | 'warm-up' | 'ids-only' | 'backfill';

/** What one new entry gave. */
export interface Delivery {
  events: TranscriptEvent[];
  feed: Feed;
}

/** An entry that is yet to be noted. */
interface Found {
  /** The same whenever and wherever it is read again. */
  identity: string;
  /** The entry's event, and any `usage` event that is part of it. */
  events: TranscriptEvent[];
}

const HEADER = '\nheader';

/** One pass over a source, from a cursor or from its start: the reader as far as the decoder, then each session's feed. */
export class SourcePass {
  readonly #transcript: Transcript;
  readonly #feeds: Feeds;
  readonly #mode: Mode;
  readonly #reader: Reader;
  readonly #found: Found[] = [];
  #input: DecoderInput | undefined;
  /** How often each identity has been given for the current input. */
  readonly #repeats = new Map<string, number>();
  #session: SessionIdentity;
  #firstSession: SessionIdentity | undefined;

  constructor(transcript: Transcript, feeds: Feeds, mode: Mode, from: SourceState, imageData: boolean | undefined) {
    this.#transcript = transcript;
    this.#feeds = feeds;
    this.#mode = mode;
    this.#session = from.session ?? from.firstSession ?? refOf(transcript, {}, true);
    this.#firstSession = from.session && from.firstSession;
    const hooks: ReaderHooks = {
      decodeOnly: true,
      scanning: mode === 'ids-only' ? 'spans' : undefined,
      onInput: (input) => this.#begin(input),
    };
    this.#reader = createReader(
      (event) => this.#find(event),
      { file: sourceName(transcript.source), imageData },
      hooks,
      from.reader,
    );
  }

  /** An entry is noted only as its events are taken, so a checkpoint taken between any two is exact. */
  *read(input: Buffer | Damage): Generator<Delivery> {
    this.#reader.write(input);
    // An event that is held back may go by it.
    if (this.#mode === 'ids-only') retain(this.#input);
    yield* this.#note();
  }

  /** Whether its format can hold events back. */
  get mayHold(): boolean {
    return this.#reader.decoder.mayHold;
  }

  /** The diagnostic of a state that could not be taken. */
  faults(): Generator<Delivery> {
    return this.#note();
  }

  /** At the end of a source that may grow. */
  *release(isAbandoned: boolean): Generator<Delivery> {
    this.#reader.decoder.release(isAbandoned);
    yield* this.#note();
  }

  /** For a source that will not grow. */
  *finish(): Generator<Delivery> {
    this.#reader.finish();
    yield* this.#note();
  }

  /** The stages have now seen all that the source holds. */
  markCaughtUp(): void {
    const feed = this.#feeds.find(this.#session);
    if (feed && this.#mode !== 'ids-only') feed.isBehind = false;
  }

  /** The state at the cursor. Without one it is still the state `before`: reading on from there again loses nothing. */
  state(cursor: object | undefined, before: SourceState): SourceState {
    const known = { firstSession: this.#firstSession, hasOnlyIds: this.#mode === 'ids-only' || undefined };
    try {
      if (cursor)
        return { ...known, cursor, reader: this.#reader.state(), session: this.#feeds.find(this.#session)?.session };
    } catch (error) {
      // Otherwise an oversized record is open.
      if (error instanceof FormatStateError) {
        const fault = diagnostic('format-error', this.#reader.line, error.message, sourceName(this.#transcript.source));
        this.#found.push({ identity: `\n${error.message}`, events: [fault] });
      }
    }
    return { ...before, ...known, stamp: undefined };
  }

  #begin(input: DecoderInput): void {
    this.#input = input;
    if (this.#repeats.size > 0) this.#repeats.clear();
  }

  #find(event: TranscriptEvent): void {
    // On each event, since an app may learn it only after the header. The header's own takes its place in the stages.
    const cwd = this.#transcript.info?.cwd;
    if (cwd !== undefined) event.cwd ??= cwd;
    const isPart = event.type === 'usage' && event.id === undefined && event.side && this.#repeats.size > 0;
    if (!isPart || !this.#found.at(-1)?.events.push(event))
      this.#found.push({ identity: this.#identify(event), events: [event] });
  }

  #identify(event: TranscriptEvent): string {
    if (event.type === 'session' && event.id !== undefined) return HEADER;
    // It must not take the place of an event that another format gives for the record.
    if (event.type === 'diagnostic' && event.code === 'format-error') return `\n${event.line} ${event.message}`;
    const identity = asText(stringOf(event.id)) ?? identityOf(this.#input, event);
    const repeats = this.#repeats.get(identity) ?? 0;
    this.#repeats.set(identity, repeats + 1);
    return repeats === 0 ? identity : `${identity}\n${repeats}`;
  }

  *#note(): Generator<Delivery> {
    let feed: Feed | undefined;
    for (const { identity, events: stored } of this.#found.splice(0)) {
      if (identity === HEADER) feed = this.#enter(stored[0]!);
      else if (this.#switchTo(stored[0]!.sessionId)) feed = undefined;
      feed ??= this.#feeds.open(this.#session);
      this.#firstSession ??= feed.session;
      if (this.#mode === 'ids-only') {
        feed.skip(identity);
        continue;
      }
      if (this.#mode === 'backfill') {
        feed.backfill(identity, stored);
        continue;
      }
      const isNew = feed.add(identity);
      if (!isNew && !feed.isBehind) continue;
      const events = stored.flatMap((event) => feed!.write(event));
      if (isNew && this.#mode === 'deliver') yield { events, feed };
    }
  }

  /** Events that are read back name their session, which need not be the last header's. */
  #switchTo(id: string | undefined): boolean {
    if (id === undefined || id === this.#session.id) return false;
    this.#session = this.#feeds.values(id).at(-1)?.session ?? refOf(this.#transcript, { id }, false);
    return true;
  }

  #enter(header: TranscriptEvent): Feed {
    const before = this.#firstSession && this.#feeds.find(this.#session);
    this.#session = refOf(this.#transcript, { id: header.id, started: readTime(header.timestamp) }, !before);
    const feed = this.#feeds.open(this.#session);
    if (before && before !== feed && before.session.started === undefined) feed.adopt(before);
    return feed;
  }
}

/**
 * A record is stringified afresh, since a rewrite or a migration can change its spacing. An event that was held back
 * from an earlier pass has no record.
 */
function identityOf(input: DecoderInput | undefined, event: TranscriptEvent): string {
  if (!input) return JSON.stringify(event);
  if ('damaged' in input) return `\n${input.damaged}`;
  const record = valueOf(input.record) as JsonObject;
  return asText(record.id) ?? JSON.stringify(record);
}
