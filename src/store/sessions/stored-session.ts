// From scanned transcripts to the sessions of a store.
import type { UsageTotals } from '../../../transforms/events.js';
import { defined } from '../../../transforms/json-fields.js';
import { hashText } from '../../../transforms/rules/hash.js';
import { sumTotals } from '../../../transforms/rules/usage.js';
import { creditCalls } from '../ownership/calls.js';
import { oldestFirst as inOrderOfOwnership } from '../ownership/order.js';
import type { SessionUsage } from '../ownership/session-usage.js';
import { endOf, type Copies, type Scanned } from './copies.js';
import { linkParents } from './parents.js';
import { describeSession, fallbackTitle, startOf, type Session } from './session.js';

export type { Scanned };

/** The stretch of a session between resets. The `reset` entry is its first. */
export interface StoredConversation {
  /** From its own first prompt. */
  title: string | undefined;
  /** Epoch milliseconds of its earliest and latest entry. */
  first: number | undefined;
  last: number | undefined;
  messages: number;
  usage: UsageTotals;
}

export class StoredSession {
  readonly copies: Copies;
  readonly usage: SessionUsage;
  /** Epoch milliseconds. */
  readonly created: number | undefined;
  readonly updated: number | undefined;
  /** Its place among the store's sessions, from the oldest. */
  readonly rank: number;
  readonly #describe: (stored: StoredSession) => Session;

  constructor(
    { copies, created }: Dated,
    rank: number,
    usage: SessionUsage,
    describe: (stored: StoredSession) => Session,
  ) {
    this.copies = copies;
    this.rank = rank;
    this.usage = usage;
    this.created = created;
    this.updated = endOf(copies);
    this.#describe = describe;
  }

  /** Those of a snapshot are worked out when the first is asked for, since plain totals need none. */
  get session(): Session {
    return this.#describe(this);
  }

  /**
   * This session with the parts and calls of a later read of it, and what it had from other sessions as it was.
   * Undefined if its title or its number of parts has changed, since those concern other sessions.
   */
  revise(later: StoredSession): StoredSession | undefined {
    const { id, parentId, title, cron } = this.session;
    const describe = ({ copies, created, usage }: StoredSession): Session =>
      describeSession(copies, id, created, usage);
    const own = describe(later);
    if (own.title !== describe(this).title || own.cron !== cron || later.copies.length !== this.copies.length)
      return undefined;
    return new StoredSession(later, this.rank, later.usage, always(defined({ ...own, parentId, title })));
  }

  /** In order. There is one more than the session has resets, so one may be empty. */
  get conversations(): StoredConversation[] {
    const { session: digest } = this.copies[0];
    const runs = this.usage.runs();
    return (digest.conversations ?? [{ ...digest, title: undefined }]).map(
      ({ title, first, last, messages }, at, all) => ({
        title: all.length === 1 ? this.session.title : title,
        first,
        last,
        messages,
        usage: sumTotals(runs.filter(({ conversation }) => conversation === at).map(({ totals }) => totals)),
      }),
    );
  }
}

/** A closure made in `revise` would keep every earlier revision alive. */
function always(session: Session): () => Session {
  return () => session;
}

export function newestFirst(a: StoredSession, b: StoredSession): number {
  return (b.updated ?? 0) - (a.updated ?? 0) || b.rank - a.rank;
}

interface Dated {
  copies: Copies;
  created: number | undefined;
}

/** Newest first. */
export function sessionsOf(sessions: Copies[]): StoredSession[] {
  const dated = inOrderOfOwnership(sessions.map((copies): Dated => ({ copies, created: startOf(copies) })));
  const usages = creditCalls(dated.map(({ copies }) => copies));
  const described = new Map<StoredSession, Session>();
  const oldestFirst = dated.map((session, at) => new StoredSession(session, at, usages[at]!, describe));

  function describe(stored: StoredSession): Session {
    if (described.size === 0) describeAll(oldestFirst, described);
    return described.get(stored)!;
  }

  return oldestFirst.toSorted(newestFirst);
}

/** Together, because a session's id, parent and title can depend on those before it. */
function describeAll(oldestFirst: StoredSession[], described: Map<StoredSession, Session>): void {
  const byId = new Map<string | undefined, Session>();
  for (const stored of oldestFirst) {
    const { copies, created, usage } = stored;
    const session = describeSession(copies, uniqueId(copies, created, byId), created, usage);
    byId.set(session.id, session);
    described.set(stored, session);
  }
  linkParents(oldestFirst);
  for (const { session, copies } of oldestFirst) {
    const title = session.title ?? fallbackTitle(copies, byId.get(session.parentId));
    if (title !== undefined) session.title = title;
  }
}

function uniqueId([{ id, transcript }]: Copies, created: number | undefined, taken: Map<unknown, unknown>): string {
  let unique = id;
  for (let round = 0; taken.has(unique); round++) {
    unique = `${id}~${hashText(`${transcript.agent} ${created} ${round && taken.size + round}`)
      .toString(16)
      .slice(-6)}`;
  }
  return unique;
}
