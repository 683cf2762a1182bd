// The OpenClaw plugin as it is built. test/hosts runs it in a real gateway.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { supports } from '../../src/openclaw-plugin/selection.js';
import { ROOT, tempFolder } from '../support/files.js';

const BUILT = path.join(ROOT, 'dist/openclaw-plugin');
const read = (name) => fs.readFileSync(path.join(BUILT, name), 'utf8');

test('depends on the SDK alone, and does not hold it', () => {
  const SDK = '@anthropic-ai/claude-agent-sdk';
  const code = fs.readdirSync(BUILT).flatMap((name) => (name.endsWith('.js') ? read(name) : []));
  const imported = code.join('\n').match(/(?<=^import .*from ")(?!\.|node:|openclaw\/)[^"]+/gm);
  expect([...new Set(imported)]).toEqual([SDK]);
  expect(Object.keys(JSON.parse(read('package.json')).dependencies)).toEqual([SDK]);
});

test('names what an OpenClaw lacks, and the version that was tested', () => {
  const folder = tempFolder({
    'node_modules/openclaw/package.json': '{"type":"module","exports":{"./plugin-sdk/*":"./sdk.js"}}',
    'node_modules/openclaw/sdk.js': "export const OPENCLAW_VERSION = '2030.1.1';",
  });
  fs.cpSync(BUILT, folder, { recursive: true });
  const program = "import plugin from './index.js'; plugin.register({ registerAgentHarness() {} });";
  const { stderr } = spawnSync(process.execPath, ['--input-type=module', '-e', program], { cwd: folder, env: {} });
  expect(String(stderr)).toMatch(/needs .*getAgentHarnessHookRunner.*OpenClaw 2030\.1\.1 lacks.*OpenClaw 2026\.9\.6/);
});

const ROUTE = { provider: 'anthropic', requestedRuntime: 'auto', modelProvider: { api: 'anthropic-messages' } };
const CHOSEN = { CLAWCODE_RUNTIME: 'claude-sdk' };
const expand = (names) => names.flatMap((name) => (name.startsWith('group:') ? ['read', 'write'] : name));
const withServer = (server, rest) => ({ mcp: { servers: { notes: { command: 'notes', ...server } } }, ...rest });

test("takes a turn with mcp.servers where the policy names only OpenClaw's own tools", () => {
  const tools = { deny: ['group:fs'], alsoAllow: ['fetch_note'], agentToAgent: { allow: ['main'] } };
  const config = withServer({}, { tools, plugins: { allow: ['telegram'] } });
  expect(supports(ROUTE, config, CHOSEN, expect.unreachable, expand).supported).toBe(true);
});

test('takes a turn only when the variable or the setting chooses it', () => {
  const takes = (route, env) => supports({ ...ROUTE, ...route }, {}, env, expect.unreachable, expand).supported;
  expect([takes({}, {}), takes({}, CHOSEN), takes({ requestedRuntime: 'claude-sdk' }, {})]).toEqual([
    false,
    true,
    true,
  ]);
});

test.each([
  ['"openai"', { provider: 'openai' }, {}],
  ['proxy', { modelProvider: { api: 'anthropic-messages', requestTransportOverrides: 'present' } }, {}],
  ['mcp.servers.notes has OAuth', {}, withServer({ auth: 'oauth' })],
  ['mcp.servers.notes has NODE_OPTIONS', {}, withServer({ env: { NODE_OPTIONS: '--trace-warnings' } })],
  ['tools.deny', {}, withServer({}, { tools: { deny: ['write', 'notes__burn'] } })],
  [
    'agents.entries.a.tools.allow',
    {},
    withServer({}, { agents: { entries: { a: { tools: { allow: ['notes__*'] } } } } }),
  ],
  ['tools.alsoAllow', {}, withServer({}, { tools: { profile: 'minimal', alsoAllow: ['bundle-mcp'] } })],
  ['context engine', {}, { plugins: { slots: { contextEngine: 'lossless' } } }],
])('leaves a turn to the built-in loop, and says why: %s', (why, route, config) => {
  const warnings = [];
  const support = supports({ ...ROUTE, ...route }, config, CHOSEN, (message) => warnings.push(message), expand);
  expect(support).toMatchObject({ supported: false, fallbackRuntime: 'openclaw' });
  expect(warnings).toEqual([expect.stringContaining(why)]);
});
