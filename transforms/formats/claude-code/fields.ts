// The kinds of line that Claude Code's logs hold, with their fields.
import type { LazyFields } from '../../fields/shape.js';
import { BLOCK } from '../openclaw/blocks.js';
import { USAGE } from '../stored-usage.js';

/** Lines that are no part of the conversation. Some repeat it, so they give no event. */
// oxfmt-ignore
export const BOOKKEEPING = new Set<unknown>([
  'agent-name', 'ai-title', 'api-request', 'api-request-blob', 'api-request-route', 'api-request-shape', 'atis-latch',
  'call-started', 'cost-state', 'custom-title', 'file-history-snapshot', 'last-prompt', 'mode', 'permission-mode',
  'queue-operation', 'summary', 'tools-used',
]);

export function isConversation(type: string | undefined): boolean {
  return type === 'assistant' || type === 'user' || type === 'attachment' || type === 'system';
}

/** The `agentId` of the requests that a session makes for itself, such as a compaction's. They have a file of their own. */
export const MODEL_CALLS = 'model-calls';

const CONTENT = { ...BLOCK, tool_use_id: 'id', is_error: 'flag', content: [BLOCK] } as const;

const MESSAGE = {
  id: 'id',
  model: 'word',
  stop_reason: 'word',
  content: [CONTENT],
  usage: { ...USAGE, iterations: [{ self: 'self', type: 'word', model: 'word' }] },
} as const;

/** Every line's, and those of prompts, replies and results. */
export const LINE = {
  self: 'self',
  type: 'word',
  uuid: 'id',
  parentUuid: 'json',
  timestamp: 'time',
  sessionId: 'word',
  agentId: 'word',
  cwd: 'text',
  isSidechain: 'flag',
  /** On a copied reply: the session that paid for it. */
  requestSessionId: 'word',
  forkedFrom: { sessionId: 'word' },
  message: MESSAGE,
  isApiErrorMessage: 'flag',
  isAbortedMidStream: 'flag',
  isMeta: 'flag',
  isCompactSummary: 'flag',
  toolUseResult: 'json',
  attachment: { self: 'self', type: 'word' },
  subtype: 'word',
  customTitle: 'word',
  aiTitle: 'word',
  // These only tell two kinds of line from other logs'.
  leafUuid: 'text',
  snapshot: {},
} as const;

export type Line = LazyFields<typeof LINE>;
export type Message = LazyFields<typeof MESSAGE>;
export type Content = LazyFields<typeof CONTENT>;

/** By a `system` line's `subtype`. */
export const SYSTEM_LINES = {
  compact_boundary: { compactMetadata: { trigger: 'text', preTokens: 'number', postTokens: 'number' } },
  model_fallback: { fallbackModel: 'text' },
  local_command: { content: 'text' },
} as const;

/** By an attachment's `type`. */
export const ATTACHMENTS = {
  model_call: { source: 'word', sent: { model: 'word' }, came: { requestId: 'text', usage: USAGE } },
  prompt_snapshot: { systemPrompt: 'json' },
  queued_command: { prompt: [BLOCK], commandMode: 'word' },
} as const;

/** In the result of an edit. */
export const PATCH = {
  structuredPatch: [{ oldStart: 'number', oldLines: 'number', newStart: 'number', newLines: 'number', lines: 'json' }],
} as const;

/** The running sum by model, which is written on leaving a session. */
export const COST_STATE = { startTime: 'number', totalCostUSD: 'number', modelUsage: 'json' } as const;

export const MODEL_USAGE = {
  inputTokens: 'number',
  outputTokens: 'number',
  cacheReadInputTokens: 'number',
  cacheCreationInputTokens: 'number',
} as const;
