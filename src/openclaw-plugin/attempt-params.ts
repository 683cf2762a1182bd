// What OpenClaw hands to a harness, as far as this one reads it.
import type { JsonObject } from '../../transforms/json-fields.js';
import type { ImageContent } from '../runtime/messages.js';
import type { ThinkLevel } from '../runtime/params.js';
import type { Callbacks } from '../runtime/replies/callbacks.js';
import type { AgentTool } from '../runtime/tools/tool.js';

export type HostTool = AgentTool;

export interface McpServerConfig {
  enabled?: boolean;
  command?: string;
  args?: string[];
  env?: Record<string, string | number | boolean>;
  cwd?: string;
  workingDirectory?: string;
  url?: string;
  transport?: string;
  /** Claude Code's name for `transport`. */
  type?: string;
  headers?: Record<string, string | number | boolean>;
  connectionTimeoutMs?: number;
  requestTimeoutMs?: number;
  toolFilter?: { include?: string[]; exclude?: string[] };
  auth?: string;
  oauth?: object;
  sslVerify?: boolean;
  clientCert?: string;
}

export interface HostConfig {
  agents?: { defaults?: { userTimezone?: string } };
  memory?: { citations?: string };
  mcp?: { servers?: Record<string, McpServerConfig>; sessionIdleTtlMs?: number };
  plugins?: { slots?: { contextEngine?: string } };
}

export interface SessionManager {
  getBranch(): JsonObject[];
  appendMessageWithTranscriptAnchor(
    message: JsonObject,
    options: { config: HostConfig | undefined },
  ): { entryId: string; message: JsonObject; anchor?: unknown; appended: boolean };
  appendCompaction(summary: unknown, firstKeptEntryId: unknown, tokensBefore: unknown): string;
  appendCustomEntry(customType: unknown, data: unknown): string;
  appendLeafControl(control: { targetId: unknown; appendParentId: unknown }): void;
  removeTrailingEntries(isRemoved: (entry: JsonObject) => boolean): number;
}

/** Stores one message of the user's exactly once, with what the channel knows of it. */
export interface UserTurnRecorder {
  resolveMessage(): Promise<JsonObject | undefined>;
  getAdmissionReceipt(): { entryId: string } | undefined;
  withPendingInput?<Result>(append: () => Result): Result;
  markRuntimePersisted(message: JsonObject, anchor: unknown, persistence: { appended: boolean }): void;
  markSentToProvider?(): void;
  markBlocked(): void;
}

type ReplyOptions = Pick<
  Callbacks,
  | 'onAssistantMessageStart'
  | 'onPartialReply'
  | 'onBlockReply'
  | 'onReasoningStream'
  | 'shouldEmitToolResult'
  | 'shouldEmitToolOutput'
  | 'verboseLevel'
  | 'reasoningLevel'
  | 'blockReplyBreak'
  | 'blockReplyChunking'
>;

/** The index signature stands for the fields that are only handed back to OpenClaw. */
export interface AttemptParams extends ReplyOptions, JsonObject {
  runId: string;
  agentId: string;
  sessionId: string;
  sessionKey?: string;
  /** The key that policies are looked up by. In a direct chat it is not the session's. */
  sandboxSessionKey?: string;
  /** A key too, in spite of its name. */
  sessionFile: string;
  sessionTarget?: object;
  /** Given for a run whose transcript is not the session's own. */
  sessionManager?: SessionManager;
  userTurnTranscriptRecorder?: UserTurnRecorder;
  config?: HostConfig;
  agentDir: string;
  workspaceDir: string;
  cwd?: string;
  sandbox?: {
    enabled: boolean;
    workspaceAccess: string;
    workspaceSource?: string;
    workspaceDir: string;
    workspaceCwd?: string;
    containerWorkdir: string;
  } | null;

  prompt: string;
  transcriptPrompt?: string;
  images?: ImageContent[];
  extraSystemPrompt?: string;
  gitCoauthorPrompt?: string;
  promptMode?: 'full' | 'minimal' | 'none';
  skillsSnapshot?: { prompt: string };
  messageChannel?: string;
  messageProvider?: string;

  provider: string;
  modelId: string;
  model: {
    api: string;
    baseUrl?: string;
    input?: string[];
    maxTokens?: number;
    /** In dollars for a million tokens. */
    cost?: { input: number; output: number; cacheRead: number; cacheWrite: number };
  };
  resolvedApiKey?: string;
  thinkLevel: ThinkLevel | 'ultra';
  contextTokenBudget?: number;

  toolsAllow?: string[];
  toolExecutionAllow?: readonly string[];
  toolOverrides?: { webSearch?: boolean; mcpToolsDeny?: Record<string, string[]> };
  /** The policy does more than deny tools of OpenClaw's own. */
  pluginHarnessToolPolicyRestricted?: boolean;
  execOverrides?: object;
  clientTools?: unknown[];
  hostCapabilities: {
    assertActive(): void;
    createToolSurface(options: JsonObject): HostTool[];
    /** Puts `before_tool_call` and approvals inside the plugin's own tools. */
    bindToolSurface(tools: HostTool[]): HostTool[];
    reportOutputTokens?(tokens: number): void;
  };
  observeToolTerminal?(call: JsonObject): {
    lastToolError?: unknown;
    executedArguments?: JsonObject;
    sideEffectEvidence: boolean;
  };

  timeoutMs: number;
  abortSignal?: AbortSignal;
  replyOperation?: { attachBackend(handle: object): void; detachBackend(handle: object): void };
  beforeAgentFinalizeRevisionAttempts?: number;
  maxBeforeAgentFinalizeRevisions?: number;
  onAttemptTimeoutArmed?(): void;
  onAttemptTimeout?(reason: unknown): void;
  onAttemptAbort?(): void;
  onExecutionPhase?(info: JsonObject): void;
  onAgentEvent?(event: { stream: string; data: JsonObject }): unknown;
  onAgentToolResult?(event: JsonObject): void;
  onToolResult?: (payload: object) => unknown;
  onBlockReplyFlush?(context: JsonObject): unknown;
  onReasoningEnd?(): unknown;
}

/** The folder that the agent's tools work in. A sandbox that may not write to the workspace has a copy. */
export function workspaceOf({ sandbox, workspaceDir }: AttemptParams): string {
  const isCopy = sandbox?.enabled && (sandbox.workspaceAccess !== 'rw' || sandbox.workspaceSource !== undefined);
  return isCopy ? (sandbox.workspaceCwd ?? sandbox.workspaceDir) : workspaceDir;
}
