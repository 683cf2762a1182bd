// The first releases kept a session as one document, which a later one imports whole when it is resumed. Only its
// timeline has times and failures, and only its messages show where one reply ends. Neither has tokens.
import type { FormatContext, LazyEvent, LazyMessage } from '../../index.js';
import { messageOf, noticeOf, resultOf, textBlocks, toolUseOf } from './content.js';
import type { LegacySession } from './fields.js';

type Entry = NonNullable<LegacySession['timeline']>[number];

export function* legacyEvents(session: LegacySession, context: FormatContext): Generator<LazyEvent> {
  const { stringOf } = context;
  const { timeline = [], chatMessages = [], selectedModel } = session;
  const laterInReply = new Set(
    chatMessages.flatMap(({ content, tool_calls: calls = [] }) =>
      calls.slice(content ? 0 : 1).map(({ id }) => stringOf(id)),
    ),
  );
  for (const [at, entry] of timeline.entries()) {
    const id = stringOf(entry.id) ?? `entry:${at}`;
    for (const [part, event] of eventsOf(entry, context).entries()) {
      if (event.type === 'message' && event.role === 'assistant' && !event.synthetic) {
        event.model = selectedModel;
        event.continues = laterInReply.has(stringOf(entry.callId) ?? '') || undefined;
      }
      yield Object.assign(event, { id: part === 0 ? id : `${id}:result`, timestamp: entry.timestamp });
    }
  }
}

function eventsOf(entry: Entry, context: FormatContext): LazyEvent[] {
  const { type, text, callId, result } = entry;
  const call = (): LazyMessage => messageOf('assistant', [toolUseOf(callId, entry.name, entry.arguments, context)]);
  switch (type) {
    case 'user':
      return [messageOf('user', textBlocks(text))];
    case 'copilot':
      return [messageOf('assistant', textBlocks(text))];
    case 'error':
      return [noticeOf('error', [], context.stringOf(text))];
    case 'tool_call_requested':
      return [call()];
    case 'tool_call_completed': {
      const output = { content: result?.log, detailedContent: undefined, binaryResultsForLlm: undefined };
      return [call(), resultOf({ toolCallId: callId, success: result?.type === 'success', result: output }, context)];
    }
    case 'info':
      return [];
    default:
      return [{ type: 'unknown', kind: type, entry: { entry: context.parse(entry.self) } }];
  }
}
