// From normalized events to OpenClaw's callbacks. Nothing here knows which runtime the events came from.
import type { EventOf, TranscriptEvent } from '../../../transforms/events.js';
import type { AgentSession } from '../session.js';
import { createNotify, type AgentEvent, type Callbacks } from './callbacks.js';
import type { MessagingTarget } from './messaging.js';
import { ReplyCallbacks } from './reply-callbacks.js';
import { Telemetry, type RunUsage, type ToolMeta } from './telemetry.js';
import { createToolCallbacks } from './tool-callbacks.js';

/** What the events so far add up to, under the names of OpenClaw's `subscribeEmbeddedPiSession`. */
export interface RunReport {
  /** The replies so far, without those that a tool has sent. */
  readonly assistantTexts: string[];
  readonly toolMetas: ToolMeta[];
  isCompacting: () => boolean;
  getCompactionCount: () => number;
  getUsageTotals: () => RunUsage;
  /** Why the last run failed, if it did. */
  getError: () => string | undefined;
  didSendViaMessagingTool: () => boolean;
  getMessagingToolSentTexts: () => string[];
  getMessagingToolSentTargets: () => MessagingTarget[];
}

export interface Subscription extends RunReport {
  unsubscribe: () => void;
}

export interface Subscriber {
  (event: TranscriptEvent): void;
  telemetry: Telemetry;
}

export function subscribeCsdkSession(params: Callbacks & { session: AgentSession }): Subscription {
  const subscriber = createSubscriber(params);
  return { ...reportOf(subscriber.telemetry), unsubscribe: params.session.subscribe(subscriber) };
}

export function createSubscriber(callbacks: Callbacks): Subscriber {
  const notify = createNotify(callbacks);
  const telemetry = new Telemetry();
  const replies = new ReplyCallbacks(callbacks, notify, telemetry);
  const onToolProgress = createToolCallbacks(callbacks, notify);

  function subscriber(event: TranscriptEvent): void {
    telemetry.add(event);
    notify('onEvent', event);
    if (event.type === 'tool_progress') return onToolProgress(event);
    // What a sub-agent says is for the agent that started it.
    if (event.parentToolUseId !== undefined) return;
    if (event.type === 'delta') replies.delta(event);
    if (event.type === 'message' && event.role === 'assistant') replies.message(event);
    if (event.type === 'run_progress' && event.phase !== 'retry') notify('onAgentEvent', agentEventOf(event));
  }
  return Object.assign(subscriber, { telemetry });
}

function agentEventOf({ phase, willRetry = false }: EventOf<'run_progress'>): AgentEvent {
  if (phase === 'compaction_start') return { stream: 'compaction', data: { phase: 'start' } };
  if (phase === 'compaction_end') return { stream: 'compaction', data: { phase: 'end', willRetry } };
  return { stream: 'lifecycle', data: { phase } };
}

/** The two lists are live, since hosts take them out of the subscription before the run. */
export function reportOf(telemetry: Telemetry): RunReport {
  const { messaging, assistantTexts, toolMetas } = telemetry;
  return {
    assistantTexts,
    toolMetas,
    isCompacting: () => telemetry.isCompacting,
    getCompactionCount: () => telemetry.compactionCount,
    getUsageTotals: () => telemetry.usage,
    getError: () => telemetry.ending.error,
    didSendViaMessagingTool: () => messaging.texts.length > 0,
    getMessagingToolSentTexts: () => [...messaging.texts],
    getMessagingToolSentTargets: () => [...messaging.targets],
  };
}
