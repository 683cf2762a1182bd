// Finds the matches in one session at a time.
import type { Text } from '../../transforms/redact/secrets.js';
import type { Span } from '../../transforms/redact/values.js';
import { hashText } from '../../transforms/rules/hash.js';
import { isSameSession, refOf, type SessionRef } from '../parts/session-ref.js';
import { cannotRead } from '../sources/problems.js';
import { sourceName, type Source } from '../sources/source.js';
import { DatabasePool } from '../sources/sqlite/database-pool.js';
import { timeFilter, toolFilter } from '../store/filters.js';
import { textCopiesOf, type Part } from '../parts/copies.js';
import type { StoredSession } from '../store/sessions/stored-session.js';
import type { Entry, LineFilter } from './entries.js';
import { requiredLiterals } from './literals.js';
import { LookAhead } from './look-ahead.js';
import { maskPassages, mayTouchMask } from './masked-text.js';
import type { SearchOptions } from './options.js';
import type { Passage } from './passages.js';
import { compilePattern, compileTerm, termsOf } from './pattern.js';
import { Prefilter } from './prefilter.js';
import { findMatch, findWords, snippetOf } from './snippet.js';

export interface Found
  extends Pick<Passage, 'role' | 'tool'>, Pick<Entry, 'passages' | 'line' | 'time' | 'ownTime' | 'ref'> {
  source: Source;
  id: string | undefined;
  /** The text that matched, which is one of those in `passages`. */
  matched: Text;
  match: Span;
  /** The same for every copy of the passage. */
  identity: number;
}

/** Each more word rejects less, and takes another pass. */
const MAX_PREFILTERS = 3;

export class Finder {
  readonly pattern: RegExp;
  readonly #options: SearchOptions;
  /** With `allWords`, and more than one. */
  readonly #words: RegExp[] | undefined;
  #lookAhead: LookAhead | undefined;
  /** A match passes them all. The first is for the longest term. */
  readonly #prefilters: { literals: string[]; prefilter: Prefilter }[] = [];
  readonly #isInTime: (time: number | undefined) => boolean;
  readonly #isTool: (tool: string | undefined) => boolean;
  readonly #pool = new DatabasePool();
  /** A source that holds several sessions is read once, and not once for each. */
  readonly #joined = new Map<Source, Found[]>();
  readonly #failed = new Set<Source>();

  constructor(query: string, options: SearchOptions) {
    this.pattern = compilePattern(query, options);
    this.#options = options;
    const { ignoreCase } = this.pattern;
    const terms = termsOf(query, options).sort((a, b) => b.length - a.length);
    this.#words = terms.length > 1 ? terms.map((term) => compileTerm(term, options.regex, !ignoreCase)) : undefined;
    for (const term of terms.slice(0, MAX_PREFILTERS)) {
      const literals = options.regex ? requiredLiterals(term) : [term];
      // The prefilter sees the text as it is stored, with no masks.
      if (!literals || (options.masksFirst && literals.some(mayTouchMask))) continue;
      const prefilter = Prefilter.of(literals, ignoreCase);
      if (prefilter) this.#prefilters.push({ literals, prefilter });
    }
    this.#isInTime = timeFilter(options);
    this.#isTool = toolFilter(options.tool);
  }

  /** Has other threads help with the sessions that are yet to be searched. */
  lookAhead(sessions: StoredSession[]): void {
    const [first] = this.#prefilters;
    if (!first) return;
    const parts = sessions.flatMap(({ copies }) => textCopiesOf(copies)).filter(canBeFiltered);
    const sources = parts.map(({ transcript: { source, size } }) => ({ source, size }));
    this.#lookAhead = new LookAhead(first.literals, this.pattern.ignoreCase, sources);
  }

