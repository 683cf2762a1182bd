// What a session key, `agent:<agent>:<rest>`, says about its session.
import { SESSION_KINDS, type SessionKind } from '../app.js';

export interface KeyFacts {
  agent?: string | undefined;
  rest?: string | undefined;
  kind?: SessionKind | undefined;
  channel?: string | undefined;
  cronId?: string | undefined;
}

const AGENT = /^agent:([^:]+):/;
const CHANNEL_CHAT = /^([^:]+):(?:[^:]+:)?(?:direct|dm|group|channel):/;

export function readKey(key: string | undefined): KeyFacts {
  if (key === undefined) return {};
  const agent = AGENT.exec(key)?.[1];
  const rest = agent === undefined ? key : key.slice(`agent:${agent}:`.length);
  const { 0: first, 1: second } = rest.split(':', 2);
  // A migration makes up this key for a transcript that had none.
  if (first === 'recovered') return { agent };
  const kind = (second !== undefined && SESSION_KINDS.find((candidate) => candidate === first)) || 'chat';
  return { agent, rest, kind, channel: CHANNEL_CHAT.exec(rest)?.[1], cronId: kind === 'cron' ? second : undefined };
}
