import { defined } from '../../transforms/json-fields.js';
import type { RuntimeName } from './params.js';
import type { MessagingTarget } from './replies/messaging.js';
import type { ReplyPayload } from './replies/reply-text.js';
import type { Ending, RunUsage, Telemetry, ToolMeta } from './replies/telemetry.js';
import type { FailureKind } from './run-failure.js';

export interface RunError {
  kind: 'auth' | 'context_overflow' | 'compaction_failure' | 'timeout' | 'run_failure';
  message: string;
}

export interface RunResult {
  /** The replies to deliver: never an error's text, nor what a tool has sent already. */
  payloads: ReplyPayload[];
  meta: {
    durationMs: number;
    runtime: RuntimeName;
    aborted: boolean;
    timedOut?: true;
    error?: RunError;
    stopReason?: string;
    agentMeta: {
      sessionId: string;
      provider: string;
      /** The model that gave the last reply. */
      model: string;
      compactionCount: number;
      usage: RunUsage;
      costUsd: number;
    };
  };
  /** Each tool that was called, once, in order. */
  toolNames: string[];
  toolMetas: ToolMeta[];
  didSendViaMessagingTool: boolean;
  messagingToolSentTexts: string[];
  messagingToolSentTargets: MessagingTarget[];
}

interface RunFacts {
  runtime: RuntimeName;
  sessionId: string;
  provider: string;
  model: string;
  durationMs: number;
  hasTimedOut: boolean;
  failureKind: FailureKind | undefined;
  /** For a run that never started, and so has no events. */
  ending: Ending | undefined;
}

export function buildResult(telemetry: Telemetry, facts: RunFacts): RunResult {
  const { aborted = false, error } = facts.ending ?? telemetry.ending;
  const { provider = facts.provider, model = facts.model } = telemetry.answeredBy;
  const { toolMetas, compactionCount, usage, costUsd, messaging } = telemetry;
  const kind = aborted ? 'timeout' : (facts.failureKind ?? 'run_failure');
  return {
    payloads: telemetry.payloads,
    meta: defined({
      durationMs: facts.durationMs,
      runtime: facts.runtime,
      aborted,
      timedOut: (aborted && facts.hasTimedOut) || undefined,
      error: error === undefined ? undefined : classify(error, kind, telemetry.compactionError),
      stopReason: telemetry.stopReason,
      agentMeta: { sessionId: facts.sessionId, provider, model, compactionCount, usage, costUsd },
    }),
    toolNames: [...new Set(toolMetas.map(({ toolName }) => toolName))],
    toolMetas,
    didSendViaMessagingTool: messaging.texts.length > 0,
    messagingToolSentTexts: messaging.texts,
    messagingToolSentTargets: messaging.targets,
  };
}

function classify(message: string, kind: RunError['kind'], compactionError: string | undefined): RunError {
  if (kind !== 'context_overflow' || compactionError === undefined) return { kind, message };
  return { kind: 'compaction_failure', message: `${message}. ${compactionError}` };
}
