// What a host passes in. Where OpenClaw has a name for something, this is it.
import type { Hooks } from './hooks.js';
import type { ImageContent } from './messages.js';
import type { Callbacks } from './replies/callbacks.js';
import type { ToolPolicy } from './tools/policy.js';
import type { AgentTool, ApproveTool } from './tools/tool.js';

export type RuntimeName = 'pi' | 'csdk';

export type ThinkLevel = 'off' | 'minimal' | 'low' | 'medium' | 'high' | 'xhigh' | 'adaptive' | 'max';

/** Where a run comes from. Only tool factories and hooks read these. */
export interface RunOrigin {
  sessionKey?: string;
  agentId?: string;
  messageChannel?: string;
  messageProvider?: string;
  agentAccountId?: string;
  messageTo?: string;
  messageThreadId?: string | number;
  groupId?: string | null;
  spawnedBy?: string | null;
  senderId?: string | null;
  senderIsOwner?: boolean;
  currentChannelId?: string;
  replyToMode?: 'off' | 'first' | 'all';
  config?: unknown;
}

export interface SessionParams extends RunOrigin {
  /** Names the run to the controls, and a new transcript's session. */
  sessionId: string;
  sessionFile: string;
  workspaceDir: string;
  /** Bounds each prompt, and the wait for another run to leave the file. */
  timeoutMs?: number;
  abortSignal?: AbortSignal;

  provider?: string;
  model?: string;
  /** By default a dated model's undated alias; `false` for none. */
  fallbackModel?: string | false;
  thinkLevel?: ThinkLevel;
  systemPrompt?: string;
  extraSystemPrompt?: string;
  apiKey?: string;
  baseUrl?: string;
  /** How often a failed request is sent again. */
  maxRetries?: number;
  /** Read in place of `process.env`, and all that the SDK's child process inherits. */
  env?: Record<string, string | undefined>;
  /** Options of the SDK's `query()`, such as `tools`, `settingSources` or `verbatimPrompts`. Pi ignores them. */
  sdkOptions?: Record<string, unknown>;

  tools?: readonly AgentTool[] | ToolFactory;
  toolPolicy?: ToolPolicy;
  approveTool?: ApproveTool;
  disableTools?: boolean;
  disableMessageTool?: boolean;
  hooks?: Hooks;

  /** Keeps the base64 `data` of images in events. */
  imageData?: boolean;
  /** Told of a hook or a callback that threw. By default, `process.emitWarning`. */
  onWarning?: (message: string, cause: unknown) => void;
}

/** Every parameter of the run, those that only the host knows included. */
export type ToolContext = SessionParams & Record<string, unknown>;

export type ToolFactory = (context: ToolContext) => readonly AgentTool[] | Promise<readonly AgentTool[]>;

export interface RunParams extends SessionParams, Callbacks {
  prompt: string;
  images?: ImageContent[];
  timeoutMs: number;
  runId: string;
  /** By default `CLAWCODE_RUNTIME`, else Pi. */
  runtime?: RuntimeName | 'claude-sdk';
}
