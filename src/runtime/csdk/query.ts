// One query of the SDK: one child process, from its start until it is gone.
import { setImmediate as nextTurnOfLoop } from 'node:timers/promises';
import { query, type HookCallback, type Options, type Query } from '@anthropic-ai/claude-agent-sdk';
import { asText, messageOf, type JsonObject } from '../../../transforms/json-fields.js';
import { contentText } from '../../../transforms/rules/content.js';
import type { Turn } from '../driver.js';
import { guard } from '../guard.js';
import { RunFailure } from '../run-failure.js';
import { DEFAULT_RETRIES } from '../settings.js';
import type { Outcome } from '../tools/runner.js';
import { onAbort, within } from '../waiting.js';
import { createBridge } from './bridge.js';
import { CallQueue } from './call-queue.js';
import { Child } from './child.js';
import { failureOf } from './failures.js';
import type { Inbox } from './inbox.js';
import { buildOptions } from './options.js';
import { StreamReader } from './reader.js';
import { PREFIX, type ToolNames } from './tool-names.js';

/** How long the child has to report what an interrupted turn cost, and to save its session at the end. */
const INTERRUPT_GRACE_MS = 2000;
const EXIT_GRACE_MS = 5000;

export class SdkQuery {
  /** Set once the SDK has begun a turn. Until then, no model has been called and nothing stored. */
  sessionId: string | undefined;
  /** Set while the SDK's conversation ends in a reply, which is where it can be resumed. */
  lastReplyId: string | undefined;
  readonly #turn: Turn;
  readonly #inbox: Inbox;
  readonly #names: ToolNames;
  readonly #child = new Child();
  readonly #calls: CallQueue;
  readonly #reader: StreamReader;
  #lastReply: JsonObject | undefined;
  #hasEnded = false;
  /** It has given its last result, and has no message left to read. */
  #isIdle = false;

  constructor(turn: Turn, inbox: Inbox, names: ToolNames) {
    this.#turn = turn;
    this.#inbox = inbox;
    this.#names = names;
    this.#calls = new CallQueue(turn.tools);
    this.#reader = new StreamReader(turn, this.#calls, names);
  }

