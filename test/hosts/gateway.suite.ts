// The plugin in a real OpenClaw gateway. Most scripts play twice, on the built-in loop and on the Claude SDK, and must
// come out the same. The tests share one gateway and two chats, so their order matters.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { answer, refuse, say, serve, tooLong, use as call } from '../runtime/support/messages-api.js';
import { CLI } from '../support/cli.js';
import { startChats } from './support/chat.js';
import { createNotesServer } from './support/notes-server.js';
import { BUILTIN_MODEL, DATED_MODEL, MODEL } from './support/openclaw.js';

let chats;

beforeAll(async () => {
  chats = await startChats();
  await chats.claw.installPlugin();
});
afterAll(() => chats?.close());

let calls = 0;
const use = (name, input) => call(name, input, `toolu_${++calls}`);
const onSdk = (...args) => chats.play('sdk', ...args);
const sent = ({ requests }, at = -1) => JSON.stringify(requests.at(at).messages);
const messagesOf = ({ entries }) => entries.flatMap(({ message }) => message ?? []);
const named = ({ hooks }, name) => hooks.filter(({ hook }) => hook === name);

function textOf(content) {
  return typeof content === 'string' ? content : content.map((block) => block.text ?? block.name).join(' ');
}

/** What must not depend on the runtime. */
function outcomeOf(played) {
  const hooks = played.hooks
    .filter(({ hook }) => hook !== 'before_message_write')
    .map(({ hook, toolName, success, outcome }) => [hook, toolName ?? success ?? outcome ?? []].flat().join(' '));
  // OpenClaw stores its copy of a delivery some time after the chat has it.
  const stored = messagesOf(played).filter(({ model }) => model !== 'delivery-mirror');
  const transcript = stored.map(({ role, content, isError, stopReason, usage }) => ({
    role,
    isError,
    stopReason,
    text: role === 'toolResult' && isError ? 'failed' : role === 'toolResult' ? undefined : textOf(content),
    usage: usage && [usage.input, usage.output, usage.cacheRead, usage.cacheWrite, usage.cost.total.toFixed(8)],
  }));
  return { chat: played.chat, requests: played.requests.length, hooks: hooks.sort(), transcript };
}

/** Returns what happened on the SDK, once it is known to be what happens on the built-in loop. */
async function onBoth(text, script, options = {}) {
  const [builtin, sdk] = await Promise.all(['builtin', 'sdk'].map((agent) => chats.play(agent, text, script, options)));
  expect(sdk.requests.map(({ sdkSessionId }) => typeof sdkSessionId)).not.toContain('undefined');
  const pick = (played) => ({
    ...outcomeOf(played),
    ...Object.fromEntries((options.differs ?? []).map((key) => [key])),
  });
  expect(pick(sdk)).toEqual(pick(builtin));
  return Object.assign(sdk, { builtin });
}

/** The files that the plugin keeps, and that hold this text. */
function sdkFilesWith(text) {
  const folder = path.join(chats.claw.state, 'agents/sdk/agent/claude-sdk');
  return fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((file) => file.isFile() && fs.readFileSync(path.join(file.parentPath, file.name), 'utf8').includes(text))
    .map(({ name }) => name);
}

