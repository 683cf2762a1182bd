// A turn on Pi: its agent loop, and around it the recovery from a failed request.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Agent, AgentEvent } from '@mariozechner/pi-agent-core';
import type { AssistantMessage, AssistantMessageEvent, Message } from '@mariozechner/pi-ai';
import { spendEntry } from '../../../transforms/formats/claude-sdk/pi-entries.js';
import { readUsage } from '../../../transforms/formats/stored-usage.js';
import { isCall } from '../../../transforms/rules/usage.js';
import type { Driver, Runtime, Turn } from '../driver.js';
import type { UserMessage } from '../messages.js';
import { RunFailure } from '../run-failure.js';
import { onAbort } from '../waiting.js';
import { createAgent } from './agent.js';
import { compact, isNearlyFull } from './compaction.js';
import { findApiKey, findModel } from './model.js';
import { ai } from './packages.js';
import { describeError, isRefusedKey, isWorthFallingBack, isWorthRetrying, retryDelayMs } from './recovery.js';

export const runtime: Runtime = {
  check(settings) {
    for (const id of [settings.model, settings.fallbackModel]) if (id !== undefined) findModel(settings, id);
  },
  drive: (turn) => new PiDriver(turn),
};

class PiDriver implements Driver {
  isOpen = true;
  readonly #turn: Turn;
  /** Messages that came before the agent was made. */
  readonly #early: UserMessage[] = [];
  #agent: Agent | undefined;
  #fallbackModel: string | undefined;
  #hasStreamed = false;
  #lastReply: AssistantMessage | undefined;
  /** Since the last request that succeeded. */
  #retries = 0;
  #hasCompacted = false;

  constructor(turn: Turn) {
    this.#turn = turn;
    this.#fallbackModel = turn.settings.fallbackModel;
  }

  steer(message: UserMessage): void {
    if (this.#agent) this.#agent.steer(message);
    else this.#early.push(message);
  }

  async run(): Promise<void> {
    const turn = this.#turn;
    const apiKey = findApiKey(turn.settings);
    const agent = (this.#agent = createAgent(turn, findModel(turn.settings, turn.settings.model), apiKey));
    for (const message of this.#early) agent.steer(message);
    agent.subscribe((event) => this.#read(event));
    const stopListening = onAbort(turn.signal, () => agent.abort());
    try {
      do {
        agent.state.messages = turn.context().map(({ message }) => message as Message);
        this.#lastReply = undefined;
        await agent.continue();
      } while (await this.#shouldGoOn(agent, apiKey));
    } finally {
      stopListening();
    }
  }

  async #shouldGoOn(agent: Agent, apiKey: string): Promise<boolean> {
    const turn = this.#turn;
    const reply = this.#lastReply;
    const { model, errorMessage } = agent.state;
    const error = errorMessage && describeError(errorMessage);
    if (turn.signal.aborted) return false;
    if (error === undefined) {
      const isFull = isNearlyFull(reply?.usage.totalTokens ?? 0, model);
      if (isFull) await compact(turn, model, apiKey, false);
      this.isOpen = agent.hasQueuedMessages();
    } else if (reply && ai.isContextOverflow(reply)) {
      if (this.#hasCompacted || !(await compact(turn, model, apiKey, true)))
        throw new RunFailure('context_overflow', error);
      this.#hasCompacted = true;
    } else if (this.#fallbackModel !== undefined && isWorthFallingBack(error)) {
      agent.state.model = findModel(turn.settings, this.#fallbackModel);
      turn.store({ type: 'model_change', provider: model.provider, modelId: this.#fallbackModel });
      this.#fallbackModel = undefined;
    } else if (this.#retries < turn.settings.maxRetries && isWorthRetrying(error)) {
      turn.emit({ type: 'run_progress', phase: 'retry', error });
      await sleep(retryDelayMs(this.#retries++), undefined, { signal: turn.signal });
    } else {
      throw new RunFailure(isRefusedKey(error) ? 'auth' : 'run_failure', error);
    }
    return this.isOpen && !turn.signal.aborted;
  }

  #read(event: AgentEvent): void {
    if (event.type === 'message_update') this.#readUpdate(event.assistantMessageEvent);
    if (event.type !== 'message_end') return;
    // The runner has stored each tool's result already.
    if (event.message.role === 'user') this.#turn.store({ type: 'message', message: event.message });
    if (event.message.role === 'assistant') this.#readReply(event.message);
  }

  #readUpdate(update: AssistantMessageEvent): void {
    const turn = this.#turn;
    if (!this.#hasStreamed) turn.emit({ type: 'delta', phase: 'start' });
    this.#hasStreamed = true;
    if (update.type === 'text_delta' && update.delta) turn.emit({ type: 'delta', phase: 'text', text: update.delta });
    if (update.type === 'thinking_delta' && update.delta)
      turn.emit({ type: 'delta', phase: 'thinking', text: update.delta });
    if (update.type === 'text_end' && update.content) turn.emit({ type: 'delta', phase: 'text_end' });
  }

  #readReply(reply: AssistantMessage): void {
    const turn = this.#turn;
    const usage = readUsage(reply.usage);
    // Pi's loop reads this next, and so does not run the reply's calls.
    if (turn.signal.aborted) reply.stopReason = 'aborted';
    this.#lastReply = reply;
    if (reply.stopReason === 'error') {
      // As with the SDK, a failed attempt is no part of the conversation, but it was paid for.
      if (this.#hasStreamed) turn.emit({ type: 'delta', phase: 'discard' });
      if (isCall(usage))
        turn.store(spendEntry({}, { provider: reply.provider, model: reply.model, usage, pricedCalls: 0 }));
    } else {
      turn.store({ type: 'message', message: { ...reply, errorMessage: undefined } });
      this.#retries = 0;
      this.#hasCompacted = false;
    }
    this.#hasStreamed = false;
  }
}
