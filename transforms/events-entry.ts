// `clawparse/events`: the event model alone. It imports nothing from Node, so it bundles for a browser.
export { eventSchema } from './events.js';

export type { DiagnosticCode } from './diagnostics.js';
export type {
  AlertEvent,
  Block,
  DiagnosticEvent,
  EventOf,
  EventType,
  LimitEvent,
  MessageEvent,
  ModelTotals,
  SessionEvent,
  SummaryEvent,
  ToolResultEvent,
  ToolUseBlock,
  TranscriptEvent,
  TurnEvent,
  Usage,
  UsageEvent,
  UsageTotals,
} from './events.js';
