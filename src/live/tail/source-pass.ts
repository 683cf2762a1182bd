import type { DiagnosticCode } from '../../../transforms/diagnostics.js';
import type { TranscriptEvent } from '../../../transforms/events.js';
import { createRecordDecoder, type RecordDecoder } from '../../../transforms/formats/decoder.js';
import { kindOf, readHeader } from '../../../transforms/formats/openclaw/entry-fields.js';
import { Framer } from '../../../transforms/input/framer.js';
import { Framing } from '../../../transforms/input/framing.js';
import { parseLine } from '../../../transforms/input/parse-line.js';
import { asText, type JsonObject } from '../../../transforms/json-fields.js';
import type { Transcript } from '../../apps/listing.js';
import { skimIds } from '../../scan/entry-ids.js';
import type { Step } from '../../sources/read-source.js';
import { sourceName } from '../../sources/source.js';
import type { Feed } from './feed.js';
import { feedKey, type Feeds } from './feeds.js';
import type { CursorState } from './state.js';

/**
 * `deliver` gives the events of new entries. The others note what is already there: `prime` shows it to the stages
 * too, and `skim`, which is much faster, leaves that until the session changes.
 */
export type Mode = 'deliver' | 'prime' | 'skim';

export interface Delivery {
  event: TranscriptEvent;
  feed: Feed;
}

/** Something found in the source, not yet noted. */
interface Found {
  identity: string;
  /** A header's. */
  sessionId?: string | undefined;
  decode?: () => void;
}

/** One pass over a source, from a cursor or from its start. */
export class SourceReader {
  readonly #transcript: Transcript;
  readonly #feeds: Feeds;
  readonly #mode: Mode;
  readonly #framing: Framing;
  readonly #decoder: RecordDecoder;
  readonly #found: Found[] = [];
  readonly #decoded: TranscriptEvent[] = [];
  #session: string;
  #firstSession: string | undefined;

  constructor(transcript: Transcript, feeds: Feeds, mode: Mode, cursor: CursorState, imageData: boolean | undefined) {
    this.#transcript = transcript;
    this.#feeds = feeds;
    this.#mode = mode;
    this.#session = cursor.session ?? cursor.firstSession ?? feedKey(transcript.agent, transcript.id);
    this.#firstSession = cursor.session && cursor.firstSession;
    this.#decoder = createRecordDecoder((event) => this.#decoded.push(event), {
      file: sourceName(transcript.source),
      imageData,
    });
    const text = (json: string, line: number): void =>
      parseLine(json, line, {
        record: (entry) => this.#findEntry(entry, line, json),
        report: (code, at, message) => this.#findDamage(json, code, at, message),
      });
    const report = (code: DiagnosticCode, line: number, message: string): void =>
      this.#findDamage(`${line}`, code, line, message);
    const framer = new Framer({ text, report }, imageData, cursor.framing);
    this.#framing = new Framing(
      framer,
      mode === 'skim' ? skimIds(framer, (identity) => this.#found.push({ identity })) : framer,
    );
  }

  /** An entry is noted only as its events are taken, so a checkpoint taken between any two is exact. */
  *read({ chunks }: Step): Generator<Delivery> {
    for (const chunk of chunks) {
      this.#framing.write(chunk);
      yield* this.#note();
    }
  }

  /** For a source that will not grow. */
  *finish(): Generator<Delivery> {
    this.#framing.finish();
    yield* this.#note();
  }

  /** The stages have now seen all that the source holds. */
  markCaughtUp(): void {
    if (this.#mode !== 'skim') this.#feeds.get(this.#session).isBehind = false;
  }

  cursor(position: Step['position']): CursorState {
    const known = {
      session: this.#session,
      firstSession: this.#firstSession,
      isSkimmed: this.#mode === 'skim' || undefined,
    };
    try {
      return position ? { ...known, position, framing: this.#framing.state() } : known;
    } catch {
      // An oversized record is open. Reading from the start again is slow, but loses nothing.
      return known;
    }
  }

  #findEntry(entry: JsonObject, line: number, text: string): void {
    const sessionId = kindOf(entry) === 'session' ? readHeader(entry).id : undefined;
    // Stringified afresh, since a rewrite or a migration can change the spacing.
    const identity = sessionId === undefined ? (asText(entry.id) ?? JSON.stringify(entry)) : '\nheader';
    this.#found.push({ identity, sessionId, decode: () => this.#decoder.record(entry, line, text) });
  }

  #findDamage(what: string, code: DiagnosticCode, line: number, message: string): void {
    this.#found.push({ identity: `\n${code} ${what}`, decode: () => this.#decoder.report(code, line, message) });
  }

  *#note(): Generator<Delivery> {
    let feed: Feed | undefined;
    for (const { identity, sessionId, decode } of this.#found.splice(0)) {
      if (sessionId !== undefined) [this.#session, feed] = [feedKey(this.#transcript.agent, sessionId), undefined];
      this.#firstSession ??= this.#session;
      feed ??= this.#feeds.get(this.#session);
      if (this.#mode === 'skim') {
        feed.skim(identity);
        continue;
      }
      const isNew = feed.add(identity);
      if (!isNew && !feed.isBehind) continue;
      decode?.();
      const events = this.#decoded.splice(0).flatMap((event) => feed!.write(event));
      if (isNew && this.#mode === 'deliver') for (const event of events) yield { event, feed };
    }
  }
}
