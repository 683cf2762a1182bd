// What only the Claude SDK does, and has to be kept from doing.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { abortEmbeddedPiRun } from '../../src/runtime/index.js';
import { startClawparse } from '../support/cli.js';
import { writeFile } from '../support/files.js';
import { ofType } from '../support/streams.js';
import {
  childProcesses,
  conversationOf,
  messagesOf,
  newSession,
  OFFLINE_ENV,
  play,
  startApi,
  text,
  tool,
} from './support/host.js';
import { KEY, refuse, say, use } from './support/messages-api.js';

const run = (script, params) => play('csdk', script, params);

const rolesOf = ({ entries }) => messagesOf(entries).map(({ role }) => role);

describe('the defaults', () => {
  function workspace() {
    const session = newSession();
    writeFile(path.join(session.workspaceDir, 'note.txt'), 'The key is under the pot');
    writeFile(path.join(session.workspaceDir, 'CLAUDE.md'), 'Always answer in rhyme');
    return { ...session, prompt: 'Look at @note.txt' };
  }

  test("leave out built-in tools, the user's settings, files that a prompt names, and thinking", async () => {
    const [request] = (await run([say('No.')], { ...workspace(), model: 'claude-haiku-4-5' })).requests;
    expect(request.tools ?? []).toEqual([]);
    expect(request.thinking?.type ?? 'disabled').toBe('disabled');
    expect(JSON.stringify(request)).not.toMatch(/under the pot|in rhyme/);
  });

  test('give way to sdkOptions', async () => {
    const sdkOptions = { tools: ['Read', 'Bash'], settingSources: ['project'], verbatimPrompts: false };
    const [request] = (await run([say('Yes.')], { ...workspace(), sdkOptions, toolPolicy: { deny: ['exec'] } }))
      .requests;
    expect(request.tools.map(({ name }) => name)).toEqual(['Read']);
    expect(JSON.stringify(request)).toMatch(/under the pot/);
    expect(JSON.stringify(request)).toMatch(/in rhyme/);
  });

  test('cannot give way where the runtime depends on them', async () => {
    await expect(run([], { sdkOptions: { canUseTool() {} } })).rejects.toThrow('Use approveTool instead');
  });
});

describe('the policy on built-in tools', () => {
  const PRESET = { type: 'preset', preset: 'claude_code' };
  const offered = async (params) => ((await run([say('Ok.')], params)).requests[0].tools ?? []).map(({ name }) => name);

  test("knows them by OpenClaw's names", async () => {
    const sdkOptions = { tools: ['Grep', 'Monitor', 'NotebookEdit', 'Task', 'TaskList', 'WebFetch', 'WebSearch'] };
    const deny = ['group:fs', 'group:runtime', 'group:web', 'Agent'];
    expect(await offered({ sdkOptions, toolPolicy: { deny } })).toEqual(['TaskList']);
    expect(await offered({ sdkOptions, toolPolicy: { allow: ['web_search'] } })).toEqual(['WebSearch']);
  });

  test('offers none of a preset when tools are disabled', async () => {
    expect(await offered({ sdkOptions: { tools: PRESET }, disableTools: true })).toEqual([]);
  });

  test.each([[PRESET], [['default']]])('refuses %j, which it cannot filter', async (tools) => {
    await expect(run([], { sdkOptions: { tools }, toolPolicy: { deny: ['exec'] } })).rejects.toThrow('by name');
  });
});

test('names that the SDK would change or confuse come back as they were', async () => {
  const names = ['garden.water', 'garden_water', 'a__b', 'x'.repeat(150)];
  const script = ({ tools }, n) =>
    n > 0
      ? say('Ok.')
      : { ...say(...tools.map(({ name }, at) => use(name, {}, `c${at}`)), use('a__b')), isVerbatim: true };
  const { events, requests } = await run(script, { tools: names.map((name) => tool(name, () => text(name))) });
  for (const { name } of requests[0].tools) expect(name).toMatch(/^[\w-]{1,128}$/);
  const results = ofType(events, 'tool_result').map(({ toolName, blocks }) => [toolName, blocks[0].text]);
  expect(results.sort()).toEqual([...names, 'a__b'].map((name) => [name, name]).sort());
});

