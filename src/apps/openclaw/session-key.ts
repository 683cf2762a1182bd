// What a session key, `agent:<agent>:<rest>`, says about its session.
import { SESSION_KINDS, type SessionKind } from '../app.js';

export interface KeyFacts {
  agent?: string | undefined;
  rest?: string | undefined;
  kind?: SessionKind | undefined;
  channel?: string | undefined;
  cronId?: string | undefined;
}

/** The agent, the rest, and the first two fields of the rest. */
const KEY = /^(?:agent:([^:]+):)?(([^:]*)(?::([^:]*))?.*)/s;
const CHANNEL_CHAT = /^([^:]+):(?:[^:]+:)?(?:direct|dm|group|channel):/;

export function readKey(key: string | undefined): KeyFacts {
  if (key === undefined) return {};
  const { 1: agent, 2: rest = '', 3: first, 4: second } = KEY.exec(key)!;
  // A migration makes up this key for a transcript that had none.
  if (first === 'recovered') return { agent };
  const kind = (second !== undefined && SESSION_KINDS.find((candidate) => candidate === first)) || 'chat';
  return { agent, rest, kind, channel: CHANNEL_CHAT.exec(rest)?.[1], cronId: kind === 'cron' ? second : undefined };
}
