// The tools of `mcp.servers`, named as the built-in loop names them. The SDK gets them with OpenClaw's own and not as
// servers, so that hooks, approvals and the transcript treat them alike.
import * as host from 'openclaw/plugin-sdk/agent-harness-runtime';
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { CallToolResult, ContentBlock, Tool } from '@modelcontextprotocol/sdk/types.js';
import { asObject, defined } from '../../../transforms/json-fields.js';
import type { Warn } from '../../runtime/guard.js';
import type { ToolResult } from '../../runtime/tools/tool.js';
import { workspaceOf, type AttemptParams, type HostTool, type McpServerConfig } from '../attempt-params.js';
import type { ToolWiring } from '../tool-surface.js';
import { unmetNeedOf } from './config.js';
import { connect } from './connections.js';
import { openSessions } from './open-sessions.js';

const MAX_NAME_LENGTH = 64;
const IDLE_MS = 60 * 60_000;

/** A server that fails is left out with a warning, as in the built-in loop. `taken` are the names of the other tools. */
export async function createMcpTools(
  params: AttemptParams,
  taken: string[],
  wiring: ToolWiring,
  warn: Warn,
): Promise<HostTool[]> {
  const { sessionId, config, toolOverrides } = params;
  const servers = config?.mcp?.servers ?? {};
  // This leaves out the servers that are off for the session, or that connect as each sender.
  const { userStaticServerNames: names } = await host.loadCodexBundleMcpThreadConfig({
    workspaceDir: workspaceOf(params),
    cfg: config,
    toolOverrides,
    toolsAllow: params.toolsAllow,
  });
  if (names.length === 0) return [];
  if (params.pluginHarnessToolPolicyRestricted) {
    host.embeddedAgentLog.warn(`Run ${params.runId} has a restricted tool policy, so it gets no tool of mcp.servers.`);
    return [];
  }
  wiring.registerRunCleanup(async () => {
    if (params.oneShotCliRun || params.cleanupBundleMcpOnRunEnd) await openSessions.close(sessionId);
    else openSessions.closeAfter(sessionId, config?.mcp?.sessionIdleTtlMs || IDLE_MS);
  });

  const prefixes = host.assignMcpCatalogSafeServerNames(Object.keys(servers));
  const used = new Set(taken.map((name) => name.toLowerCase()));

  async function toolsOf(name: string): Promise<HostTool[]> {
    const server = servers[name]!;
    const need = unmetNeedOf(server);
    if (need) throw new Error(`It has ${need}.`);
    const client = await connect(sessionId, name, server, wiring.abortSignal);
    const denied = toolOverrides?.mcpToolsDeny?.[name] ?? [];
    return (await listTools(client, wiring.abortSignal))
      .filter((tool) => isOffered(tool, server) && !denied.includes(tool.name))
      .sort((a, b) => a.name.localeCompare(b.name))
      .map((tool) => ({
        name: claimName(prefixes.get(name)!, tool.name, used),
        label: tool.title ?? tool.name,
        description: tool.description ?? `A tool of the MCP server "${name}".`,
        parameters: tool.inputSchema,
        resultContentSource: 'network',
        async execute(_id, input, signal) {
          const options = { signal, timeout: server.requestTimeoutMs };
          const result = await client.callTool({ name: tool.name, arguments: input }, undefined, options);
          return resultOf(result as CallToolResult, { mcpServer: name, mcpTool: tool.name });
        },
      }));
  }

  const tools = await Promise.all(
    names.map((name) =>
      toolsOf(name).catch(async (error: unknown) => {
        warn(`mcp.servers.${name}`, error);
        // So that the next turn connects afresh.
        await openSessions.use(sessionId).clients.get(name)?.client.close();
        return [];
      }),
    ),
  );
  return params.hostCapabilities.bindToolSurface(tools.flat());
}

async function listTools(client: Client, signal: AbortSignal): Promise<Tool[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  const tools: Tool[] = [];
  // A set, so that a cursor which comes round again ends the loop.
  const cursors = new Set<string | undefined>([undefined]);
  for (const cursor of cursors) {
    const page = await client.listTools({ cursor }, { signal });
    tools.push(...page.tools);
    cursors.add(page.nextCursor);
  }
  return tools;
}

function isOffered({ name, _meta }: Tool, { toolFilter: { include, exclude = [] } = {} }: McpServerConfig): boolean {
  const fits = (pattern: string): boolean =>
    new RegExp(`^${pattern.trim().split('*').map(escapeRegex).join('.*')}$`).test(name);
  const audience = asObject(_meta?.ui)?.visibility;
  const isForModel = !Array.isArray(audience) || audience.includes('model');
  return isForModel && (include?.some(fits) ?? true) && !exclude.some(fits);
}

function escapeRegex(text: string): string {
  return text.replace(/\W/g, '\\$&');
}

function claimName(prefix: string, tool: string, used: Set<string>): string {
  const safe = tool.trim().replace(/[^\w-]/g, '-');
  const stem = `${prefix}__${/^[a-z]/i.test(safe) ? safe : `tool-${safe}`}`;
  let name = stem.slice(0, MAX_NAME_LENGTH);
  for (let count = 2; used.has(name.toLowerCase()); count++)
    name = `${stem.slice(0, MAX_NAME_LENGTH - `-${count}`.length)}-${count}`;
  used.add(name.toLowerCase());
  return name;
}

/** By `mcpServer` in the details, OpenClaw knows not to trust a path in the result. */
function resultOf({ content, structuredContent, isError }: CallToolResult, origin: object): ToolResult {
  const blocks = content.length > 0 ? content.map(blockOf) : [text(JSON.stringify(structuredContent) ?? 'No content.')];
  return { content: blocks, details: defined({ ...origin, structuredContent, status: isError ? 'error' : undefined }) };
}

function blockOf(block: ContentBlock): ToolResult['content'][number] {
  switch (block.type) {
    case 'text':
      return text(block.text);
    case 'image':
      return { type: 'image', data: block.data, mimeType: block.mimeType };
    case 'audio':
      return text(`[audio ${block.mimeType}]`);
    case 'resource':
      return text('text' in block.resource ? block.resource.text : block.resource.uri);
    case 'resource_link':
      return text(block.uri);
  }
}

function text(words: string): { type: 'text'; text: string } {
  return { type: 'text', text: words };
}
