import { RANDOM_UUID } from '../../../transforms/rules/show-command.js';
import { splitName } from './lookup.js';

export type ShortId = (id: string) => string;

const SHORT_LENGTH = 8;
/** An id this short was probably chosen by a person, and is shown whole. */
const WHOLE_LENGTH = 12;

/**
 * Where the other ids are not known. Only a random id is cut: one that begins with the time, as Codex's and OpenCode's
 * do, shares its start with its neighbours.
 */
export function shortenId(id: string): string {
  return RANDOM_UUID.test(splitName(id).session) ? startOf(id, SHORT_LENGTH) : id;
}

/** Gives the start of an id, long enough to tell it from the others. */
export function idShortener(ids: string[]): ShortId {
  const lengths = new Map<string, number>();
  ids.toSorted().forEach((id, at, sorted) => {
    const shared = Math.max(sharedLength(id, sorted[at - 1] ?? ''), sharedLength(id, sorted[at + 1] ?? ''));
    lengths.set(id, Math.max(SHORT_LENGTH, shared + 1));
  });
  return (id) => startOf(id, lengths.get(id) ?? lengths.get(splitName(id).session) ?? SHORT_LENGTH);
}

/** A conversation's number stays. */
function startOf(id: string, length: number): string {
  const { session } = splitName(id);
  return session.length <= WHOLE_LENGTH ? id : session.slice(0, length) + id.slice(session.length);
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}
