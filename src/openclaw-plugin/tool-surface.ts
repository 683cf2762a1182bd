// OpenClaw's own tools. Its policy, `before_tool_call`, approvals and sandbox are all inside them.
import * as host from 'openclaw/plugin-sdk/agent-harness-runtime';
import { realpathSync } from 'node:fs';
import type { JsonObject } from '../../transforms/json-fields.js';
import type { Warn } from '../runtime/guard.js';
import { workspaceOf, type AttemptParams, type HostTool } from './attempt-params.js';

/** Options of OpenClaw's tool factory that an attempt has under the same name. */
const PASSED_ON = [
  'agentDir',
  'agentId',
  'allowGatewaySubagentBinding',
  'authProfileStore',
  'allocateToolOutcomeOrdinal',
  'channelContext',
  'config',
  'conversationRecall',
  'delegationCapability',
  'disableMessageTool',
  'enableHeartbeatTool',
  'forceHeartbeatTool',
  'forceMessageTool',
  'inputProvenance',
  'isTurnTainted',
  'messageChannel',
  'modelId',
  'oneShotCliRun',
  'onToolOutcome',
  'preparedModelRuntime',
  'requireWorkspaceOnly',
  'runId',
  'runtimePluginToolGrant',
  'sandbox',
  'sessionId',
  'sessionReadScopeKey',
  'skillsSnapshot',
  'trustedInternalHandoff',
];

export interface ToolWiring {
  abortSignal: AbortSignal;
  /** The agent has handed over to its sub-agents, and its turn is to end. */
  onYield(message: string, acknowledgment?: string): void;
  registerRunCleanup(cleanup: (reason: string) => Promise<void>): void;
}

export async function createTools(params: AttemptParams, wiring: ToolWiring, warn: Warn): Promise<HostTool[]> {
  const context = host.buildEmbeddedAttemptToolRunContext(params);
  const plan = host.resolveEmbeddedAttemptToolConstructionPlan({
    disableTools: params.disableTools,
    isRawModelRun: params.modelRun === true || params.promptMode === 'none',
    toolsEnabled: host.supportsModelTools(params.model),
    toolsAllow: context.runtimeToolAllowlist,
  });
  if (!plan.constructTools) return [];
  const tools = params.hostCapabilities.createToolSurface({
    ...context,
    ...Object.fromEntries(PASSED_ON.map((name) => [name, params[name]])),
    ...renamedOptions(params),
    ...wiring,
    includeCoreTools: plan.includeCoreTools,
    toolConstructionPlan: plan.codingToolConstructionPlan,
  });
  const safe = params.forceRestartSafeTools ? tools.filter((tool) => host.isAgentToolReplaySafe(tool)) : tools;
  const hasServers = Object.keys(params.config?.mcp?.servers ?? {}).length > 0 && !params.forceRestartSafeTools;
  const taken = tools.map(({ name }) => name);
  const served = hasServers ? await (await import('./mcp/tools.js')).createMcpTools(params, taken, wiring, warn) : [];
  return restrictTools(params, [...safe, ...served], context.runtimeToolAllowlist);
}

export function restrictTools(params: AttemptParams, tools: HostTool[], allow: string[] | undefined): HostTool[] {
  const only = (list: HostTool[], names: readonly string[] | undefined) =>
    host.applyEmbeddedAttemptToolsAllow(list, names, { toolMeta: host.getPluginToolMeta });
  return host.finalizeAgentToolAvailability(only(only(tools, allow), params.toolExecutionAllow), {});
}

function renamedOptions(params: AttemptParams): JsonObject {
  const { model, sandbox, permissionMode: mode, messageChannel, sessionKey = params.sessionId } = params;
  const workspaceDir = workspaceOf(params);
  const root = sandbox?.workspaceSource ? sandbox.workspaceDir : params.sessionRoot;
  return {
    // With the session's own key here, a send to the current chat is refused.
    sessionKey: params.sandboxSessionKey ?? sessionKey,
    runSessionKey: sessionKey,
    policyAgentId: params.sandboxAgentId,
    workspaceDir,
    cwd: sandbox?.enabled ? workspaceDir : (params.cwd ?? workspaceDir),
    spawnWorkspaceDir: host.resolveAttemptSpawnWorkspaceDir({ sandbox, resolvedWorkspace: params.workspaceDir }),
    sessionPermissionPolicy: mode ? { mode, root: root ?? realpathSync(params.workspaceDir) } : undefined,
    exec: { ...params.execOverrides, config: params.config, elevated: params.bashElevated },
    webSearchEnabled: params.toolOverrides?.webSearch !== false,
    sessionConfigSource: params.oneShotCliRun ? 'pinned' : 'runtime',
    messageProvider: params.messageProvider ?? messageChannel,
    inboundEventKind: params.currentInboundEventKind,
    requireExplicitMessageTarget: params.requireExplicitMessageTarget ?? host.isSubagentSessionKey(sessionKey),
    questionPrompt: params.onToolResult && { send: params.onToolResult, messageChannel },
    modelProvider: params.provider,
    modelApi: model.api,
    modelBaseUrl: model.baseUrl,
    modelHasVision: model.input?.includes('image') ?? false,
    modelContextWindowTokens: params.contextTokenBudget,
  };
}
