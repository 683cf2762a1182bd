// What the plugin calls of OpenClaw 2026.9.6's plugin SDK. Two of these modules ship no types, and the package is too
// large to depend on for the others. The gateway suite holds these declarations to the real thing.

declare module 'openclaw/plugin-sdk/agent-harness-runtime' {
  type Json = Record<string, unknown>;
  type HostTool = import('./attempt-params.js').HostTool;
  type Hook = { event: Json; ctx: Json };

  export const OPENCLAW_VERSION: string;
  export const embeddedAgentLog: { warn(message: string): void };

  export function setActiveEmbeddedRun(id: string, handle: object, key?: string, file?: string, agent?: string): void;
  export function clearActiveEmbeddedRun(id: string, handle: object, key?: string, file?: string): void;
  export function emitAgentEvent(event: Json): void;

  export function resolveBootstrapContextForRun(
    params: Json,
  ): Promise<{ contextFiles: { path: string; content: string }[] }>;
  export function buildHarnessVisibleReplyGuidance(params: Json): string;
  export function buildCredentialSafetyPrompt(params: Json): string;
  export function buildTemporalContextText(params: Json): string;

  export function buildEmbeddedAttemptToolRunContext(params: object): Json & { runtimeToolAllowlist?: string[] };
  export function resolveEmbeddedAttemptToolConstructionPlan(params: Json): {
    constructTools: boolean;
    includeCoreTools: boolean;
    codingToolConstructionPlan: unknown;
  };
  export function resolveAttemptSpawnWorkspaceDir(params: Json): string | undefined;
  export function applyEmbeddedAttemptToolsAllow(
    tools: HostTool[],
    allow: readonly string[] | undefined,
    options: Json,
  ): HostTool[];
  export function finalizeAgentToolAvailability(tools: HostTool[], options: Json): HostTool[];
  export function getPluginToolMeta(tool: HostTool): unknown;
  export function isAgentToolReplaySafe(tool: HostTool): boolean;
  export function supportsModelTools(model: object): boolean;
  export function isSubagentSessionKey(key: string): boolean;
  export function createAgentToolResultMiddlewareRunner(context: Json): {
    applyToolResultMiddleware(event: Json): Promise<Json>;
  };

  export const toolPolicy: { expandToolGroups: (names: string[]) => string[] };
  export function assignMcpCatalogSafeServerNames(names: string[]): Map<string, string>;
  export function loadCodexBundleMcpThreadConfig(params: Json): Promise<{ userStaticServerNames: string[] }>;

  export function isToolResultError(result: unknown): boolean;
  export function extractToolErrorMessage(result: unknown): string | undefined;
  export function sanitizeToolArgs(args: unknown): unknown;
  export function sanitizeToolResult<Result>(result: Result): Result;
  export function inferToolMetaFromArgs(name: string, args: unknown, options: Json): string | undefined;
  export function formatToolAggregate(name: string, metas: string[] | undefined, options: Json): string;
  export function formatToolProgressOutput(output: string): string | undefined;
  export function projectAgentToolActivity(call: Json): Json;
  export function consumePreExecutionBlockedToolCall(callId: string, runId: string): boolean;
  export function extractToolResultMediaArtifact(
    result: unknown,
  ): { mediaUrls: string[]; audioAsVoice?: boolean; trustedLocalMedia?: boolean } | undefined;
  export function filterToolResultMediaUrls(name: string, urls: string[], result: unknown, core: Set<string>): string[];
  export function normalizeHeartbeatToolResponse(details: unknown): unknown;

  export function isMessagingTool(name: string): boolean;
  export function isMessagingToolSendAction(name: string, args: Json): boolean;
  export function isDeliveredMessagingToolResult(params: Json): boolean;
  export function isDeliveredMessageToolOnlySourceReplyResult(params: Json): boolean;
  export function extractMessagingToolSend(name: string, args: Json, options: object): Json | undefined;
  export function extractMessagingToolSendResult(send: Json, result: unknown): Json;
  export function extractMessagingToolSourceReplyPayload(result: unknown): Json | undefined;

  export function getAgentHarnessHookRunner(): {
    hasHooks(name: string): boolean;
    runBeforeAgentRun(
      event: Json,
      context: Json,
    ): Promise<{ pluginId?: string; decision?: { outcome: string; message?: string } } | undefined>;
    runAgentTurnPrepare(
      event: Json,
      context: Json,
    ): Promise<{ prependContext?: string; appendContext?: string } | undefined>;
    runToolResultPersist(event: object, context: object): { message?: never } | undefined;
    runModelCallStarted(event: Json, context: Json): Promise<void>;
    runModelCallEnded(event: Json, context: Json): Promise<void>;
  } | null;
  export function buildAgentHookContextChannelFields(params: object): Json;
  export function resolveAgentHarnessBeforePromptBuildResult(
    params: Json,
  ): Promise<{ prompt: string; developerInstructions: string; toolsAllow?: string[] }>;
  export function runAgentHarnessBeforeMessageWriteHook(params: Json): Json | null;
  export function projectAgentHarnessTranscriptMessageForDisplay(params: Json): Json;
  export function runAgentHarnessAfterToolCallHook(params: Json): Promise<void>;
  export function runAgentHarnessBeforeCompactionHook(params: Json): Promise<void>;
  export function runAgentHarnessAfterCompactionHook(params: Json): Promise<void>;
  export function runAgentHarnessLlmInputHook(hook: Hook): void;
  export function runAgentHarnessLlmOutputHook(hook: Hook): void;
  export function runAgentHarnessBeforeAgentFinalizeHook(hook: Hook): Promise<{ action: string; reason?: string }>;
  export function runAgentEndSideEffects(hook: Hook): void;
}

declare module 'openclaw/plugin-sdk/agent-harness-tool-runtime' {
  export function normalizeAcceptedSessionSpawnResult(result: unknown): object | null;
}

declare module 'openclaw/plugin-sdk/agent-sessions' {
  export const SessionManager: {
    openAsync(target: object, cwd: string): Promise<import('./attempt-params.js').SessionManager>;
  };
}

declare module 'openclaw/plugin-sdk/session-transcript-runtime' {
  export function publishSessionTranscriptUpdateByIdentity(params: object): Promise<void>;
}

declare module 'openclaw/plugin-sdk/approval-reply-runtime' {
  export function buildTypedExecApprovalPendingReplyPayload(details: object): object;
}

declare module 'openclaw/plugin-sdk/core' {
  export function prepareMemorySystemPromptAddition(params: object): Promise<string | undefined>;
}

declare module 'openclaw/plugin-sdk/routing' {
  export function isIncognitoSessionKey(key: string | undefined): boolean;
}
