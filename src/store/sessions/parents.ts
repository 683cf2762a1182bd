import { originOf } from '../../parts/session-ref.js';
import { endOf, namedParentOf, sessionInfoOf } from '../../parts/copies.js';
import type { Dated, Label } from './session.js';

type Labelled = Dated & { label: Label };

/** Sets `parentId` wherever the parent can be told. The sessions come oldest first, and a parent is always older. */
export function linkParents(oldestFirst: Labelled[]): void {
  const latestByKey = new Map<string | undefined, Labelled>();
  const keyless: Labelled[] = [];
  let idsByFile: Map<string, string> | undefined;
  for (const session of oldestFirst) {
    const { label, copies } = session;
    const info = sessionInfoOf(copies);
    const byFile = info?.parentFile && (idsByFile ??= idsOfFiles(oldestFirst)).get(info.parentFile);
    const named = info?.parentId ?? byFile ?? namedParentOf(copies);
    const parentId =
      named ?? (label.parentKey && (latestByKey.get(label.parentKey) ?? running(keyless, session))?.label.id);
    if (parentId !== undefined && parentId !== label.id) label.parentId = parentId;
    if (label.key === undefined || info?.isKeyMadeUp) keyless.push(session);
    else latestByKey.set(label.key, session);
  }
}

function idsOfFiles(sessions: Labelled[]): Map<string, string> {
  return new Map(
    sessions.flatMap(({ label, copies }) => copies.map(({ transcript }) => [originOf(transcript).path, label.id])),
  );
}

/** Older releases forget a key's earlier sessions. The parent is then the one chat that was under way at the time. */
function running(keyless: Labelled[], child: Labelled): Labelled | undefined {
  const candidates = keyless.filter(
    ({ label, copies }) =>
      label.kind === 'chat' && label.agent === child.label.agent && (endOf(copies) ?? 0) >= (child.created ?? Infinity),
  );
  return candidates.length === 1 ? candidates[0] : undefined;
}
