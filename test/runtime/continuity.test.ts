import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { SessionManager } from '@mariozechner/pi-coding-agent';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readResumePoint } from '../../src/runtime/csdk/resume-record.js';
import { CLI } from '../support/cli.js';
import { call, entry, header, jsonl, message, reply, result, user } from '../support/entries.js';
import { ROOT, tempFolder, writeFile } from '../support/files.js';
import { ofType, parse } from '../support/streams.js';
import {
  conversationOf,
  entriesOf,
  messagesOf,
  newSession,
  OFFLINE_ENV,
  play,
  RUNTIMES,
  startApi,
  text,
  tool,
} from './support/host.js';
import { KEY, refuse, say, use } from './support/messages-api.js';

const recordOf = ({ sessionFile }) => JSON.parse(fs.readFileSync(`${sessionFile}.csdk.json`, 'utf8'));

const FIRST_TURN = ['user: I am Ada', 'assistant: water({})', 'user: result Watered', 'assistant: Hello, Ada.'];

/** A session with one turn in it, which used a tool. */
async function begun(runtime, params = {}) {
  const water = tool('water', () => text('Watered'));
  const session = { ...newSession(), tools: [water], ...params };
  await play(runtime, [say(use('water')), say('Hello, Ada.')], { ...session, prompt: 'I am Ada' });
  return { session, water };
}

async function nextTurn(runtime, session, answer = 'Ada.') {
  const run = await play(runtime, [say(answer)], { ...session, prompt: 'Who am I?' });
  expect([run.texts, run.requests.length]).toEqual([[answer], 1]);
  return { ...run, history: conversationOf(run.requests[0]).slice(0, -1) };
}

describe('the resume record', () => {
  test("resumes the SDK's session, with the system prompt of the new turn", async () => {
    const { session } = await begun('csdk');
    const { sdkSessionId } = recordOf(session);
    const next = await nextTurn('csdk', { ...session, systemPrompt: 'Be brief.' });
    expect(next.history).toEqual(FIRST_TURN);
    expect(next.requests[0].system.at(-1).text).toBe('Be brief.');
    expect(recordOf(session)).toEqual({
      version: 1,
      sdkSessionId,
      sdkReplyId: expect.any(String),
      contextDigest: expect.stringMatching(/^[0-9a-f]{64}$/),
    });
    // The SDK's own totals include the first turn.
    expect(next.result.meta.agentMeta).toMatchObject({ usage: { input: 40, output: 9 }, costUsd: 0.000295 });
  });

  test.skipIf(process.platform === 'win32')('and the transcript are readable by their owner only', async () => {
    const { sessionFile } = (await begun('csdk')).session;
    for (const file of [sessionFile, `${sessionFile}.csdk.json`]) expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  });

  test('of version 1 is still read', () => {
    const sample = fs.readFileSync(path.join(ROOT, 'fixtures/formats/resume-1.json'), 'utf8');
    const file = path.join(tempFolder({ 'chat.jsonl.csdk.json': sample }), 'chat.jsonl.csdk.json');
    const context = [{ id: 'e1', message: { role: 'user', content: [{ type: 'text', text: 'Hi' }], timestamp: 1 } }];
    expect(readResumePoint(file, context)).toEqual(JSON.parse(sample));
    expect(readResumePoint(file, [])).toBeUndefined();
  });

  test.each([
    ['names a session that the SDK has lost', (record) => ({ ...record, sdkSessionId: crypto.randomUUID() })],
    ['names a reply that the SDK has lost', (record) => ({ ...record, sdkReplyId: crypto.randomUUID() })],
    ['is newer', (record) => ({ ...record, version: 2 })],
    ['is damaged', () => 'nonsense'],
  ])('that %s gives way to the transcript, and is replaced', async (_, spoil) => {
    const { session, water } = await begun('csdk');
    const old = recordOf(session);
    fs.writeFileSync(`${session.sessionFile}.csdk.json`, JSON.stringify(spoil(old)));
    expect((await nextTurn('csdk', session)).history).toEqual(FIRST_TURN);
    const fresh = recordOf(session).sdkSessionId;
    expect(fresh).not.toBe(old.sdkSessionId);

    expect((await nextTurn('csdk', session)).history).toEqual([...FIRST_TURN, 'user: Who am I?', 'assistant: Ada.']);
    expect(recordOf(session).sdkSessionId).toBe(fresh);
    expect(water.runs).toHaveLength(1);
  });

  test('does not bring back a turn that the host has undone', async () => {
    const { session } = await begun('csdk');
    const before = fs.readFileSync(session.sessionFile);
    await play('csdk', () => refuse(400, 'No'), { ...session, prompt: 'Forget this' });
    fs.writeFileSync(session.sessionFile, before);
    expect((await nextTurn('csdk', session)).history).toEqual(FIRST_TURN);
  });

  test('keeps a transcript and its copy apart', async () => {
    const { session } = await begun('csdk');
    const copy = { ...session, sessionFile: `${session.sessionFile}.copy` };
    for (const end of ['', '.csdk.json']) fs.copyFileSync(session.sessionFile + end, copy.sessionFile + end);
    // Each scripted server counts from 1, and the SDK joins replies that share an id.
    await play('csdk', [{ ...say('The original.'), id: 'msg_own' }], { ...session, prompt: 'Who am I?' });
    expect((await nextTurn('csdk', copy, 'The copy.')).history).toEqual(FIRST_TURN);
    const { history } = await nextTurn('csdk', session);
    expect(history).toEqual([...FIRST_TURN, 'user: Who am I?', 'assistant: The original.']);
  });

  test("loses no tool's result when the last reply is empty", async () => {
    const session = { ...newSession(), tools: [tool('water', () => text('Watered'))] };
    await play('csdk', (_, n) => (n === 0 ? say(use('water')) : say()), session);
    expect((await nextTurn('csdk', session)).history).toContain('user: result Watered');
  });

  test('is not used once the transcript has been edited', async () => {
    const { session } = await begun('csdk');
    fs.writeFileSync(session.sessionFile, fs.readFileSync(session.sessionFile, 'utf8').replace('I am Ada', 'I am Bea'));
    expect((await nextTurn('csdk', session)).history[0]).toBe('user: I am Bea');
  });
});

