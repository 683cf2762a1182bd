// Where OpenClaw ran a turn through Claude Code or Codex, that program's log is the truth for the turn. The log becomes
// a part of the OpenClaw session, replaces the mirrored usage, and is not also a session of the other app.
import { ACP, isFromAcp } from '../../../../transforms/formats/openclaw/native-runs.js';
import { addTo } from '../../../../transforms/group-by.js';
import { groupCopies, startOf, type Copies, type Part } from '../../../parts/copies.js';
import { logOf, type Log } from '../../../parts/logs.js';
import type { Gap } from '../../../sources/problems.js';
import { sourceName } from '../../../sources/source.js';
import { claudeCodeApp } from '../../claude-code/index.js';
import { codexApp } from '../../codex/index.js';
import type { LinkContext, Links, Listed } from '../../linker.js';
import { NATIVE_APPS } from './log-roots.js';
import { mirrorsOf, withoutMirrors } from './mirrors.js';
import { LogSearch } from './search.js';
import { mayRunElsewhere } from './signs.js';
import { claudeSessionOf, findOwners, type Host, type LogOwners } from './owners.js';

const KEPT: Record<string, string> = {
  [claudeCodeApp.id]:
    "Claude Code ran turns, and its log of them was not found. OpenClaw keeps at most each turn's last call.",
  [codexApp.id]: "Codex ran turns, and its log of them was not found. OpenClaw keeps at most each finished turn's sum.",
  [ACP]: 'Another program ran turns through ACP, and no log of them was found. OpenClaw keeps none of their usage.',
};

const UNCLAIMED = 'OpenClaw ran this log, but its session is gone. Its calls are counted with --app all.';

/** `folders` are those that OpenClaw's listing read, if its sessions were asked for. */
export async function findLinks(
  sessions: Copies[],
  listing: Listed,
  folders: string[] | undefined,
  context: LinkContext,
): Promise<Links> {
  const isOpenClaws = (copies: Copies): boolean => copies[0].ref.app === context.app.id;
  const asked = logsAmong(sessions);
  const readsOpenClaw = folders !== undefined;
  const hosts = (readsOpenClaw ? sessions.filter(isOpenClaws) : await unlistedHosts(asked, context)).map(
    (copies): Host => ({ copies, mirrors: mirrorsOf(copies) }),
  );
  if (hosts.some(({ copies }) => copies[0].session.threads) || asked.length > 0) {
    hosts.sort((a, b) => (startOf(a.copies) ?? 0) - (startOf(b.copies) ?? 0));
  }
  const search = new LogSearch(hosts, asked, context);
  await search.run(folders);
  const { owners, replaced } = search.ownership;
  const found = new Set(search.logs.map(({ id }) => id));
  if (readsOpenClaw) listing.gaps.push(...hosts.flatMap((host) => keptElsewhere(host, replaced, found)));
  for (const gap of unclaimed(search, hosts, asked)) listing.gaps.push(gap);

  const agentsOwn = search.logs.filter((log) => search.isAgentsOwn(log) && !owners.has(log));
  const countsUnder = new Map<Copies, string | undefined>(search.logs.map(({ copies }) => [copies, undefined]));
  for (const { copies, id } of [...asked, ...agentsOwn]) countsUnder.set(copies, id);
  for (const [{ copies }, host] of owners) countsUnder.set(copies, readsOpenClaw ? host.copies[0].id : undefined);
  if (search.logs.length > 0) addFindings(listing, search, countsUnder);

  const owning = new Set(owners.values());
  const mirroring = hosts.filter((host) => host.mirrors.length > 0 || owning.has(host));
  return {
    countsUnder,
    join: (all) =>
      search.logs.length === 0
        ? all
        : join(all, search.ownership, isOpenClaws).concat(agentsOwn.map(({ copies }) => copies)),
    dependsOn: (family) => mayNeedLinks(family.filter(isOpenClaws), logsAmong(family), mirroring),
  };
}

