import type { TranscriptEvent } from '../../../transforms/events.js';
import { createWarn, guard } from '../guard.js';
import type { Chunking } from './chunks.js';
import type { ReplyPayload } from './reply-text.js';

type TextPayload = Pick<ReplyPayload, 'text' | 'mediaUrls'>;

export interface AgentEvent {
  stream: 'lifecycle' | 'assistant' | 'tool' | 'compaction';
  data: Record<string, unknown>;
}

/** OpenClaw's callbacks, and the settings that shape them. None is waited for. */
export interface Callbacks {
  onAssistantMessageStart?: () => unknown;
  /** The message's whole text so far. */
  onPartialReply?: (payload: TextPayload) => unknown;
  onBlockReply?: (payload: ReplyPayload) => unknown;
  onBlockReplyFlush?: () => unknown;
  onReasoningStream?: (payload: TextPayload) => unknown;
  onToolResult?: (payload: TextPayload) => unknown;
  onAgentEvent?: (event: AgentEvent) => unknown;
  /** Every normalized event, before the callbacks that it causes. */
  onEvent?: (event: TranscriptEvent) => unknown;
  onWarning?: (message: string, cause: unknown) => void;
  shouldEmitToolResult?: () => boolean;
  shouldEmitToolOutput?: () => boolean;
  verboseLevel?: 'off' | 'on' | 'full';
  reasoningLevel?: 'off' | 'on' | 'stream';
  /** The name that OpenClaw's own subscription has for `reasoningLevel`. */
  reasoningMode?: 'off' | 'on' | 'stream';
  blockReplyBreak?: 'text_end' | 'message_end';
  blockReplyChunking?: Chunking;
}

type CallbackName = Extract<keyof Callbacks, `on${string}` | `should${string}`>;
type Callback<Name extends CallbackName> = NonNullable<Callbacks[Name]>;

/** Calls one of the host's callbacks, if it has it. */
export type Notify = <Name extends CallbackName>(name: Name, ...args: Parameters<Callback<Name>>) => unknown;

export function createNotify(callbacks: Callbacks): Notify {
  const warn = createWarn(callbacks.onWarning);
  return (name, ...args) => {
    const callback = callbacks[name] as ((...given: typeof args) => unknown) | undefined;
    return guard(warn, name, () => callback?.apply(callbacks, args));
  };
}
