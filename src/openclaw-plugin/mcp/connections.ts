// Each session has its own connection to each server, and keeps it between turns, since a server may hold state.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { McpServerConfig } from '../attempt-params.js';
import { HARNESS_ID } from '../selection.js';
import { openSessions } from './open-sessions.js';

const CONNECT_MS = 30_000;

/** The session's client, or a new one if the server has gone or its settings have changed. */
export async function connect(
  sessionId: string,
  name: string,
  server: McpServerConfig,
  signal: AbortSignal,
): Promise<Client> {
  const { clients } = openSessions.use(sessionId);
  const settings = JSON.stringify(server);
  const known = clients.get(name);
  if (known?.client.transport && known.settings === settings) return known.client;
  await known?.client.close();
  const client = new Client({ name: HARNESS_ID, version: '1' });
  clients.set(name, { client, settings });
  try {
    // An SSE server that never answers would outlast the request's own timeout.
    await unlessLate(client.connect(transportOf(server)), server.connectionTimeoutMs ?? CONNECT_MS, signal);
  } catch (error) {
    clients.delete(name);
    await client.close();
    throw error;
  }
  return client;
}

function unlessLate(work: Promise<void>, ms: number, stop: AbortSignal): Promise<void> {
  const signal = AbortSignal.any([stop, AbortSignal.timeout(ms)]);
  return new Promise((resolve, reject) => {
    signal.addEventListener('abort', () => reject(signal.reason));
    work.then(resolve, reject);
  });
}

function transportOf(server: McpServerConfig): Transport {
  const { command, args, cwd = server.workingDirectory, url, transport = server.type } = server;
  if (command) return new StdioClientTransport({ command, args, cwd, env: textsOf(server.env), stderr: 'ignore' });
  if (!url) throw new Error('It has neither a command nor a url.');
  const Http = transport?.endsWith('http') ? StreamableHTTPClientTransport : SSEClientTransport;
  return new Http(new URL(url), { requestInit: { headers: textsOf(server.headers) } });
}

function textsOf(values: McpServerConfig['env'] = {}): Record<string, string> {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, String(value)]));
}
