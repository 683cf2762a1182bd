// A conversation is the part of a session between resets. It is named `ID@N`, counting from 1.
import { defined } from '../../../transforms/json-fields.js';
import { isoTime } from '../../../transforms/rules/time.js';
import { primaryModel } from '../../../transforms/rules/usage.js';
import type { CountedSession } from './session.js';
import type { StoredSession } from './stored-session.js';

export function conversationId(sessionId: string, number: number): string {
  return `${sessionId}@${number}`;
}

export function countConversations({ copies }: StoredSession): number {
  return copies[0].session.conversations?.length ?? 1;
}

/** A later conversation never goes under the session's title, which came from the first. */
export function conversationTitle(stored: StoredSession, number: number): string | undefined {
  const { conversations } = stored.copies[0].session;
  return conversations ? conversations[number - 1]?.title : stored.session.title;
}

/** The session under the title of its last conversation, unless its user has named it. */
export function withLatestTitle(stored: StoredSession): CountedSession {
  const { session, copies } = stored;
  const count = countConversations(stored);
  const isNamed = copies[0].session.facts.name !== undefined;
  return count === 1 || isNamed ? session : defined({ ...session, title: conversationTitle(stored, count) });
}

/** Each conversation, described as a session is. */
export function conversationsOf(stored: StoredSession): CountedSession[] {
  const { session } = stored;
  if (countConversations(stored) === 1) return [{ ...session, id: conversationId(session.id, 1) }];
  const models: { model: string | undefined; calls: number }[][] = [];
  for (const { conversation, model: name, totals } of stored.usage.runs()) {
    const own = (models[conversation] ??= []);
    const known = own.find(({ model }) => model === name.model);
    if (known) known.calls += totals.calls;
    else own.push({ model: name.model, calls: totals.calls });
  }
  return stored.conversations.map(({ title, first, last, messages, usage }, at) => {
    const created = at === 0 ? stored.created : first;
    return defined({
      ...session,
      id: conversationId(session.id, at + 1),
      title,
      createdAt: isoTime(created),
      updatedAt: isoTime(last),
      durationMs: Math.max(0, (last ?? 0) - (created ?? 0)),
      messages,
      conversations: 1,
      usage,
      primaryModel: primaryModel(models[at] ?? []),
    });
  });
}

/** The number of the conversation that was going on at this time. */
export function conversationAt({ copies }: StoredSession, time: number | undefined): number {
  const begun = copies[0].session.conversations?.findLastIndex(({ first = Infinity }) => first <= (time ?? 0)) ?? 0;
  return Math.max(0, begun) + 1;
}

/** From the reset that began it to the one that ended it. */
export function conversationTimes(stored: StoredSession, number: number): { since?: Date; until?: Date } {
  const startOf = (at: number): Date | undefined => {
    const first = at > 0 ? stored.copies[0].session.conversations?.[at]?.first : undefined;
    return first === undefined ? undefined : new Date(first);
  };
  return defined({ since: startOf(number - 1), until: startOf(number) });
}
