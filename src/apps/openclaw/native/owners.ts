// Which OpenClaw session each native log belongs to, and which mirrored replies the logs stand in for.
import { ACP } from '../../../../transforms/formats/openclaw/native-runs.js';
import { groupBy } from '../../../../transforms/group-by.js';
import type { Copies, Part } from '../../../parts/copies.js';
import type { Log } from '../../../parts/logs.js';
import { claudeCodeApp } from '../../claude-code/index.js';
import { beginsWith, findMatches, oneToOne } from './matches.js';
import { isDuring, lastCallOf, type Mirror } from './mirrors.js';
import { pairWithWaiting } from './running-turns.js';

/** An OpenClaw session. */
export interface Host {
  copies: Copies;
  mirrors: Mirror[];
}

/** The Claude Code session that OpenClaw's index has bound it to. */
export function claudeSessionOf({ transcript }: Part): string | undefined {
  return transcript.info?.runsIn?.find(({ app }) => app === claudeCodeApp.id)?.id;
}

export interface LogOwners {
  owners: Map<Log, Host>;
  /** The identities of the mirrored replies whose turns are in a log. */
  replaced: Set<string>;
}

/** The hosts come oldest first, so that a log which a fork names too is the original's. */
export function findOwners(hosts: Host[], logs: Log[], isAgentsOwn: (log: Log) => boolean): LogOwners {
  const ownership: LogOwners = { owners: new Map(), replaced: new Set() };
  if (logs.length === 0) return ownership;
  const byId = groupBy<Log, string | undefined>(logs, ({ id }) => [id]);
  const byHostId = groupBy<Log, string | undefined>(logs, ({ copies }) =>
    copies.flatMap(({ session }) => session.hosts ?? []),
  );

  function assign(log: Log, host: Host): void {
    // The same log can have been found in two folders.
    for (const copy of byId.get(log.id)!) if (!ownership.owners.has(copy)) ownership.owners.set(copy, host);
    for (const mirror of host.mirrors) {
      if (ownership.replaced.has(mirror.identity)) continue;
      const isInLog = isDuring(mirror, log) ? isOfApp(mirror, log) : lastCallOf(mirror, log) !== undefined;
      if (isInLog) ownership.replaced.add(mirror.identity);
    }
  }
  const isOfApp = ({ app }: Mirror, log: Log): boolean =>
    app === ACP || app === (isAgentsOwn(log) ? 'codex' : log.copies[0].ref.app);

  // By name: a transcript names its Codex threads, and a log of Claude Code names its session.
  for (const host of hosts) {
    const named = host.copies.flatMap(({ id, session, transcript }) => [
      ...(session.threads ?? []).flatMap((thread) => byId.get(thread) ?? []),
      ...[id, transcript.id, transcript.info?.alias].flatMap((own) => byHostId.get(own) ?? []),
      ...(transcript.info?.runsIn ?? []).flatMap((bound) => byId.get(bound.id) ?? []),
    ]);
    for (const log of new Set(named)) assign(log, host);
  }

  // By a turn: older releases, cron runs and ACP leave no names.
  const nameless = logs.filter((log) => !ownership.owners.has(log) && !log.isSubagent);
  const unmatched = (nameless.length > 0 ? hosts : []).flatMap((host) =>
    host.mirrors
      .filter(({ endsTurn, identity }) => endsTurn && !ownership.replaced.has(identity))
      .map((mirror) => ({ host, mirror })),
  );
  for (const { log, host, mirror } of oneToOne(findMatches(unmatched, nameless, isOfApp, isAgentsOwn))) {
    ownership.replaced.add(mirror.identity);
    assign(log, host);
  }

  // A Codex turn that was stopped has no counts, but a log in the agent's own folder can only be the agent's.
  const agentsOwn = nameless.filter(isAgentsOwn);
  for (const { host, mirror } of agentsOwn.length > 0 ? unmatched : []) {
    if (mirror.app !== 'codex' || ownership.replaced.has(mirror.identity)) continue;
    const { agent } = host.copies[0].ref;
    const log = agentsOwn.find(
      (other) => isDuring(mirror, other) && other.copies[0].ref.agent === agent && !ownership.owners.has(other),
    );
    if (log) assign(log, host);
  }

  // A run that failed or is still going has no reply at all. Its log begins with its prompt, just after it.
  const ranByOpenClaw = nameless.filter(
    (log) => !ownership.owners.has(log) && (log.copies[0].session.hosts || isAgentsOwn(log)),
  );
  const silent = ranByOpenClaw.length > 0 ? hosts.filter(({ mirrors }) => mirrors.length === 0) : [];
  const byOpening = groupBy(silent, ({ copies }) => [copies[0].session.facts.opening ?? '']);
  for (const log of ranByOpenClaw) {
    const host = byOpening.get(log.copies[0].session.facts.opening!)?.findLast((other) => beginsWith(log, other));
    if (host) assign(log, host);
  }

  // So does that of a later turn, or of a prompt that its log words otherwise.
  for (const [log, host] of pairWithWaiting(ranByOpenClaw, hosts, ownership.owners, isAgentsOwn)) assign(log, host);

  // A sub-agent goes with the log that started it. The map's iterator also visits what is added here.
  const byParent = groupBy(logs, ({ parentId, isSubagent }) => (isSubagent && parentId ? [parentId] : []));
  for (const [{ id }, host] of ownership.owners) {
    for (const child of byParent.get(id) ?? []) if (!ownership.owners.has(child)) ownership.owners.set(child, host);
  }
  return ownership;
}
