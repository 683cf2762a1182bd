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
import type { Entry } from './entries.js';
import { requiredLiterals } from './literals.js';
import { LookAhead } from './look-ahead.js';
import { maskPassages, mayTouchMask } from './masked-text.js';
import type { SearchOptions } from './options.js';
import type { Passage } from './passages.js';
import { compilePattern } from './pattern.js';
import { Prefilter } from './prefilter.js';
import { findMatch, snippetOf } from './snippet.js';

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

export class Finder {
  readonly pattern: RegExp;
  readonly #options: SearchOptions;
  readonly #literals: string[] | undefined;
  #lookAhead: LookAhead | undefined;
  readonly #prefilter: Prefilter | undefined;
  readonly #isInTime: (time: number | undefined) => boolean;
  readonly #isTool: (tool: string | undefined) => boolean;
  readonly #pool = new DatabasePool();
  /** A source that holds several sessions is read once, and not once for each. */
  readonly #joined = new Map<Source, Found[]>();
  readonly #failed = new Set<Source>();

  constructor(query: string, options: SearchOptions) {
    this.pattern = compilePattern(query, options);
    this.#options = options;
    this.#literals = options.regex ? requiredLiterals(query) : [query];
    // The prefilter sees the text as it is stored, with no masks.
    if (options.masksFirst && this.#literals?.some(mayTouchMask)) this.#literals = undefined;
    this.#prefilter = this.#literals && Prefilter.of(this.#literals, this.pattern.ignoreCase);
    this.#isInTime = timeFilter(options);
    this.#isTool = toolFilter(options.tool);
  }

  /** Has other threads help with the sessions that are yet to be searched. */
  lookAhead(sessions: StoredSession[]): void {
    if (!this.#prefilter) return;
    const parts = sessions.flatMap(({ copies }) => textCopiesOf(copies)).filter(canBeFiltered);
    const sources = parts.map(({ transcript: { source, size } }) => ({ source, size }));
    this.#lookAhead = new LookAhead(this.#literals!, this.pattern.ignoreCase, sources);
  }

  /** The session's copies that are worth decoding. Most sessions of most searches have none. */
  async candidates({ copies }: StoredSession): Promise<Part[]> {
    const parts: Part[] = [];
    for (const part of textCopiesOf(copies)) {
      const { source, size } = part.transcript;
      try {
        const passes =
          !this.#prefilter ||
          !canBeFiltered(part) ||
          (this.#lookAhead?.passes(source) ?? (await this.#prefilter.passesSource(source, size, this.#pool)));
        if (passes) parts.push(part);
      } catch (error) {
        this.#fail(source, error);
      }
    }
    return parts;
  }

  async *find(parts: Part[]): AsyncGenerator<Found> {
    for (const part of parts) {
      if (part.tables.sessions.length === 1)
        yield* this.#read([part], part.tables.head.isEncoded ? undefined : this.#prefilter);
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

  async *#read(sessions: { ref: SessionRef }[], prefilter?: Prefilter): AsyncGenerator<Found> {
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
      for (const matched of texts) {
        const { text } = matched;
        const match = text === '' ? undefined : findMatch(this.pattern, text);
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

function canBeFiltered({ tables }: Part): boolean {
  return !tables.head.isEncoded && tables.sessions.length === 1;
}
