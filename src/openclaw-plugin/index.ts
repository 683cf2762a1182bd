// The plugin's entry: an agent harness that runs OpenClaw's turns on the Claude Agent SDK.
import * as host from 'openclaw/plugin-sdk/agent-harness-runtime';
import type { AttemptParams, HostConfig } from './attempt-params.js';
import { ALL_MCP_TOOLS, coreToolNames } from './mcp/config.js';
import { openSessions } from './mcp/open-sessions.js';
import { checkHost, HARNESS_ID, supports, type Route } from './selection.js';
import { forgetSession } from './sdk-folder.js';

interface PluginApi {
  registerAgentHarness(harness: object): void;
  runtime: {
    config: { current(): HostConfig };
    agent: { resolveAgentDir(config: HostConfig, agentId: string | undefined): string };
  };
}

interface SessionRef {
  agentId?: string;
  sessionId?: string;
}

export default {
  id: HARNESS_ID,
  name: 'Claude Agent SDK',
  register(api: PluginApi): void {
    checkHost(host, api);
    const { config, agent } = api.runtime;
    const { expandToolGroups } = host.toolPolicy;
    const warned = new Set<string>();

    function warnOnce(message: string): void {
      if (!warned.has(message)) host.embeddedAgentLog.warn(message);
      warned.add(message);
    }

    function forget({ agentId, sessionId }: SessionRef): void {
      if (sessionId === undefined) return;
      forgetSession(agent.resolveAgentDir(config.current(), agentId), sessionId);
      void openSessions.close(sessionId);
    }

    api.registerAgentHarness({
      id: HARNESS_ID,
      label: 'Claude Agent SDK',
      // The SDK's own tools are off, so OpenClaw's policy covers every tool that there is.
      conversationToolPolicySupport: 'exact',
      // With these, OpenClaw calls a turn restricted only where its policy may bear on the tools of `mcp.servers`.
      conversationToolPolicySafeDenyTools: coreToolNames(expandToolGroups),
      conversationToolPolicyNativeTools: [ALL_MCP_TOOLS],
      supports: (route: Route) => supports(route, config.current(), process.env, warnOnce, expandToolGroups),
      // Every OpenClaw command loads this entry, and few of them need the SDK.
      runAttempt: async (params: AttemptParams) => (await import('./attempt.js')).runAttempt(params),
      // With no answer, OpenClaw compacts its transcript itself, and the next turn starts from that.
      compact: () => Promise.resolve(undefined),
      reset: forget,
      dispose: () => openSessions.closeAll(),
      async withSessionDeletion<Result>(session: SessionRef, run: (mutation: object) => Promise<Result>) {
        // Nothing to roll back: a session that survives starts afresh from its transcript.
        return run({ commit: () => forget(session), rollback() {} });
      },
    });
  },
};
