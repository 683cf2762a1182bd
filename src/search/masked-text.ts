// Masks text before it is searched, so that hits reveal nothing that redaction hides.
import { maskRange } from '../../transforms/redact/redactor.js';
import { findSecrets } from '../../transforms/redact/secrets.js';
import { MASK, type Span } from '../../transforms/redact/values.js';
import type { Passage } from './passages.js';
import { compilePattern } from './pattern.js';

/** All of an entry's passages at once, since a secret can span its texts. */
export function maskPassages(passages: Passage[]): Passage[] {
  const secrets = findSecrets(passages.flatMap(({ texts }) => texts));
  let at = 0;
  return passages.map((passage) => ({
    ...passage,
    texts: passage.texts.map(({ text, name }) => ({ name, text: maskRange(text, secrets[at++]!, 0, text.length) })),
  }));
}

export function masksIn(text: string): Span[] {
  const masks = text.matchAll(compilePattern(MASK, {}));
  return Array.from(masks, ({ index }) => ({ start: index, end: index + MASK.length }));
}

/** Whether it could match inside a mask, or across the bracket at either end. */
export function mayTouchMask(literal: string): boolean {
  return /[[\]]/.test(literal) || MASK.includes(literal.toUpperCase());
}
