// Where each app's sessions are looked for, and a tail of them.
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { generateNativeStore } from '../../bench/generate-native.js';
import { ClaudeLog, CodexLog, text, thinking, toolUse } from '../../bench/native-logs.js';
import { detectAdapters, OpenClawAdapter, tailSessions } from '../../src/index.js';
import { listSessions, usageReport } from '../../src/reports/index.js';
import { clawparse } from '../support/cli.js';
import { conversation, jsonl } from '../support/entries.js';
import { tempFolder, writeFile } from '../support/files.js';
import { drain } from '../support/live.js';
import { parse } from '../support/streams.js';

const claude = new ClaudeLog('c1')
  .queue()
  .prompt('Water the beans')
  .block('m1', text('On it.'), [10, 5], 'tool_use')
  .block('m1', toolUse('a'), [10, 5], 'tool_use')
  .result('a', 'ok')
  .block('m1', toolUse('b'), [10, 5], 'tool_use')
  .result('b', 'ok')
  .reply('m2', [thinking('So.'), text('Done.')], [11, 6]);
const codex = new CodexLog()
  .prompt('Sow the peas')
  .call('a')
  .output('a', 'ok')
  .count([10, 5])
  .answer('Sown.')
  .count([11, 6]);

const CLAUDE_LOG = 'projects/-home-ada-garden/c1.jsonl';
const PI_LOG = '--home-ada-garden--/2026-03-01T00-00-00-000Z_p1.jsonl';

const homeWith = ([claudeFolder, codexFolder, piFolder] = ['.claude', '.codex', '.pi/agent/sessions']) =>
  tempFolder({
    '.openclaw/agents/main/sessions/s1.jsonl': conversation('s1'),
    [`${claudeFolder}/${CLAUDE_LOG}`]: claude.lines,
    [`${claudeFolder}/history.jsonl`]: 'not a log',
    [`${codexFolder}/${codex.path}`]: codex.lines,
    [`${codexFolder}/history.jsonl`]: 'not a log',
    [`${piFolder}/${PI_LOG}`]: conversation('p1', 50),
  });

const appsIn = ({ sessions, problems }) => [...sessions.map(({ app }) => app), ...problems].sort();
const EVERY_APP = ['claude-code', 'codex', 'openclaw', 'pi'];

test("only OpenClaw's folder is read, unless another app is named", () => {
  const env = { HOME: homeWith() };
  expect(appsIn(clawparse(['sessions', '--json'], { env }).json())).toEqual(['openclaw']);
  expect(appsIn(clawparse(['sessions', '--json', '--app', 'all'], { env }).json())).toEqual(EVERY_APP);
});

test("each app's variable moves its folder", () => {
  const env = {
    HOME: homeWith(['a', 'b', 'c']),
    CLAUDE_CONFIG_DIR: '~/a',
    CODEX_HOME: '~/b',
    PI_CODING_AGENT_SESSION_DIR: '~/c',
  };
  expect(appsIn(clawparse(['sessions', '--json', '--app', 'all'], { env }).json())).toEqual(EVERY_APP);
});

test.each([
  ['a', ['claude-code']],
  ['a/projects', ['claude-code']],
  [path.dirname(`a/${CLAUDE_LOG}`), ['claude-code']],
  [`a/${CLAUDE_LOG}`, ['claude-code']],
  ['b', ['codex']],
  ['b/sessions/2026', ['codex']],
  [`b/${codex.path}`, ['codex']],
  ['.pi', ['pi']],
  ['.pi/agent', ['pi']],
  ['.', EVERY_APP],
])('the folder %s is recognised', async (dir, apps) => {
  const dirs = [path.join(homeWith(['a', 'b', '.pi/agent/sessions']), dir)];
  expect(appsIn(await listSessions({ dirs, cacheDir: false }))).toEqual(apps);
});

test("each app has an adapter, and OpenClaw's still reads a folder of Pi's", async () => {
  const home = homeWith();
  const dirs = ['.claude', '.codex', '.pi'].map((name) => path.join(home, name));
  const adapters = await detectAdapters('/home/ada', { dirs: dirs.slice(0, 2), cacheDir: false });
  expect(adapters.map(({ id }) => id)).toEqual(['claude-code', 'codex']);
  expect(await new OpenClawAdapter({ dirs: [dirs[2]], cacheDir: false }).sessions()).toMatchObject([{ id: 'p1' }]);
});

test.each([
  ['claude-code', CLAUDE_LOG, claude],
  ['codex', codex.path, codex],
])('a tail of %s that restarts at every line gives each entry once, and the last reply', async (app, name, log) => {
  const folder = tempFolder();
  const file = writeFile(path.join(folder, name), '');
  const events = [];
  let checkpoint;
  for (const line of log.lines) {
    fs.appendFileSync(file, jsonl([line]));
    const tail = tailSessions({ app, dirs: [folder], checkpoint });
    events.push(...(await drain(tail)));
    checkpoint = JSON.parse(JSON.stringify(tail.checkpoint()));
  }
  const [header, ...entries] = (await parse(String(log))).slice(0, -1);
  expect(events).toEqual([{ ...header, app }, ...entries]);
});

test('a tail gives the last tool call of a log that was left long ago', async () => {
  const folder = tempFolder({ [CLAUDE_LOG]: claude.lines.slice(0, 3) });
  const count = async () => (await drain(tailSessions({ dirs: [folder] }))).length;
  expect(await count()).toBe(2);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_600_000 });
  onTestFinished(() => void vi.useRealTimers());
  expect(await count()).toBe(3);
});

test.each(['claude-code', 'codex'])("the benchmark's folder for %s adds up to its true totals", async (app) => {
  const folder = tempFolder();
  const { files, bytes, ...totals } = generateNativeStore(app, folder, 6e6);
  expect([files > 3, bytes >= 6e6]).toEqual([true, true]);
  expect(await usageReport({ dirs: [folder], cacheDir: false })).toMatchObject({ totals, complete: true, gaps: [] });
});

test.each([
  ['claude-code', 'Give the folder with --dir, or set CLAUDE_CONFIG_DIR.'],
  ['codex', 'Give the folder with --dir, or set CODEX_HOME.'],
  ['codex,pi', 'Give the folder with --dir.'],
])('where %s has no sessions, the advice is its own', (app, advice) => {
  const { status, stderr } = clawparse(['usage', '--app', app]);
  expect([status, stderr.trimEnd().split('\n').at(-1).trim()]).toEqual([2, advice]);
  expect(stderr).not.toMatch(/openclaw/i);
});
