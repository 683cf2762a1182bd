export { accumulateUsage } from './stages/accumulate-usage.js';
export { adaptSdk } from './stages/adapt-sdk.js';
export { decodeLines } from './stages/decode-lines.js';
export { eventSchema } from './events.js';
export { extractHeader } from './stages/extract-header.js';
export { linkTools } from './stages/link-tools.js';
export { normalizeInput } from './stages/normalize-input.js';
export { createPipeline } from './pipeline.js';
export { redact } from './stages/redact.js';
export { splitLines } from './stages/split-lines.js';

export type { AdaptOptions } from './stages/adapt-sdk.js';
export type { DecodeOptions } from './formats/decoder.js';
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
export type { HeaderOptions } from './stages/extract-header.js';
export type { NormalizeOptions } from './stages/normalize-input.js';
export type { PipelineOptions } from './pipeline.js';
export type { RedactStream } from './stages/redact.js';
export type { Checkpoint, StageOptions, StageStream } from './stage.js';