describe('chosen by the variable, as on the built-in loop', () => {
  beforeAll(() => chats.start({ CLAWCODE_RUNTIME: 'claude-sdk' }));

  test('a reply, from the same tools, instructions, skills and channel context', async () => {
    const played = await onBoth('Good morning', [say('Good morning, Ada.')]);
    expect(played.chat).toEqual(['Good morning, Ada.']);
    const [ours, theirs] = [played, played.builtin].map(({ requests }) => requests[0]);
    const toolsOf = ({ tools }) => tools.map(({ name }) => name.replace('mcp__openclaw__', '')).sort();
    expect(toolsOf(ours)).toEqual(toolsOf(theirs).filter((name) => name !== 'github_identity_status'));
    expect(toolsOf(ours)).toEqual(expect.arrayContaining(['exec', 'fetch_note', 'memory_search', 'message', 'read']));
    for (const words of [
      'before noon',
      'fond of worms',
      'How to prune roses',
      'Mind the slugs',
      'telegram',
      'memory_search',
    ]) {
      for (const { system } of [ours, theirs]) expect(JSON.stringify(system)).toContain(words);
    }
    expect(sent(played)).toMatch(/The shed is locked.*Good morning/);
    expect(named(played, 'llm_output')[0].usage).toMatchObject({ input: 100, output: 10, total: 1150 });
  });

  test('tools run, and each entry is in the transcript before the next request', async () => {
    const stored = [];
    const played = await onBoth('Count the beds', [
      say('Looking.', use('read', { path: 'beds.txt' }), use('exec', { command: 'echo sprouted' })),
      ({ entries }) => (
        stored.push(
          entries()
            .flatMap(({ message }) => message?.role ?? [])
            .slice(-3),
        ),
        say('Three beds.')
      ),
    ]);
    expect(sent(played)).toMatch(/Three beds of beans.*sprouted/);
    expect(stored).toEqual(Array(2).fill(['assistant', 'toolResult', 'toolResult']));
  });

  test('a tool that the policy denies, and a call that a hook blocks, do nothing', async () => {
    const script = [
      say(use('write', { path: 'new.txt', content: 'x' }), use('read', { path: 'diary.txt' })),
      say('I may not.'),
    ];
    const played = await onBoth('Write and pry', script, { differs: ['transcript', 'hooks'] });
    expect(messagesOf(played).filter(({ isError }) => isError)).toHaveLength(2);
    expect(fs.existsSync(path.join(chats.claw.home, 'sdk/new.txt'))).toBe(false);
    expect(sent(played)).toContain('Private');
    expect(sent(played)).not.toContain('Dear diary');
  });

  test('a reply that a tool has sent is not sent again', async () => {
    const message = 'The beans are watered.';
    const played = await onBoth('Tell me', [say(use('message', { action: 'send', message })), say(message)]);
    expect(played.chat).toEqual([message]);
  });

  test('a reply that was only a dry run is sent', async () => {
    const message = 'The peas are staked.';
    const played = await onBoth('Try it', [
      say(use('message', { action: 'send', message, dryRun: true })),
      say(message),
    ]);
    expect(played.chat).toEqual([message]);
  });

  test('the model is not shown a key in a result', async () => {
    const played = await onBoth('Read the keys', [say(use('read', { path: 'keys.txt' })), say('Done.')]);
    for (const run of [played, played.builtin]) {
      expect(sent(run)).toContain('The key is');
      expect(sent(run)).not.toContain('abcdefghijklmnopqrstuvwxyz');
    }
  });

  test('what a hook redacts is kept nowhere, and is gone from the next turn', async () => {
    const played = await onBoth('Fetch the note', [say(use('fetch_note')), say('It says radish-4410.')]);
    expect(JSON.stringify(played.entries)).toMatch(/padlock is \[gone].*says \[gone]/);
    expect([...sdkFilesWith('marrow-7731'), ...sdkFilesWith('radish-4410')]).toEqual([]);
    expect(sent(await onSdk('And now?', [say('Nothing.')]))).not.toMatch(/marrow-7731|radish-4410/);
    await onSdk('My code is radish-4410', [say('Noted.')]);
    expect(sdkFilesWith('radish-4410')).toEqual([]);
  });

  test.each(['Grow nightshade', 'Please break the gate'])('the gate keeps "%s" from the model', async (text) => {
    // The built-in loop keeps the prompt of a chat, and shows it to the model in the next turn.
    const played = await onBoth(text, [], { turns: 1, differs: ['transcript'] });
    expect(played.requests).toEqual([]);
    expect(played.chat).toEqual([expect.stringContaining('could not be sent')]);
    expect(sent(await onSdk('Never mind', [say('Fine.')]))).not.toContain(text);
  });

  test('a hook can send an answer back', async () => {
    const played = await onBoth('Be frank', [say('A rude draft.'), say('A kind answer.')]);
    expect(played.chat).toEqual(['A kind answer.']);
    expect(sent(played)).toMatch(/Be frank.*Be polite/);
    expect(sent(played)).not.toContain('A rude draft.');
  });

  test('a message steers the running turn', async () => {
    const steer = ({ write }) => (write('And the peas too'), say(use('exec', { command: 'sleep 8' })));
    const played = await onBoth('Water the beans', [steer, say('Beans and peas.')]);
    expect(sent(played)).toContain('And the peas too');
    expect(messagesOf(played).map(({ role }) => role)).toEqual([
      'user',
      'assistant',
      'toolResult',
      'user',
      'assistant',
    ]);
  });

  test('/stop ends the turn', async () => {
    const stop = ({ write }) => (write('/stop'), { ...say('Never ending'), breaks: 'hang' });
    const played = await onBoth('Dig for ever', [stop], { differs: ['transcript'] });
    expect(played.chat).toEqual([expect.stringContaining('abort')]);
    expect(named(played, 'agent_end')).toMatchObject([{ success: false }]);
  });

  test('an error of the API is told', async () => {
    const script = Array.from({ length: 9 }, () => refuse(400, 'No beans allowed'));
    const played = await onBoth('Fail', script, { differs: ['requests'] });
    expect(played.chat).toHaveLength(1);
    expect(messagesOf(played).at(-1)).toMatchObject({
      stopReason: 'error',
      errorMessage: expect.stringContaining('No beans'),
    });
  });
});

