// Which `mcp.servers` the plugin can honour. OpenClaw keeps its MCP client and its resolved tool policy from third-party
// harnesses. It says only whether a turn's policy does more than deny its own tools, and says that too late to decline.
import { isObject } from '../../../transforms/json-fields.js';
import type { HostConfig, McpServerConfig } from '../attempt-params.js';

export type ExpandGroups = (names: string[]) => string[];

/** What policies call all the tools of `mcp.servers`. */
export const ALL_MCP_TOOLS = 'bundle-mcp';

/** Those of OpenClaw's tools that are not in `group:openclaw` are in one of the others. */
const CORE_GROUPS = [
  'openclaw',
  'fs',
  'runtime',
  'web',
  'memory',
  'sessions',
  'ui',
  'messaging',
  'automation',
  'media',
];

/** OpenClaw does not give a server the variables that load code into it. */
const LOADER_VARIABLE =
  /^(?:NODE_(?:OPTIONS|PATH)|(?:DY)?LD_\w+|PYTHON(?:PATH|HOME|STARTUP)|RUBYOPT|PERL5OPT|BASH_ENV)$/i;

export function coreToolNames(expand: ExpandGroups): string[] {
  return expand(CORE_GROUPS.map((name) => `group:${name}`));
}

export function mcpObstacle(config: HostConfig, expand: ExpandGroups): string | undefined {
  const servers = Object.entries(config.mcp?.servers ?? {}).filter(([, { enabled }]) => enabled !== false);
  if (servers.length === 0) return undefined;
  for (const [name, server] of servers) {
    const need = unmetNeedOf(server);
    if (need) return `mcp.servers.${name} has ${need}, which only OpenClaw's own MCP client handles`;
  }
  const core = new Set(coreToolNames(expand));
  const rule = policyListsIn(config).find(({ names }) => expand(names).some((name) => !core.has(name)));
  return rule && `${rule.path} may select among the tools of mcp.servers, which only OpenClaw's own MCP client can do`;
}

export function unmetNeedOf({ auth, oauth, sslVerify, clientCert, env = {} }: McpServerConfig): string | undefined {
  if (auth || oauth) return 'OAuth';
  if (sslVerify === false || clientCert) return 'TLS settings';
  return Object.keys(env).find((name) => LOADER_VARIABLE.test(name));
}

/** Policies stand under `tools` or `toolsBySender`, at the top, for an agent and for a channel's chats. */
function policyListsIn(value: unknown, path: string[] = []): { path: string; names: string[] }[] {
  if (!isObject(value) && !Array.isArray(value)) return [];
  return Object.entries(value).flatMap(([key, field]: [string, unknown]) => {
    const inner = [...path, key];
    if (!/^(?:allow|alsoAllow|deny)$/.test(key) || !Array.isArray(field)) return policyListsIn(field, inner);
    const isPolicy = path[0] !== 'gateway' && /^tools(?:BySender)?$/.test(path.findLast(isPolicyOwner) ?? '');
    // The other profiles have these tools already.
    const adds = path.includes('sandbox') || (isObject(value) && value.profile === 'minimal');
    const selects = key === 'deny' || (key === 'allow' ? !field.includes('*') : adds);
    return isPolicy && selects ? { path: inner.join('.'), names: field as string[] } : [];
  });
}

/** The `allow` of `tools.agentToAgent` lists agents. */
function isPolicyOwner(key: string): boolean {
  return key.startsWith('tools') || key === 'agentToAgent';
}
