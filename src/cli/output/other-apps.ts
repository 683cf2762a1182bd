// Tells a user who named no app that there are sessions which were not read.
import { hasTranscripts } from '../../apps/probe.js';
import { allApps, defaultApp } from '../../apps/registry.js';
import { paint } from '../../render/text/screen.js';
import { safeLine } from '../../render/text/terminal-text.js';
import type { Snapshot } from '../../store/store.js';
import { namesApps } from '../flags/apps.js';
import { screenOf, type OutputFormat } from '../flags/format.js';
import type { StoreValues } from '../flags/store.js';
import { print } from './streams.js';

/** The last line of a text report. */
export async function printOtherApps(format: OutputFormat, values: StoreValues, snapshot: Snapshot): Promise<void> {
  const line = format === 'text' ? await otherAppsNote(values, snapshot) : undefined;
  if (line) await print(`${paint(screenOf(values), 'dim', safeLine(line))}\n`);
}

export async function otherAppsNote(
  { app, dir, profile }: StoreValues,
  { sessions, transcripts, archives = [] }: Snapshot,
): Promise<string | undefined> {
  // With no transcript of the default app, all were read.
  if (namesApps({ app, dirs: dir, profile }) || !transcripts.some((one) => one.app === defaultApp())) return undefined;
  let linked: Set<string> | undefined;
  // The logs of the turns that another app ran for these sessions are counted already.
  const isUnread = (path: string): boolean => !(linked ??= otherAppsPaths(sessions)).has(path);
  const names: string[] = [];
  for (const other of allApps().slice(1)) {
    const isArchived =
      archives.length > 0 && (await import('../../store/archived/archives.js')).holdsMore(archives, other, sessions);
    if (isArchived || (await hasTranscripts(other, isUnread))) names.push(other.name);
  }
  if (names.length === 0) return undefined;
  return `Also found: ${names.join(', ')}. Add --app all to include ${names.length > 1 ? 'them' : 'it'}.`;
}

function otherAppsPaths(sessions: Snapshot['sessions']): Set<string> {
  const [paths, own] = [new Set<string>(), defaultApp()];
  for (const { copies } of sessions)
    for (const { transcript } of copies) if (transcript.app !== own) paths.add(transcript.source.path);
  return paths;
}
