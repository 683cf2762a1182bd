import type { TranscriptEvent } from '../../transforms/events.js';
import { registerRun } from './controls.js';
import { createWarn, guard } from './guard.js';
import { HookRunner } from './hooks.js';
import type { AgentMessage, ImageContent } from './messages.js';
import type { RuntimeName, SessionParams } from './params.js';
import { loadRuntime } from './peers.js';
import { PromptRun, type SessionParts } from './prompt-run.js';
import type { FailureKind } from './run-failure.js';
import { checkPrompt, resolveSettings } from './settings.js';
import { resolveTools } from './tools/resolve.js';
import { TranscriptFile } from './transcript/file.js';
import { Recorder } from './transcript/recorder.js';
import { Stop, unlessAborted } from './waiting.js';

type Listener = (event: TranscriptEvent) => unknown;

/** A conversation that holds its transcript until it is disposed. Its members are named after those of Pi's session. */
export interface AgentSession {
  /** From the transcript's header. */
  readonly sessionId: string;
  /** What the model would be shown. */
  readonly messages: AgentMessage[];
  readonly isStreaming: boolean;
  readonly isCompacting: boolean;
  /** Returns the function that unsubscribes. */
  subscribe(listener: Listener): () => void;
  /** Resolves when the run has ended. A failure or an abort is in its last `run_progress` event. */
  prompt(text: string, options?: { images?: ImageContent[] | undefined }): Promise<void>;
  /** Adds a message to the run in progress. Returns false if that cannot take one. */
  steer(text: string): boolean;
  /** Resolves when the run in progress has ended. */
  abort(): Promise<void>;
  /** Aborts any run, gives the `summary`, and releases the transcript. */
  dispose(): Promise<void>;
}

/** For a host with its own loop: the Claude SDK's counterpart of Pi's `createAgentSession`. */
export async function startCsdkSession<Params extends SessionParams>(params: Params): Promise<AgentSession> {
  const stop = new Stop(params);
  try {
    const session = await openSession('csdk', params, stop.signal);
    if (session) return session;
    throw stop.hasTimedOut ? new Error(notStartedMessage(params), { cause: stop.signal.reason }) : stop.signal.reason;
  } finally {
    stop.dispose();
  }
}

export function notStartedMessage({ sessionFile }: SessionParams): string {
  return `The run timed out before it could start. Another run may be holding ${sessionFile}.`;
}

/** Resolves to undefined if the signal fires first. */
export async function openSession(
  name: RuntimeName,
  params: SessionParams,
  signal: AbortSignal,
): Promise<(AgentSession & { readonly failureKind: FailureKind | undefined }) | undefined> {
  const settings = resolveSettings(params);
  const runtime = await loadRuntime(name);
  runtime.check(settings);
  const toolbox = await unlessAborted(resolveTools(params), signal);
  const file = await TranscriptFile.open(params.sessionFile, params.sessionId, settings.workspaceDir, signal);
  if (!toolbox || !file) return undefined;

  const { agentId, sessionKey, workspaceDir, messageProvider = params.messageChannel } = params;
  const warn = createWarn(params.onWarning);
  const hooks = new HookRunner(params.hooks ?? {}, { agentId, sessionKey, workspaceDir, messageProvider }, warn);
  return new Session(file, { params, settings, runtime, toolbox, hooks, warn });
}

class Session implements AgentSession {
  /** Of the last prompt. */
  failureKind: FailureKind | undefined;
  readonly #parts: SessionParts;
  readonly #listeners = new Set<Listener>();
  #current: PromptRun | undefined;
  #ended: Promise<unknown> = Promise.resolve();
  #disposed: Promise<void> | undefined;

  constructor(file: TranscriptFile, parts: Omit<SessionParts, 'recorder'>) {
    const emit = (event: TranscriptEvent) => {
      for (const listener of this.#listeners) guard(parts.warn, 'A listener', () => listener(event));
    };
    this.#parts = { ...parts, recorder: new Recorder(file, emit, parts.params.imageData) };
  }

  get sessionId(): string {
    return this.#parts.recorder.file.sessionId;
  }

  get messages(): AgentMessage[] {
    return this.#parts.recorder.messages();
  }

  get isStreaming(): boolean {
    return this.#current?.isStreaming ?? false;
  }

  get isCompacting(): boolean {
    return this.#current?.isCompacting ?? false;
  }

  subscribe(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  async prompt(text: string, { images }: { images?: ImageContent[] | undefined } = {}): Promise<void> {
    checkPrompt(text, images);
    if (this.#disposed) throw new Error('The session is disposed. Start another on the same file.');
    if (this.#current) throw new Error('A prompt is already running. Wait for it, or add to it with steer().');
    const run = (this.#current = new PromptRun(this.#parts));
    const unregister = registerRun(this.#parts.params.sessionId, run);
    // Not at once: a listener that aborts or disposes must find `#ended` set.
    const running = Promise.resolve()
      .then(() => run.run(text, images))
      .finally(() => {
        this.failureKind = run.failureKind;
        this.#current = undefined;
        unregister();
      });
    this.#ended = Promise.allSettled([running]);
    return running;
  }

  steer(text: string): boolean {
    return this.#current?.steer(text) ?? false;
  }

  async abort(): Promise<void> {
    this.#current?.abort();
    await this.#ended;
  }

  dispose(): Promise<void> {
    return (this.#disposed ??= this.abort().then(() => this.#parts.recorder.close()));
  }
}
