import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { clawparse } from '../support/cli.js';
import { conversation, header, reply, user } from '../support/entries.js';
import { ROOT, tempFolder } from '../support/files.js';
import { commandLine, openTerminal } from '../support/terminal.js';

const PI = '.pi/agent/sessions/--garden--/pie.jsonl';
const CLAW = '.openclaw/agents/main/sessions/claw.jsonl';

function homeWith(apps, files = {}) {
  const home = tempFolder(files);
  for (const app of apps)
    fs.cpSync(path.join(ROOT, 'fixtures/home', app), path.join(home, `.${app}`), { recursive: true });
  return home;
}

const run = (home, ...args) => clawparse(args, { env: { HOME: home } });
const lastLine = ({ stdout }) => stdout.trimEnd().split('\n').at(-1);

test('reads every app where OpenClaw has no transcript', () => {
  const home = homeWith(['claude'], {
    [PI]: conversation('pie'),
    '.openclaw/agents/main/sessions/sessions.json': '{}',
  });
  expect(
    run(home, 'usage', '--by', 'app', '--json')
      .json()
      .rows.map(({ app }) => app)
      .sort(),
  ).toEqual(['claude-code', 'pi']);
  expect(run(home, 'usage').stdout).not.toContain('--app all');
  expect(run(home, 'tail', '--once', '--from-start').stdout).toContain('señor');
  expect(run(home, 'check').status).toBe(0);
  expect(run(home, 'sessions', '--app', 'claude', '--json').json().sessions).toHaveLength(2);
  expect(run(home, 'usage', '--app', 'openclaw').stderr).toContain('No sessions found');
});

test('ends a text report with the other apps that have transcripts', () => {
  const home = homeWith(['openclaw', 'claude', 'codex'], {
    '.gemini/settings.json': '{}',
    '.pi/agent/sessions/--a--/notes.txt': '',
  });
  const line = 'Also found: Claude Code, Codex. Add --app all to include them.';
  for (const command of ['usage', 'sessions', 'review', 'check']) expect(lastLine(run(home, command))).toBe(line);
  for (const flags of [['--json'], ['--format', 'csv'], ['--app', 'openclaw'], ['--dir', `${home}/.openclaw`]])
    expect(run(home, 'usage', ...flags).stdout).not.toContain('Also found');
  expect(run(home, 'show', '27ab5f90').stderr).toContain(line);
});

test('a review of last week ends with that week', () => {
  const { since, until } = run(homeWith(['openclaw']), 'review', '--since', 'last week', '--json').json();
  expect([new Date(since).getUTCDay(), Date.parse(until) - Date.parse(since)]).toEqual([1, 7 * 86_400_000]);
});

test('--all-words finds the messages that hold every word', () => {
  const blocks = ['a Rounding', 'bug again'].map((text) => ({ type: 'text', text }));
  const entries = [
    header(),
    user(1, 'the rounding has a bug'),
    reply(2, 'which bug?'),
    user(3, 'rounding'),
    reply(4, blocks),
  ];
  const home = tempFolder({ [CLAW]: entries });
  const hits = (...args) => run(home, 'search', '--all-words', '--json', ...args).json().hits;
  expect(hits('bug', 'rounding').map(({ id }) => id)).toEqual(['e1', 'e4', 'e4']);
  expect(hits('bug', 'rounding')[0].matches).toEqual([
    { start: 4, end: 12 },
    { start: 19, end: 22 },
  ]);
  expect(hits('bug Rounding').map(({ id }) => id)).toEqual(['e4', 'e4']);
  expect(hits('--regex', 'b.g\\?', '^wh').map(({ id }) => id)).toEqual(['e2']);
});

test('show gives the command that resumes a session, quoted', () => {
  const entries = (id, cwd) => [header(id, { cwd }), user(1, id)];
  const home = homeWith(['openclaw', 'claude', 'codex'], {
    [PI]: entries('pie', "/srv/it's $(here)"),
    '.pi/agent/sessions/--b--/odd.jsonl': entries('odd', '/srv/a\nb'),
    [`${CLAW}.reset.2026-03-02T00-00-00.000Z`]: entries('claw', '/srv'),
  });
  const resume = (id) => /^Resume: (.*)/m.exec(run(home, 'show', id, '--app', 'all').stdout)?.[1];
  expect(resume('pie')).toBe(`cd '/srv/it'\\''s $(here)' && pi --session ${path.join(home, PI)}`);
  expect(resume('27ab5f90')).toBe('cd /srv/greenhouse && claude --resume 27ab5f90-e3c4-4718-96bd-c0f7a2d84e15');
  expect(resume('019ce90d')).toMatch(/ && codex resume 019ce90d-7820-7000-8000-000000000000$/);
  expect(resume('agent:main:main')).toBe('openclaw tui --session agent:main:main');
  expect([resume('claw'), resume('odd')]).toEqual([undefined, undefined]);
});

test('browse copies that command', async (context) => {
  const terminal = openTerminal(context, { env: { HOME: homeWith(['codex']) }, columns: 160 });
  terminal.enter(commandLine('browse'));
  await terminal.shows('The driver builds');
  await terminal.press('r');
  expect(await terminal.shows('Copied: cd')).toContain('codex resume 019ce90d');
});

test('alone at a terminal, it shows the apps, the cost and what to try', async (context) => {
  const now = Date.now();
  const today = [header('claw'), { ...reply(1, 'Hello', { timestamp: now }), timestamp: new Date(now).toISOString() }];
  const terminal = openTerminal(context, { env: { HOME: homeWith(['claude'], { [CLAW]: today }) } });
  terminal.enter(commandLine());
  const screen = await terminal.shows('lists every command');
  expect(screen).toMatch(/OpenClaw +1 .*\$0\.250*\n/);
  expect(screen).toMatch(/Claude Code +2 /);
  expect(screen).toContain('clawparse review --app all');
  terminal.enter(`clear; HOME=${tempFolder()} ${commandLine()}`);
  expect(await terminal.shows('--dir FOLDER')).toContain('found no sessions');
});
