// The MCP clients that are open. The plugin's entry closes them through this, and so never loads the MCP library.
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';

interface OpenSession {
  /** By server, each with the settings that it was opened with. */
  clients: Map<string, { client: Client; settings: string }>;
  idleTimer?: NodeJS.Timeout;
}

const sessions = new Map<string, OpenSession>();

export const openSessions = {
  use(id: string): OpenSession {
    const session = sessions.get(id) ?? sessions.set(id, { clients: new Map() }).get(id)!;
    clearTimeout(session.idleTimer);
    return session;
  },

  /** Unless it is used before then. */
  closeAfter(id: string, ms: number): void {
    const session = sessions.get(id);
    if (session) session.idleTimer = setTimeout(() => void openSessions.close(id), ms).unref();
  },

  async close(id: string): Promise<void> {
    const { clients } = openSessions.use(id);
    sessions.delete(id);
    await Promise.allSettled(Array.from(clients.values(), ({ client }) => client.close()));
  },

  async closeAll(): Promise<void> {
    await Promise.all(Array.from(sessions.keys(), (id) => openSessions.close(id)));
  },
};