describe('the SDK session', () => {
  const idOf = ({ requests }) => requests[0].sdkSessionId;

  test('resumes, and outlasts a switch to the built-in loop and back', async () => {
    const first = await onSdk('Remember the kale', [say('Kale, noted.')]);
    const second = await onSdk('And the leeks', [say('Leeks, noted.')]);
    expect(idOf(second)).toBe(idOf(first));

    await onSdk(`/model anthropic/${BUILTIN_MODEL}`);
    const builtin = await onSdk('And the chard', [say('Chard, noted.')]);
    await onSdk(`/model anthropic/${MODEL}`);
    const back = await onSdk('What have we?', [say('Three crops.')]);
    expect([idOf(builtin), typeof idOf(back)]).toEqual([undefined, 'string']);
    expect(sent(builtin)).toMatch(/Kale, noted.*Leeks, noted/);
    expect(sent(back)).toMatch(/Kale, noted.*Leeks, noted.*Chard, noted.*What have we/);
    expect(sent(back).match(/What have we/g)).toHaveLength(1);
  });

  test('compacts itself when the prompt is too long', async () => {
    const played = await onSdk('One more', [
      tooLong(),
      say('<summary>We spoke of greens.</summary>'),
      say('Room again.'),
    ]);
    expect(played.chat).toEqual(['Room again.']);
    expect(played.entries.filter(({ type }) => type === 'compaction')).toMatchObject([
      { summary: 'We spoke of greens.' },
    ]);
    expect([named(played, 'before_compaction').length, named(played, 'after_compaction').length]).toEqual([1, 1]);
  });

  test('is billed once, as clawparse reads it', () => {
    const env = { HOME: chats.claw.home, CLAWPARSE_CACHE_DIR: path.join(chats.claw.home, 'cache') };
    const report = JSON.parse(execFileSync(process.execPath, [CLI, 'usage', '--agent', 'sdk', '--json'], { env }));
    const total = (part) => chats.billed.sdk.reduce((sum, tokens) => sum + tokens[part], 0);
    expect(report.totals).toMatchObject({ input: total('input'), cacheRead: total('cacheRead'), unpricedCalls: 0 });
  });

  test('starts from the summary after /compact', async () => {
    await onSdk('Sow the spinach', [say('Sown.')]);
    const summary = say('We sowed salad.');
    const compacted = await onSdk('/compact', [summary, summary], { turns: 0 });
    expect(compacted.entries.map(({ type }) => type)).toContain('compaction');
    const next = await onSdk('What now?', [say('We wait.')]);
    expect(sent(next)).toContain('We sowed salad.');
    expect(sent(next)).not.toContain('We spoke of greens.');
  });

  test('is forgotten after /new', async () => {
    expect(sdkFilesWith('We wait.')).not.toEqual([]);
    await onSdk('/new');
    expect(sdkFilesWith('We wait.')).toEqual([]);
    expect(sent(await onSdk('Hello again', [say('Hello.')]))).not.toMatch(/salad|We wait/);
  });

  test("falls back to a dated model's alias, and says so", async () => {
    await onSdk(`/model anthropic/${DATED_MODEL}`);
    const played = await onSdk(
      'Are you there?',
      [refuse(404, `model: ${DATED_MODEL}`, 'not_found_error'), say('Here.')],
      { messages: 2 },
    );
    expect(played.requests.map(({ model }) => model)).toEqual([DATED_MODEL, 'claude-haiku-4-5']);
    expect(played.chat).toEqual(expect.arrayContaining(['Here.', expect.stringMatching(/claude-haiku-4-5(?!-)/)]));
    expect(messagesOf(played).at(-1).model).toBe('claude-haiku-4-5');
  });
});

