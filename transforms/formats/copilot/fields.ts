// The fields of Copilot CLI's records. Those of the rare types are projected from `data` when one comes.
import type { LazyFields } from '../../index.js';

export const TOKENS = {
  model: 'word',
  inputTokens: 'number',
  outputTokens: 'number',
  cacheReadTokens: 'number',
  cacheWriteTokens: 'number',
  copilotUsage: { totalNanoAiu: 'number' },
  apiCallId: 'id',
  parentToolCallId: 'id',
  // A compaction's, before 1.0.35.
  input: 'number',
  output: 'number',
  cachedInput: 'number',
} as const;

const ATTACHMENT = { mimeType: 'word', path: 'text', data: 'text', byteLength: 'number' } as const;

const DATA = {
  self: 'self',
  parentToolCallId: 'id',
  model: 'word',
  // Of a prompt or a reply.
  content: 'text',
  source: 'text',
  isAutopilotContinuation: 'flag',
  attachments: [ATTACHMENT],
  reasoningText: 'text',
  toolRequests: [{ toolCallId: 'id', name: 'word', arguments: 'json' }],
  outputTokens: 'number',
  apiCallId: 'id',
  chunkIndex: 'number',
  usage: TOKENS,
  quotaSnapshots: 'json',
  // Of a tool's start and end.
  toolCallId: 'id',
  toolName: 'word',
  arguments: 'json',
  success: 'flag',
  result: { content: 'text', detailedContent: 'text', binaryResultsForLlm: [ATTACHMENT] },
  error: { message: 'text' },
  shellExecution: { exitCode: 'number' },
  toolTelemetry: { metrics: { exit_code: 'number', linesAdded: 'number' } },
} as const;

export const LINE = {
  self: 'self',
  type: 'word',
  id: 'id',
  timestamp: 'time',
  agentId: 'id',
  ephemeral: 'flag',
  data: DATA,
  /** Not in the file: the app's source adds the session's rows of `session-store.db`. */
  usageRows: 'json',
  // These tell a session of the first releases, which is one document.
  timeline: 'json',
  chatMessages: 'json',
} as const;

export const RARE = {
  sessionId: 'text',
  copilotVersion: 'word',
  startTime: 'time',
  selectedModel: 'word',
  context: { cwd: 'text', branch: 'word' },
  branch: 'word',
  alreadyInUse: 'flag',
  sessionWasActive: 'flag',
  newModel: 'word',
  infoType: 'word',
  message: 'text',
  summary: 'text',
  summaryContent: 'text',
  preCompactionTokens: 'number',
  postCompactionTokens: 'number',
  compactionTokensUsed: TOKENS,
  modelMetrics: 'json',
  eventsFileSizeBytes: 'number',
  agentMetrics: {},
  legacySession: 'json',
} as const;

/** Each of the values in a shutdown's `modelMetrics`. */
export const MODEL_METRICS = { requests: { count: 'number' }, usage: TOKENS, totalNanoAiu: 'number' } as const;

export const USAGE_ROWS = {
  rows: [{ ...TOKENS, time: 'time', initiator: 'word', isCopied: 'flag' }],
} as const;

export const LEGACY_SESSION = {
  sessionId: 'text',
  startTime: 'time',
  selectedModel: 'word',
  chatMessages: [{ content: 'text', tool_calls: [{ id: 'id' }] }],
  timeline: [
    {
      self: 'self',
      type: 'word',
      id: 'id',
      timestamp: 'time',
      text: 'text',
      callId: 'id',
      name: 'word',
      arguments: 'json',
      result: { type: 'word', log: 'text' },
    },
  ],
} as const;

export type Line = LazyFields<typeof LINE>;
export type Data = LazyFields<typeof DATA>;
export type Rare = LazyFields<typeof RARE>;
export type Tokens = LazyFields<typeof TOKENS>;
export type Attachment = LazyFields<typeof ATTACHMENT>;
export type LegacySession = LazyFields<typeof LEGACY_SESSION>;
