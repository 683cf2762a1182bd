import { maskRange } from '../../transforms/redact/redactor.js';
import type { Span } from '../../transforms/redact/values.js';
import type { SearchHit } from './options.js';

/** In code units. */
const CONTEXT = { before: 80, after: 160 };
const MAX_MATCH = 400;

export type Snippet = Pick<SearchHit, 'snippet' | 'matches'> & { masked: number };

/** The first match at or after `from`. */
export function findMatch(pattern: RegExp, text: string, from = 0): Span | undefined {
  pattern.lastIndex = from;
  const match = pattern.exec(text);
  return match ? { start: match.index, end: match.index + match[0].length } : undefined;
}

/** Of the matches of `any`, the one whose snippet reaches the place where each of the words has come up. */
export function findWords(any: RegExp, words: RegExp[], text: string): Span | undefined {
  const end = Math.max(...words.map((word) => findMatch(word, text)?.end ?? 0));
  return findMatch(any, text, Math.max(0, end - CONTEXT.after)) ?? findMatch(any, text);
}

/** The text around a match. `secrets` are those of the whole text, since a piece of one may not look like one. */
export function snippetOf(pattern: RegExp, text: string, first: Span, secrets: Span[] = []): Snippet {
  const start = whole(text, Math.max(0, first.start - CONTEXT.before));
  const end = whole(text, Math.min(text.length, Math.min(first.end, first.start + MAX_MATCH) + CONTEXT.after));
  const shown = secrets.filter((secret) => secret.end > start && secret.start < end);
  const secretAround = (at: number): Span | undefined => shown.find((secret) => secret.start < at && at < secret.end);
  const matches: Span[] = [];
  let snippet = start > 0 ? '…' : '';
  let at = start;

  function append(to: number): void {
    if (to > at) snippet += maskRange(text, shown, at, to);
    at = Math.max(at, to);
  }

  for (let match: Span | undefined = first; match && match.start < end && match.end > match.start;) {
    // A match that reaches into a secret takes in the whole mask.
    append(secretAround(match.start)?.start ?? match.start);
    const from = snippet.length;
    append(Math.min(end, secretAround(match.end)?.end ?? match.end));
    matches.push({ start: from, end: snippet.length });
    match = at < end ? findMatch(pattern, text, at) : undefined;
  }
  append(end);
  return {
    snippet: end < text.length ? `${snippet}…` : snippet,
    matches,
    masked: shown.filter(({ mask }) => mask === undefined).length,
  };
}

/** Moves a cut out of the middle of a character. */
function whole(text: string, at: number): number {
  return at > 0 && (text.codePointAt(at - 1) ?? 0) > 0xffff ? at + 1 : at;
}
