import path from 'node:path';
import { expect, test } from 'vitest';
import { ClaudeLog, text, toolUse } from '../../bench/native-logs.js';
import { alertReport, archive, listSessions, listTurns, toolReport, usageReport } from '../../src/index.js';
import { call, entry, header, reply, result, user } from '../support/entries.js';
import { tempFolder, writeFile } from '../support/files.js';
import { calls, chat, LOG, partsIn, SESSIONS, unpack, useHome, useSampleHome, wipe } from './support.js';

/** Each text that a person or a model wrote has this word. */
const SECRET = 'quince';
const PRIVATE = {
  [LOG]: [
    header(),
    user(1, `[cron:j1 ${SECRET} watch] Pick the ${SECRET}`, { __openclaw: { senderName: SECRET } }),
    reply(2, [{ type: 'thinking', thinking: SECRET }, call('c1', 'exec', { command: `ls ${SECRET}`, [SECRET]: 1 })]),
    result(3, 'c1', `No ${SECRET} is ripe yet`, { isError: true, details: { path: SECRET } }),
    reply(4, SECRET, { stopReason: 'error', errorMessage: SECRET }),
    entry(5, 'session_info', { name: SECRET }),
    entry(6, 'compaction', { summary: SECRET, tokensBefore: 900 }),
    entry(7, 'custom', { customType: 'note', data: { [SECRET]: SECRET } }),
    entry(8, 'label', { targetId: 'e1', label: SECRET }),
    entry(9, 'novelty', { [SECRET]: SECRET, usage: { input_tokens: 4 } }),
    { ...user(10, SECRET, { idempotencyKey: `agent:main:whatsapp:${SECRET}:1` }), parentId: 'e8' },
    reply(11, '', { stopReason: 'error', errorMessage: 'Request was aborted' }),
    reply(12, 'Sent.', { idempotencyKey: `telegram-final:${SECRET}`, __openclaw: { runId: `announce:${SECRET}` } }),
  ],
  [`${SESSIONS}/sessions.json`]: JSON.stringify({
    [`agent:main:whatsapp:${SECRET}`]: { sessionId: 's1', label: SECRET },
    [`agent:main:telegram:${SECRET}`]: { sessionId: 'gone', label: SECRET, inputTokens: 9, totalTokens: 9 },
  }),
  '.claude/projects/-home-ada-garden/c1.jsonl': `${new ClaudeLog('c1')
    .prompt(SECRET)
    .note('custom-title', { customTitle: SECRET })
    .reply('m1', [text(SECRET), toolUse('a', 'Bash', { command: SECRET })], [1, 2])
    .result('a', SECRET, { details: { stdout: SECRET } })}{"${SECRET}\n`,
};

async function figures(query = {}) {
  const own = { app: 'all', estimate: true, ...query };
  const { rows, gaps, complete } = await usageReport({ ...own, by: ['day', 'model', 'kind', 'project', 'branch'] });
  const { sessions } = await listSessions(own);
  const { turns } = await listTurns(own);
  return {
    usage: [rows, gaps.map(({ code }) => code).sort(), complete],
    sessions: sessions.map(({ id, app, agent, kind, usage, messages }) => [id, app, agent, kind, usage, messages]),
    turns: turns.map(({ number, origin, outcome, usage, toolCalls }) => [number, origin, outcome, usage, toolCalls]),
    tools: (await toolReport(own)).tools,
  };
}

test('it has every figure, and no text', async () => {
  const home = useSampleHome();
  for (const [name, content] of Object.entries(PRIVATE)) writeFile(path.join(home, name), content);
  const [team, full, before] = [tempFolder(), tempFolder(), await figures()];
  await archive({ to: full });
  expect(partsIn(full).map(unpack).join()).toContain(SECRET);
  await archive({ to: team, text: false });
  expect(
    partsIn(team)
      .map(unpack)
      .join()
      .match(/.{0,40}(?:quince|frost|valve|tomato)/gi),
  ).toBeNull();
  expect(await figures({ archiveDir: team })).toEqual(before);
  wipe(home);
  expect(await figures({ dirs: [team] })).toEqual(before);
  expect((await listSessions({ dirs: [team] })).sessions.filter(({ title }) => title)).toEqual([]);
});

test('calls of one tool do not pass for a loop', async () => {
  const steps = Array.from({ length: 30 }, (_, at) => [
    reply(2 * at + 2, [call(`c${at}`, 'exec', { command: `ls bed${at}` })]),
    result(2 * at + 3, `c${at}`),
  ]);
  const home = useHome({ [LOG]: [header(), user(1, 'Look at each bed'), ...steps.flat()] });
  await archive({ text: false });
  wipe(home);
  expect([await calls(), (await alertReport({ since: new Date(1) })).alerts]).toEqual([30, []]);
});

test('it grows by what is new, and stays without text when the flag is forgotten', async () => {
  const home = useHome({ [LOG]: chat(2) });
  await archive({ text: false });
  writeFile(path.join(home, LOG), chat(3));
  expect(await calls()).toBe(3);
  expect(await archive()).toMatchObject({ changed: 1, hasText: false });
  expect(partsIn(home).map((part) => unpack(part).split('"assistant"').length - 1)).toEqual([2, 1]);
  expect(partsIn(home).map(unpack).join()).not.toContain('Water');
  wipe(home);
  expect(await calls()).toBe(3);
});

test('it is refused in a folder that has text', async () => {
  useHome({ [LOG]: chat(1) });
  await archive();
  await expect(archive({ text: false })).rejects.toThrow('holds text already');
});

test("a session counts once beside another machine's full copy, which is the one shown", async () => {
  const team = tempFolder();
  useHome({ [LOG]: chat(2) });
  await archive({ to: team, machine: 'attic', text: false });
  await archive({ to: team, machine: 'shed' });
  expect((await listSessions({ dirs: [team] })).sessions).toMatchObject([
    { title: 'Water bed 0', usage: { calls: 2 } },
  ]);
});