  /** The session's copies that are worth decoding. Most sessions of most searches have none. */
  async candidates({ copies }: StoredSession): Promise<Part[]> {
    const parts: Part[] = [];
    for (const part of textCopiesOf(copies)) {
      const { source, size } = part.transcript;
      try {
        let passes = true;
        for (let at = 0; passes && at < this.#prefilters.length && canBeFiltered(part); at++) {
          const known = at === 0 ? this.#lookAhead?.passes(source) : undefined;
          passes = known ?? (await this.#prefilters[at]!.prefilter.passesSource(source, size, this.#pool));
        }
        if (passes) parts.push(part);
      } catch (error) {
        this.#fail(source, error);
      }
    }
    return parts;
  }

  async *find(parts: Part[]): AsyncGenerator<Found> {
    const filters = this.#prefilters;
    const passes = (line: Buffer): boolean => filters.every(({ prefilter }) => prefilter.passes(line));
    for (const part of parts) {
      if (part.tables.sessions.length === 1)
        yield* this.#read([part], part.tables.head.isEncoded || filters.length === 0 ? undefined : passes);
      else yield* (await this.#readJoined(part)).filter(({ ref }) => ref && isSameSession(ref, part.ref));
    }
  }

  close(): void {
    this.#lookAhead?.close();
    this.#pool.close();
  }

  async #readJoined({ transcript, tables }: Part): Promise<Found[]> {
    let all = this.#joined.get(transcript.source);
    if (all) return all;
    this.#joined.set(transcript.source, (all = []));
    const sessions = tables.sessions.map(({ facts }, at) => ({ ref: refOf(transcript, facts, at === 0) }));
    for await (const found of this.#read(sessions)) all.push(found);
    return all;
  }

  async *#read(sessions: { ref: SessionRef }[], prefilter?: LineFilter): AsyncGenerator<Found> {
    const { source } = sessions[0]!.ref;
    // The decoder is slow to load, and a search that finds nothing does not need it.
    const { readEntries } = await import('./entries.js');
    try {
      for await (const batch of readEntries(sessions, this.#pool, prefilter)) {
        yield* batch.flatMap((entry) => (entry.ref && this.#isInTime(entry.time) ? this.#inEntry(entry, source) : []));
      }
    } catch (error) {
      this.#fail(source, error);
    }
  }

  #inEntry({ id, passages: stored, line, time, ownTime, ref }: Entry, source: Source): Found[] {
    const passages = this.#options.masksFirst ? maskPassages(stored) : stored;
    return passages.flatMap(({ role, tool, toolUseId, texts }, index) => {
      if (this.#options.roles?.includes(role) === false || !this.#isTool(tool)) return [];
      if (this.#words && !holdsAll(this.#words, passages, passages[index]!)) return [];
      for (const matched of texts) {
        const { text } = matched;
        const match =
          text === ''
            ? undefined
            : this.#words
              ? findWords(this.pattern, this.#words, text)
              : findMatch(this.pattern, text);
        if (!match) continue;
        // A replay may shorten a result, so only the text near the match is compared. With no time, nothing merges.
        const { snippet } = snippetOf(this.pattern, text, match);
        const identity = hashText(
          [ownTime ?? `${sourceName(source)}:${line}`, role, index, toolUseId, snippet].join('\n'),
        );
        return { source, line, time, ownTime, ref, id, role, tool, passages, matched, match, identity };
      }
      return [];
    });
  }

  #fail(source: Source, error: unknown): void {
    if (!this.#failed.has(source)) this.#options.onProblem?.(cannotRead(sourceName(source), error));
    this.#failed.add(source);
  }
}

/** A message's text can be in several blocks. Its thinking, and each of its tool calls, stand by themselves. */
function holdsAll(words: RegExp[], passages: Passage[], { role, toolUseId }: Passage): boolean {
  const texts = passages.flatMap((other) => (other.role === role && other.toolUseId === toolUseId ? other.texts : []));
  return words.every((word) => texts.some(({ text }) => findMatch(word, text)));
}

function canBeFiltered({ tables }: Part): boolean {
  return !tables.head.isEncoded && tables.sessions.length === 1;
}