describe("chosen by OpenClaw's own setting, with streaming and approvals on", () => {
  beforeAll(async () => {
    await chats.claw.stopGateway();
    chats.claw.configure((config) => {
      const { agents, channels, tools } = config;
      // New sessions, since /model has pinned the runtime of the old one.
      config.session = { dmScope: 'per-channel-peer' };
      agents.entries.sdk.models = { [`anthropic/${MODEL}`]: { agentRuntime: { id: 'claude-sdk' } } };
      channels.telegram.streaming = { mode: 'partial' };
      tools.exec = { host: 'gateway', security: 'allowlist', ask: 'always' };
    });
    await chats.start({ WATCHER_STREAMS: '1' });
  });

  test('progress and the reply show as they come', async () => {
    const answer = ['The first bed has beans, the second has peas,', 'and the third lies fallow.'];
    const script = [
      say('Let me look.', use('read', { path: 'beds.txt' })),
      async ({ shown }) => {
        await shown(/Working.*beds\.txt/s);
        return { ...say(...answer), afterBlock: () => shown(/has peas,$/) };
      },
    ];
    const played = await onBoth('Describe the beds', script, { last: 'fallow', differs: ['chat'] });
    for (const { drafts } of [played, played.builtin])
      expect(drafts).toContainEqual(expect.stringMatching(/Working.*beds\.txt/s));
    expect(played.drafts).toContainEqual(expect.stringMatching(/has peas,$/));
    expect(played.chat).toEqual([expect.stringContaining('fallow')]);
  });

  test('tool summaries reach the chat', async () => {
    await onBoth('/verbose on');
    const played = await onBoth('Look again', [say(use('read', { path: 'beds.txt' })), say('Still three.')], {
      last: 'three',
    });
    await onBoth('/verbose off');
    expect(played.chat).toEqual([expect.stringContaining('beds.txt'), 'Still three.']);
    // OpenClaw's copies of the deliveries in between do not end the SDK's session.
    const next = await onSdk('Thanks', [say('Gladly.')], { last: 'Gladly' });
    expect(next.requests[0].sdkSessionId).toBe(played.requests[0].sdkSessionId);
  });

  test('a command waits for approval', async () => {
    const made = () => fs.existsSync(path.join(chats.claw.home, 'sdk/approved'));
    async function act({ write, chat }) {
      await expect.poll(() => chat().join()).toContain('/approve');
      expect(made()).toBe(false);
      write(`/approve ${/\/approve ([\w-]+)/.exec(chat().join())[1]} allow-once`);
      await expect.poll(made).toBe(true);
    }
    await onSdk('Make a file', [say(use('exec', { command: 'touch approved' })), say('Made.'), say('Made.')], {
      act,
      last: 'Made',
    });
  });

  test('without the variable, a model that is not pinned stays on the built-in loop', async () => {
    await onSdk(`/model anthropic/${DATED_MODEL}`);
    expect(
      (await onSdk('Who runs this?', [say('The loop.')])).requests.map(({ sdkSessionId }) => sdkSessionId),
    ).toEqual([undefined]);
  });
});

