import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { clawparse, startClawparse } from '../support/cli.js';
import { tempFolder } from '../support/files.js';
import { ofType } from '../support/streams.js';
import { conversationOf, entriesOf, OFFLINE_ENV, RUNTIMES, startApi } from './support/host.js';
import { KEY, refuse, say, use } from './support/messages-api.js';

const WATER = `{ name: 'water', description: 'Waters', parameters: {}, execute: () => ({ content: [{ type: 'text', text: 'Wet' }] }) }`;

async function start(script, args, env = {}) {
  const api = await startApi(script);
  const variables = { ...OFFLINE_ENV, ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: api.url, ...env };
  return Object.assign(startClawparse(['run', ...args], { env: variables }), { requests: api.requests });
}

describe.each(RUNTIMES)('clawparse run on %s', (runtime) => {
  test('streams the events of a turn, and continues its session file', async () => {
    const folder = tempFolder({
      'list.mjs': `export default [${WATER}];`,
      'factory.mjs': `export default async () => [${WATER}];`,
    });
    const file = path.join(folder, 'new/chat.jsonl');
    const flags = (tools) => [
      '--session-file',
      file,
      '--tools',
      path.join(folder, tools),
      '--model',
      'claude-haiku-4-5',
    ];

    const first = await start(
      [say(use('water')), say('All wet.')],
      ['Water', '--runtime', runtime, ...flags('list.mjs')],
    );
    expect([await first.exited, first.stderr]).toEqual([0, '']);
    expect(
      ofType(first.events(), 'delta')
        .map(({ text }) => text ?? '')
        .join(''),
    ).toBe('All wet.');
    const stored = first.events().filter(({ type }) => !/delta|progress/.test(type));
    expect(stored).toEqual(clawparse([file]).events());
    expect(stored.at(-1)).toMatchObject({
      type: 'summary',
      title: 'Water',
      toolResults: 1,
      primaryModel: 'claude-haiku-4-5',
    });
    expect(fs.existsSync(`${file}.csdk.json`)).toBe(runtime === 'csdk');

    const second = await start([say('Yes.')], ['-', '--format', 'text', ...flags('factory.mjs')], {
      CLAWCODE_RUNTIME: runtime,
    });
    second.child.stdin.end('Sure?');
    expect(await second.exited).toBe(0);
    expect(second.stdout).toMatch(/Sure\?[\s\S]*Yes\./);
    expect(conversationOf(second.requests[0])).toHaveLength(5);
    expect(ofType(entriesOf(file), 'custom')).toHaveLength(runtime === 'csdk' ? 2 : 0);
  });

  test('exits with 1 and the cause when the run fails', async () => {
    const run = await start(() => refuse(400, 'No beans allowed'), ['Hi', '--runtime', runtime]);
    expect([await run.exited, run.stderr]).toEqual([1, expect.stringMatching(/The run failed: .*No beans allowed/)]);
    expect(fs.readdirSync(OFFLINE_ENV.TMPDIR).filter((name) => name.startsWith('clawparse-run'))).toEqual([]);
  });

  test.skipIf(process.platform === 'win32')('closes the turn on an interrupt', async () => {
    const run = await start([{ ...say('Never ending'), breaks: 'hang' }], ['Hi', '--runtime', runtime]);
    await expect.poll(() => run.stdout, { timeout: 50_000 }).toContain('"ending"');
    run.child.kill('SIGINT');
    expect([await run.exited, run.stderr]).toEqual([1, 'clawparse: The run was aborted.\n']);
    expect(ofType(run.events(), 'message').at(-1).stopReason).toBe('aborted');
  });
});

test("clawparse run keeps its tools' logs out of the events, and ends although they hold a timer", async () => {
  const folder = tempFolder({
    'db.mjs': `console.log('Connected'); setInterval(() => {}, 1000); export default [${WATER}];`,
  });
  const run = await start([say(use('water')), say('All wet.')], ['Water', '--tools', path.join(folder, 'db.mjs')]);
  expect([await run.exited, run.stderr]).toEqual([0, 'Connected\n']);
  expect(run.events().at(-1)).toMatchObject({ type: 'summary', toolResults: 1 });
});

test('clawparse run stops quietly when its reader has gone', async () => {
  const run = await start([{ ...say('Never ending'), breaks: 'hang' }], ['Hi', '--runtime', 'csdk']);
  run.child.stdout.destroy();
  expect([await run.exited, run.stderr]).toEqual([0, '']);
});

test.each([
  [[], 'Give a prompt'],
  [['Hi', '--runtime', 'claude'], 'Use: pi, csdk'],
  [['Hi', '--tools', 'missing.mjs'], 'missing.mjs: no such file'],
  [['Hi', '--tools', 'named.mjs'], 'The default export of named.mjs must be'],
  [['Hi', '--tools', 'broken.mjs'], 'Cannot load the tools in broken.mjs: No soil'],
  [['Hi', '--runtime', 'csdk', '--session-file', 'named.mjs'], 'does not start with a session header'],
])('clawparse run %j is a wrong call', (args, message) => {
  const cwd = tempFolder({ 'named.mjs': 'export const tools = [];', 'broken.mjs': 'throw new Error("No soil");' });
  expect(clawparse(['run', ...args], { cwd, env: OFFLINE_ENV })).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});
