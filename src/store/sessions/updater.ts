// Updates a store's sessions after some transcripts have changed, by building only their families again.
import { isDeepStrictEqual } from 'node:util';
import type { Usage } from '../../../transforms/events.js';
import type { Links } from '../../apps/linker.js';
import { Call, KINDS } from '../../scan/tables/call-rows.js';
import type { Gap } from '../../sources/problems.js';
import { reconcileLogs } from '../reconcile-logs.js';
import type { Snapshot } from '../store.js';
import { partialUsageGaps } from '../session-gaps.js';
import { unknownRecordGaps } from '../unknown-records.js';
import { groupCopies, namedParentOf, sessionInfoOf, type Scanned } from '../../parts/copies.js';
import { Families } from './families.js';
import { newestFirst, sessionsOf, type StoredSession } from './stored-session.js';

/** What a full read built the sessions from. */
export interface Inputs {
  /** In the order of the listing. */
  scanned: Scanned[];
  /** Those that were read only to link native logs. */
  unlisted: Scanned[];
  links: Links[];
}

export class SessionUpdater {
  readonly #scanned: Scanned[];
  readonly #listedCount: number;
  readonly #links: Links[];
  readonly #indexes: Map<unknown, number>;
  /** By the source of its first copy. A source that holds several has them all. */
  readonly #sessions = new Map<unknown, StoredSession[]>();
  /** When each session began that names its parent only by a key. */
  readonly #childStarts: number[];
  readonly #families: Families;
  /** The counts of what tools say that their sub-agents spent. Any session with such totals is taken for one. */
  readonly #toolSpend: Set<string>;
  /** The ids and files of the sessions that have such tools, by which a sub-agent may name them. */
  readonly #spenders: Set<unknown>;

