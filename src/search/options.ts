import type { HomeFinder } from '../../transforms/redact/homes.js';
import type { OneOrMany } from '../apps/roots.js';
import type { Problem } from '../sources/problems.js';
import type { Filters } from '../store/filters.js';
import type { PatternOptions } from './pattern.js';

/** `system` is what neither side wrote: summaries, and the notes of extensions. */
export const SEARCH_ROLES = ['user', 'assistant', 'thinking', 'tool_use', 'tool_result', 'system'] as const;

export type SearchRole = (typeof SEARCH_ROLES)[number];

export interface SearchOptions extends Filters, PatternOptions {
  /** Only these kinds of text. */
  roles?: SearchRole[] | undefined;
  /** Only the input and output of these tools. */
  tool?: OneOrMany<string> | undefined;
  /** At most this many hits. */
  limit?: number | undefined;
  /** Masks secrets in titles and snippets. The query is still matched against the text as it is. */
  redact?: boolean | undefined;
  /** @internal The query is matched against the masked text, so that no guess at a secret can be tested. */
  masksFirst?: boolean | undefined;
  /** @internal With `redact`, what this finds is masked too. */
  homes?: HomeFinder | undefined;
  /** Stops the search, which then throws the signal's reason. */
  signal?: AbortSignal | undefined;
  /** Called for each source that cannot be read whole. The search goes on. */
  onProblem?: ((problem: Problem) => void) | undefined;
}

export interface SearchHit {
  sessionId: string;
  title?: string | undefined;
  agent?: string | undefined;
  timestamp?: string | undefined;
  role: SearchRole;
  tool?: string | undefined;
  /** The entry's id. */
  id?: string | undefined;
  /** A file, or a database and the session in it. */
  file: string;
  line: number;
  /** The text around the first match, with `…` where it was cut. */
  snippet: string;
  /** Where the matches are in the snippet, in UTF-16 code units. `end` is not part of one. */
  matches: { start: number; end: number }[];
  /** With `redact`, how many secrets were masked in this hit. */
  masked?: number | undefined;
}
