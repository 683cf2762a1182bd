// The SDK's defaults suit a coding assistant on its user's machine. These suit a host with tools of its own.
import type { HookCallback, HookEvent, Options } from '@anthropic-ai/claude-agent-sdk';
import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { defined } from '../../../transforms/json-fields.js';
import type { Turn } from '../driver.js';
import type { ThinkLevel } from '../params.js';
import type { Settings } from '../settings.js';
import { SERVER_NAME, type ToolNames } from './tool-names.js';

/** The options that a run's guarantees rest on, and the parameter to use in place of each. */
const RESERVED: Record<string, string> = {
  abortController: 'abortSignal',
  canUseTool: 'approveTool',
  continue: 'sessionFile',
  cwd: 'workspaceDir',
  env: 'env',
  fallbackModel: 'fallbackModel',
  forkSession: 'sessionFile',
  includePartialMessages: 'onEvent',
  model: 'model',
  resume: 'sessionFile',
  resumeSessionAt: 'sessionFile',
  sessionId: 'sessionId',
  spawnClaudeCodeProcess: 'sdkOptions.pathToClaudeCodeExecutable',
};

/** Pi's budgets. */
const THINKING_BUDGETS = { minimal: 1024, low: 2048, medium: 8192, high: 16_384, xhigh: 16_384, max: 32_768 };

/** A hook that times out lets its tool run, and an approval can take a person hours. */
const HOOK_TIMEOUT_SECONDS = 20 * 24 * 3600;

const DEFAULT_ENV = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  // By default an older model is swapped for a newer one, and a fallback that fails for one that nobody named.
  CLAUDE_CODE_DISABLE_MODEL_ACCESS_FALLBACK: '1',
  CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP: '1',
  // By default a description is cut near 4,000 characters, and a result that has an image at 25,000 tokens.
  MAX_MCP_OUTPUT_TOKENS: '200000',
  CLAUDE_CODE_MAX_MCP_DESCRIPTION_LENGTH: '1000000',
};

const FIXED_ENV = {
  // A run ends with its last reply, so nothing may go on behind it.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  ENABLE_TOOL_SEARCH: 'false',
};

export interface Wiring {
  names: ToolNames;
  bridge: McpServer;
  hooks: Partial<Record<HookEvent, HookCallback>>;
}

export function checkSdkOptions({ sdkOptions, hasToolPolicy }: Settings): void {
  const name = Object.keys(RESERVED).find((option) => sdkOptions[option] !== undefined);
  if (name) throw new TypeError(`sdkOptions.${name} is set by the runtime. Use ${RESERVED[name]} instead.`);
  // Which tools a preset stands for is known only once the model has been offered them.
  const { tools = [] } = sdkOptions;
  if (hasToolPolicy && (!Array.isArray(tools) || tools.includes('default'))) {
    throw new TypeError(
      "A toolPolicy cannot filter a preset. List sdkOptions.tools by name, such as ['Read', 'Bash'].",
    );
  }
}

export function buildOptions({ settings, tools }: Turn, { names, bridge, hooks }: Wiring): Options {
  const asked = defined(settings.sdkOptions) as Options;
  const builtIn = asked.tools ?? [];
  const ourHooks = Object.entries(hooks).map(([event, hook]) => [
    event,
    [{ hooks: [hook], timeout: HOOK_TIMEOUT_SECONDS }, ...(asked.hooks?.[event as HookEvent] ?? [])],
  ]);
  return {
    settingSources: [],
    strictMcpConfig: true,
    // Otherwise `@file` in a chat message sends that file to the model, and `/clear` is obeyed.
    verbatimPrompts: true,
    permissionMode: 'default',
    // Otherwise a resumed session keeps its first prompt.
    systemPrompt: { type: 'custom', prompt: settings.systemPrompt, snapshot: false },
    ...thinkingOf(settings.thinkLevel),
    ...asked,

    cwd: settings.workspaceDir,
    model: settings.model,
    fallbackModel: settings.fallbackModel,
    env: envOf(settings),
    includePartialMessages: true,
    extraArgs: { ...asked.extraArgs, 'replay-user-messages': null },
    tools: Array.isArray(builtIn) ? builtIn.filter((name) => tools.isAllowed(name)) : builtIn,
    mcpServers: { ...asked.mcpServers, [SERVER_NAME]: { type: 'sdk', name: SERVER_NAME, instance: bridge } },
    // The runner does the approving, behind the bridge.
    allowedTools: [...(asked.allowedTools ?? []), `mcp__${SERVER_NAME}`],
    toolAliases: { ...names.aliases(), ...asked.toolAliases },
    hooks: { ...asked.hooks, ...(Object.fromEntries(ourHooks) as Options['hooks']) },
  };
}

function thinkingOf(level: ThinkLevel): Options {
  if (level === 'off') return { thinking: { type: 'disabled' } };
  if (level === 'adaptive') return { thinking: { type: 'adaptive', display: 'summarized' } };
  const thinking = { type: 'enabled', budgetTokens: THINKING_BUDGETS[level], display: 'summarized' } as const;
  return { thinking, effort: level === 'minimal' ? 'low' : level };
}

function envOf({ env, apiKey, baseUrl, maxRetries }: Settings): Options['env'] {
  const given = { ANTHROPIC_API_KEY: apiKey, ANTHROPIC_BASE_URL: baseUrl, CLAUDE_CODE_MAX_RETRIES: String(maxRetries) };
  return { ...DEFAULT_ENV, ...env, ...FIXED_ENV, ...defined(given) };
}
