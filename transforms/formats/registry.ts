// The formats that users add. It imports no decoder, so that a report from the index does not load one.
import { checkShape, type Shape } from '../fields/shape.js';
import type { AnyFormat, Format, LazyFormat } from './format.js';

const added = new Map<string, AnyFormat>();

/** Adds a format to every reader in this thread. It is asked before the built-in ones. */
export function registerFormat<State, const Declared extends Shape>(format: LazyFormat<State, Declared>): void;
export function registerFormat<State, const Declared extends Shape | undefined = undefined>(
  format: Format<State, Declared>,
): void;
export function registerFormat(format: Format<unknown, Shape> | Format | LazyFormat<unknown, Shape>): void {
  const { name } = format;
  if (typeof name !== 'string' || typeof format.recognizes !== 'function' || typeof format.create !== 'function') {
    throw new TypeError('registerFormat() needs a `name`, and the functions `recognizes` and `create`.');
  }
  if (format.fields !== undefined) checkShape(format.fields);
  if (format.fields && format.entriesKey !== undefined && format.fields[format.entriesKey] !== 'json')
    throw new TypeError(`fields.${format.entriesKey} must be declared as json, since it is the format's entriesKey.`);
  added.set(name, format as AnyFormat);
}

export function addedFormats(): AnyFormat[] {
  return [...added.values()];
}
