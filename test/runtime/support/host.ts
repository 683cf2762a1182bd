// A host for the real runtimes. Importing this replaces the environment of the test's process, which Pi reads and the
// SDK's child inherits, with one that holds nothing of the machine's.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, onTestFinished } from 'vitest';
import { runEmbeddedPiAgent } from '../../../src/runtime/index.js';
import { tempFolder } from '../../support/files.js';
import { KEY, startMessagesApi } from './messages-api.js';

export const HOME = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'clawparse-home-')));

/** No server listens on port 1, so a run that was given no other cannot leave the machine. */
export const OFFLINE_ENV = {
  HOME,
  USERPROFILE: HOME,
  TMPDIR: HOME,
  ANTHROPIC_BASE_URL: 'http://127.0.0.1:1',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  DISABLE_TELEMETRY: '1',
  PI_OFFLINE: '1',
};

for (const name of Object.keys(process.env))
  if (!/^(?:PATH|SystemRoot|VITEST.*)$/i.test(name)) delete process.env[name];
Object.assign(process.env, OFFLINE_ENV);
afterAll(() => fs.rmSync(HOME, { recursive: true, force: true, maxRetries: 3 }));

export const RUNTIMES = ['pi', 'csdk'];

const CALLBACKS = [
  'onAssistantMessageStart',
  'onPartialReply',
  'onBlockReply',
  'onBlockReplyFlush',
  'onReasoningStream',
  'onToolResult',
  'onAgentEvent',
];

const HOOKS = [
  'before_agent_start',
  'before_tool_call',
  'after_tool_call',
  'tool_result_persist',
  'before_compaction',
  'after_compaction',
  'agent_end',
];

export async function startApi(script) {
  const api = await startMessagesApi(script);
  onTestFinished(() => api.close());
  return api;
}

/** The parameters of a new session in a new workspace. */
export function newSession() {
  const workspaceDir = tempFolder();
  return { sessionId: randomUUID(), workspaceDir, sessionFile: path.join(workspaceDir, 'chat.jsonl') };
}

/** Callbacks and hooks that note each call in `log`, as `[name, ...arguments]`, and then call the test's own. */
export function recording(own = {}) {
  const log = [];
  const noting = (names, handlers = {}) =>
    Object.fromEntries(
      names.map((name) => [
        name,
        (...args) => {
          log.push([name, ...structuredClone(args)]);
          return handlers[name]?.(...args);
        },
      ]),
    );
  const calls = (wanted) => log.filter(([name]) => name === wanted).map(([, first]) => first);
  return { log, calls, callbacks: noting(CALLBACKS, own), hooks: noting(HOOKS, own.hooks) };
}

/** Runs one turn against a script, and returns all that the host and the model saw. */
export async function play(runtime, script, given = {}) {
  const api = await startApi(script);
  const { log, calls, callbacks, hooks } = recording(given);
  const events = [];
  const warnings = [];
  const params = {
    ...(given.sessionFile ? {} : newSession()),
    runtime,
    runId: 'run-1',
    prompt: 'Hello',
    timeoutMs: 50_000,
    apiKey: KEY,
    baseUrl: api.url,
    onWarning: (message) => warnings.push(message),
    ...given,
    ...callbacks,
    hooks: given.rawHooks ?? hooks,
    onEvent(event) {
      events.push(event);
      given.onEvent?.(event, params);
    },
  };
  const result = await runEmbeddedPiAgent(params);
  const entries = fs.existsSync(params.sessionFile) ? entriesOf(params.sessionFile) : [];
  const texts = result.payloads.map(({ text }) => text);
  return { params, result, texts, events, log, calls, warnings, entries, requests: api.requests };
}

export function entriesOf(file) {
  const lines = fs.readFileSync(file, 'utf8').split('\n');
  return lines.filter((line) => line.endsWith('}')).map((line) => JSON.parse(line));
}

export const messagesOf = (entries) => entries.flatMap(({ message }) => message ?? []);

export const text = (words, details) => ({ content: [{ type: 'text', text: words }], details });

/** A tool that notes the arguments of each run in `runs`. */
export function tool(name, execute = () => text('done'), fields = {}) {
  const runs = [];
  return {
    name,
    description: `The ${name} tool`,
    parameters: { type: 'object', properties: {} },
    runs,
    execute(id, params, signal, onUpdate) {
      runs.push(params);
      return execute(params, { id, signal, onUpdate });
    },
    ...fields,
  };
}

const SDK_NOTES = /<system-reminder>[\s\S]*?<\/system-reminder>|\[Image: source: .*\]/g;

/** A request's conversation as lines of `role: content`, without the notes that the SDK adds of its own. */
export function conversationOf(request) {
  const blocksOf = (content = []) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content);
  const describe = (block) => {
    if (block.type === 'text') return block.text.replace(SDK_NOTES, '').trim();
    if (block.type === 'tool_use') return `${bare(block.name)}(${JSON.stringify(block.input)})`;
    if (block.type === 'image') return `[${block.source.media_type}]`;
    if (block.type !== 'tool_result') return `[${block.type}]`;
    return `${block.is_error ? 'failed' : 'result'} ${blocksOf(block.content).map(describe).join(' ').trim()}`;
  };
  // For a newer model, those notes are messages of their own.
  return request.messages
    .filter(({ role }) => role !== 'system')
    .flatMap(({ role, content }) =>
      blocksOf(content)
        .map(describe)
        .filter(Boolean)
        .map((line) => `${role}: ${line}`),
    );
}

export const bare = (name) => name.replace('mcp__openclaw__', '');

export const PIXEL = {
  type: 'image',
  mimeType: 'image/gif',
  data: 'R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7',
};

/** The SDK's processes that this one has started and not yet seen end. */
export const childProcesses = () => process.getActiveResourcesInfo().filter((kind) => kind === 'ProcessWrap');
