// Where OpenClaw ran a turn through Claude Code or Codex, that program's log is the truth for the turn. The log becomes
// a part of the OpenClaw session, replaces the mirrored usage, and is not also a session of the other app.
import { ACP, isFromAcp } from '../../../transforms/formats/openclaw/native-runs.js';
import type { App } from '../../apps/app.js';
import { claudeCodeApp } from '../../apps/claude-code/index.js';
import { codexApp } from '../../apps/codex/index.js';
import { openClawApp } from '../../apps/openclaw/index.js';
import { rootsOf, type Location } from '../../apps/roots.js';
import type { Gap } from '../../sources/problems.js';
import { sourceName } from '../../sources/source.js';
import { addTo } from '../group-by.js';
import { groupCopies, type Copies, type Part } from '../sessions/copies.js';
import { startOf } from '../sessions/session.js';
import type { StoreListing } from '../store.js';
import { mergeCopiedReplies } from '../ownership/copied-replies.js';
import { nativeLogOf, type NativeLog } from './logs.js';
import { mirrorsOf, withoutMirrors } from './mirrors.js';
import { runningTotalGaps } from './running-totals.js';
import { LogSearch, type StoreAccess } from './search.js';
import { findTies, type Host } from './ties.js';

const NATIVE_APPS = [claudeCodeApp, codexApp];

const KEPT: Record<string, string> = {
  [claudeCodeApp.id]:
    "Claude Code ran turns, and its log of them was not found. OpenClaw keeps at most each turn's last call.",
  [codexApp.id]: "Codex ran turns, and its log of them was not found. OpenClaw keeps at most each finished turn's sum.",
  [ACP]: 'Another program ran turns through ACP, and no log of them was found. OpenClaw keeps none of their usage.',
};

export function isNativeApp(app: App): boolean {
  return NATIVE_APPS.includes(app);
}

/**
 * The sessions, with the native logs in their places, and the hosts that have logs or mirrored replies. Adds to the listing's
 * problems, gaps and folders.
 */
export async function tieNativeLogs(
  sessions: Copies[],
  listing: StoreListing,
  location: Location,
  store: StoreAccess,
): Promise<{ tied: Copies[]; hosts: Host[] }> {
  const asked = logsAmong(sessions);
  const folders = listing.folders.filter(({ app }) => app === openClawApp).map(({ path }) => path);
  const readsOpenClaw = folders.length > 0;
  const hosts = (readsOpenClaw ? sessions.filter(isOpenClaws) : await unlistedHosts(asked, location, store)).map(
    (copies): Host => ({ copies, mirrors: mirrorsOf(copies) }),
  );
  if (hosts.some(({ copies }) => copies[0].session.threads) || asked.length > 0) {
    hosts.sort((a, b) => (startOf(a.copies) ?? 0) - (startOf(b.copies) ?? 0));
  }
  const search = new LogSearch(hosts, asked, location, store);
  await search.run(readsOpenClaw ? folders : undefined);
  const { owners, replaced } = search.ties;
  const found = new Set(search.logs.map(({ id }) => id));
  if (readsOpenClaw) listing.gaps.push(...hosts.flatMap((host) => keptElsewhere(host, replaced, found)));
  const owning = new Set(owners.values());
  const mirroring = hosts.filter((host) => host.mirrors.length > 0 || owning.has(host));
  if (search.logs.length === 0) return { tied: sessions, hosts: mirroring };

  const agentsOwn = search.logs.filter((log) => search.isAgentsOwn(log) && !owners.has(log));
  const listed = new Set([...asked, ...agentsOwn]);
  const sessionIdOf = (log: NativeLog): string | undefined =>
    owners.has(log)
      ? readsOpenClaw
        ? owners.get(log)!.copies[0].id
        : undefined
      : listed.has(log)
        ? log.id
        : undefined;
  listing.gaps.push(...settle(search.logs, sessionIdOf));
  listing.folders.push(...search.folders);
  // Trouble with a person's own log is none of OpenClaw's.
  const own = search.logs.filter((log) => sessionIdOf(log) === undefined);
  const ownSources = new Set(own.flatMap(({ copies }) => copies.map(({ ref }) => sourceName(ref.source))));
  listing.problems.push(
    ...search.problems.filter(({ code, source }) => code !== 'no-transcript' && !ownSources.has(source)),
  );

  const added = new Map<Copies, Part[]>();
  for (const [log, host] of owners) for (const part of log.copies) addTo(added, host.copies, asNativePart(part, host));
  const owned = new Set([...owners.keys()].map(({ copies }) => copies));
  const withLogs = (copies: Copies): Copies =>
    [...copies.map((part) => withoutMirrors(part, replaced)), ...(added.get(copies) ?? [])] as Copies;
  const tied = sessions
    .filter((copies) => !owned.has(copies))
    .map((copies) => (isOpenClaws(copies) ? withLogs(copies) : copies))
    .concat(agentsOwn.map(({ copies }) => copies));
  return { tied, hosts: mirroring };
}

/** The same for a family of sessions that needs no ties. Gives its gaps, or undefined if it may need any. */
export function settleUntied(sessions: Copies[], hosts: Host[]): Gap[] | undefined {
  const isHost = (copies: Copies): boolean =>
    mirrorsOf(copies).length > 0 ||
    copies.some(
      ({ session, transcript }) => session.threads ?? transcript.info?.claudeSessionId ?? transcript.info?.nativeIds,
    ) ||
    hosts.some((host) => host.copies[0].ref.source === copies[0].ref.source);
  if (sessions.filter(isOpenClaws).some(isHost)) return undefined;
  const logs = logsAmong(sessions);
  if (logs.length > 0 && findTies(hosts, logs, () => false).owners.size > 0) return undefined;
  return settle(logs, ({ id }) => id);
}

/** Merges the replies that the logs copy from one another, and gives what their running totals show to be missing. */
function settle(logs: NativeLog[], sessionIdOf: (log: NativeLog) => string | undefined): Gap[] {
  mergeCopiedReplies(logs.filter(({ copies }) => copies[0].transcript.app === claudeCodeApp));
  return runningTotalGaps(logs, sessionIdOf);
}

function isOpenClaws(copies: Copies): boolean {
  return copies[0].ref.app === openClawApp.id;
}

function logsAmong(sessions: Copies[]): NativeLog[] {
  return sessions.filter((copies) => isNativeApp(copies[0].transcript.app)).map(nativeLogOf);
}

/** Where only the other app is asked for, OpenClaw's sessions are read just to tell which logs are theirs. */
async function unlistedHosts(logs: NativeLog[], { dirs, profile }: Location, store: StoreAccess): Promise<Copies[]> {
  if (!logs.some(({ copies }) => copies[0].session.hosts)) return [];
  const listing = await store.list(rootsOf({ dirs, profile }).roots.filter(({ app }) => app === openClawApp));
  return groupCopies((await store.scan(listing)).scanned);
}

/** OpenClaw mirrors Codex's tool calls, so such a log adds only its model calls. One of Claude Code or ACP adds both. */
function asNativePart(part: Part, { copies }: Host): Part {
  const addsTools = part.transcript.app === claudeCodeApp || copies.some(({ digest }) => digest.models.some(isFromAcp));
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
  const bound = copies[0].transcript.info?.claudeSessionId;
  if (bound !== undefined && !found.has(bound)) lacking.push(claudeCodeApp.id);
  return [...new Set(lacking)].map((app) => ({ code: 'kept-elsewhere', message: KEPT[app]!, sessionId: copies[0].id }));
}
