// The flags of every command that reads the store, and how such a command tells of trouble.
import { existsSync } from 'node:fs';
import { SESSION_KINDS } from '../../apps/app.js';
import { appNames, appsNamed, defaultApp } from '../../apps/registry.js';
import { listOf } from '../../apps/roots.js';
import { plural } from '../../render/figures.js';
import { describeGaps } from '../../render/spend.js';
import { deletedGaps } from '../../reports/deleted.js';
import { Calendar } from '../../reports/calendar.js';
import type { CommandLocation } from '../../reports/commands.js';
import type { Query } from '../../reports/query.js';
import { isComplete, type Problem } from '../../sources/problems.js';
import { isFiltered, storedFilter } from '../../store/filters.js';
import { resolveAlsoDeleted, resolveToSessions } from '../../store/select.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import { Store, type Snapshot } from '../../store/store.js';
import { choose, CliError, listed, type Flags, type Values } from '../command.js';
import { warn } from '../output/streams.js';
import { Progress } from '../output/progress.js';
import { tuneForQuery } from '../tuning.js';
import { readDefaultApps } from './apps.js';

const MAX_WARNINGS = 10;

const KINDS: readonly string[] = [...SESSION_KINDS, 'heartbeat'];

export const storeFlags = {
  app: {
    value: 'NAME,...',
    repeats: true,
    choices: appNames(),
    help: `Any of ${appNames().join(', ')} (default: ${defaultApp().id} if it has sessions, else all)`,
  },
  dir: { value: 'DIR', repeats: true, help: "An app's folder, an agent's folder or any folder of transcripts" },
  profile: { value: 'NAME,...', repeats: true, help: 'An OpenClaw profile, in place of the default state folder' },
  project: { value: 'DIR,...', repeats: true, help: 'Only sessions whose cwd is this folder or below it' },
  agent: { value: 'ID,...', repeats: true, help: 'Only these agents' },
  kind: {
    value: 'KIND,...',
    repeats: true,
    choices: KINDS,
    help: `Only ${KINDS.join(', ')}, or the chats on a channel`,
  },
  channel: { value: 'NAME,...', repeats: true, help: 'Only sessions on these channels, such as telegram' },
  session: { value: 'ID,...', repeats: true, help: 'Only these sessions, session keys or conversations (ID@N)' },
  since: {
    value: 'WHEN',
    help: 'From this on: 2026-01-05, 2026-01-05T09:30, 22:00, yesterday 22:00, monday, month, "last week", 7d',
  },
  until: { value: 'WHEN', help: 'Up to the end of this day, period or time' },
  'no-archive': { help: 'Leave out what only the default archive holds' },
  'no-cache': { help: 'Neither read nor write the index' },
} as const satisfies Flags;

export type StoreValues = Values<typeof storeFlags> & { timezone?: string; plugin?: string[] };

export type StoreQuery = Query & CommandLocation;

export function queryOf(values: StoreValues): StoreQuery {
  const calendar = new Calendar(values.timezone);
  const since = values.since === undefined ? undefined : new Date(calendar.parse(values.since).start);
  const until = values.until === undefined ? undefined : new Date(calendar.parse(values.until).end);
  if (since && until && since >= until) throw new CliError(`--since ${values.since} is after --until ${values.until}.`);
  return {
    app: listed(values.app),
    dirs: values.dir,
    profile: listed(values.profile),
    cacheDir: values['no-cache'] ? false : undefined,
    archiveDir: values['no-archive'] ? false : undefined,
    project: pathsIn(values.project),
    agent: listed(values.agent),
    // As tables print them: a star marks an archived session.
    kind: listed(values.kind)?.map((kind) => kind.replace(/\*$/, '').replace(/^sub-agent$/, 'subagent')),
    channel: listed(values.channel),
    session: listed(values.session),
    plugins: values.plugin,
    since,
    until,
  };
}

/** A comma can be part of a path, so a value that is no folder here stands both for itself and for a list. */
function pathsIn(values: string[] | undefined): string[] | undefined {
  return values?.flatMap((value) =>
    existsSync(value) ? [value] : [...new Set([value, ...listed([value])!])].filter(Boolean),
  );
}

/**
 * Reads the store, showing progress and warnings, and resolves the names in the filters. Finding nothing is an error that
 * says where it looked.
 */
export async function openStore(
  values: StoreValues,
  resolve = resolveToSessions,
): Promise<{ snapshot: Snapshot; query: StoreQuery }> {
  const given = queryOf(values);
  const snapshot = await readQuietly(given);
  warnOfProblems(snapshot.problems, snapshot.sessions.length > 0);
  // With every log deleted, a report still has its gaps to give.
  if (snapshot.sessions.length === 0 && !snapshot.deleted?.length) throw nothingFound(snapshot.searched, given);
  checkKinds(snapshot.sessions, given);
  const query = resolveAlsoDeleted(snapshot, given, resolve);
  warnIfNonePasses(snapshot, query);
  return { snapshot, query };
}

/** Any channel is a kind, so only the store can tell a mistyped one. */
export function checkKinds(sessions: StoredSession[], { kind }: Query): void {
  const others = listOf<string>(kind).filter((name) => !KINDS.includes(name));
  if (others.length === 0) return;
  const channels = new Set(sessions.flatMap(({ session }) => session.channel ?? []));
  for (const name of others) choose('kind', name, [...KINDS, ...channels]);
}

function warnIfNonePasses({ sessions }: Snapshot, query: Query): void {
  if (!isFiltered(query) || sessions.some(storedFilter(query))) return;
  const agents = [...new Set(sessions.flatMap(({ session }) => session.agent ?? []))];
  const isMistyped = agents.length > 0 && listOf(query.agent).some((agent) => !agents.includes(agent));
  warn(
    `No session passes the filters, of ${sessions.length} found.${isMistyped ? ` The agents are: ${agents.join(', ')}.` : ''}`,
  );
}

/** The same, for a command that tells of the problems itself. */
export function readQuietly(query: Query): Promise<Snapshot> {
  const progress = new Progress();
  const tune = tuneForQuery();
  function onProgress(done: number, total: number): void {
    tune(done, total);
    progress.show(done, total);
  }
  const read = (options: Query): Promise<Snapshot> => new Store({ ...options, onProgress, isShortLived: true }).read();
  return readDefaultApps(query, read).finally(progress.clear);
}

export function nothingFound(
  searched: string[],
  { app, dirs = [] }: Query,
  deleted: Snapshot['deleted'] = [],
): CliError {
  const [first = defaultApp(), ...others] = appsNamed(listOf(app));
  const variable = others.length === 0 && dirs.length === 0 ? first.variable : undefined;
  const advice = `Give the folder with --dir${variable ? `, or set ${variable}` : ''}.`;
  return new CliError(
    [
      'No sessions found. Looked for transcripts and databases in:',
      ...searched,
      advice,
      ...describeGaps(deletedGaps(deleted, {})),
    ].join('\n'),
  );
}

export function warnOfProblems(problems: Problem[], hasFigures = true): void {
  for (const { source, message } of problems.slice(0, MAX_WARNINGS)) warn(`${source}: ${message}`);
  if (problems.length > MAX_WARNINGS) warn(`… and ${plural(problems.length - MAX_WARNINGS, 'more source')}.`);
  if (hasFigures && !isComplete(problems)) warn('The result may be incomplete. `clawparse check` lists the damage.');
}
