// From scanned transcripts to the sessions of a store.
import { hashText } from '../../transforms/rules/hash.js';
import type { Account } from './account.js';
import { groupCopies, type Copies, type Scanned } from './copies.js';
import { describeSession, fallbackTitle, startOf, type Session } from './describe.js';
import { creditCalls } from './ledger.js';
import { linkParents } from './parents.js';

export type { Scanned };

export interface StoredSession {
  session: Session;
  copies: Copies;
  account: Account;
  /** Epoch milliseconds. */
  created: number | undefined;
  updated: number | undefined;
}

/** Newest first. */
export function sessionsOf(scanned: Scanned[]): StoredSession[] {
  const dated = groupCopies(scanned)
    .map((copies) => ({ copies, created: startOf(copies) }))
    .sort(
      (a, b) =>
        (a.created ?? Number.MAX_VALUE) - (b.created ?? Number.MAX_VALUE) || compare(a.copies[0].id, b.copies[0].id),
    );
  const accounts = creditCalls(dated.map(({ copies }) => copies));
  const byId = new Map<string | undefined, Session>();
  const oldestFirst = dated.map(({ copies, created }, at): StoredSession => {
    const account = accounts[at]!;
    const session = describeSession(copies, uniqueId(copies, created, byId), created, account);
    byId.set(session.id, session);
    return { session, copies, account, created, updated: copies[0].session.last };
  });
  linkParents(oldestFirst);
  for (const { session, copies } of oldestFirst) {
    const title = session.title ?? fallbackTitle(copies, byId.get(session.parentId));
    if (title !== undefined) session.title = title;
  }
  return oldestFirst.reverse().sort((a, b) => (b.updated ?? 0) - (a.updated ?? 0));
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

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
