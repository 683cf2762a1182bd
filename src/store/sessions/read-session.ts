// Reads one session of the store through the reader.
import type {
  Block,
  MessageEvent,
  ToolResultEvent,
  ToolUseBlock,
  TranscriptEvent,
} from '../../../transforms/events.js';
import { defined } from '../../../transforms/json-fields.js';
import { ToolPairing } from '../../../transforms/rules/tool-pairing.js';
import { Tree } from '../../../transforms/rules/tree.js';
import type { ReadOptions } from '../../read/read-events.js';
import { sourceName } from '../../sources/source.js';
import { readJoined } from './join-parts.js';
import type { StoredSession } from './stored-session.js';

/** `branch` is the path to the active tip, and `context` what the last reset left of that. */
export type Extent = 'all' | 'branch' | 'context';

export type ConversationMessage = Omit<MessageEvent, 'blocks'> & {
  blocks: (Exclude<Block, ToolUseBlock> | (ToolUseBlock & { result?: ToolResultEvent }))[];
};

/** The session's events in batches. Its summary has the store's title and totals, so that it agrees with the list. */
export async function* readSession(
  stored: StoredSession,
  extent: Extent,
  options: ReadOptions = {},
): AsyncGenerator<TranscriptEvent[]> {
  // A pass of its own finds the branch, so that the text never has to be held.
  const tree = new Tree();
  if (extent !== 'all') {
    for await (const batch of readPart(stored, {})) {
      for (const event of batch.filter(isInTree)) tree.add(event);
    }
  }
  const branch = new Set(tree.fromTip(extent === 'context'));
  let number = 0;
  // What was appended between the passes carries on from the tip.
  const isKept = (): boolean => branch.has(number++) || number > tree.size;
  for await (const batch of readPart(stored, options)) yield batch.filter((event) => !isInTree(event) || isKept());
}

/** The `message` events, each `tool_use` block carrying its result. */
export async function readMessages(
  stored: StoredSession,
  extent: Extent,
  options?: ReadOptions,
): Promise<ConversationMessage[]> {
  const messages: ConversationMessage[] = [];
  const pairing = new ToolPairing<ToolUseBlock & { result?: ToolResultEvent }>();
  for await (const batch of readSession(stored, extent, options)) {
    for (const event of batch) {
      const call = pairing.follow(event, (block) => block);
      if (event.type === 'message') messages.push(event);
      else if (event.type === 'tool_result' && call) call.result = event;
    }
  }
  return messages;
}

function isInTree({ type }: TranscriptEvent): boolean {
  return type !== 'session' && type !== 'summary' && type !== 'diagnostic';
}

async function* readPart(
  { session, copies, usage: sessionUsage }: StoredSession,
  options: ReadOptions,
): AsyncGenerator<TranscriptEvent[]> {
  for await (const batch of readJoined(copies, options)) {
    const events: TranscriptEvent[] = [];
    for (const event of batch) {
      if (event.type === 'summary') {
        const { id: sessionId, title, cwd, usage, primaryModel } = session;
        const models = sessionUsage.models();
        yield [...events, defined({ ...event, sessionId, title, cwd, usage, primaryModel, models })];
        return;
      } else {
        event.sessionId = session.id;
        events.push(event);
      }
    }
    yield events;
  }
  throw new Error(`${sourceName(session.source)} no longer holds the session ${session.id}. Try again.`);
}
