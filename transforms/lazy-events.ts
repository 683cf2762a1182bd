// The internal form of events, between a decoder and its consumer. From parsed lines they are the public events. From
// scanned lines their texts may still be spans, and in a reader that only counts, their times are numbers.
import type {
  Block,
  LimitEvent,
  MessageEvent,
  ToolResultEvent,
  ToolUseBlock,
  TranscriptEvent,
  UsageEvent,
} from './events.js';
import type { Span } from './fields/span.js';

type TextKey =
  | 'id'
  | 'parentId'
  | 'responseId'
  | 'toolUseId'
  | 'callMessageId'
  | 'idempotencyKey'
  | 'mirrorIdentity'
  | 'runId'
  | 'summary'
  | 'text'
  | 'thinking'
  | 'signature';

type Lazy<Plain> = {
  [Key in keyof Plain]: Key extends TextKey
    ? Plain[Key] | Span
    : Key extends 'timestamp' | 'messageTimestamp'
      ? Plain[Key] | number
      : Key extends 'blocks'
        ? LazyBlock[]
        : Plain[Key];
};

export type LazyBlock = Lazy<Block>;
export type LazyToolUse = Lazy<ToolUseBlock>;
export type LazyEvent = Lazy<TranscriptEvent>;
export type LazyMessage = Lazy<MessageEvent>;
export type LazyResult = Lazy<ToolResultEvent>;
export type LazyUsage = Lazy<UsageEvent>;
export type LazyLimit = Lazy<LimitEvent>;

/** Nearly every event is a message or a result. Each has one layout, so the code that reads them is compiled once. */
export function newMessage(role: string, blocks: LazyBlock[]): LazyMessage {
  // oxfmt-ignore
  return {
    type: 'message', id: undefined, parentId: undefined, timestamp: undefined, side: undefined,
    messageTimestamp: undefined, role, blocks, provider: undefined, model: undefined, api: undefined,
    responseId: undefined, responseModel: undefined, stopReason: undefined, errorMessage: undefined, usage: undefined,
    synthetic: undefined, provenance: undefined, sender: undefined, idempotencyKey: undefined,
    mirrorIdentity: undefined, runId: undefined, origin: undefined, copiedFrom: undefined, gitBranch: undefined,
  };
}

export function newResult(
  toolUseId: LazyResult['toolUseId'],
  isError: boolean,
  blocks: LazyBlock[],
  details: unknown,
): LazyResult {
  // oxfmt-ignore
  return {
    type: 'tool_result', id: undefined, parentId: undefined, timestamp: undefined, side: undefined, toolUseId,
    toolName: undefined, isError, blocks, details, copiedFrom: undefined, sessionId: undefined, cwd: undefined,
    version: undefined, linked: undefined, callMessageId: undefined, durationMs: undefined,
  };
}

/** How a turn ended that has no reply to say so. */
export function newNotice(stopReason: 'error' | 'aborted', errorMessage: string | undefined): LazyMessage {
  return Object.assign(newMessage('assistant', []), { stopReason, errorMessage, synthetic: true });
}
