// One session can be stored several times: as rows and a restored file, with a trim copy, or under two roots.
import type { TranscriptEvent } from '../../transforms/events.js';
import type { ServedBy } from '../../transforms/rules/session-facts.js';
import type { SessionInfo } from '../apps/app.js';
import type { Transcript } from '../apps/catalog.js';
import { stemOfFile } from '../disk/paths.js';
import { isSameSession, originOf, refOf, sessionFinder, type SessionRef } from './session-ref.js';
import type { SourceTables, SessionHead } from '../scan/tables/source-tables.js';
import { readerOf } from '../sources/registry.js';
import { sourceName } from '../sources/source.js';

export interface Scanned {
  transcript: Transcript;
  tables: SourceTables;
}

/** One session of one source. */
export interface Part extends Scanned {
  ref: SessionRef;
  session: SessionHead;
  /** Its index among the sessions of its source. */
  place: number;
  /** Its calls end before this row of its source's table. */
  endCall: number;
  id: string;
  /** Replaces the indexed models, to add the rates that its app logged. */
  models?: ServedBy[] | undefined;
  /** The times of its mirrored replies whose usage is counted from a native log. */
  replaced?: Set<number> | undefined;
}

/** The copies of one session. The first is the one that is listed and shown; the rest only add calls. */
export type Copies = [Part, ...Part[]];

export function groupCopies(scanned: Scanned[]): Copies[] {
  const groups: Copies[] = [];
  const byId = new Map<string, Copies[]>();
  for (const part of scanned.flatMap(partsOf).sort((a, b) => rank(a) - rank(b))) {
    const ids = idsOf(part);
    let group: Copies | undefined;
    for (let at = 0; at < ids.length; at++) group ??= byId.get(ids[at]!)?.find((other) => isCopy(other[0], part));
    if (group) {
      if (isListedBefore(part, group[0])) group.unshift(part);
      else group.push(part);
      continue;
    }
    groups.push((group = [part]));
    for (let at = 0; at < ids.length; at++) {
      if (byId.get(ids[at]!)?.unshift(group) === undefined) byId.set(ids[at]!, [group]);
    }
  }
  return groups;
}

/** An app's id for a session and its header's can differ. */
function idsOf({ id, session, ref, transcript }: Part): string[] {
  const ids = [id];
  if (session.facts.id !== undefined && session.facts.id !== id) ids.push(session.facts.id);
  if (ref.isFirst && !ids.includes(transcript.id)) ids.push(transcript.id);
  return ids;
}

export function partsOf({ transcript, tables }: Scanned): Part[] {
  return tables.sessions.map((session, at) => {
    const ref = refOf(transcript, session.facts, at === 0);
    const endCall = tables.sessions[at + 1]?.firstCall ?? tables.head.calls;
    const id = (ref.isFirst ? originOf(transcript).sessionId : undefined) ?? ref.id;
    return { transcript, tables, ref, session, place: at, endCall, id };
  });
}

/** The next session in the part's source, at which the part's rows end. */
export function nextSessionOf({ tables, place }: Part): SessionHead | undefined {
  return tables.sessions[place + 1];
}

const LAST_RANK = Number.MAX_SAFE_INTEGER;

function rank({ transcript: { source, role, continues, archived } }: Part): number {
  if (continues) return LAST_RANK;
  if (role === 'live') return -((archived ?? readerOf(source)).preference ?? 0);
  return LAST_RANK - (role === 'copy' ? 1 : role === 'trim' ? 2 : 3);
}

/** Of a session in several backups or archives, the fullest is listed. The part's rank is no better than the other's. */
function isListedBefore(part: Part, listed: Part): boolean {
  const [own, other] = [part.transcript, listed.transcript];
  const ahead = (part.session.last ?? 0) - (listed.session.last ?? 0);
  if (!own.archived && !other.archived) return rank(part) === rank(listed) && ahead > 0;
  if (rank(part) !== rank(listed) && (own.continues || own.role === 'copy' || own.role === 'trim')) return false;
  // An archived copy has the role and the reader that it had then, so its rank may be out of date.
  const newer = own.machine === other.machine || !own.archived ? timeOfFacts(own) - timeOfFacts(other) : 0;
  return (ahead || part.session.messages - listed.session.messages || newer) > 0;
}

