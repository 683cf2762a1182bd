// The built package as a host installs it: with one runtime's peers, or with none.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import * as runtime from '../../src/runtime/index.js';
import { ROOT, tempFolder, writeFile } from '../support/files.js';
import { OFFLINE_ENV, startApi } from './support/host.js';
import { KEY, say, use } from './support/messages-api.js';

const manifest = JSON.parse(fs.readFileSync(path.join(ROOT, 'package.json'), 'utf8'));
const ALL_PEERS = Object.keys(manifest.peerDependencies);
const PEERS = {
  pi: ALL_PEERS.filter((name) => name.startsWith('@mariozechner/')),
  csdk: ALL_PEERS.filter((name) => !name.includes('/pi-')),
};

const [, EXAMPLE] = /```ts\n([\s\S]*?)```/.exec(fs.readFileSync(path.join(ROOT, 'docs/runtime.md'), 'utf8'));

function install(peers) {
  const project = tempFolder({ 'package.json': '{"type":"module"}', 'host.mts': EXAMPLE });
  for (const name of ['package.json', 'dist']) {
    fs.cpSync(path.join(ROOT, name), path.join(project, 'node_modules/clawparse', name), { recursive: true });
  }
  for (const name of [...Object.keys(manifest.dependencies), '@types/node', ...peers]) {
    const link = path.join(project, 'node_modules', name);
    fs.mkdirSync(path.dirname(link), { recursive: true });
    fs.symlinkSync(path.join(ROOT, 'node_modules', name), link, 'junction');
  }
  return project;
}

const node = (cwd, args, env = {}) =>
  promisify(execFile)(process.execPath, args, { cwd, env: { ...OFFLINE_ENV, ...env } }).catch((failure) => failure);

async function compile(project, file, flags = []) {
  const { bin } = JSON.parse(fs.readFileSync(path.join(ROOT, 'node_modules/typescript/package.json'), 'utf8'));
  const tsc = path.join(ROOT, 'node_modules/typescript', bin.tsc);
  const { stdout, code } = await node(project, [
    tsc,
    file,
    '--strict',
    '--module',
    'nodenext',
    '--types',
    'node',
    ...flags,
  ]);
  return { stdout, code };
}

test('exports only what hosts need', () => {
  expect(Object.keys(runtime).sort()).toEqual([
    'abortEmbeddedPiRun',
    'adaptCsdkEventToOpenClawCallbacks',
    'isEmbeddedPiRunActive',
    'isEmbeddedPiRunStreaming',
    'queueEmbeddedPiMessage',
    'runEmbeddedPiAgent',
    'startCsdkSession',
    'subscribeCsdkSession',
    'waitForEmbeddedPiRunEnd',
  ]);
});

test.each([
  ['csdk', 'pi'],
  ['pi', 'csdk'],
])("the manual's host compiles and runs with only the peers of %s, and says how to get %s", async (own, other) => {
  const project = install(PEERS[own]);
  expect(await compile(project, 'host.mts')).toEqual({ stdout: '', code: undefined });
  const api = await startApi([say(use('weather', { city: 'Oslo' })), say('Take an umbrella.')]);
  const env = { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: api.url };

  const { stdout } = await node(project, ['host.mjs'], { ...env, CLAWCODE_RUNTIME: own });
  expect(stdout).toBe('🔧 weather\nTake an umbrella.\nclaude-sonnet-5-6 used weather for $0.000885\n');
  expect(JSON.stringify(api.requests[1])).toMatch(/Ada lives in Oslo.*Rain in Oslo/);

  const { stderr } = await node(project, ['host.mjs'], { ...env, CLAWCODE_RUNTIME: other });
  const wanted = /Run: npm install (.*)/.exec(stderr)[1].split(' ');
  // Which of Pi's two scopes is advised depends on the release of Node.
  const unscoped = (specs) => specs.map((spec) => /\/([^@]+)/.exec(spec)[1]).sort();
  expect(unscoped(wanted)).toEqual(unscoped(PEERS[other]));
  for (const [, name, version] of wanted.map((spec) => /(.+)@(.+)/.exec(spec))) {
    expect(manifest.peerDependencies[name]).toContain(`^${version}.`);
  }
});

test('the command for a missing peer installs it beside the package', async () => {
  const project = fs.realpathSync(install([]));
  const bin = path.join(project, 'node_modules/clawparse', manifest.bin.clawparse);
  const advice = async () => /Run: (.*?) @/.exec((await node(tempFolder(), [bin, 'run', 'Hi'])).stderr)[1];
  expect(await advice()).toBe(`npm install --prefix "${project}"`);
  // No project owns the global folder.
  fs.rmSync(path.join(project, 'package.json'));
  expect(await advice()).toBe('npm install -g');
});

test('every entry point compiles and loads with no peer at all', async () => {
  const project = install([]);
  const imports = ['clawparse', 'clawparse/transforms', 'clawparse/runtime'].map(
    (name, n) => `export * as m${n} from '${name}';`,
  );
  writeFile(path.join(project, 'all.mts'), imports.join('\n'));
  expect(await compile(project, 'all.mts')).toEqual({ stdout: '', code: undefined });
  expect(await node(project, ['all.mjs'])).toEqual({ stdout: '', stderr: '' });
});

test("Pi's tools are tools to the compiler", async () => {
  const project = install(PEERS.pi);
  const program = `import { createCodingTools, createEditTool } from '@mariozechner/pi-coding-agent';
    import type { ToolFactory } from 'clawparse/runtime';
    export const tools: ToolFactory = ({ workspaceDir }) => [...createCodingTools(workspaceDir), createEditTool('.')];`;
  writeFile(path.join(project, 'tools.mts'), program);
  expect(await compile(project, 'tools.mts', ['--skipLibCheck'])).toEqual({ stdout: '', code: undefined });
});
