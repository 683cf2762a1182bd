import { namedParentOf, sessionInfoOf } from './copies.js';
import type { StoredSession } from './stored-session.js';

/** Sets `parentId` wherever the parent can be told. The sessions come oldest first, and a parent is always older. */
export function linkParents(oldestFirst: StoredSession[]): void {
  const latestByKey = new Map<string | undefined, StoredSession>();
  const keyless: StoredSession[] = [];
  let idsByFile: Map<string, string> | undefined;
  for (const stored of oldestFirst) {
    const { session, copies } = stored;
    const info = sessionInfoOf(copies);
    const byFile = info?.parentFile && (idsByFile ??= idsOfFiles(oldestFirst)).get(info.parentFile);
    const named = info?.parentId ?? byFile ?? namedParentOf(copies);
    const parentId =
      named ?? (session.parentKey && (latestByKey.get(session.parentKey) ?? running(keyless, stored))?.session.id);
    if (parentId !== undefined && parentId !== session.id) session.parentId = parentId;
    if (session.key === undefined || info?.isKeyMadeUp) keyless.push(stored);
    else latestByKey.set(session.key, stored);
  }
}

function idsOfFiles(sessions: StoredSession[]): Map<string, string> {
  return new Map(sessions.flatMap(({ session, copies }) => copies.map(({ ref }) => [ref.source.path, session.id])));
}

/** Older releases forget a key's earlier sessions. The parent is then the one chat that was under way at the time. */
function running(keyless: StoredSession[], child: StoredSession): StoredSession | undefined {
  const candidates = keyless.filter(
    ({ session, updated = 0 }) =>
      updated >= (child.created ?? Infinity) && session.kind === 'chat' && session.agent === child.session.agent,
  );
  return candidates.length === 1 ? candidates[0] : undefined;
}
