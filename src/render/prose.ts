// Parses the Markdown that people and models write. It is untrusted, so HTML in it is treated as text.
import { Marked, type Token } from 'marked';
import { safeText } from './text/terminal-text.js';

/** Some input takes the lexer quadratic time: many marks in one paragraph, most of all. */
const MAX_LENGTH = 200_000;
const MAX_PARAGRAPH_MARKS = 1500;

/** Lists and quotes within each other: each level copies the text. */
const DEEP_NESTING = /^(?: {0,4}(?:>|[*+-] |\d{1,9}[.)] )){50}/m;

/** Several of the lexer's patterns try a run of blanks again from each of its characters. */
const MAX_BLANK = 256;

/** It also takes punctuation off the end of a bare address one mark at a time. */
const MAX_ADDRESS_MARKS = 256;

const lexer = new Marked({ breaks: true, tokenizer: { html: () => undefined, tag: () => undefined } });

/** Undefined for a text that is better shown as it is. */
export function readProse(source: string): Token[] | undefined {
  const text = safeText(source);
  if (text.length > MAX_LENGTH || DEEP_NESTING.test(text) || hasLongRun(text)) return undefined;
  if (text.split('\n\n').some((part) => part.replace(/[^*_~`[<>]/g, '').length > MAX_PARAGRAPH_MARKS)) return undefined;
  try {
    return lexer.lexer(text);
  } catch {
    // Nested too deep for the stack.
    return undefined;
  }
}

function hasLongRun(text: string): boolean {
  for (const [blank] of text.matchAll(/\s{2,}/g)) if (blank.length > MAX_BLANK) return true;
  for (const [address] of text.matchAll(/(?::\/\/|www\.)\S+/gi)) {
    if (address.replace(/[^?!.,:;'"()&]/g, '').length > MAX_ADDRESS_MARKS) return true;
  }
  return false;
}

/** What to show after the label of a link that is not followed: its target, if that is only a path. */
export function pathNote(href: string, label: string): string {
  return href === label || /^$|^#|:|^[\\/]{2}/.test(href) ? '' : ` (${href})`;
}

/** Whether a link can do no more than open a page or a mail. */
export function isSafeLink(href: string): boolean {
  return /^(?:https?:\/\/|mailto:)/i.test(href);
}
