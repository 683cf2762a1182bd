// A watch sees a loop in the log of Claude Code or Codex while OpenClaw's turn is still running there.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { ClaudeLog, CodexLog, text, toolUse } from '../../bench/native-logs.js';
import { collectionsOf } from '../../src/browse/data/collections.js';
import { storeChanges } from '../../src/live/store-changes.js';
import { reportAlerts } from '../../src/reports/alerts/alerts.js';
import { Store } from '../../src/store/store.js';
import { entry, header, jsonl, reply, START, user } from '../support/entries.js';
import { tempFolder, writeFile } from '../support/files.js';
import { collecting, eventually } from '../support/live.js';

// With no poll, only what is watched can be noticed.
vi.mock('../../src/live/changes.js', async (original) => {
  const { Changes } = await original();
  return {
    Changes: class extends Changes {
      constructor() {
        super(3_600_000);
      }
    },
  };
});

const SESSION = '.openclaw/agents/main/sessions/s1.jsonl';
const QUERY = { since: new Date(START), cacheDir: false, estimate: false };
const TOKENS = [1, 2, 3, 4];

let home;
beforeEach(() => {
  for (const name of ['CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'OPENCLAW_STATE_DIR', 'OPENCLAW_HOME', 'XDG_CONFIG_HOME'])
    vi.stubEnv(name, '');
  vi.stubEnv('HOME', (home = tempFolder()));
});
afterEach(() => vi.unstubAllEnvs());

const claudeCode = (naming) => ({
  begin(second) {
    const log = new ClaudeLog(`c${second}`, { time: START + second * 1000 }).prompt('Context: Go');
    log.path = `.claude/projects/-home-ada-garden/${log.id}.jsonl`;
    return log.attach('prompt_snapshot', { systemPrompt: [`Runtime: agent=main | ${naming} | os=Linux`] });
  },
  step: (log, id) => log.reply(id, [toolUse(id)], TOKENS).result(id, 'locked'),
  answer(log, n) {
    log.reply(`m${n}`, [text('Done.')], TOKENS);
    return reply(n, 'Done.', { provider: 'claude-cli', usage: { input: 1, output: 1, cacheRead: 3, cacheWrite: 4 } });
  },
});

const codex = (folder) => ({
  begin(second) {
    const log = new CodexLog({ time: START + second * 1000, meta: { originator: 'openclaw' } }).prompt('Context: Go');
    return Object.assign(log, { path: `${folder}/${log.path}` });
  },
  step: (log, id) => log.call(id).record(TOKENS).output(id, 'locked'),
  answer(log, n) {
    log.answer('Done.').record(TOKENS).done();
    return reply(n, 'Done.', { idempotencyKey: `codex-app-server:${log.id}:turn:${n}` });
  },
});

/** Writes what the log has gained. */
function save(log) {
  const file = path.join(home, log.path);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.appendFileSync(file, jsonl(log.lines.slice(log.saved)));
  log.saved = log.lines.length;
}

const append = (...entries) => fs.appendFileSync(path.join(home, SESSION), jsonl(entries));

/** Long enough for a watch to have settled after a change. */
const pause = () => setTimeout(300);

async function watchAlerts() {
  const { items } = collecting(async function* (signal) {
    for await (const snapshot of storeChanges(new Store(QUERY), signal))
      yield (await reportAlerts(snapshot, QUERY)).alerts;
  });
  await eventually(() => items.length > 0);
  await pause();
  return items;
}

async function watchMarks() {
  const seen = [];
  collecting(async function* (signal) {
    yield await collectionsOf(QUERY)[0].follow(
      ({ sessions }) => seen.push(sessions.flatMap(({ alerts }) => alerts)),
      signal,
    );
  });
  await eventually(() => seen.length > 0);
  await pause();
  return seen;
}

/** Resolves to the alerts that the loop raises. */
async function loop(seen, { step }, log) {
  save(log);
  await pause();
  for (let n = 0; n < 5; n++) step(log, `${log.id}-${n}`);
  save(log);
  return eventually(() => seen.at(-1).length > 0 && seen.at(-1));
}

describe.each([
  ['Claude Code', claudeCode('sessionId=s1')],
  ['Claude Code, whose log names no session', claudeCode('session=agent:main:cron:x')],
  ["Codex, in the agent's folder", codex('.openclaw/agents/main/agent/codex-home')],
  ["Codex, in the user's", codex('.codex')],
])('a loop in %s', (_name, program) => {
  function afterOneTurn() {
    const log = program.begin(1);
    writeFile(path.join(home, SESSION), [header(), user(1, 'Go'), program.answer(log, 2)]);
    save(log);
    return log;
  }

  test.each([
    ['alerts', watchAlerts],
    ['browse', watchMarks],
  ])('is seen by %s on the very first turn, in a folder that is new', async (_command, watch) => {
    writeFile(path.join(home, SESSION), [header(), user(1, 'Go')]);
    expect(await loop(await watch(), program, program.begin(2))).toMatchObject([
      { code: 'loop', sessionId: 's1', turn: 1 },
    ]);
  });

  test('is seen on a later turn', async () => {
    const log = afterOneTurn();
    const seen = await watchAlerts();
    append(user(3, 'Again'));
    expect(await loop(seen, program, log.wait(3).prompt('Again'))).toMatchObject([
      { code: 'loop', sessionId: 's1', turn: 2 },
    ]);
  });

  test('is seen after a reset', async () => {
    afterOneTurn();
    const seen = await watchAlerts();
    append(entry(3, 'reset'), user(4, 'Afresh'));
    await pause();
    expect(await loop(seen, program, program.begin(5))).toMatchObject([{ code: 'loop', sessionId: 's1', turn: 2 }]);
  });
});

test("a person's own log is no part of a running turn, and its growth costs a watch nothing", async () => {
  writeFile(path.join(home, SESSION), [header(), user(1, 'Go')]);
  const [near, far] = ['-home-ada-garden', '-blog'].map((folder, n) =>
    Object.assign(new ClaudeLog(`own${n}`, { time: START + 2000 }).prompt('Go'), {
      path: `.claude/projects/${folder}/own${n}.jsonl`,
    }),
  );
  for (let n = 0; n < 5; n++) claudeCode().step(near, `a${n}`);
  [near, far].forEach(save);
  await pause();
  const seen = await watchAlerts();
  save(far.prompt('More'));
  await pause();
  expect(seen).toEqual([[]]);
});
