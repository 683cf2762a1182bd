import { messageOf } from '../../transforms/json-fields.js';

export interface PatternOptions {
  /** The query is a JavaScript regular expression. */
  regex?: boolean | undefined;
  /** By default, case counts only if the query has a capital letter. */
  caseSensitive?: boolean | undefined;
}

const CAPITAL = /[\p{Lu}\p{Lt}]/u;
/** Their capitals, as in `\S` and `\p{Lu}`, are syntax. */
const REGEX_SYNTAX = /\\[pPu]\{[^}]*\}|\\u[\dA-Fa-f]{4}|\\x[\dA-Fa-f]{2}|\(\?<\w+>|\\[^]/g;

/** A global expression that finds the query in decoded text. */
export function compilePattern(query: string, { regex, caseSensitive }: PatternOptions): RegExp {
  if (query === '') throw new RangeError('There is nothing to search for. Give some words.');
  const flags = (caseSensitive ?? CAPITAL.test(regex ? query.replace(REGEX_SYNTAX, '') : query)) ? 'gm' : 'gim';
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