  async run(start: Pick<Options, 'resume' | 'resumeSessionAt' | 'forkSession'>): Promise<void> {
    const turn = this.#turn;
    const bridge = createBridge(turn.tools.tools, this.#names, (id) => this.#runTool(id));
    const hooks = { PreToolUse: this.#beforeTool, PostCompact: this.#afterCompaction };
    const options = { ...buildOptions(turn, { names: this.#names, bridge, hooks }), ...start };
    const onStderr = (text: string) => guard(turn.warn, 'sdkOptions.stderr', () => options.stderr?.(text));
    const running = query({
      prompt: this.#inbox.messages(() => !this.#hasEnded),
      options: { ...options, spawnClaudeCodeProcess: (how) => this.#child.spawn(how, onStderr) },
    });
    const stopListening = onAbort(turn.signal, () => void this.#stop(running));
    try {
      await this.#readAll(running);
      await within(this.#child.exited, EXIT_GRACE_MS);
    } finally {
      this.#hasEnded = true;
      if (this.sessionId !== undefined) this.#inbox.close();
      stopListening();
      if (this.#isIdle) await this.#child.terminate(INTERRUPT_GRACE_MS);
      await this.#child.kill();
      running.close();
      await this.#reader.finish();
    }
  }

  /** Not `for await`, which on a throw would first wait for the SDK to let the child finish. */
  async #readAll(running: Query): Promise<void> {
    for (;;) {
      const next = await running.next().catch((cause: unknown) => {
        throw new Error([messageOf(cause), this.#child.stderr.trim()].filter(Boolean).join(': '), { cause });
      });
      if (next.done) break;
      await this.#read(next.value as unknown as JsonObject);
    }
    if (this.#inbox.isOpen) throw new Error('The Claude SDK ended before it had finished the turn.');
  }

  async #read(message: JsonObject): Promise<void> {
    const { type, subtype } = message;
    if (type === 'assistant' && !message.parent_tool_use_id) this.#lastReply = message;
    if (subtype === 'init') this.#readInit(message);
    if (subtype === 'status' && message.status === 'requesting') this.#turn.onRequest?.();
    if (type === 'assistant' || type === 'user') this.lastReplyId = type === 'user' ? undefined : asText(message.uuid);
    // However many retries the host allows, a key that is wrong stays wrong.
    if (subtype === 'api_retry' && message.error_status === 401 && Number(message.attempt) > DEFAULT_RETRIES) {
      throw new RunFailure('auth', '401 The API key was refused.');
    }
    // The first of these notices is undeclared, and the second can come late.
    const isTaken = (type === 'command_lifecycle' && message.state !== 'queued') || message.isReplay === true;
    const queued = isTaken ? this.#inbox.take(message.command_uuid ?? message.uuid) : undefined;
    if (queued && !this.#turn.signal.aborted) this.#reader.storeQueued(queued);

    await this.#reader.write(message);
    // The SDK cannot retract a reply while it waits for one of that reply's calls.
    if (type === 'stream_event' && this.#calls.isAskedEarly) this.#reader.settle();
    if (type !== 'result') return;
    this.#isIdle = !this.#inbox.hasUnread;
    this.#turn.signal.throwIfAborted();
    if (this.#reader.error !== undefined) throw failureOf(this.#reader.error, message, this.#lastReply);
    if (this.#isIdle) this.#inbox.close();
  }

  /** The SDK leaves out a tool whose schema the API would refuse, and tells only the model. */
  #readInit({ session_id: sessionId, tools: offered }: JsonObject): void {
    const { tools, warn } = this.#turn;
    if (this.sessionId === undefined && Array.isArray(offered)) {
      for (const { name } of tools.tools.filter((tool) => !offered.includes(this.#names.forModel(tool.name)))) {
        warn(
          `Offering the tool "${name}"`,
          new Error('the Claude SDK left it out. Check its schema and the names of its parameters.'),
        );
      }
    }
    this.sessionId = asText(sessionId);
  }

  /** An interrupt lets the SDK report the turn's cost, but is safe only while it cannot start a model call. */
  async #stop(running: Query): Promise<void> {
    if (this.#reader.isStreaming || this.#calls.isBusy) {
      // Without this undeclared option, queued messages would each start a turn.
      const interrupt = running.interrupt.bind(running) as (options: object) => Promise<unknown>;
      interrupt({ cancelQueued: true }).catch(() => this.#child.kill());
      await within(this.#child.exited, INTERRUPT_GRACE_MS);
    }
    await this.#child.kill();
  }

  async #runTool(id: string): Promise<Outcome> {
    await this.#catchUp();
    return this.#unlessStopped(this.#calls.run(id));
  }

  /** The tools that the SDK runs itself pass the same hooks and approval as the host's. */
  readonly #beforeTool: HookCallback = async (input) => {
    if (input.hook_event_name !== 'PreToolUse' || input.tool_name.startsWith(PREFIX)) return {};
    if (this.#turn.tools.find(input.tool_name)) return {};
    await this.#catchUp();
    const answer = await this.#unlessStopped(this.#calls.admit(input.tool_use_id));
    const decision =
      'params' in answer
        ? ({ permissionDecision: 'allow', updatedInput: answer.params } as const)
        : ({ permissionDecision: 'deny', permissionDecisionReason: contentText(answer.content) } as const);
    return { hookSpecificOutput: { hookEventName: 'PreToolUse', ...decision } };
  };

  readonly #afterCompaction: HookCallback = (input) => {
    const text = input.hook_event_name === 'PostCompact' ? input.compact_summary : '';
    this.#reader.summary = asText((/<summary>([\s\S]*)<\/summary>/.exec(text)?.[1] ?? text).trim());
    return Promise.resolve({});
  };

  /** The SDK's requests can overtake the messages that it sent before them. */
  async #catchUp(): Promise<void> {
    await nextTurnOfLoop();
    this.#reader.settle();
  }

  /** An answer that came before the interrupt would let the SDK call the model again. */
  async #unlessStopped<Answer>(work: Promise<Answer>): Promise<Answer> {
    const answer = await work;
    if (this.#turn.signal.aborted) await this.#child.exited;
    return answer;
  }
}