  constructor({ scanned, unlisted, links }: Inputs, sessions: StoredSession[]) {
    this.#scanned = [...scanned, ...unlisted];
    this.#listedCount = scanned.length;
    this.#links = links;
    this.#indexes = new Map(this.#scanned.map(({ transcript }, index) => [transcript.source, index]));
    this.#note(sessions);
    this.#childStarts = sessions.flatMap(({ session, created = 0 }) =>
      session.parentKey === undefined ? [] : created,
    );
    this.#families = new Families(this.#scanned, sessions);
    this.#toolSpend = new Set(this.#scanned.flatMap(toolSpendOf));
    const spenders = sessions.filter(({ copies }) => copies.flatMap(toolSpendOf).length > 0);
    this.#spenders = new Set(spenders.flatMap(({ copies: [{ id, ref }] }) => [id, ref.source.path]));
  }

  /** Undefined where the change could reach beyond the families. The updater cannot be used after that. */
  update(
    { sessions, gaps }: Snapshot,
    changed: Scanned[],
  ): Pick<Snapshot, 'sessions' | 'revised' | 'gaps'> | undefined {
    const members = this.#replace(changed);
    if (!members) return undefined;
    const groups = groupCopies(members);
    if (this.#links.some((links) => links.dependsOn(groups))) return undefined;
    const ownGaps = reconcileLogs(groups);

    const before = members
      .flatMap(({ transcript }) => this.#sessions.get(transcript.source) ?? [])
      .sort((a, b) => b.rank - a.rank);
    const rebuilt = sessionsOf(groups).sort((a, b) => b.rank - a.rank);
    // They differ where a native log is linked, and so is no session of its own.
    if (before.length !== rebuilt.length) return undefined;
    const revised = before.flatMap((old, at) => old.revise(rebuilt[at]!) ?? []);
    if (revised.length < before.length) return undefined;
    if (this.#mayBeToolSpend(members, [...before, ...revised])) return undefined;
    if (before.some((old, at) => this.#mayChangeChildren(old, revised[at]!))) return undefined;

    for (const { transcript } of members) this.#sessions.delete(transcript.source);
    this.#note(revised);
    const sorted = [...sessions];
    for (const [at, old] of before.entries()) {
      if (old.updated === revised[at]!.updated) {
        sorted[sorted.indexOf(old)] = revised[at]!;
        continue;
      }
      sorted.splice(sorted.indexOf(old), 1);
      const next = sorted.findIndex((other) => newestFirst(revised[at]!, other) < 0);
      sorted.splice(next < 0 ? sorted.length : next, 0, revised[at]!);
    }
    const ids = new Set<unknown>(groups.map(([{ id }]) => id));
    const labels = new Set<unknown>(revised.map(({ label }) => label.id));
    const isOutdated = ({ code, sessionId }: Gap): boolean =>
      code === 'unitemized'
        ? ids.has(sessionId)
        : (code === 'unknown-records' || code === 'partial-usage') && labels.has(sessionId);
    return {
      sessions: sorted,
      revised,
      gaps: [
        ...gaps.filter((gap) => !isOutdated(gap)),
        ...ownGaps,
        ...unknownRecordGaps(revised),
        ...partialUsageGaps(revised),
      ],
    };
  }

  #note(sessions: StoredSession[]): void {
    for (const stored of sessions) {
      const { source } = stored.copies[0].ref;
      this.#sessions.set(source, [...(this.#sessions.get(source) ?? []), stored]);
    }
  }

  /** A child that names only its parent's key can go to whichever session was under way when it began. */
  #mayChangeChildren({ updated: was = 0 }: StoredSession, { updated: now = 0 }: StoredSession): boolean {
    return was !== now && this.#childStarts.some((start) => start <= was !== start <= now);
  }

  /** Returns the transcripts of their families. */
  #replace(changed: Scanned[]): Scanned[] | undefined {
    const members = new Set<number>();
    for (const scanned of changed) {
      const index = this.#indexes.get(scanned.transcript.source);
      if (index === undefined || scanned.tables.sessions.length === 0) return undefined;
      const earlier = this.#scanned[index]!;
      if (!isDeepStrictEqual(linksOf(earlier), linksOf(scanned))) return undefined;
      if (!this.#families.add(index, scanned, earlier.tables) || toolSpendOf(earlier).length > 0) return undefined;
      this.#scanned[index] = scanned;
      for (const member of this.#families.membersOf(index)) members.add(member);
    }
    const indexes = [...members].sort((a, b) => a - b);
    return indexes.at(-1)! < this.#listedCount ? indexes.map((index) => this.#scanned[index]!) : undefined;
  }

  #mayBeToolSpend(members: Scanned[], sessions: StoredSession[]): boolean {
    const mayBeChild = ({ copies, session }: StoredSession): boolean =>
      this.#spenders.has(sessionInfoOf(copies)?.parentFile ?? namedParentOf(copies)) ||
      this.#toolSpend.has(countsOf(session.usage));
    return members.flatMap(toolSpendOf).length > 0 || sessions.some(mayBeChild);
  }
}

/** All of a transcript that decides its session's identity, parent and native logs, and its problem. */
function linksOf({ tables }: Scanned): unknown[] {
  const sessions = tables.sessions.map(({ facts, first, hosts, threads, skippedCopy }) => {
    const { id, started, forkedAt, hasHeader, parentSession, openedBy, cwd } = facts;
    return [id, started, forkedAt, hasHeader, parentSession, openedBy, cwd, first, hosts, threads, skippedCopy];
  });
  return [sessions, tables.head.damage];
}

function toolSpendOf({ tables }: Scanned): string[] {
  const [spend, call] = [[] as string[], new Call()];
  const { hashes } = tables;
  for (let row = 0; row < hashes.length; row++) {
    if (hashes[row] === 0 && call.read(tables.calls, row).kind === KINDS.toolCall) spend.push(countsOf(call));
  }
  return spend;
}

function countsOf({ input, output, cacheRead, cacheWrite }: Usage): string {
  return [input, output, cacheRead, cacheWrite].join();
}
