export { accumulateUsage } from './accumulate-usage.js';
export { adaptSdk } from './adapt-sdk.js';
export { decodeLines } from './decode-lines.js';
export { eventSchema } from './events.js';
export { extractHeader } from './extract-header.js';
export { linkTools } from './link-tools.js';
export { normalizeInput } from './normalize-input.js';
export { createPipeline } from './pipeline.js';
export { redact } from './redact.js';
export { splitLines } from './split-lines.js';

export type { AdaptOptions } from './adapt-sdk.js';
export type { DecodeOptions } from './decode/records.js';
export type { DiagnosticCode } from './diagnostics.js';
export type {
  Block,
  DiagnosticEvent,
  EventOf,
  EventType,
  MessageEvent,
  ModelTotals,
  SessionEvent,
  SummaryEvent,
  ToolResultEvent,
  ToolUseBlock,
  TranscriptEvent,
  Usage,
  UsageEvent,
  UsageTotals,
} from './events.js';
export type { HeaderOptions } from './extract-header.js';
export type { NormalizeOptions } from './normalize-input.js';
export type { PipelineOptions } from './pipeline.js';
export type { RedactStream } from './redact.js';
export type { Checkpoint, StageOptions, StageStream } from './stage.js';
