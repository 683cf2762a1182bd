import { Console } from 'node:console';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import type { TranscriptEvent } from '../../../transforms/events.js';
import { messageOf } from '../../../transforms/json-fields.js';
import { runEmbeddedPiAgent, type RunParams, type RunResult } from '../../runtime/index.js';
import { DEFAULT_MODEL, THINK_LEVELS } from '../../runtime/settings.js';
import { choose, CliError, defineCommand, EXIT, wholeNumber, type Command } from '../command.js';
import { eventFlags, openEventOutput, type EventOutput } from '../output/events.js';
import { streamFormat } from '../flags/format.js';
import { warn } from '../output/streams.js';

const DEFAULT_TIMEOUT_SECONDS = 600;
const EXIT_GRACE_MS = 1000;
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export const command: Command = defineCommand({
  usage: 'run PROMPT',
  about: [
    'Runs one agent turn in this folder, and gives its events. A PROMPT of - is read\nfrom stdin.',
    'The key is ANTHROPIC_API_KEY, and ANTHROPIC_BASE_URL can name another server.',
  ].join('\n\n'),
  flags: {
    runtime: { value: 'NAME', choices: ['pi', 'csdk'], help: 'pi or csdk (default: CLAWCODE_RUNTIME, else pi)' },
    model: { value: 'ID', help: `The model (default: ${DEFAULT_MODEL})` },
    'session-file': { value: 'FILE', help: 'The transcript to start or continue (default: none is kept)' },
    tools: { value: 'MODULE', help: 'A file that exports a list of tools, or a tool factory, as its default' },
    system: { value: 'TEXT', help: 'The system prompt' },
    thinking: { value: 'LEVEL', choices: THINK_LEVELS, help: `One of ${THINK_LEVELS.join(', ')} (default: off)` },
    timeout: { value: 'SECONDS', help: `Abort the turn after this long (default: ${DEFAULT_TIMEOUT_SECONDS})` },
    ...eventFlags,
  },
  operands: 1,
  examples: [
    'clawparse run --runtime csdk "Name three moons of Saturn"',
    'clawparse run --session-file chat.jsonl --tools ./tools.mjs "Water the beans"',
  ],
  async run(values, [operand = '']) {
    const prompt = operand === '-' ? await readAll(process.stdin) : operand;
    if (prompt.trim() === '') throw new CliError('Give a prompt, such as: clawparse run "Say hello"');
    const timeoutSeconds = wholeNumber('timeout', values.timeout) ?? DEFAULT_TIMEOUT_SECONDS;
    if (timeoutSeconds === 0) throw new CliError('--timeout takes a number of seconds above zero.');
    const output = await openEventOutput(values, streamFormat());
    const params = {
      prompt,
      runtime:
        values.runtime === undefined ? undefined : choose('runtime', values.runtime, ['pi', 'csdk', 'claude-sdk']),
      model: values.model,
      systemPrompt: values.system,
      thinkLevel: choose('thinking', values.thinking ?? 'off', THINK_LEVELS),
      tools: values.tools === undefined ? undefined : await loadTools(values.tools),
      timeoutMs: timeoutSeconds * 1000,
      sessionId: randomUUID(),
      runId: randomUUID(),
      workspaceDir: process.cwd(),
    };
    const { meta } = await withSessionFile(values['session-file'], (kept) => stream({ ...params, ...kept }, output));
    if (meta.error) warn(`The run failed: ${meta.error.message}`);
    else if (meta.timedOut) warn(`The run timed out after ${timeoutSeconds} s. Allow more with --timeout.`);
    else if (meta.aborted) warn('The run was aborted.');
    // A tool may keep a connection open, or have ignored the abort.
    setTimeout(() => process.exit(), EXIT_GRACE_MS).unref();
    return meta.error || meta.aborted ? EXIT.failed : EXIT.done;
  },
});

async function loadTools(file: string): Promise<RunParams['tools']> {
  if (!existsSync(file)) throw new CliError(`Cannot load the tools in ${file}: no such file.`);
  // What a tool logs must not come between the events.
  globalThis.console = new Console(process.stderr);
  const loaded = (await import(pathToFileURL(resolve(file)).href).catch((error: unknown) => {
    throw new CliError(`Cannot load the tools in ${file}: ${messageOf(error)}`);
  })) as { default?: unknown };
  if (Array.isArray(loaded.default) || typeof loaded.default === 'function')
    return loaded.default as RunParams['tools'];
  throw new CliError(`The default export of ${file} must be a list of tools, or a function that returns one.`);
}

async function withSessionFile(
  sessionFile: string | undefined,
  run: (params: Pick<RunParams, 'sessionFile' | 'sdkOptions'>) => Promise<RunResult>,
): Promise<RunResult> {
  if (sessionFile !== undefined) return run({ sessionFile });
  const folder = mkdtempSync(join(tmpdir(), 'clawparse-run-'));
  try {
    return await run({ sessionFile: join(folder, 'session.jsonl'), sdkOptions: { persistSession: false } });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** A signal or a closed pipe aborts the run, so that its transcript is closed and its child process gone. */
async function stream(params: RunParams, output: EventOutput): Promise<RunResult> {
  const controller = new AbortController();
  const abort = () => controller.abort();
  let written = Promise.resolve();
  function onEvent(event: TranscriptEvent): void {
    written = written.then(() => output.write([event]));
    written.catch(abort);
    if (event.type === 'run_progress' && event.phase === 'retry') warn(`Trying again after: ${event.error}`);
  }

  // Not `once`: a library that Pi loads ends the process if it finds no other listener.
  for (const signal of STOP_SIGNALS) process.on(signal, abort);
  try {
    const wiring = { abortSignal: controller.signal, imageData: output.imageData, onEvent, onWarning: warn };
    const result = await runEmbeddedPiAgent({ ...params, ...wiring });
    await written;
    await output.finish();
    return result;
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, abort);
  }
}
