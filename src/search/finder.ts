// Finds the matches in one session at a time.
import type { Span } from '../../transforms/redact/secrets.js';
import { hashText } from '../../transforms/rules/hash.js';
import { cannotRead } from '../sources/problems.js';
import { sourceName, type Source } from '../sources/source.js';
import { DatabasePool } from '../sources/sqlite/database-pool.js';
import { timeFilter } from '../store/filters.js';
import type { Part } from '../store/sessions/copies.js';
import type { StoredSession } from '../store/sessions/stored-session.js';
import type { Entry } from './entries.js';
import type { SearchOptions } from './options.js';
import type { Passage, Text } from './passages.js';
import { compilePattern } from './pattern.js';
import { Prefilter } from './prefilter.js';
import { findMatch, snippetOf } from './snippet.js';

export interface Found extends Text, Pick<Passage, 'role' | 'tool'>, Pick<Entry, 'line' | 'time' | 'ordinal'> {
  source: Source;
  id: string | undefined;
  match: Span;
  /** The same for every copy of the passage. */
  identity: number;
}

export class Finder {
  readonly pattern: RegExp;
  readonly #options: SearchOptions;
  readonly #prefilter: Prefilter | undefined;
  readonly #isInTime: (time: number | undefined) => boolean;
  readonly #pool = new DatabasePool();
  /** A source that holds several sessions is read once, and not once for each. */
  readonly #joined = new Map<Source, Found[]>();
  readonly #failed = new Set<Source>();

  constructor(query: string, options: SearchOptions) {
    this.pattern = compilePattern(query, options);
    this.#options = options;
    this.#prefilter = options.regex ? undefined : Prefilter.of(query, this.pattern.ignoreCase);
    this.#isInTime = timeFilter(options);
  }

  /** The session's copies that are worth decoding. Most sessions of most searches have none. */
  candidates({ copies }: StoredSession): Part[] {
    return copies.filter(({ transcript: { source, size }, digest }) => {
      try {
        if (source.kind !== 'file' || digest.sessions.length > 1) return true;
        return this.#prefilter?.passesFile(source.path, size) ?? true;
      } catch (error) {
        this.#fail(source, error);
        return false;
      }
    });
  }

  async *find(parts: Part[]): AsyncGenerator<Found> {
    for (const { transcript, digest, ordinal } of parts) {
      const { source } = transcript;
      if (digest.sessions.length === 1) yield* this.#read(source, this.#prefilter);
      else yield* (await this.#readJoined(source)).filter((found) => found.ordinal === ordinal);
    }
  }

  close(): void {
    this.#pool.close();
  }

  async #readJoined(source: Source): Promise<Found[]> {
    let all = this.#joined.get(source);
    if (all) return all;
    this.#joined.set(source, (all = []));
    for await (const found of this.#read(source)) all.push(found);
    return all;
  }

  async *#read(source: Source, prefilter?: Prefilter): AsyncGenerator<Found> {
    // The decoder is slow to load, and a search that finds nothing does not need it.
    const { readEntries } = await import('./entries.js');
    try {
      for await (const batch of readEntries(source, this.#pool, prefilter)) {
        yield* batch.flatMap((entry) => (this.#isInTime(entry.time) ? this.#inEntry(entry, source) : []));
      }
    } catch (error) {
      this.#fail(source, error);
    }
  }

  #inEntry({ id, passages, line, time, ordinal }: Entry, source: Source): Found[] {
    return passages.flatMap(({ role, tool, toolUseId, texts }, index) => {
      const { roles, tool: wanted } = this.#options;
      if (roles?.includes(role) === false) return [];
      if (wanted !== undefined && wanted.toLowerCase() !== tool?.toLowerCase()) return [];
      for (const { text, name } of texts) {
        const match = text === '' ? undefined : findMatch(this.pattern, text);
        if (!match) continue;
        // A replay may shorten a result, so only the text near the match is compared. With no time, nothing merges.
        const { snippet } = snippetOf(this.pattern, text, match);
        const identity = hashText(
          [time ?? `${sourceName(source)}:${line}`, role, index, toolUseId, snippet].join('\n'),
        );
        return { source, line, time, ordinal, id, role, tool, text, name, match, identity };
      }
      return [];
    });
  }

  #fail(source: Source, error: unknown): void {
    if (!this.#failed.has(source)) this.#options.onProblem?.(cannotRead(sourceName(source), error));
    this.#failed.add(source);
  }
}
