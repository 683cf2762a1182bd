// OpenClaw can run a turn through Claude Code or Codex. These are the signs of it, in its transcript and in their logs.
import { needleOf } from '../../fields/scanner.js';
import { mayHold, startsWith, stringOf, valueOf, type Text } from '../../fields/span.js';
import { asObject, asText, type JsonObject } from '../../json-fields.js';
import type { LazyEvent } from '../../lazy-events.js';
import { contentText } from '../../rules/content.js';
import type { ModelName } from '../../rules/session-facts.js';
import type { Link } from '../conventions.js';

/** The `customType` of the event that says that OpenClaw ran a log. Its `data` is a `Host`. */
export const HOST = 'run-by-openclaw';

export interface Host {
  sessionId?: string | undefined;
}

/** What Codex records as the `originator` of OpenClaw's threads. */
export const ORIGINATOR = 'openclaw';

/** In place of an app, for a turn that ran in whichever program was started through the Agent Client Protocol. */
export const ACP = 'acp';

const CLAUDE_CLI = 'claude-cli';
const THREAD_KEY = /^codex-app-server:([^:]+):/;
const RUNTIME_LINE = /^Runtime: (?:name=[^|\n]*\| )?agent=.*$/gm;

const RUNTIME_NEEDLE = needleOf('Runtime: ');

export function linkIn(event: LazyEvent): Link | undefined {
  if (event.type === 'custom')
    return event.customType === HOST ? ['hosts', asText(asObject(valueOf(event.data))?.sessionId)] : undefined;
  if (event.type !== 'message') return undefined;
  const thread = event.idempotencyKey === undefined ? undefined : threadOf(event.idempotencyKey);
  return thread !== undefined || event.usage?.promptTokens !== undefined ? ['threads', thread] : undefined;
}

/** The Codex thread that a message was mirrored from. */
function threadOf(idempotencyKey: Text): string | undefined {
  return startsWith(idempotencyKey, 'codex-app-server:') ? THREAD_KEY.exec(stringOf(idempotencyKey))?.[1] : undefined;
}

/** The session that OpenClaw names at the end of a system prompt. A cron run's may have no id. */
export function hostOf(systemPrompt: unknown): Host | undefined {
  if (!mayHold(systemPrompt, RUNTIME_NEEDLE)) return undefined;
  const line = contentText(valueOf(systemPrompt)).match(RUNTIME_LINE)?.at(-1);
  return line === undefined ? undefined : { sessionId: /\| sessionId=([^\s|]+)/.exec(line)?.[1] };
}

/**
 * The sessions that an entry of OpenClaw's index is bound to: Claude Code's, and that of whichever program it runs
 * through ACP. A reset forgets them.
 */
export function boundSessionsOf(entry: JsonObject): { id: string; app?: string }[] | undefined {
  const { cliSessionBindings, cliSessionIds, claudeCliSessionId, acp } = entry;
  const claude = asText(
    asObject(asObject(cliSessionBindings)?.[CLAUDE_CLI])?.sessionId ??
      asObject(cliSessionIds)?.[CLAUDE_CLI] ??
      claudeCliSessionId,
  );
  const identity = asObject(asObject(acp)?.identity);
  if (claude === undefined && !identity) return undefined;
  const others = [identity?.agentSessionId, identity?.acpxSessionId].flatMap((id) => asText(id) ?? []);
  return [...others.map((id) => ({ id })), ...(claude === undefined ? [] : [{ id: claude, app: 'claude-code' }])];
}

/** Such a reply has OpenClaw as its provider and zeros as its usage, but a model wrote it. */
export function isFromAcp({ provider, model }: ModelName): boolean {
  return provider === 'openclaw' && model === 'acp-runtime';
}

/** The app that gave a reply, where its provider says so. The Codex harness marks the sums that it stores instead. */
export function backendOf(name: ModelName): 'claude-code' | 'codex' | typeof ACP | undefined {
  if (isFromAcp(name)) return ACP;
  const { provider } = name;
  return provider === CLAUDE_CLI ? 'claude-code' : provider === 'codex-cli' ? 'codex' : undefined;
}
