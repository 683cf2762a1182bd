// From scanned transcripts to the sessions of a store.
import { hashText } from '../../../transforms/rules/hash.js';
import { sumTotals } from '../../../transforms/rules/usage.js';
import { creditCalls } from '../ownership/calls.js';
import { oldestFirst as inOrderOfOwnership } from '../ownership/order.js';
import type { SessionUsage } from '../ownership/session-usage.js';
import { startOf, endOf, type Copies, type Scanned } from '../../parts/copies.js';
import { linkParents } from './parents.js';
import {
  describeSession,
  fallbackTitle,
  labelSession,
  type CountedSession,
  type Dated,
  type Label,
} from './session.js';

export type { Scanned };

/** The stretch of a session between resets. The `reset` entry is its first. */
export interface StoredConversation {
  /** From its own first prompt. */
  title: string | undefined;
  /** Epoch milliseconds of its earliest and latest entry. */
  first: number | undefined;
  last: number | undefined;
  messages: number;
  usage: CountedSession['usage'];
}

export class StoredSession {
  readonly copies: Copies;
  /** Epoch milliseconds. */
  readonly created: number | undefined;
  readonly updated: number | undefined;
  /** Its place among the store's sessions, from the oldest. */
  readonly rank: number;
  readonly #shared: Shared;
  #session: CountedSession | undefined;

  constructor({ copies, created }: Dated, rank: number, shared: Shared) {
    this.copies = copies;
    this.rank = rank;
    this.created = created;
    this.updated = endOf(copies);
    this.#shared = shared;
  }

  get usage(): SessionUsage {
    return this.#shared.usageOf(this.rank);
  }

  /** The part of `session` that needs none of its calls. */
  get label(): Label {
    return this.#shared.labelOf(this.rank);
  }

  get session(): CountedSession {
    return (this.#session ??= describeSession(this, this.label));
  }

  /**
   * This session with the parts and calls of a later read of it, and what it had from other sessions as it was.
   * Undefined if its title or its number of parts has changed, since those concern other sessions.
   */
  revise(later: StoredSession): StoredSession | undefined {
    const { id, parentId, title, cron } = this.label;
    const own = labelSession(later.copies, id);
    const hasSameNames = own.title === labelSession(this.copies, id).title && own.cron === cron;
    if (!hasSameNames || later.copies.length !== this.copies.length) return undefined;
    return new StoredSession(later, this.rank, settled(later.usage, { ...own, parentId, title }));
  }

  /** In order. There is one more than the session has resets, so one may be empty. */
  get conversations(): StoredConversation[] {
    const { session: tables } = this.copies[0];
    const runs = this.usage.runs();
    return (tables.conversations ?? [{ ...tables, title: undefined }]).map(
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
function settled(usage: SessionUsage, label: Label): Shared {
  return { usageOf: () => usage, labelOf: () => label };
}

export function newestFirst(a: StoredSession, b: StoredSession): number {
  return (b.updated ?? 0) - (a.updated ?? 0) || b.rank - a.rank;
}

/** What is worked out for all the sessions together, when the first is asked for. Each goes by its rank. */
interface Shared {
  usageOf(rank: number): SessionUsage;
  labelOf(rank: number): Label;
}

/** Newest first. */
export function sessionsOf(sessions: Copies[]): StoredSession[] {
  const dated = inOrderOfOwnership(sessions.map((copies): Dated => ({ copies, created: startOf(copies) })));
  let usages: SessionUsage[] | undefined;
  let labels: Label[] | undefined;
  const shared: Shared = {
    usageOf: (rank) => (usages ??= creditCalls(dated.map(({ copies }) => copies)))[rank]!,
    labelOf: (rank) => (labels ??= labelAll(dated))[rank]!,
  };
  return dated.map((session, rank) => new StoredSession(session, rank, shared)).sort(newestFirst);
}

/** Together, because a session's id, parent and title can depend on those before it. */
function labelAll(oldestFirst: Dated[]): Label[] {
  const byId = new Map<string | undefined, Label>();
  const labelled = oldestFirst.map(({ copies, created }) => {
    const label = labelSession(copies, uniqueId(copies, created, byId));
    byId.set(label.id, label);
    return { copies, created, label };
  });
  linkParents(labelled);
  for (const { label, copies } of labelled) label.title ??= fallbackTitle(copies, byId.get(label.parentId));
  return labelled.map(({ label }) => label);
}

function uniqueId(copies: Copies, created: number | undefined, taken: Map<unknown, unknown>): string {
  const { id, transcript } = copies[0];
  let unique = id;
  for (let round = 0; taken.has(unique); round++) {
    unique = `${id}~${hashText(`${transcript.agent} ${created} ${round && taken.size + round}`)
      .toString(16)
      .slice(-6)}`;
  }
  return unique;
}