describe('with mcp.servers', () => {
  let remote;
  beforeAll(async () => {
    remote = await serve(async (body, request, response) => {
      if (request.headers['x-key'] !== 'made-up' || request.method !== 'POST') return answer(response, 405, {});
      const transport = new StreamableHTTPServerTransport({});
      await createNotesServer().connect(transport);
      await transport.handleRequest(request, response, body);
    });
    await chats.claw.stopGateway();
    await chats.claw.installSkill();
    chats.claw.configure((config) => {
      const [command, notes] = [process.execPath, path.join(import.meta.dirname, 'support/notes-server.js')];
      config.session = { dmScope: 'per-account-channel-peer' };
      config.channels.telegram.streaming = { mode: 'off' };
      config.mcp = {
        servers: {
          notes: { command, args: [notes], toolFilter: { exclude: ['burn*'] } },
          remote: { url: remote.url, transport: 'streamable-http', headers: { 'x-key': 'made-up' } },
          clawparse: { command, args: [CLI, 'mcp'] },
          broken: { command: path.join(chats.claw.home, 'missing') },
        },
      };
    });
    await chats.start({ CLAWCODE_RUNTIME: 'claude-sdk' });
  });
  afterAll(() => remote?.close());

  test('their tools have the names, hooks and transcript that they have on the built-in loop', async () => {
    const read = (path, server = 'notes') => say(use(`${server}__read-note`, { path }));
    const script = [read('beans.txt'), read('peas.txt', 'remote'), read('lost.txt'), say(use('clawparse__usage'))];
    const played = await onBoth('Read my notes', [...script, say('Read.')], { last: 'Read.' });
    const [ours, theirs] = [played, played.builtin].map(({ requests }) =>
      requests[0].tools.map(({ name }) => name.replace('mcp__openclaw__', '')).filter((name) => name.includes('__')),
    );
    expect(ours.toSorted()).toEqual(theirs.toSorted());
    expect(ours).toEqual(expect.arrayContaining(['notes__read-note', 'remote__burn_all', 'clawparse__search']));
    expect(ours).not.toContain('notes__burn_all');
    for (const one of [played, played.builtin]) {
      expect(sent(one)).toMatch(/Call 1 read beans.*Call 1 read peas.*No such note.*totalTokens/);
      expect(JSON.stringify(one.requests[0].system)).toContain('why the bill changed');
    }

    // A hook can block a call, and the server is still the one that the last turn had.
    const next = await onSdk('And these', [read('diary.txt'), read('kale.txt'), say('Done.')], { last: 'Done.' });
    expect(sent(next)).toMatch(/Private.*Call 2 read kale/);
  });

  test('a profile that leaves them out holds', async () => {
    await chats.claw.stopGateway();
    chats.claw.configure(({ agents }) => (agents.entries.sdk.tools = { profile: 'minimal' }));
    await chats.start({ CLAWCODE_RUNTIME: 'claude-sdk' });
    const [request] = (await onSdk('What can you use?', [say('Little.')])).requests;
    expect(request.sdkSessionId).toBeDefined();
    expect(request.tools.filter(({ name }) => /notes__|remote__/.test(name))).toEqual([]);
    expect(chats.claw.log).toContain('gets no tool of mcp.servers');
  });

  test('a policy that picks among them leaves the turn to the built-in loop', async () => {
    await chats.claw.stopGateway();
    chats.claw.configure(({ agents, tools }) => {
      delete agents.entries.sdk.tools;
      tools.deny.push('remote__burn_all');
    });
    await chats.start({ CLAWCODE_RUNTIME: 'claude-sdk' });
    const [request] = (await onSdk('Who runs this?', [say('The loop.')])).requests;
    expect(request.sdkSessionId).toBeUndefined();
    expect(request.tools.map(({ name }) => name).filter((name) => name.startsWith('remote__'))).toHaveLength(1);
    expect(chats.claw.log).toContain('tools.deny may select among the tools of mcp.servers');
  });
});