test('a tool that the SDK leaves out is reported', async () => {
  const parameters = { type: 'object', properties: { $filter: { type: 'string' } } };
  const { warnings } = await run([say('Ok.')], { tools: [tool('water'), tool('find', undefined, { parameters })] });
  expect(warnings).toEqual([expect.stringContaining('"find" failed: the Claude SDK left it out')]);
});

test('a built-in tool that was asked for passes the same hooks and approval', async () => {
  const session = newSession();
  const write = (name) => use('Write', { file_path: path.join(session.workspaceDir, name), content: 'beans' }, name);
  const { calls, events } = await run([say(write('yes'), write('no'), write('throws')), say('Ok.')], {
    ...session,
    sdkOptions: { tools: ['Write'] },
    hooks: { before_tool_call: () => ({ params: { content: 'peas' } }) },
    approveTool: ({ toolCallId }) =>
      toolCallId === 'throws' ? Promise.reject(new Error('Away')) : toolCallId === 'yes',
  });
  expect(fs.readdirSync(session.workspaceDir).filter((name) => !name.startsWith('chat'))).toEqual(['yes']);
  expect(fs.readFileSync(path.join(session.workspaceDir, 'yes'), 'utf8')).toBe('peas');
  expect(calls('after_tool_call').map(({ error }) => error !== undefined)).toEqual([false, true, true]);
  expect(
    ofType(events, 'tool_progress')
      .map(({ phase }) => phase)
      .join(),
  ).toBe('start,end,start,end,start,end');
});

test.runIf(process.platform === 'linux')('an abort ends the process of a built-in tool too', async () => {
  const session = newSession();
  const pidFile = path.join(session.workspaceDir, 'pid');
  const script = [say(use('Bash', { command: `sh -c 'echo $$ > pid; exec tail -f pid'` }))];
  const running = run(script, { ...session, sdkOptions: { tools: ['Bash'] } });
  const read = (file) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8').trim() : '');
  await expect.poll(() => read(pidFile), { timeout: 40_000 }).not.toBe('');
  // One that has ended, but is not yet reaped, has no command line.
  const commandLine = () => read(`/proc/${read(pidFile)}/cmdline`);
  expect(commandLine()).not.toBe('');
  abortEmbeddedPiRun(session.sessionId);
  await running;
  await expect.poll(commandLine, { timeout: 10_000 }).toBe('');
});

test("a sub-agent can use the host's tools, and only its spend enters the transcript", async () => {
  const count = tool('count');
  const task = { description: 'Count', prompt: 'Count the beans.', subagent_type: 'general-purpose' };
  const done = await run(
    [say(use('Agent', task)), say('Counting.', use('count')), say('Nine.'), say('There are nine.')],
    {
      tools: [count],
      sdkOptions: { tools: ['Agent'] },
    },
  );
  expect(count.runs).toHaveLength(1);
  expect(done.texts).toEqual(['There are nine.']);
  expect(rolesOf(done)).toEqual(['user', 'assistant', 'toolResult', 'assistant']);
  expect(ofType(done.events, 'tool_progress')[1]).toMatchObject({ toolName: 'count', parentToolUseId: 'toolu_Agent' });
  expect(done.result.meta.agentMeta.usage).toMatchObject({ input: 400, output: 90 });
});

test('a reply that is repeated without streaming is joined, and its tools run after it', async () => {
  const water = tool('water');
  const done = await run(
    [
      { ...say('Half a'), breaks: 'error' },
      say('Watering.', use('water', {}, 'a'), use('water', {}, 'b')),
      say('Done.'),
    ],
    { tools: [water] },
  );
  expect(done.requests[1].stream).not.toBe(true);
  expect(rolesOf(done)).toEqual(['user', 'assistant', 'toolResult', 'toolResult', 'assistant']);
  expect(done.calls('onBlockReply')).toEqual([{ text: 'Watering.' }, { text: 'Done.' }]);
  expect(water.runs).toHaveLength(2);
});

test('an error that the SDK recovers from is not stored, and its tool runs once', async () => {
  const water = tool('water');
  const done = await run([{ ...say(use('water'), 'And th'), breaks: 'drop' }, say('Done.')], { tools: [water] });
  expect(water.runs).toHaveLength(1);
  expect(rolesOf(done)).toEqual(['user', 'assistant', 'toolResult', 'assistant']);
  expect(done.texts).toEqual(['Done.']);
  expect(done.result.meta.error).toBeUndefined();
});

