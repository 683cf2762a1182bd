// The kinds of line that Claude Code's logs hold, with their fields. Every field is lenient: an odd value reads as absent.
import * as z from 'zod/mini';
import { flag, json, lenient, name, number, text } from '../lenient-schemas.js';

/** Lines that are no part of the conversation. Some repeat it, so they give no event. */
export const BOOKKEEPING = new Set<unknown>([
  'agent-name',
  'ai-title',
  'api-request',
  'api-request-blob',
  'api-request-route',
  'api-request-shape',
  'atis-latch',
  'call-started',
  'cost-state',
  'custom-title',
  'file-history-snapshot',
  'last-prompt',
  'mode',
  'permission-mode',
  'queue-operation',
  'summary',
  'tools-used',
]);

export const CONVERSATION = new Set<unknown>(['user', 'assistant', 'system', 'attachment']);

/** The `agentId` of the requests that a session makes for itself, such as a compaction's. They have a file of their own. */
export const MODEL_CALLS = 'model-calls';

/** Of every line of the conversation. Those that every message goes through are compiled. */
export const lineFields = z.compile(
  z.object({
    uuid: text,
    parentUuid: lenient(z.nullable(z.string())),
    timestamp: json,
    sessionId: text,
    agentId: text,
    cwd: text,
    isSidechain: flag,
    /** On a copied reply: the session that paid for it. */
    requestSessionId: text,
    forkedFrom: lenient(z.object({ sessionId: text })),
  }),
);

export type Line = z.infer<typeof lineFields>;

/** By `type`. */
export const LINES = {
  assistant: z.compile(
    z.object({
      message: z.object({ id: text, model: name, content: json, stop_reason: text, usage: json }),
      isApiErrorMessage: flag,
      isAbortedMidStream: flag,
    }),
  ),
  user: z.compile(
    z.object({ message: z.object({ content: json }), isMeta: flag, isCompactSummary: flag, toolUseResult: json }),
  ),
  system: z.object({
    subtype: text,
    content: text,
    fallbackModel: name,
    compactMetadata: lenient(z.object({ trigger: text, preTokens: number, postTokens: number })),
  }),
  title: z.object({ sessionId: text, customTitle: text, aiTitle: text }),
};

/** By an attachment's `type`. */
export const ATTACHMENTS = {
  model_call: z.object({
    source: text,
    sent: lenient(z.object({ model: name })),
    came: lenient(z.object({ requestId: text, usage: json })),
  }),
  prompt_snapshot: z.object({ systemPrompt: lenient(z.array(z.string())) }),
  queued_command: z.object({ prompt: json, commandMode: text }),
};

export const toolResultBlock = z.compile(z.object({ tool_use_id: text, content: json, is_error: flag }));

/** The `structuredPatch` in the result of an edit. */
export const patchHunks = z.array(
  z.object({
    oldStart: z.number(),
    oldLines: z.number(),
    newStart: z.number(),
    newLines: z.number(),
    lines: z.array(z.string()),
  }),
);

/** The running sum by model, which is written on leaving a session. */
export const costState = z.object({
  sessionId: text,
  startTime: number,
  totalCostUSD: number,
  modelUsage: z.catch(
    z.record(
      z.string(),
      z.object({
        inputTokens: number,
        outputTokens: number,
        cacheReadInputTokens: number,
        cacheCreationInputTokens: number,
      }),
    ),
    {},
  ),
});
