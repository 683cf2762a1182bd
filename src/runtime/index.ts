export {
  abortEmbeddedPiRun,
  isEmbeddedPiRunActive,
  isEmbeddedPiRunStreaming,
  queueEmbeddedPiMessage,
  waitForEmbeddedPiRunEnd,
} from './controls.js';
export { adaptCsdkEventToOpenClawCallbacks } from './replies/adapt-events.js';
export { subscribeCsdkSession } from './replies/subscribe.js';
export { runEmbeddedPiAgent } from './run.js';
export { startCsdkSession } from './session.js';

export type { HookContext, HookEvents, Hooks } from './hooks.js';
export type { AgentMessage } from './messages.js';
export type { RunParams, SessionParams, ToolContext, ToolFactory } from './params.js';
export type { Callbacks } from './replies/callbacks.js';
export type { ReplyPayload } from './replies/reply-text.js';
export type { RunReport, Subscription } from './replies/subscribe.js';
export type { RunResult } from './result.js';
export type { AgentSession } from './session.js';
export type { AgentTool, ToolResult } from './tools/tool.js';
