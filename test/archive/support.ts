import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { onTestFinished, vi } from 'vitest';
import { listSessions, listTurns, search, toolReport, usageReport } from '../../src/index.js';
import { header, reply, user } from '../support/entries.js';
import { ROOT, tempFolder } from '../support/files.js';
import { drain } from '../support/live.js';

export const SESSIONS = '.openclaw/agents/main/sessions';
export const LOG = `${SESSIONS}/s1.jsonl`;

/** A home folder with these files, which the library then takes for the user's. */
export function useHome(files = {}) {
  const home = tempFolder(files);
  vi.stubEnv('HOME', home);
  onTestFinished(() => void vi.unstubAllEnvs());
  return home;
}

/** With the sample sessions of three apps. */
export function useSampleHome(files = {}) {
  const home = useHome(files);
  for (const app of fs.readdirSync(path.join(ROOT, 'fixtures/home')))
    fs.cpSync(path.join(ROOT, 'fixtures/home', app), path.join(home, `.${app}`), { recursive: true });
  return home;
}

/** Everything but the archive. */
export function wipe(home) {
  for (const name of fs.readdirSync(home)) if (name !== '.local') fs.rmSync(path.join(home, name), { recursive: true });
}

/** A session of so many turns, each with one call of 10 input tokens. */
export const chat = (turns, { id = 's1', words = 'Water bed', from = 0 } = {}) => [
  header(id),
  ...Array.from({ length: turns }, (_, at) => from + at).flatMap((at) => [
    { ...user(2 * at + 1, `${words} ${at}`), ...(at === from && { parentId: null }) },
    reply(2 * at + 2, 'Done.'),
  ]),
];

export const calls = async (query = {}) => (await usageReport({ app: 'all', ...query })).totals.calls;

export const filesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .map((name) => path.join(folder, name))
    .filter((file) => fs.statSync(file).isFile())
    .sort();

export const partsIn = (folder) => filesIn(folder).filter((file) => file.endsWith('.jsonl.gz'));

export const unpack = (part) => gunzipSync(fs.readFileSync(part)).toString();

/** What the reports say, but for where they read it. */
export async function reportsOf(query = {}) {
  const own = { app: 'all', estimate: true, ...query };
  const reports = {
    usage: await usageReport({ ...own, by: ['session', 'model', 'kind', 'project'] }),
    sessions: await listSessions(own),
    tools: await toolReport({ ...own, errors: true }),
    turns: await listTurns(own),
    hits: await drain(search('e', own)),
  };
  return JSON.parse(
    JSON.stringify(reports, (key, value) => (['source', 'file', 'searched'].includes(key) ? undefined : value)),
  );
}
