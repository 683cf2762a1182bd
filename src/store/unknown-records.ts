// The records that were not understood, by session, and the gap that those with token counts leave.
import type { UnknownTally } from '../scan/tables/unknown-types.js';
import type { Gap } from '../sources/problems.js';
import { sourceName } from '../sources/source.js';
import type { Part, Scanned } from '../parts/copies.js';
import type { StoredSession } from './sessions/stored-session.js';

export interface UnknownInFile extends UnknownTally {
  file: string;
  app?: string | undefined;
}

/** Those of its own log and of the native logs that ran its turns. A backup's would count them twice. */
export function unknownInSession({ copies }: StoredSession): UnknownInFile[] {
  const isRead = ({ transcript, ref }: Part, at: number) => at === 0 || transcript.role !== 'copy' || ref.isNative;
  return copies.filter(isRead).flatMap((part) => unknownIn(part).filter(({ place }) => place === part.place));
}

/** Those of the logs that have only bookkeeping beside them, and so are no session. */
export function unknownOutsideSessions(scanned: Scanned[]): UnknownInFile[] {
  return scanned
    .filter(({ tables: { head } }) => head.unknown && head.sessions.length === 0 && head.foreign === undefined)
    .flatMap(unknownIn);
}

export function unknownRecordGaps(sessions: StoredSession[], outside: UnknownInFile[] = []): Gap[] {
  return [
    ...sessions.flatMap((stored) => gapOf(unknownInSession(stored), () => stored.label.id)),
    ...outside.flatMap((tally) => gapOf([tally], () => undefined)),
  ];
}

function unknownIn({ transcript, tables }: Scanned): UnknownInFile[] {
  const where = { file: sourceName(transcript.source), app: transcript.app.id };
  return (tables.head.unknown ?? []).map((tally) => ({ ...tally, ...where }));
}

/** The id is asked for only where there is a gap, since that labels every session. */
function gapOf(tallies: UnknownInFile[], idOf: () => string | undefined): Gap[] {
  const spent = tallies.filter(({ withTokens }) => withTokens > 0);
  if (spent.length === 0) return [];
  const count = spent.reduce((sum, { withTokens }) => sum + withTokens, 0);
  const types = [...new Set(spent.map(({ type }) => type))].join(', ');
  const subject =
    count === 1 ? '1 record that was not understood has' : `${count} records that were not understood have`;
  return [{ code: 'unknown-records', message: `${subject} token counts: ${types}.`, sessionId: idOf() }];
}
