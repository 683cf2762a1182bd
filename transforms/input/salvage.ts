// Finds the whole records in a line that is not one JSON value: files joined without a newline, or a cut record
// with the next one appended to it. Both searches are linear.
import { isWholeRecord } from '../formats/built-in.js';
import { tryParse } from '../json-fields.js';

export interface Found {
  texts: string[];
  /** Where the rest of the line begins, or for a search from the end, where it ends. */
  boundary: number;
}

/** White space, byte order marks and the punctuation of an array around records. */
const SEPARATORS = new Set(' \t\r\n\ufeff,[]');

export function skipSeparators(text: string, from: number): number {
  let at = from;
  while (at < text.length && SEPARATORS.has(text[at]!)) at++;
  return at;
}

export function recordsAtStart(text: string): Found {
  const texts: string[] = [];
  let at = skipSeparators(text, 0);
  while (text[at] === '{') {
    const record = text.slice(at, matchingBrace(text, at, 1) + 1);
    if (tryParse(record) === undefined) break;
    texts.push(record);
    at = skipSeparators(text, at + record.length);
  }
  return { texts, boundary: at };
}

export function recordsAtEnd(text: string): Found {
  const texts: string[] = [];
  let end = text.length;
  for (;;) {
    while (end > 0 && SEPARATORS.has(text[end - 1]!)) end--;
    const start = text[end - 1] === '}' ? matchingBrace(text, end - 1, -1) : -1;
    // A cut record can end in one of its own inner objects, which is no record.
    if (start < 0 || !isWholeRecord(tryParse(text.slice(start, end))))
      return { texts: texts.toReversed(), boundary: end };
    texts.push(text.slice(start, end));
    end = start;
  }
}

/** Walks from a brace to its partner, in either direction. Returns -1 where it has none. */
function matchingBrace(text: string, from: number, step: 1 | -1): number {
  let depth = 0;
  let isInString = false;
  for (let at = from; at >= 0 && at < text.length; at += step) {
    const character = text[at];
    if (character === '"') {
      if (!isEscaped(text, at)) isInString = !isInString;
    } else if (!isInString && (character === '{' || character === '}')) {
      depth += character === '{' ? 1 : -1;
      if (depth === 0) return at;
    }
  }
  return -1;
}

function isEscaped(text: string, at: number): boolean {
  let start = at;
  while (text[start - 1] === '\\') start--;
  return (at - start) % 2 === 1;
}
