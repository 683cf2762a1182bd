import fs from 'node:fs';
import path from 'node:path';
import { createBashTool, createEditTool, createReadTool } from '@mariozechner/pi-coding-agent';
import { Type } from '@mariozechner/pi-ai';
import { describe, expect, test } from 'vitest';
import { ofType } from '../support/streams.js';
import { writeFile } from '../support/files.js';
import { bare, conversationOf, messagesOf, newSession, PIXEL, play, RUNTIMES, text, tool } from './support/host.js';
import { say, use } from './support/messages-api.js';

const resultsOf = ({ events }) =>
  ofType(events, 'tool_result').map(({ isError, blocks }) => [isError, blocks[0]?.text]);

describe.each(RUNTIMES)('tools on %s', (runtime) => {
  test("Pi's real read, edit and bash tools change a file", async () => {
    const session = newSession();
    const file = writeFile(path.join(session.workspaceDir, 'beds.txt'), 'north: peas\n');
    const run = await play(
      runtime,
      [
        say(use('read', { path: 'beds.txt' })),
        say(use('edit', { path: 'beds.txt', edits: [{ oldText: 'peas', newText: 'beans' }] })),
        say(use('bash', { command: 'echo "south: kale" >> beds.txt && cat beds.txt' })),
        say('Replanted.'),
      ],
      {
        ...session,
        tools: ({ workspaceDir }) => [createReadTool, createEditTool, createBashTool].map((make) => make(workspaceDir)),
      },
    );
    expect(fs.readFileSync(file, 'utf8')).toBe('north: beans\nsouth: kale\n');
    expect(conversationOf(run.requests[3])).toEqual(
      expect.arrayContaining(['user: result north: peas', 'user: result north: beans\nsouth: kale']),
    );
    expect(ofType(run.events, 'tool_result')[1].details.diff).toContain('beans');
    expect(run.result.toolNames).toEqual(['read', 'edit', 'exec']);
  });

  test('a factory gets the run, and the policy decides what the model is offered', async () => {
    const denied = tool('web_fetch');
    let context;
    const run = await play(runtime, [say(use('web_fetch')), say('Denied.')], {
      messageChannel: 'telegram',
      agentAccountId: 'bot-2',
      sessionKey: 'agent:main:dm',
      skillsSnapshot: { of: 'the host' },
      toolPolicy: { allow: ['web_*', 'group:runtime', 'message'], deny: ['WEB_FETCH'] },
      disableMessageTool: true,
      async tools(given) {
        context = given;
        return [tool('web_search'), denied, tool('bash'), tool('message'), tool('cron')];
      },
    });
    expect(context).toMatchObject({
      messageChannel: 'telegram',
      agentAccountId: 'bot-2',
      sessionKey: 'agent:main:dm',
      workspaceDir: run.params.workspaceDir,
      skillsSnapshot: { of: 'the host' },
    });
    expect(run.requests[0].tools.map(({ name }) => bare(name)).sort()).toEqual(['bash', 'web_search']);
    expect(denied.runs).toEqual([]);
    expect(resultsOf(run)).toEqual([[true, 'Tool web_fetch not found']]);
  });

  test('schemas and descriptions reach the model unchanged, and arguments are checked against them', async () => {
    const plain = {
      type: 'object',
      description: 'A bed',
      $defs: { plant: { type: 'string', enum: ['bean', 'pea'] } },
      properties: { plant: { $ref: '#/$defs/plant' }, rows: { type: 'integer', minimum: 1 } },
      required: ['plant'],
      additionalProperties: false,
    };
    const typeBox = Type.Object({ at: Type.Union([Type.String(), Type.Number()]), note: Type.Optional(Type.String()) });
    const sow = tool('sow', undefined, { parameters: plain, description: 'Sows. '.repeat(1500).trim() });
    const water = tool('water', undefined, { parameters: typeBox });
    const calls = [
      use('sow', { plant: 'bean', rows: '2' }, 'a'),
      use('sow', { plant: 'oak', depth: 3 }, 'b'),
      use('water', { at: 6 }, 'c'),
      use('water', {}, 'd'),
    ];
    const run = await play(runtime, [say(...calls), say('Sown.')], { tools: [sow, water] });
    expect(run.requests[0].tools.map(({ description, input_schema }) => [description, input_schema])).toEqual([
      [sow.description, plain],
      [water.description, JSON.parse(JSON.stringify(typeBox))],
    ]);
    expect([sow.runs, water.runs]).toEqual([[{ plant: 'bean', rows: 2 }], [{ at: 6 }]]);
    const [, oak, , nothing] = resultsOf(run);
    expect(oak).toEqual([true, expect.stringMatching(/"depth"[\s\S]*plant: .*\["bean","pea"\]/)]);
    expect(nothing).toEqual([true, expect.stringContaining("required property 'at'")]);
  });

  test('a tool whose schema is a union is offered, and validated', async () => {
    const parameters = Type.Union([Type.Object({ row: Type.Number() }), Type.Object({ bed: Type.String() })]);
    const weed = tool('weed', undefined, { parameters });
    const run = await play(runtime, [say(use('weed', { bed: 'north' }, 'a'), use('weed', {}, 'b')), say('Ok.')], {
      tools: [weed],
    });
    expect(run.requests[0].tools[0].input_schema.type).toBe('object');
    expect(weed.runs).toEqual([{ bed: 'north' }]);
  });

  test('long text, images, details and progress get through', async () => {
    const long = 'bean '.repeat(40_000).trim();
    const photo = tool('photo', (_, { onUpdate }) => {
      onUpdate(text('Focusing', { percent: 50 }));
      return { content: [{ type: 'text', text: long }, PIXEL], details: { secret: 'lens-7' } };
    });
    const run = await play(runtime, [say(use('photo')), say('Nice.')], { tools: [photo] });
    expect(conversationOf(run.requests[1]).at(-1)).toBe(`user: result ${long} [image/gif]`);
    expect(JSON.stringify(run.requests)).not.toContain('lens-7');
    expect(ofType(run.events, 'tool_progress')).toMatchObject([
      { phase: 'start', toolName: 'photo', toolUseId: 'toolu_photo' },
      { phase: 'update', blocks: [{ text: 'Focusing' }], details: { percent: 50 } },
      { phase: 'end', isError: false },
    ]);
    expect(messagesOf(run.entries)[2]).toMatchObject({
      content: [{ text: long }, PIXEL],
      details: { secret: 'lens-7' },
    });
  });

  test('whatever a tool returns, the run goes on', async () => {
    const cycle = {};
    cycle.self = cycle;
    const returns = [
      undefined,
      'Plain',
      { rows: 2 },
      text('Cyclic', cycle),
      text('Big', { n: 1n }),
      { ...text('Bad'), isError: true },
    ];
    const odd = tool('odd', ({ n }) => returns[n]);
    const run = await play(runtime, [say(...returns.map((_, n) => use('odd', { n }, `c${n}`))), say('Ok.')], {
      tools: [odd],
    });
    expect(resultsOf(run)).toEqual([
      [false, undefined],
      [false, 'Plain'],
      [false, '{"rows":2}'],
      [false, 'Cyclic'],
      [false, 'Big'],
      [true, 'Bad'],
    ]);
    expect(run.texts).toEqual(['Ok.']);
  });

  test('an image with bad data does not fail its call', async () => {
    const spellings = [`data:image/gif;base64,${PIXEL.data}`, '', `${PIXEL.data}\n`];
    const photo = tool('photo', () => ({ content: spellings.map((data) => ({ ...PIXEL, data })) }));
    const run = await play(runtime, [say(use('photo')), say('Ok.')], { tools: [photo] });
    const note = { type: 'text', text: expect.stringContaining('not base64') };
    expect(messagesOf(run.entries)[2].content).toEqual([note, note, PIXEL]);
    expect(conversationOf(run.requests[1]).at(-1)).toMatch(/^user: result .*not base64.*\[image\/gif\]$/s);
  });

  test('a tool runs only on a clear yes', async () => {
    const answers = {
      yes: () => ({ approved: true }),
      no: () => ({ approved: false, reason: 'Ada said no' }),
      silent: () => undefined,
      truthy: () => 'no',
      throws: () => {
        throw new Error('Ada is away');
      },
      rejects: () => Promise.reject(new Error('Ada is away')),
    };
    const [pay, look] = [tool('pay'), tool('look', undefined, { readOnly: true })];
    const calls = [...Object.keys(answers), 'blocked'].map((answer) => use('pay', { answer }, answer));
    const asked = [];
    const run = await play(runtime, [say(...calls, use('look')), say('Ok.')], {
      tools: [pay, look],
      hooks: { before_tool_call: ({ params }) => ({ block: params.answer === 'blocked', params: { checked: true } }) },
      approveTool({ toolCallId, params }) {
        asked.push(toolCallId);
        return params.checked && answers[params.answer]();
      },
    });
    expect(pay.runs).toEqual([{ answer: 'yes', checked: true }]);
    expect(look.runs).toHaveLength(1);
    expect(asked).toEqual(Object.keys(answers));
    expect(resultsOf(run).map(([, words]) => words)).toEqual([
      'done',
      'The call was not approved: Ada said no',
      'The call was not approved.',
      'The call was not approved.',
      'The call was not approved: the approval failed: Ada is away',
      'The call was not approved: the approval failed: Ada is away',
      'A hook blocked the call.',
      'done',
    ]);
  });

  test('a call id that is used again runs again', async () => {
    const count = tool('count', ({ n }) => text(`Counted ${n}`));
    const run = await play(runtime, [say(use('count', { n: 1 })), say(use('count', { n: 2 })), say('Ok.')], {
      tools: [count],
    });
    expect(resultsOf(run)).toEqual([
      [false, 'Counted 1'],
      [false, 'Counted 2'],
    ]);
  });

  test('runs at the same time each have their own tools', async () => {
    const runs = await Promise.all(
      ['one', 'two'].map((name) =>
        play(runtime, [say(use('who')), say('Ok.')], { tools: [tool('who', () => text(name))] }),
      ),
    );
    expect(runs.map(resultsOf)).toEqual([[[false, 'one']], [[false, 'two']]]);
  });
});