/** Trouble with a person's own log is none of OpenClaw's. */
function addFindings(listing: Listed, { folders, problems }: LogSearch, countsUnder: Links['countsUnder']): void {
  const own = [...countsUnder].flatMap(([copies, id]) => (id === undefined ? copies : []));
  const ownSources = new Set(own.map(({ ref }) => sourceName(ref.source)));
  listing.folders.push(...folders);
  listing.problems.push(...problems.filter(({ code, source }) => code !== 'no-transcript' && !ownSources.has(source)));
}

function join(sessions: Copies[], { owners, replaced }: LogOwners, isOpenClaws: (copies: Copies) => boolean): Copies[] {
  const added = new Map<Copies, Part[]>();
  for (const [log, host] of owners) for (const part of log.copies) addTo(added, host.copies, asNativePart(part, host));
  const owned = new Set([...owners.keys()].map(({ copies }) => copies));
  const withLogs = (copies: Copies): Copies =>
    [...copies.map((part) => withoutMirrors(part, replaced)), ...(added.get(copies) ?? [])] as Copies;
  return sessions
    .filter((copies) => !owned.has(copies))
    .map((copies) => (isOpenClaws(copies) ? withLogs(copies) : copies));
}

/** `hosts` are the sessions of the whole store that have logs or mirrored replies. */
function mayNeedLinks(sessions: Copies[], logs: Log[], hosts: Host[]): boolean {
  const isHost = (copies: Copies): boolean =>
    copies.some(mayRunElsewhere) || hosts.some((host) => host.copies[0].ref.source === copies[0].ref.source);
  return sessions.some(isHost) || findOwners(hosts, logs, () => false).owners.size > 0;
}

function logsAmong(sessions: Copies[]): Log[] {
  return sessions.filter((copies) => NATIVE_APPS.includes(copies[0].transcript.app)).map(logOf);
}

/** Where only the other app is asked for, OpenClaw's sessions are read just to tell which logs are theirs. */
async function unlistedHosts(logs: Log[], context: LinkContext): Promise<Copies[]> {
  if (!logs.some(({ copies }) => copies[0].session.hosts)) return [];
  const { dirs, profile } = context.location;
  const roots = context.rootsOf({ dirs, profile }).roots.filter(({ app }) => app === context.app);
  const { transcripts, problems } = await context.list(roots);
  const archived = await context.archived(context.app, transcripts, 'in-scope');
  return groupCopies(await context.scan({ transcripts: transcripts.concat(archived), problems }));
}

/** OpenClaw mirrors Codex's tool calls, so such a log adds only its model calls. One of Claude Code or ACP adds both. */
function asNativePart(part: Part, { copies }: Host): Part {
  const addsTools = part.transcript.app === claudeCodeApp || copies.some(({ tables }) => tables.models.some(isFromAcp));
  const transcript = {
    ...part.transcript,
    info: undefined,
    continues: false,
    role: addsTools ? 'live' : 'copy',
  } as const;
  return { ...part, transcript, ref: { ...part.ref, isNative: true } };
}

function keptElsewhere({ copies, mirrors }: Host, replaced: Set<string>, found: Set<string>): Gap[] {
  const lacking = mirrors.filter(({ identity }) => !replaced.has(identity)).map(({ app }) => app);
  // Older releases store no replies at all of such turns.
  const bound = claudeSessionOf(copies[0]);
  if (bound !== undefined && !found.has(bound)) lacking.push(claudeCodeApp.id);
  return [...new Set(lacking)].map((app) => ({ code: 'kept-elsewhere', message: KEPT[app]!, sessionId: copies[0].id }));
}

/** OpenClaw deletes old cron runs, but not their logs. A log of another working folder may be another install's. */
function unclaimed({ logs, ownership, isAgentsOwn }: LogSearch, hosts: Host[], asked: Log[]): Gap[] {
  if (logs.length === asked.length) return [];
  const counted = new Set(asked);
  const folders = new Set(hosts.map(({ copies }) => copies[0].session.facts.cwd));
  return logs
    .filter((log) => !counted.has(log) && !ownership.owners.has(log) && !isAgentsOwn(log) && !log.isSubagent)
    .filter(({ copies: [{ session }] }) => session.hosts && folders.has(session.facts.cwd))
    .map(({ id }) => ({ code: 'missing-transcript', message: UNCLAIMED, sessionId: id }));
}
