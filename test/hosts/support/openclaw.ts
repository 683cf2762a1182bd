// A real OpenClaw with the plugin installed, in a home of its own and with nothing of the machine's environment.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { KEY, serve } from '../../runtime/support/messages-api.js';
import { ROOT, writeFile } from '../../support/files.js';
import { BOT_TOKEN } from './telegram.js';

const HOSTS = process.env.CLAWPARSE_HOSTS;
const OPENCLAW = path.join(HOSTS, 'openclaw/node_modules/openclaw/openclaw.mjs');

/** Two agents that differ only in their runtime, each with its Telegram chat. */
export const CHATS = { builtin: 41, sdk: 42 };

export const MODEL = 'claude-sonnet-4-6';
export const DATED_MODEL = 'claude-haiku-4-5-20251001';
/** Pinned to the built-in loop for every agent. */
export const BUILTIN_MODEL = 'claude-opus-4-6';

const SWITCHES = [
  'DISABLE_TELEMETRY',
  'DO_NOT_TRACK',
  'OPENCLAW_NO_AUTO_UPDATE',
  'OPENCLAW_DISABLE_BONJOUR',
  'OPENCLAW_NO_RESPAWN',
];

const WORKSPACE = {
  'AGENTS.md': 'Water the beans before noon.',
  'SOUL.md': 'You are fond of worms.',
  'beds.txt': 'Three beds of beans.',
  'diary.txt': 'Dear diary.',
  'keys.txt': 'The key is sk-ant-api03-abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJ',
  'skills/pruning/SKILL.md': '---\nname: pruning\ndescription: How to prune roses\n---\nCut above a bud.\n',
};

export async function createOpenClaw(apiUrl, telegramUrl) {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'claw-gw-')));
  const state = path.join(home, '.openclaw');
  const configFile = path.join(state, 'openclaw.json');
  const env = {
    ...Object.fromEntries(SWITCHES.map((name) => [name, '1'])),
    PATH: `${path.dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: home,
    TMPDIR: home,
    NODE_COMPILE_CACHE: path.join(HOSTS, 'compile-cache'),
    WATCHER_LOG: writeFile(path.join(home, 'hooks.jsonl'), ''),
  };
  for (const agent of Object.keys(CHATS)) {
    for (const [name, text] of Object.entries(WORKSPACE)) writeFile(path.join(home, agent, name), text);
  }
  fs.cpSync(path.join(import.meta.dirname, '../watcher'), path.join(home, 'watcher'), { recursive: true });
  writeFile(configFile, JSON.stringify(configOf(home, apiUrl, telegramUrl, await freePort())));

  let gateway;
  const claw = {
    home,
    state,
    log: '',
    run: (args, more = {}) =>
      promisify(execFile)(process.execPath, [OPENCLAW, ...args], { cwd: home, env: { ...env, ...more } }),
    /** As the manual says to. */
    installSkill: () => claw.run(['skills', 'install', path.join(ROOT, 'skills/clawparse'), '--global']),
    async installPlugin() {
      const folder = path.join(HOSTS, 'plugin');
      const packed = fs.readdirSync(folder).find((name) => name.endsWith('.tgz'));
      const registry = fs.readFileSync(path.join(folder, 'registry'), 'utf8').trim();
      writeFile(path.join(home, '.npmrc'), `offline=true\ncache=${HOSTS}/npm-cache\nregistry=${registry}\n`);
      await claw.run(['plugins', 'install', path.join(folder, packed), '--force', '--accept-capabilities']);
    },
    configure(change) {
      const config = JSON.parse(fs.readFileSync(configFile, 'utf8'));
      change(config);
      writeFile(configFile, JSON.stringify(config));
    },
    startGateway(more) {
      gateway = spawn(process.execPath, [OPENCLAW, 'gateway', 'run'], {
        cwd: home,
        env: { ...env, ...more },
        detached: true,
      });
      for (const output of [gateway.stdout, gateway.stderr]) output.on('data', (text) => (claw.log += text));
    },
    isRunning: () => gateway?.exitCode === null && gateway.signalCode === null,
    async stopGateway() {
      if (!claw.isRunning()) return;
      // After a few unclean ends, OpenClaw waits five minutes before it starts its channels.
      process.kill(-gateway.pid, 'SIGTERM');
      const timer = setTimeout(() => process.kill(-gateway.pid, 'SIGKILL'), 60_000);
      await once(gateway, 'exit');
      clearTimeout(timer);
    },
    hooks: () =>
      fs
        .readFileSync(env.WATCHER_LOG, 'utf8')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
    async remove() {
      await claw.stopGateway();
      fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  return claw;
}

async function freePort() {
  const server = await serve(() => {});
  server.close();
  return Number(new URL(server.url).port);
}

function configOf(home, baseUrl, apiRoot, port) {
  const cost = { input: 2, output: 10, cacheRead: 0.2, cacheWrite: 2.5 };
  const ids = [MODEL, DATED_MODEL, BUILTIN_MODEL];
  const models = ids.map((id) => ({
    id,
    name: id,
    cost,
    input: ['text', 'image'],
    contextWindow: 200_000,
    maxTokens: 8000,
  }));
  const builtIn = { agentRuntime: { id: 'openclaw' } };
  return {
    update: { checkOnStart: false },
    telemetry: { enabled: false },
    discovery: { mdns: { mode: 'off' } },
    cron: { enabled: false },
    logging: { file: path.join(home, 'openclaw.log') },
    gateway: {
      mode: 'local',
      bind: 'loopback',
      port,
      auth: { mode: 'token', token: 'made-up' },
      controlUi: { enabled: false },
    },
    models: {
      catalogRefresh: { enabled: false },
      providers: { anthropic: { baseUrl, apiKey: KEY, api: 'anthropic-messages', models } },
    },
    agents: {
      ownership: 'explicit',
      defaults: {
        model: `anthropic/${MODEL}`,
        models: {
          [`anthropic/${MODEL}`]: {},
          [`anthropic/${DATED_MODEL}`]: {},
          [`anthropic/${BUILTIN_MODEL}`]: builtIn,
        },
        skipBootstrap: true,
        heartbeat: { every: '0m' },
        thinkingDefault: 'off',
        compaction: { mode: 'default', keepRecentTokens: 1, memoryFlush: { enabled: false } },
      },
      entries: {
        builtin: { workspace: path.join(home, 'builtin'), models: { [`anthropic/${MODEL}`]: builtIn } },
        sdk: { workspace: path.join(home, 'sdk') },
      },
    },
    bindings: [
      { agentId: 'sdk', match: { channel: 'telegram', peer: { kind: 'direct', id: String(CHATS.sdk) } } },
      { agentId: 'builtin', match: { channel: 'telegram', accountId: 'default' } },
    ],
    channels: {
      telegram: {
        apiRoot,
        botToken: BOT_TOKEN,
        dmPolicy: 'allowlist',
        allowFrom: Object.values(CHATS).map(String),
        streaming: { mode: 'off' },
      },
    },
    commands: { ownerAllowFrom: Object.values(CHATS).map((id) => `telegram:${id}`) },
    // The built-in loop would hide most tools behind a search, so that one script could not play on both.
    tools: { profile: 'full', deny: ['write'], toolSearch: false },
    plugins: {
      allow: ['anthropic', 'telegram', 'watcher', 'memory-core'],
      load: { paths: [path.join(home, 'watcher')] },
      entries: { watcher: { enabled: true, hooks: { allowConversationAccess: true } } },
    },
    memory: { search: { provider: 'none' } },
  };
}
