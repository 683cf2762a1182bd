// Which tools a run has. This is settled before either runtime sees one.
import { asObject, asText, isObject } from '../../../transforms/json-fields.js';
import type { SessionParams } from '../params.js';
import { compilePolicy } from './policy.js';
import type { AgentTool } from './tool.js';

export interface Toolbox {
  tools: AgentTool[];
  /** The same policy, for tools that the runtime brings itself. */
  isAllowed: (toolName: string) => boolean;
}

export async function resolveTools(params: SessionParams): Promise<Toolbox> {
  const { tools = [], toolPolicy = {}, disableTools, disableMessageTool } = params;
  if (disableTools) return { tools: [], isAllowed: () => false };
  const deny = [...(toolPolicy.deny ?? []), ...(disableMessageTool ? ['message'] : [])];
  const isAllowed = compilePolicy({ ...toolPolicy, deny });
  const offered: unknown = typeof tools === 'function' ? await tools({ ...params }) : tools;
  return { tools: checkTools(offered).filter(({ name }) => isAllowed(name)), isAllowed };
}

function checkTools(tools: unknown): AgentTool[] {
  if (!Array.isArray(tools)) throw new TypeError('The tools must be a list, or a function that returns one.');
  const names = new Set<string>();
  for (const [index, tool] of tools.entries()) {
    const { name: given, execute, parameters } = asObject(tool) ?? {};
    const name = asText(given);
    if (name === undefined) throw new TypeError(`Tool ${index + 1} of ${tools.length} has no name.`);
    if (typeof execute !== 'function') throw new TypeError(`The tool "${name}" has no execute function.`);
    if (!isObject(parameters) || typeof parameters.safeParse === 'function') {
      throw new TypeError(`The parameters of the tool "${name}" must be JSON Schema, such as { type: 'object' }.`);
    }
    if (names.has(name)) throw new TypeError(`Two tools are named "${name}". Rename one.`);
    names.add(name);
  }
  return tools as AgentTool[];
}
