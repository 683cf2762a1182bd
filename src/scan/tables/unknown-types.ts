// The tally of a source's records that no decoder understood.
import type { EventOf } from '../../../transforms/events.js';
import { valueOf } from '../../../transforms/fields/span.js';
import { carriesTokens } from '../../../transforms/rules/token-counts.js';

/** The records of one type that one version wrote in one session. Plain JSON. */
export interface UnknownTally {
  /** Of the session, among those of the source. */
  place: number;
  type: string;
  writerVersion: string | undefined;
  count: number;
  /** How many of them carry token counts. */
  withTokens: number;
}

/** Every command reads the tallies, so a log must not be able to make them large. */
const MAX_TYPES = 50;
const MAX_NAME_LENGTH = 80;

export function tallyUnknown(
  tallies: UnknownTally[],
  { kind, entry }: Pick<EventOf<'unknown'>, 'kind' | 'entry'>,
  place: number,
  version: string | undefined,
): void {
  const own = tallies.slice(tallies.findLastIndex((tally) => tally.place !== place) + 1);
  const tallyOf = (type: string, writerVersion?: string): UnknownTally | undefined =>
    own.find((tally) => tally.type === type && tally.writerVersion === writerVersion);
  let type = kind?.slice(0, MAX_NAME_LENGTH) || '(no type)';
  let writerVersion = version?.slice(0, MAX_NAME_LENGTH);
  if (own.length >= MAX_TYPES && !tallyOf(type, writerVersion)) [type, writerVersion] = ['(other types)', undefined];

  let tally = tallyOf(type, writerVersion);
  if (!tally) tallies.push((tally = { place, type, writerVersion, count: 0, withTokens: 0 }));
  tally.count++;
  if (carriesTokens(valueOf(entry))) tally.withTokens++;
}
