import { normalizeToolName } from './tool.js';

/** Names, patterns with `*`, and OpenClaw's groups. `deny` wins, and an empty `allow` allows all. */
export interface ToolPolicy {
  allow?: readonly string[];
  deny?: readonly string[];
}

const GROUPS = new Map([
  ['group:fs', ['read', 'write', 'edit', 'apply_patch']],
  ['group:runtime', ['exec', 'process']],
  ['group:web', ['web_search', 'web_fetch']],
  ['group:memory', ['memory_search', 'memory_get']],
  ['group:sessions', ['sessions_*', 'session_status']],
  ['group:messaging', ['message']],
  ['group:ui', ['browser', 'canvas']],
  ['group:automation', ['cron', 'gateway']],
  ['group:nodes', ['nodes']],
]);

/** The SDK's built-in tools that do the work of a tool with another name, and so fall under its rules too. */
const COUNTERPARTS = new Map([
  ['Glob', 'read'],
  ['Grep', 'read'],
  ['Monitor', 'exec'],
  ['NotebookEdit', 'edit'],
  ['PowerShell', 'exec'],
  ['Task', 'agent'],
  ['WebFetch', 'web_fetch'],
  ['WebSearch', 'web_search'],
]);

/** Returns the test of whether a tool is allowed. */
export function compilePolicy({ allow = [], deny = [] }: ToolPolicy): (toolName: string) => boolean {
  const allowed = compile(allow);
  const denied = compile(deny);
  return (toolName) => {
    const names = [normalizeToolName(toolName), COUNTERPARTS.get(toolName) ?? []].flat();
    const matches = (pattern: RegExp) => names.some((name) => pattern.test(name));
    return !denied.some(matches) && (allowed.length === 0 || allowed.some(matches));
  };
}

function compile(names: readonly string[]): RegExp[] {
  return names
    .map(normalizeToolName)
    .flatMap(expandGroup)
    .map((name) => new RegExp(`^${name.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*')}$`));
}

/** An unknown group throws: taken as a name, it would deny nothing. */
function expandGroup(name: string): string[] {
  const names = name.startsWith('group:') ? GROUPS.get(name) : [name];
  if (!names) throw new TypeError(`Unknown tool group "${name}". Use: ${[...GROUPS.keys()].join(', ')}.`);
  return names;
}
