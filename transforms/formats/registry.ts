// The formats that users add. It imports no decoder, so that a report from the index does not load one.
import type { Format } from './format.js';

const added = new Map<string, Format>();

/** Adds a format to every reader in this thread. It is asked before the built-in ones. */
export function registerFormat<State>(format: Format<State>): void {
  const { name } = format;
  if (typeof name !== 'string' || typeof format.recognizes !== 'function' || typeof format.create !== 'function') {
    throw new TypeError('registerFormat() needs a `name`, and the functions `recognizes` and `create`.');
  }
  added.set(name, format as Format);
}

export function addedFormats(): Format[] {
  return [...added.values()];
}
