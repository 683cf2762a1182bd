// A user's own MCP server. It counts its calls, which shows whether a session keeps its connection.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import * as z from 'zod';

export function createNotesServer() {
  const server = new McpServer({ name: 'notes', version: '1' });
  const answer = (text) => ({ content: [{ type: 'text', text }] });
  let calls = 0;
  server.registerTool('read.note', { description: 'Reads a note', inputSchema: { path: z.string() } }, ({ path }) =>
    path === 'lost.txt' ? { ...answer('No such note'), isError: true } : answer(`Call ${++calls} read ${path}`),
  );
  server.registerTool('burn_all', { description: 'Burns the notes' }, () => answer('Burnt'));
  return server;
}

if (process.argv[1] === import.meta.filename) {
  const { StdioServerTransport } = await import('@modelcontextprotocol/sdk/server/stdio.js');
  await createNotesServer().connect(new StdioServerTransport());
}
