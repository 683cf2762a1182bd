// Reads one session of the store through the reader.
import type {
  Block,
  MessageEvent,
  ToolResultEvent,
  ToolUseBlock,
  TranscriptEvent,
} from '../../../transforms/events.js';
import { conventions } from '../../../transforms/formats/conventions.js';
import { defined } from '../../../transforms/json-fields.js';
import { ToolPairing } from '../../../transforms/rules/tool-pairing.js';
import type { ReadOptions } from '../../read/read-events.js';
import { sourceName } from '../../sources/source.js';
import { SliceSummarizer } from './slice-summary.js';
import { EntryPicker, hasBounds, type Slice, type Extent } from './slice.js';
import { readJoined } from './join-parts.js';
import type { StoredSession } from './stored-session.js';

export type { Extent };

export type ConversationMessage = Omit<MessageEvent, 'blocks'> & {
  blocks: (Exclude<Block, ToolUseBlock> | (ToolUseBlock & { result?: ToolResultEvent }))[];
};

export interface SessionReadOptions extends ReadOptions {
  slice?: Slice | undefined;
  /** Told of each entry that is given, and of its turn's number in the whole session. */
  onEntry?: ((entry: TranscriptEvent, turn: number) => void) | undefined;
}

/**
 * The session's events in batches. Its summary has the store's title and totals, so that it agrees with the list. That of
 * a slice has the title and totals of what was given, and nothing of the rest.
 */
export async function* readSession(
  stored: StoredSession,
  extent: Extent,
  { slice = {}, onEntry, ...options }: SessionReadOptions = {},
): AsyncGenerator<TranscriptEvent[]> {
  const picker = new EntryPicker(slice);
  if (extent !== 'all' || hasBounds(slice) || onEntry) {
    for await (const batch of readPart(stored, {})) for (const event of batch.filter(isInTree)) picker.add(event);
  }
  const picked = picker.pick(extent);
  const summarizer = hasBounds(slice) ? new SliceSummarizer(stored, slice) : undefined;
  let place = 0;

  function isKept(event: TranscriptEvent): boolean {
    if (!isInTree(event)) return true;
    const turn = picked.get(place++);
    if (turn !== undefined) onEntry?.(event, turn);
    // What was appended between the passes carries on from the tip, but may lie outside a slice.
    return turn !== undefined || (place > picker.size && !summarizer);
  }

  for await (const batch of readPart(stored, options)) {
    const kept = batch.filter(isKept);
    yield summarizer ? kept.map((event) => summarizer.pass(event)) : kept;
  }
}

/** The `message` events, each `tool_use` block carrying its result. */
export async function readMessages(
  stored: StoredSession,
  extent: Extent,
  options?: SessionReadOptions,
): Promise<ConversationMessage[]> {
  const messages: ConversationMessage[] = [];
  const pairing = new ToolPairing<ToolUseBlock & { result?: ToolResultEvent }>();
  for await (const batch of readSession(stored, extent, options)) {
    for (const event of batch) {
      const call = pairing.follow(event, (block) => block);
      // The record of a wrapped tool's inner call repeats the call and its result.
      if (event.type === 'message' && !conventions.readNestedCall(event)) messages.push(event);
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
        if (session.cwd !== undefined) event.cwd ??= session.cwd;
        events.push(event);
      }
    }
    yield events;
  }
  throw new Error(`${sourceName(session.source)} no longer holds the session ${session.id}. Try again.`);
}
