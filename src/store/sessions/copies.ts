// One session can be stored several times: as rows and a restored file, with a trim copy, or under two roots.
import type { Transcript } from '../../apps/listing.js';
import { CALL_WIDTH } from '../../scan/call-rows.js';
import type { Digest, SessionDigest } from '../../scan/digest.js';

export interface Scanned {
  transcript: Transcript;
  digest: Digest;
}

/** One session of one source. */
export interface Part extends Scanned {
  /** Which of the source's sessions this is, from 0. */
  ordinal: number;
  session: SessionDigest;
  /** Its calls end before this row of the digest. */
  endCall: number;
  id: string;
}

/** The copies of one session. The first is the one that is listed and shown; the rest only add calls. */
export type Copies = [Part, ...Part[]];

export function groupCopies(scanned: Scanned[]): Copies[] {
  const groups: Copies[] = [];
  const byId = new Map<string, Copies[]>();
  for (const part of scanned.flatMap(partsOf).sort((a, b) => rank(a) - rank(b))) {
    // OpenClaw's id for a session and its header's can differ.
    const ids = [part.id, part.session.facts.id, part.ordinal === 0 ? part.transcript.id : undefined];
    let group: Copies | undefined;
    for (const id of ids) if (id !== undefined) group ??= byId.get(id)?.find(([listed]) => isSameSession(listed, part));
    if (group) {
      group.push(part);
      continue;
    }
    groups.push((group = [part]));
    for (const id of new Set(ids)) {
      if (id !== undefined && byId.get(id)?.unshift(group) === undefined) byId.set(id, [group]);
    }
  }
  return groups;
}

function partsOf({ transcript, digest }: Scanned): Part[] {
  return digest.sessions.map((session, ordinal) => {
    const storedId = transcript.source.kind === 'file' || ordinal > 0 ? session.facts.id : undefined;
    const endCall = digest.sessions[ordinal + 1]?.firstCall ?? digest.calls.length / CALL_WIDTH;
    return { transcript, digest, ordinal, session, endCall, id: storedId ?? transcript.id };
  });
}

/** OpenClaw itself prefers the database to a file. */
function rank({ transcript: { source, role } }: Part): number {
  if (role === 'trim') return 4;
  if (role !== 'live') return 3;
  return ['rows', 'cold', 'file'].indexOf(source.kind);
}

/** Ids are not unique: callers may choose them, and a topic keeps its file's name across resets. */
function isSameSession(listed: Part, other: Part): boolean {
  if (listed.transcript.agent !== other.transcript.agent) return false;
  const [a, b] = [listed.session.facts, other.session.facts];
  if (a.hasHeader && b.hasHeader) return a.started === b.started && a.id === b.id;
  // A trim can cost the live file its header.
  return (
    other.transcript.role === 'trim' ||
    listed.transcript.source.kind !== other.transcript.source.kind ||
    listed.session.first === other.session.first
  );
}
