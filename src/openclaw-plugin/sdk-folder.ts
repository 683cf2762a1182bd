// Each session has a folder for the SDK's own log and our resume record. It is a cache: without it, the next turn
// starts afresh from OpenClaw's transcript.
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

export function openSessionFolder(agentDir: string, sessionId: string): string {
  const folder = folderOf(agentDir, sessionId);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

export function forgetSession(agentDir: string, sessionId: string): void {
  rmSync(folderOf(agentDir, sessionId), { recursive: true, force: true, maxRetries: 3 });
}

/** The prefix keeps an id such as `..` from naming another folder. */
function folderOf(agentDir: string, sessionId: string): string {
  return join(agentDir, 'claude-sdk', `session-${encodeURIComponent(sessionId)}`);
}
