// Updates a store's sessions after some transcripts have changed, by building only their families again.
import { isDeepStrictEqual } from 'node:util';
import type { Usage } from '../../../transforms/events.js';
import { Call, KINDS } from '../../scan/call-rows.js';
import type { Gap } from '../../sources/problems.js';
import { settleUntied } from '../native/native-runs.js';
import type { Host } from '../native/ties.js';
import { groupCopies, namedParentOf, sessionInfoOf, type Scanned } from './copies.js';
import { Families } from './families.js';
import { newestFirst, sessionsOf, type StoredSession } from './stored-session.js';

export interface Sessions {
  sessions: StoredSession[];
  gaps: Gap[];
}

/** What a full read built the sessions from. */
export interface Inputs {
  /** In the order of the listing. */
  scanned: Scanned[];
  /** Those that were read only to tie native logs. */
  unlisted: Scanned[];
  /** The OpenClaw sessions that a native log could yet be tied to by a turn. */
  hosts: Host[];
}

export class SessionUpdater {
  readonly #scanned: Scanned[];
  readonly #listedCount: number;
  readonly #hosts: Host[];
  readonly #indexes: Map<unknown, number>;
  readonly #families: Families;
  /** The counts of what tools say that their sub-agents spent. Any session with such totals is taken for one. */
  readonly #toolSpend: Set<string>;

  constructor({ scanned, unlisted, hosts }: Inputs, sessions: StoredSession[]) {
    this.#scanned = [...scanned, ...unlisted];
    this.#listedCount = scanned.length;
    this.#hosts = hosts;
    this.#indexes = new Map(this.#scanned.map(({ transcript }, index) => [transcript.source, index]));
    this.#families = new Families(this.#scanned, sessions);
    this.#toolSpend = new Set(this.#scanned.flatMap(toolSpendOf));
  }

  /** Undefined where the change could reach beyond the families. The updater cannot be used after that. */
  update({ sessions, gaps }: Sessions, changed: Scanned[]): Sessions | undefined {
    const members = this.#replace(changed);
    if (!members) return undefined;
    const groups = groupCopies(members);
    const ownGaps = settleUntied(groups, this.#hosts);
    if (!ownGaps) return undefined;

    const sources = new Set(members.map(({ transcript }) => transcript.source));
    const isMember = ({ copies }: StoredSession): boolean => sources.has(copies[0].ref.source);
    const before = sessions.filter(isMember).sort((a, b) => b.rank - a.rank);
    const rebuilt = sessionsOf(groups).sort((a, b) => b.rank - a.rank);
    // They differ where a native log is tied, and so is no session of its own.
    if (before.length !== rebuilt.length) return undefined;
    const revised = before.flatMap((old, at) => old.revise(rebuilt[at]!) ?? []);
    if (revised.length < before.length) return undefined;
    if (this.#mayBeToolSpend(members, [...before, ...revised]) || mayAdopt(before, revised, sessions)) return undefined;

    const ids = new Set<unknown>(groups.map(([{ id }]) => id));
    return {
      sessions: [...revised, ...sessions.filter((stored) => !isMember(stored))].sort(newestFirst),
      gaps: [...gaps.filter(({ code, sessionId }) => code !== 'unitemized' || !ids.has(sessionId)), ...ownGaps],
    };
  }

  /** Returns the transcripts of their families. */
  #replace(changed: Scanned[]): Scanned[] | undefined {
    const members = new Set<number>();
    for (const scanned of changed) {
      const index = this.#indexes.get(scanned.transcript.source);
      if (index === undefined || scanned.digest.sessions.length === 0) return undefined;
      if (!isDeepStrictEqual(linksOf(this.#scanned[index]!), linksOf(scanned))) return undefined;
      if (!this.#families.add(index, scanned) || toolSpendOf(this.#scanned[index]!).length > 0) return undefined;
      this.#scanned[index] = scanned;
      for (const member of this.#families.membersOf(index)) members.add(member);
    }
    const indexes = [...members].sort((a, b) => a - b);
    return indexes.at(-1)! < this.#listedCount ? indexes.map((index) => this.#scanned[index]!) : undefined;
  }

  #mayBeToolSpend(members: Scanned[], sessions: StoredSession[]): boolean {
    const mayBeChild = ({ copies, session }: StoredSession): boolean =>
      (sessionInfoOf(copies)?.parentFile ?? namedParentOf(copies)) !== undefined ||
      this.#toolSpend.has(countsOf(session.usage));
    return members.flatMap(toolSpendOf).length > 0 || (this.#toolSpend.size > 0 && sessions.some(mayBeChild));
  }
}

/** All of a transcript that decides its session's identity, parent and native logs, and its problem. */
function linksOf({ digest }: Scanned): unknown[] {
  const sessions = digest.sessions.map(({ facts, first, hosts, threads }) => {
    const { id, started, forkedAt, hasHeader, parentSession, openedBy, cwd } = facts;
    return [id, started, forkedAt, hasHeader, parentSession, openedBy, cwd, first, hosts, threads];
  });
  return [sessions, digest.damage];
}

/** A child that names only its parent's key can go to whichever session was under way when it began. */
function mayAdopt(before: StoredSession[], revised: StoredSession[], all: StoredSession[]): boolean {
  return before.some(({ updated: was = 0 }, at) => {
    const { updated: now = 0 } = revised[at]!;
    const isPassed = ({ created = 0 }: StoredSession): boolean => created <= was !== created <= now;
    return was !== now && all.some((child) => isPassed(child) && child.session.parentKey !== undefined);
  });
}

function toolSpendOf({ digest }: Scanned): string[] {
  const [spend, call] = [[] as string[], new Call()];
  for (let row = 0; row < digest.hashes.length; row++) {
    if (digest.hashes[row] === 0 && call.read(digest.calls, row).kind === KINDS.toolCall) spend.push(countsOf(call));
  }
  return spend;
}

function countsOf({ input, output, cacheRead, cacheWrite }: Usage): string {
  return [input, output, cacheRead, cacheWrite].join();
}
