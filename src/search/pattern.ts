import { messageOf } from '../../transforms/json-fields.js';

export interface PatternOptions {
  /** The query is a JavaScript regular expression. */
  regex?: boolean | undefined;
  /** The query is words, which one message, tool call or result must all hold, in any order. */
  allWords?: boolean | undefined;
  /** By default, case counts only if the query has a capital letter. */
  caseSensitive?: boolean | undefined;
}

const CAPITAL = /[\p{Lu}\p{Lt}]/u;
/** Their capitals, as in `\S` and `\p{Lu}`, are syntax. */
const REGEX_SYNTAX = /\\[pPu]\{[^}]*\}|\\u[\dA-Fa-f]{4}|\\x[\dA-Fa-f]{2}|\(\?<\w+>|\\[^]/g;

/** What must each be found. */
export function termsOf(query: string, { allWords }: PatternOptions): string[] {
  return allWords ? [...new Set(query.trim().split(/\s+/))] : [query];
}

/** A global expression that finds the query, or any of its words, in decoded text. */
export function compilePattern(query: string, options: PatternOptions): RegExp {
  // The longest first, so that `round` does not hide `rounding`.
  const terms = termsOf(query, options).sort((a, b) => b.length - a.length);
  const caseSensitive = options.caseSensitive ?? hasCapital(query, options.regex);
  const patterns = terms.map((term) => compileTerm(term, options.regex, caseSensitive));
  if (patterns.length === 1) return patterns[0]!;
  return new RegExp(patterns.map(({ source }) => source).join('|'), patterns[0]!.flags);
}

function hasCapital(query: string, regex: boolean | undefined): boolean {
  return CAPITAL.test(regex ? query.replace(REGEX_SYNTAX, '') : query);
}

export function compileTerm(query: string, regex: boolean | undefined, caseSensitive: boolean): RegExp {
  if (query === '') throw new RangeError('There is nothing to search for. Give some words.');
  const flags = caseSensitive ? 'gm' : 'gim';
  if (!regex) return new RegExp(escapeRegex(query), `${flags}u`);
  try {
    // Unicode mode refuses a needless escape, such as `\-`, which people write all the time.
    return new RegExp(query.replace(/\\[^]/g, relaxEscape), `${flags}u`);
  } catch (error) {
    const cause = messageOf(error).split(': ').at(-1)!.toLowerCase();
    throw new SyntaxError(`"${query}" is not a regular expression: ${cause}. Mend it, or search for it as plain text.`);
  }
}

export function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

function relaxEscape(escape: string): string {
  return /[ !"#%&',:;<=>@_`~-]$/.test(escape) ? `\\x${escape.charCodeAt(1).toString(16)}` : escape;
}
