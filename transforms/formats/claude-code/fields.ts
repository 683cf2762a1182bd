// The fields of Claude Code's lines.
import type { LazyFields } from '../../fields/shape.js';
import { BLOCK } from '../blocks.js';
import { MESSAGES_USAGE } from '../stored-usage.js';

export const PROVIDER = 'anthropic';

/** With `isUnmetered`, the id `msg_cut_ID` marks a copy of the reply `ID`. */
export const CUT_COPY = 'msg_cut_';

/** The `agentId` of the requests that a session makes for itself, such as a compaction's. They have a file of their own. */
export const MODEL_CALLS = 'model-calls';

const CONTENT = { ...BLOCK, tool_use_id: 'id', is_error: 'flag', content: [BLOCK] } as const;

const ITERATION = { self: 'self', type: 'word', model: 'word' } as const;
const REPLY_USAGE = { ...MESSAGES_USAGE, self: 'self', iterations: [ITERATION] } as const;

/** Who sent a prompt, if not the user. `body` is what a peer wrote. */
const ORIGIN = { kind: 'word', body: 'text' } as const;

const MESSAGE = {
  id: 'id',
  model: 'word',
  stop_reason: 'word',
  content: [CONTENT],
  usage: REPLY_USAGE,
  pausedResponses: 'json',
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
  gitBranch: 'word',
  isSidechain: 'flag',
  requestId: 'id',
  /** On a copied reply: the session that paid for it. */
  requestSessionId: 'word',
  forkedFrom: { sessionId: 'word' },
  message: MESSAGE,
  isApiErrorMessage: 'flag',
  isAbortedMidStream: 'flag',
  isUnmetered: 'flag',
  /** It shows a call that a script made. */
  isVirtual: 'flag',
  isMeta: 'flag',
  promptSource: 'word',
  origin: ORIGIN,
  isCompactSummary: 'flag',
  toolUseResult: {
    self: 'self',
    is_error: 'flag',
    isError: 'flag',
    success: 'flag',
    interrupted: 'flag',
    status: 'word',
  },
  attachment: { self: 'self', type: 'word' },
  subtype: 'word',
  customTitle: 'word',
  aiTitle: 'word',
  /** It only tells a `summary` line from other logs'. */
  leafUuid: 'text',
} as const;

export type Line = LazyFields<typeof LINE>;
export type Message = LazyFields<typeof MESSAGE>;
export type Content = LazyFields<typeof CONTENT>;
export type Iteration = LazyFields<typeof ITERATION>;

/** On every line, but wanted of few. */
export const WRITER = { cwd: 'text', version: 'word' } as const;

/** The responses that the server paused, and that the reply went on from. */
export const PAUSED_RESPONSES = { list: [{ model: 'word', usage: REPLY_USAGE }] } as const;

export const FALLBACK = { type: 'word', trigger: { category: 'word' } } as const;

export const TOOL_REFERENCE = { tool_name: 'text' } as const;

export const SERVER_BLOCK = { server_name: 'word' } as const;

/** A call that a script made, or its result. */
export const HOST_ROW = { rowUuid: 'id', withheld: 'flag', block: [CONTENT] } as const;

/** By a `system` line's `subtype`. */
export const SYSTEM_LINES = {
  compact_boundary: { compactMetadata: { trigger: 'text', preTokens: 'number', postTokens: 'number' } },
  api_error: { error: { status: 'number' }, retryAttempt: 'number', maxRetries: 'number' },
  model_fallback: { fallbackModel: 'text' },
  local_command: { content: 'text' },
} as const;

/** By an attachment's `type`. */
export const ATTACHMENTS = {
  model_call: { source: 'word', sent: { model: 'word' }, came: { requestId: 'text', usage: MESSAGES_USAGE } },
  prompt_snapshot: { systemPrompt: 'json' },
  queued_command: { prompt: [CONTENT], commandMode: 'word', isMeta: 'flag', origin: ORIGIN },
} as const;

/** In the result of an edit. */
export const PATCH = {
  structuredPatch: [{ oldStart: 'number', oldLines: 'number', newStart: 'number', newLines: 'number', lines: 'json' }],
} as const;

/** The running sum by model, which is written on leaving a session. */
export const COST_STATE = {
  startTime: 'number',
  totalCostUSD: 'number',
  modelUsage: 'json',
  hasUnknownModelCost: 'flag',
} as const;

export const MODEL_USAGE = {
  inputTokens: 'number',
  outputTokens: 'number',
  cacheReadInputTokens: 'number',
  cacheCreationInputTokens: 'number',
  costUSD: 'number',
  costBasis: 'word',
} as const;