test("the runtimes take turns in one file, which Pi's SessionManager opens", async () => {
  const { session, water } = await begun('csdk');
  expect((await nextTurn('pi', session, 'Ada, says Pi.')).history).toEqual(FIRST_TURN);
  const last = await nextTurn('csdk', session);
  expect(last.history).toEqual([...FIRST_TURN, 'user: Who am I?', 'assistant: Ada, says Pi.']);
  expect(water.runs).toHaveLength(1);

  const bytes = fs.readFileSync(session.sessionFile);
  const manager = SessionManager.open(session.sessionFile);
  expect(manager.getHeader()).toMatchObject({ version: 3, id: session.sessionId, cwd: session.workspaceDir });
  expect(manager.buildSessionContext().messages).toEqual(messagesOf(last.entries));
  expect(fs.readFileSync(session.sessionFile)).toEqual(bytes);
  expect(last.events.at(-1)).toEqual((await parse(bytes)).at(-1));
});

describe.each(RUNTIMES)('the transcript on %s', (runtime) => {
  test('is what the next turn remembers, when a hook has changed a result', async () => {
    const hooks = { tool_result_persist: ({ message }) => ({ message: { ...message, ...text('[hidden]') } }) };
    const { session } = await begun(runtime, { hooks });
    expect((await nextTurn(runtime, session)).history).toEqual(FIRST_TURN.with(2, 'user: result [hidden]'));
  });

  test("can be another program's, with branches, a compaction and ids that Anthropic would refuse", async () => {
    const session = newSession();
    writeFile(session.sessionFile, [
      header('old'),
      user(1, 'Forgotten'),
      user(2, 'Kept'),
      reply(3, [{ type: 'thinking', thinking: '' }, call('call_1|fc_1')]),
      result(4, 'call_1', 'First'),
      entry(5, 'compaction', { summary: 'We met.', firstKeptEntryId: 'e2', tokensBefore: 9 }),
      result(6, 'never-called'),
      message(7, 'bashExecution', { command: 'date', output: 'Monday' }),
      reply(8, 'Noted.'),
      user(9, 'Abandoned'),
      entry(10, 'leaf', { targetId: 'e8' }),
    ]);
    const next = await nextTurn(runtime, session);
    expect(next.history).toEqual([
      'user: The earlier part of this conversation, in summary:\n\nWe met.',
      'user: Kept',
      'assistant: exec({"command":"ls"})',
      'user: result First',
      'user: $ date\nMonday',
      'assistant: Noted.',
    ]);
    expect(JSON.stringify(next.requests)).not.toContain('|fc_1');
    expect(next.result.meta.agentMeta.sessionId).toBe('old');
    expect(next.entries[11].parentId).toBe('e8');
  });

  test('takes one run at a time', async () => {
    const session = newSession();
    const script = [{ ...say('Thinking.', 'Done.'), pauseMs: 100 }];
    const runs = await Promise.all(['A', 'B'].map((prompt) => play(runtime, script, { ...session, prompt })));
    const entries = entriesOf(session.sessionFile).slice(1);
    expect(messagesOf(entries).map(({ role }) => role)).toEqual(['user', 'assistant', 'user', 'assistant']);
    expect(entries.map(({ parentId }) => parentId)).toEqual([null, ...entries.slice(0, -1).map(({ id }) => id)]);
    expect(
      runs.map(({ requests }) => requests[0].messages.filter(({ role }) => role !== 'system').length).sort(),
    ).toEqual([1, 3]);
  });

  test('outlives a crash in a tool, which is not run again', async () => {
    const session = newSession();
    const tools = writeFile(
      path.join(session.workspaceDir, 'tools.mjs'),
      `export default [{ name: 'water', description: '', parameters: {}, execute: () => process.kill(process.pid, 'SIGKILL') }];`,
    );
    const api = await startApi([say(use('water'))]);
    const args = [CLI, 'run', 'Water', '--runtime', runtime, '--session-file', session.sessionFile, '--tools', tools];
    const env = { ...OFFLINE_ENV, ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: api.url };
    const child = spawn(process.execPath, args, { env, cwd: OFFLINE_ENV.HOME, stdio: 'ignore' });
    onTestFinished(() => void child.kill('SIGKILL'));
    await once(child, 'exit');
    fs.appendFileSync(session.sessionFile, '{"type":"message","id":"cut sho');

    const water = tool('water');
    const next = await nextTurn(runtime, { ...session, tools: [water] });
    expect(next.history.slice(0, 3)).toEqual([
      'user: Water',
      'assistant: water({})',
      expect.stringMatching(/failed .* may have/),
    ]);
    expect(water.runs).toEqual([]);
    expect(next.calls('tool_result_persist')).toMatchObject([{ toolName: 'water', isSynthetic: true }]);
    expect(SessionManager.open(session.sessionFile).buildSessionContext().messages).toHaveLength(5);
    const [summary] = ofType(await parse(fs.readFileSync(session.sessionFile)), 'summary');
    expect(summary).toMatchObject({ diagnostics: 1, unansweredCalls: 0, messages: 4 });
  });
});

