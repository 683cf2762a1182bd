import { isObject, tryParse } from '../json-fields.js';
import { isTooDeep } from '../limits.js';

/** The object whose JSON the text is, or else the text. */
export function parseEmbedded(text: string): unknown {
  const parsed = /^\s*\{/.test(text) ? tryParse(text) : undefined;
  return isObject(parsed) && !isTooDeep(parsed) ? parsed : text;
}
