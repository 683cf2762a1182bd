// What a session key, `agent:<agent>:<rest>`, says about its session.
import type { PromptOrigin } from '../../../transforms/formats/openclaw/prompt.js';

export const SESSION_KINDS = ['chat', 'cron', 'subagent', 'hook', 'acp'] as const;

export type SessionKind = (typeof SESSION_KINDS)[number];

export interface KeyFacts {
  agent?: string | undefined;
  rest?: string | undefined;
  kind?: SessionKind | undefined;
  channel?: string | undefined;
  cronId?: string | undefined;
}

const CHANNEL_CHAT = /^([^:]+):(?:[^:]+:)?(?:direct|dm|group|channel):/;

/** By the key where there is one, else by the prompt that opened the session. */
export function kindOfSession(key: string | undefined, openedBy: PromptOrigin | undefined): SessionKind {
  return readKey(key).kind ?? (openedBy === 'cron' || openedBy === 'subagent' ? openedBy : 'chat');
}

export function readKey(key: string | undefined): KeyFacts {
  if (key === undefined) return {};
  const [, agent, rest = key] = /^agent:([^:]+):(.*)$/s.exec(key) ?? [];
  const [first, second] = rest.split(':');
  // A migration makes up this key for a transcript that had none.
  if (first === 'recovered') return { agent };
  const kind = (second !== undefined && SESSION_KINDS.find((candidate) => candidate === first)) || 'chat';
  return { agent, rest, kind, channel: CHANNEL_CHAT.exec(rest)?.[1], cronId: kind === 'cron' ? second : undefined };
}
