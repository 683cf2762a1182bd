// What the index keeps of a source besides its tables, so that its calls can be placed once it is deleted.
import type { SessionKind } from '../../apps/app.js';
import type { Transcript } from '../../apps/catalog.js';

/** What the filters ask of a session. Plain JSON, with no text of its transcript. */
export interface SessionScope {
  app: string;
  id: string;
  key?: string | undefined;
  agent?: string | undefined;
  kind?: SessionKind | undefined;
  channel?: string | undefined;
  cwd?: string | undefined;
}

export interface Provenance extends SessionScope {
  /** Only where the source's name is not its path. */
  path?: string | undefined;
  /** For another app's log of a session's turns: that session, and the root that it is under. */
  host?: (SessionScope & { root: string }) | undefined;
  /** The times of the mirrored replies whose usage is counted from such a log. */
  replaced?: number[] | undefined;
}

export function provenanceOf({ app, id, agent, info, source }: Transcript, earlier?: Provenance): Provenance {
  return {
    app: app.id,
    id,
    key: info?.key,
    agent: agent ?? info?.agent,
    kind: info?.kind,
    channel: info?.channel,
    cwd: info?.cwd,
    path: (source.name ?? source.sessionId) === undefined ? undefined : source.path,
    host: earlier?.host,
    replaced: earlier?.replaced,
  };
}