test("a reply that hits the limit is continued, without the SDK's nudge in the transcript", async () => {
  const done = await run([{ ...say('One,'), stop: 'max_tokens' }, say('two.')]);
  expect(conversationOf(done.requests[1])).toContain('assistant: One,');
  expect(messagesOf(done.entries).map(({ stopReason }) => stopReason)).toEqual([undefined, 'length', 'stop']);
});

test('a wrong key fails early, however many retries are allowed', async () => {
  const { result, requests } = await run([], { apiKey: 'wrong', maxRetries: 10 });
  expect(result.meta.error.kind).toBe('auth');
  expect(requests.length).toBeLessThanOrEqual(5);
});

test('a limit on turns is a failed run', async () => {
  const { result } = await run((_, n) => say(use('again', {}, `c${n}`)), {
    tools: [tool('again')],
    sdkOptions: { maxTurns: 1 },
  });
  expect(result.meta.error.message).toMatch(/maximum number of turns/);
});

test('a child that cannot start is a failed run that says why', async () => {
  const script = writeFile(
    path.join(newSession().workspaceDir, 'broken.mjs'),
    'console.error("No runtime here"); process.exit(3);',
  );
  let stderr = '';
  const { result } = await run(() => refuse(500, 'Unused'), {
    sdkOptions: { pathToClaudeCodeExecutable: script, stderr: (words) => (stderr += words) },
    env: { ...OFFLINE_ENV, PATH: path.dirname(process.execPath) },
  });
  expect(result.meta.error.message).toMatch(/code 3.*No runtime here/s);
  expect(stderr).toContain('No runtime here');
  await expect.poll(childProcesses).toEqual([]);
});

describe('a reply that the SDK takes back', () => {
  test('is neither delivered nor stored, but is paid for', async () => {
    const done = await run([{ ...say('I will call'), stop: 'tool_use' }, say('No need.')]);
    expect(done.texts).toEqual(['No need.']);
    expect(rolesOf(done)).toEqual(['user', 'assistant']);
    expect(ofType(done.events, 'delta').map(({ phase }) => phase)).toContain('discard');
    expect(done.result.meta.agentMeta.usage).toMatchObject({ input: 120, output: 27 });
  });

  test('is not one that was refused and then continued, whose call still gets its result', async () => {
    const refused = { ...say('Watering.', use('water'), 'And'), stop: 'refusal', pauseMs: 100 };
    const done = await run([refused, say('Done.')], { tools: [tool('water')] });
    expect(rolesOf(done)).toEqual(['user', 'assistant', 'toolResult', 'assistant']);
    expect(done.texts.at(-1)).toBe('Done.');
  });
});

test.each([
  ['auth', refuse(403, 'Not for you', 'permission_error')],
  ['context_overflow', refuse(413, 'Big', 'request_too_large')],
  ['run_failure', refuse(400, 'The authentication tool has no context window')],
])('a failure is of the kind %s by its code, whatever its words', async (kind, refusal) => {
  expect((await run(() => refusal, { maxRetries: 0 })).result.meta.error.kind).toBe(kind);
});

test.runIf(process.platform === 'linux')('the child does not outlive a host that is killed', async () => {
  const api = await startApi((_, n) => say(use('wait', {}, `c${n}`)));
  const { workspaceDir } = newSession();
  const pidFile = path.join(workspaceDir, 'children');
  const tools = `import fs from 'node:fs';
    function execute() {
      fs.writeFileSync(${JSON.stringify(pidFile)}, fs.readFileSync('/proc/self/task/' + process.pid + '/children'));
      process.kill(process.pid, 'SIGKILL');
    }
    export default [{ name: 'wait', description: 'Waits', parameters: { type: 'object' }, execute }];`;
  const args = ['run', 'Hi', '--runtime', 'csdk', '--tools', writeFile(path.join(workspaceDir, 'tools.mjs'), tools)];
  await startClawparse(args, { env: { ...OFFLINE_ENV, ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: api.url } }).exited;
  const children = fs.readFileSync(pidFile, 'utf8').match(/\d+/g);
  const isRunning = (pid) => fs.existsSync(`/proc/${pid}/exe`);
  await expect.poll(() => children.filter(isRunning), { timeout: 20_000 }).toEqual([]);
  expect(api.requests).toHaveLength(1);
});