test('a file that is not a transcript is left as it is', async () => {
  const session = newSession();
  const content = jsonl([{ shopping: ['beans'] }]);
  writeFile(session.sessionFile, content);
  await expect(play('pi', [], session)).rejects.toThrow('does not start with a session header');
  expect(fs.readFileSync(session.sessionFile, 'utf8')).toBe(content);
  expect(fs.readdirSync(session.workspaceDir)).toEqual(['chat.jsonl']);
});

test('a folder is no session file', async () => {
  const session = newSession();
  await expect(play('pi', [], { ...session, sessionFile: session.workspaceDir })).rejects.toThrow('not a regular file');
});

test.skipIf(process.platform === 'win32')('a call that cannot be stored is not made', async () => {
  const { workspaceDir: cwd } = newSession();
  writeFile(
    path.join(cwd, 'tools.mjs'),
    `export default [{ name: 'pay', description: '', parameters: {}, execute: () => console.error('Paid') }];`,
  );
  const api = await startApi([say('Paying. '.repeat(1000), use('pay')), say('Too late.')]);
  const command = [process.execPath, CLI, 'run', 'Pay', '--session-file', 'chat.jsonl', '--tools', 'tools.mjs'];
  const env = { ...OFFLINE_ENV, ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: api.url };
  const limited = promisify(execFile)('/bin/sh', ['-c', 'ulimit -f 4; exec "$@"', 'sh', ...command], { cwd, env });
  await expect(limited).rejects.toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^clawparse: Cannot write to .*chat.jsonl/),
  });
  expect(api.requests).toHaveLength(1);
});
