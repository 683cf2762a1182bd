import { splitName } from './lookup.js';

export type ShortId = (id: string) => string;

const SHORT_LENGTH = 8;
/** An id this short was probably chosen by a person, and is shown whole. */
const WHOLE_LENGTH = 12;

/** A conversation's number stays. */
export function shortenId(id: string, length = SHORT_LENGTH): string {
  const { session } = splitName(id);
  return session.length <= WHOLE_LENGTH ? id : session.slice(0, length) + id.slice(session.length);
}

/** Gives the start of an id, long enough to tell it from the others. */
export function idShortener(ids: string[]): ShortId {
  const lengths = new Map<string, number>();
  ids.toSorted().forEach((id, at, sorted) => {
    const shared = Math.max(sharedLength(id, sorted[at - 1] ?? ''), sharedLength(id, sorted[at + 1] ?? ''));
    lengths.set(id, Math.max(SHORT_LENGTH, shared + 1));
  });
  return (id) => shortenId(id, lengths.get(id) ?? lengths.get(splitName(id).session));
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}
