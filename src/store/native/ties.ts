// Which OpenClaw session each native log belongs to, and which mirrored replies the logs stand in for.
import { groupBy } from '../group-by.js';
import type { Copies } from '../sessions/copies.js';
import type { NativeLog } from './logs.js';
import { hasCountsOf, isDuring, type Mirror } from './mirrors.js';

/** An OpenClaw session. */
export interface Host {
  copies: Copies;
  mirrors: Mirror[];
}

export interface Ties {
  owners: Map<NativeLog, Host>;
  /** The identities of the mirrored replies whose turns are in a log. */
  replaced: Set<string>;
}

/** The hosts come oldest first, so that a log which a fork names too is the original's. */
export function findTies(hosts: Host[], logs: NativeLog[], isAgentsOwn: (log: NativeLog) => boolean): Ties {
  const ties: Ties = { owners: new Map(), replaced: new Set() };
  if (logs.length === 0) return ties;
  const byId = groupBy<NativeLog, string | undefined>(logs, ({ id }) => [id]);
  const byHostId = groupBy<NativeLog, string | undefined>(logs, ({ copies }) =>
    copies.flatMap(({ session }) => session.hosts ?? []),
  );

  function tie(log: NativeLog, host: Host): void {
    if (!ties.owners.has(log)) ties.owners.set(log, host);
    for (const mirror of host.mirrors) {
      if (ties.replaced.has(mirror.identity)) continue;
      if (isDuring(mirror, log) ? isOfApp(mirror, log) : hasCountsOf(mirror, log)) ties.replaced.add(mirror.identity);
    }
  }
  const isOfApp = ({ app }: Mirror, log: NativeLog): boolean =>
    app === (isAgentsOwn(log) ? 'codex' : log.copies[0].ref.app);

  // By name: a transcript names its Codex threads, and a log of Claude Code names its session.
  for (const host of hosts) {
    const named = host.copies.flatMap(({ id, session, transcript }) => [
      ...(session.threads ?? []).flatMap((thread) => byId.get(thread) ?? []),
      ...[id, transcript.id, transcript.info?.alias].flatMap((own) => byHostId.get(own) ?? []),
      ...(byId.get(transcript.info?.claudeSessionId) ?? []),
    ]);
    for (const log of new Set(named)) tie(log, host);
  }

  // By a turn: older releases and cron runs leave no names.
  const nameless = logs.filter((log) => !ties.owners.has(log) && !log.isSubagent);
  for (const host of nameless.length > 0 ? hosts : []) {
    const { agent } = host.copies[0].ref;
    for (const mirror of host.mirrors) {
      if (!mirror.endsTurn || ties.replaced.has(mirror.identity)) continue;
      const log =
        nameless.find((other) => hasCountsOf(mirror, other) && isOfApp(mirror, other)) ??
        nameless.find(
          (other) =>
            isDuring(mirror, other) &&
            mirror.app === 'codex' &&
            isAgentsOwn(other) &&
            other.copies[0].ref.agent === agent &&
            !ties.owners.has(other),
        );
      if (log) tie(log, host);
    }
  }

  // A sub-agent goes with the log that started it. The map's iterator also visits what is added here.
  const byParent = groupBy(logs, ({ parentId, isSubagent }) => (isSubagent && parentId ? [parentId] : []));
  for (const [{ id }, host] of ties.owners) {
    for (const child of byParent.get(id) ?? []) if (!ties.owners.has(child)) ties.owners.set(child, host);
  }
  return ties;
}
