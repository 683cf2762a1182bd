import type { TranscriptEvent } from '../../transforms/events.js';
import { readTime } from '../../transforms/rules/time.js';
import type { Transcript } from '../apps/catalog.js';
import type { Source } from '../sources/source.js';

/** Which session this is, wherever it is stored. Ids alone are not unique: callers may choose them. */
export interface SessionIdentity {
  app: string;
  agent?: string | undefined;
  /** Its header's, else its transcript's. */
  id: string;
  /** Where it begins: the time of its header. */
  started?: number | undefined;
}

/** One session in one source. The store, a tail, a search and `show` all name a session so. */
export interface SessionRef extends SessionIdentity {
  source: Source;
  /** It is the source's first, so whatever comes before any header is part of it. */
  isFirst: boolean;
  /** It is another program's log of a session's turns, whose prompts and replies that session has itself. */
  isNative?: boolean | undefined;
}

export function refOf(
  { app, agent, id, source }: Transcript,
  header: { id?: string | undefined; started?: number | undefined },
  isFirst: boolean,
): SessionRef {
  return { app: app.id, agent, id: header.id ?? id, started: header.started, source, isFirst };
}

/** Where its app kept it, which is what other transcripts know it by. */
export function originOf({ archived, source }: Transcript): Source {
  return archived?.origin ?? source;
}

export function isSameSession(a: SessionIdentity, b: SessionIdentity): boolean {
  return a.id === b.id && a.started === b.started && a.agent === b.agent && a.app === b.app;
}

/** Follows the events of a source, and tells which of these sessions each is in. */
export function sessionFinder<Holder extends { ref: SessionRef }>(
  sessions: Holder[],
): (event: TranscriptEvent) => Holder | undefined {
  const byStart = new Map<number | undefined, Holder[]>();
  for (const holder of sessions) byStart.set(holder.ref.started, [...(byStart.get(holder.ref.started) ?? []), holder]);
  let current = sessions.find(({ ref }) => ref.isFirst);
  return (event) => {
    if (event.type !== 'session') return current?.ref.isNative && !keepToolUse(event) ? undefined : current;
    return (current = byStart.get(readTime(event.timestamp))?.find(({ ref }) => ref.id === (event.id ?? ref.id)));
  };
}

/** Whether the event is a tool's call or result. It takes the text off a call's message. */
export function keepToolUse(event: TranscriptEvent): boolean {
  if (event.type !== 'message' || !event.blocks.some(({ type }) => type === 'tool_use'))
    return event.type === 'tool_result';
  event.blocks = event.blocks.filter(({ type }) => type !== 'text');
  return true;
}