function timeOfFacts({ archived }: Transcript): number {
  return archived?.time ?? Infinity;
}

/** Whether two parts that share an id are one session. They may not be: a topic keeps its file's name across resets. */
function isCopy(listed: Part, other: Part): boolean {
  const { continues, role, app } = other.transcript;
  const [origin, listedOrigin] = [originOf(other.transcript), originOf(listed.transcript)];
  // It was rewritten after it was archived, and may have lost its beginning.
  const isVersion = origin !== listedOrigin && sourceName(origin) === sourceName(listedOrigin);
  if (continues || ((role === 'copy' || isVersion) && app.hasUniqueIds))
    return listed.ref.app === other.ref.app && listed.id === other.id;
  if (listed.session.facts.hasHeader && other.session.facts.hasHeader) return isSameSession(listed.ref, other.ref);
  if (listed.ref.app !== other.ref.app || listed.ref.agent !== other.ref.agent) return false;
  // A trim can cost the live file its header.
  return (
    other.transcript.role === 'trim' ||
    other.transcript.role === 'copy' ||
    isVersion ||
    origin.kind !== listedOrigin.kind ||
    listed.session.first === other.session.first
  );
}

export function sessionInfoOf(copies: Copies): SessionInfo | undefined {
  return copies.find(({ transcript, ref }) => transcript.info && ref.isFirst)?.transcript.info;
}

/** The parent that the app's index or the header names. */
export function namedParentOf(copies: Copies): string | undefined {
  return sessionInfoOf(copies)?.parentId ?? idInHeader(copies[0]);
}

/** The files that the session goes on in, each once. */
export function continuationsOf(copies: Copies): Part[] {
  if (copies.length === 1) return [];
  return copies
    .filter(
      (part, at) => part.transcript.continues && at === copies.findIndex(({ ref }) => isSameSession(ref, part.ref)),
    )
    .filter((part) => part !== copies[0]);
}

/** The parts that the session's events come from. */
export function joinedPartsOf(copies: Copies): Part[] {
  return [copies[0], ...continuationsOf(copies), ...copies.filter(({ ref }) => ref.isNative)];
}

export function hasSeveralParts(copies: Copies): boolean {
  return joinedPartsOf(copies).length > 1;
}

/** Follows the events of a part's source, which can hold several sessions, and tells which are the part's. */
export function partFinder({ ref }: Part): (event: TranscriptEvent) => boolean {
  const find = sessionFinder([{ ref: { ...ref, isNative: false } }]);
  return (event) => find(event) !== undefined;
}

/** When the session began: a fork's copied entries are older than that. */
export function startOf(copies: Copies): number | undefined {
  let first = Infinity;
  for (let at = 0; at < copies.length; at++) {
    const { session } = copies[at]!;
    if (session.facts.started !== undefined) return Math.max(session.facts.started, session.facts.forkedAt ?? 0);
    first = Math.min(first, session.first ?? Infinity);
  }
  return first === Infinity ? undefined : first;
}

/** The time of its latest entry. */
export function endOf(copies: Copies): number | undefined {
  let { last } = copies[0].session;
  for (let at = 1; at < copies.length; at++) {
    const { session, transcript, ref } = copies[at]!;
    if ((transcript.continues || ref.isNative) && (session.last ?? 0) > (last ?? 0)) ({ last } = session);
  }
  return last;
}

/** The copies whose text is the session's. A backup's is not, unless nothing else holds the session. */
export function textCopiesOf(copies: Copies): Part[] {
  return copies.filter(({ transcript }, at) => at === 0 || transcript.role !== 'copy');
}

function idInHeader({ transcript, session }: Part): string | undefined {
  const { parentSession } = session.facts;
  return parentSession && (transcript.app.idOf?.(parentSession) ?? stemOfFile(parentSession.split(/[\\/]/).at(-1)!));
}
