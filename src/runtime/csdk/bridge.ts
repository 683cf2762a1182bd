// The host's tools as an MCP server. The SDK's own helper takes only zod schemas, and would rewrite them.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { asText } from '../../../transforms/json-fields.js';
import type { Outcome } from '../tools/runner.js';
import { offeredSchema } from '../tools/schema.js';
import type { AgentTool } from '../tools/tool.js';
import { SERVER_NAME, type ToolNames } from './tool-names.js';

/** Two keys that the SDK's types do not declare. Tests pin both. */
const CALL_ID = 'claudecode/toolUseId';
const MAX_RESULT_SIZE = 'anthropic/maxResultSizeChars';

/** Past its limit, 50,000 by default, the SDK shows the model a file's name in place of the result. */
const MAX_RESULT_CHARS = 500_000;

/** A server serves one query, so each gets its own. */
export function createBridge(tools: AgentTool[], names: ToolNames, run: (id: string) => Promise<Outcome>): McpServer {
  const bridge = new McpServer({ name: SERVER_NAME, version: '1' }, { capabilities: { tools: {} } });
  // No `readOnlyHint`, with which the SDK would run calls at the same time.
  bridge.server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools.map((tool) => ({
      name: names.listed(tool.name),
      description: tool.description,
      inputSchema: offeredSchema(tool),
      _meta: { [MAX_RESULT_SIZE]: MAX_RESULT_CHARS },
    })),
  }));
  bridge.server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const id = asText(params._meta?.[CALL_ID]);
    if (id === undefined) throw new Error('This release of the Claude SDK does not say which call it is making.');
    const { content, isError } = await run(id);
    return { content, isError };
  });
  return bridge;
}
