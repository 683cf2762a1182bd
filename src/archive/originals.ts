// What there is to archive: each transcript with what its app's listing said of it.
import { readTime } from '../../transforms/rules/time.js';
import { kindOfSession, type App, type SessionKind } from '../apps/app.js';
import type { Scanned } from '../parts/copies.js';
import type { Facts } from '../sources/archived/header.js';
import { readerOf } from '../sources/registry.js';
import type { Source } from '../sources/source.js';
import type { CachedTranscript } from '../store/refresh.js';
import type { FullRead } from '../store/store.js';

export interface Original {
  app: App;
  facts: Facts;
  /** None where only the app's index still knows of the session. */
  source?: Source | undefined;
  stamp?: string | undefined;
  size: number;
  time: number;
  /** As its first prompt shows it, for a copy that will have no prompts. */
  opening?: { kind: SessionKind; channel: string | undefined; cron: string | undefined } | undefined;
}

/** With the other apps' logs that ran these sessions' turns, and without files that only look like transcripts. */
export function originalsOf({ scanned, unlisted, snapshot, listing }: FullRead, isRootNamed: boolean): Original[] {
  const parts = snapshot.sessions.flatMap(({ copies, label }) => copies.map((part) => ({ part, label })));
  const labels = new Map(parts.filter(({ part }) => part.ref.isFirst).map((one) => [one.part.ref.source, one]));
  const linked = unlisted.filter(({ transcript }) => labels.has(transcript.source));

  function originalOf({ transcript, tables }: Scanned): Original {
    const { app, source, id, role, continues, agent, info, isLinked, stamp, size, time } = transcript;
    const { root } = (transcript as CachedTranscript).cache;
    const { preference } = readerOf(source);
    const facts = { app: app.id, id, role, continues, agent, info, origin: source, preference, root, isLinked };
    const { openedBy, channel } = tables.sessions[0]?.facts ?? {};
    const opening = { kind: kindOfSession(info, openedBy), channel, cron: labels.get(source)?.label.cron };
    return { app, facts: { ...facts, isRootNamed: isRootNamed || undefined }, source, stamp, size, time, opening };
  }

  const missing = listing.gaps.flatMap((gap): Original[] => {
    const root = listing.gapRoots.get(gap);
    if (gap.code !== 'missing-transcript' || gap.sessionId === undefined || !root) return [];
    const { app, path } = root;
    const origin = { kind: 'missing', path, sessionId: gap.sessionId };
    const facts = {
      app: app.id,
      id: gap.sessionId,
      role: 'deleted',
      origin,
      root: path,
      agent: gap.agent,
      missing: gap.message,
    } as const;
    return [
      { app, facts: { ...facts, isRootNamed: isRootNamed || undefined }, size: 0, time: readTime(gap.updatedAt) ?? 0 },
    ];
  });
  const isTranscript = ({ transcript, tables }: Scanned): boolean =>
    !transcript.archived && tables.head.foreign === undefined;
  return scanned.concat(linked).filter(isTranscript).map(originalOf).concat(missing);
}
