// From the lines of a log to events. A log has no header, so this also tells where each session begins.
import type { MessageEvent, TranscriptEvent } from '../../events.js';
import { asObject, asText, defined, isObject, type JsonObject } from '../../json-fields.js';
import { contentText } from '../../rules/content.js';
import { RUNNING_TOTAL } from '../../rules/session-facts.js';
import { isoTime, readTime } from '../../rules/time.js';
import type { Emit } from '../../stage.js';
import type { FormatContext, FormatCore } from '../format.js';
import { decodeBlocks } from '../openclaw/blocks.js';
import { HOST, hostOf } from '../openclaw/native-runs.js';
import { adviceOf, decodeReply, noticeOf, sideCall } from './assistant-lines.js';
import { Replies } from './replies.js';
import {
  ATTACHMENTS,
  BOOKKEEPING,
  CONVERSATION,
  costState,
  lineFields,
  LINES,
  MODEL_CALLS,
  type Line,
} from './schemas.js';
import { sessionBegunBy } from './sessions.js';
import type { ClaudeCodeState } from './state.js';
import { disownEarlyTitle, keepEarlyTitle, noteTitle, noTitles, takeTitle } from './titles.js';
import { decodeUserContent, decodeWords, INTERRUPTED } from './user-lines.js';

export class ClaudeCodeDecoder implements FormatCore<ClaudeCodeState> {
  readonly #emit: Emit<TranscriptEvent>;
  readonly #context: FormatContext;
  readonly #state: ClaudeCodeState;
  readonly #replies: Replies;

  constructor(emit: Emit<TranscriptEvent>, state: ClaudeCodeState | undefined, context: FormatContext) {
    this.#emit = (event) => emit(defined(event));
    this.#context = context;
    this.#state = state ?? { titles: noTitles(), replies: { unanswered: 0, held: [], closed: [] } };
    this.#replies = new Replies(this.#emit, this.#state.replies);
  }

  write(record: JsonObject): void {
    if (BOOKKEEPING.has(record.type)) return this.#noteBookkeeping(record);
    const line = lineFields.parse(record);
    if (!CONVERSATION.has(record.type)) {
      return this.#put({ type: 'unknown', kind: asText(record.type), entry: record }, line);
    }
    if ((record.type === 'user' || record.type === 'assistant') && !isObject(record.message)) {
      return this.#context.report('invalid-entry', 'The entry has no message, and was skipped.');
    }
    this.#enter(line, record.type === 'user');
    if (!record.isCompactSummary) this.#giveCompaction();
    if (record.type === 'assistant') this.#addReply(record, line);
    else if (record.type === 'user') this.#addUserLine(record, line);
    else if (record.type === 'system') this.#addSystemLine(record, line);
    else this.#addAttachment(asObject(record.attachment) ?? {}, line);
    this.#state.lastUuid = line.uuid;
  }

  release(isAbandoned: boolean): void {
    if (isAbandoned) this.finish();
    else if (this.#replies.looksWhole) this.#replies.close();
  }

  finish(): void {
    this.#replies.close();
    this.#giveCompaction();
  }

  state(): ClaudeCodeState {
    return this.#state;
  }

  #enter(line: Line, isUserLine: boolean): void {
    const state = this.#state;
    const session = sessionBegunBy(line, isUserLine, state);
    state.queued = undefined;
    if (!session) return;
    this.finish();
    state.session = session;
    state.lastUuid = state.lastTotal = state.host = state.wasAborted = undefined;
    state.replies.closed = [];
    if (state.titles.sessionId !== session.id) state.titles = noTitles(session.id);
    const { id: sessionId, started, parentId: parentSession } = session;
    this.#emit({ type: 'session', sessionId, timestamp: isoTime(started), cwd: line.cwd, parentSession });
  }

  #noteBookkeeping(record: JsonObject): void {
    const state = this.#state;
    if (record.type === 'api-request') {
      this.#replies.noteRequest();
    } else if (record.type === 'queue-operation') {
      const [sessionId, time] = [asText(record.sessionId), readTime(record.timestamp)];
      if (sessionId && time && state.queued?.sessionId !== sessionId) state.queued = { sessionId, time };
    } else if (record.type === 'custom-title' || record.type === 'ai-title') {
      const { sessionId, ...names } = LINES.title.parse(record);
      const hasBegun = state.session !== undefined && sessionId === state.session.id;
      if (state.titles.sessionId !== sessionId) state.titles = noTitles(sessionId);
      noteTitle(state.titles, names, hasBegun);
      if (hasBegun) this.#giveTitle();
    } else if (record.type === 'cost-state') {
      this.#addRunningTotal(record);
    }
  }

  #addRunningTotal(record: JsonObject): void {
    const { sessionId, startTime, totalCostUSD: cost, modelUsage } = costState.parse(record);
    if (sessionId === undefined || sessionId !== this.#state.session?.id) return;
    const counts = Object.values(modelUsage).flatMap((usage) => Object.values(defined(usage)));
    const totalTokens = counts.reduce((sum: number, count) => sum + count!, 0);
    this.finish();
    const data = defined({ totalTokens, cost, since: isoTime(readTime(startTime)) });
    // The same sum is stored again each time that the session is left.
    const id = `total-${totalTokens}`;
    if (id !== this.#state.lastTotal) this.#emit({ type: 'custom', id, customType: RUNNING_TOTAL, data });
    this.#state.lastTotal = id;
  }

  #addReply(record: JsonObject, line: Line): void {
    const reply = this.#place(decodeReply(record, this.#context.imageData), line);
    reply.messageTimestamp = reply.timestamp;
    if (reply.copiedFrom === undefined && !reply.synthetic) {
      keepEarlyTitle(this.#state.titles);
      this.#giveTitle();
    }
    this.#state.wasAborted = reply.stopReason === 'aborted';
    this.#replies.add(reply);
    for (const advice of adviceOf(record))
      this.#replies.addSideCall({ ...this.#place(advice, line), id: advice.responseId });
  }

  #addUserLine(record: JsonObject, line: Line): void {
    const state = this.#state;
    const marks = LINES.user.parse(record);
    const { message, isCompactSummary } = marks;
    if (isCompactSummary) {
      const { compaction: boundary } = state;
      state.compaction = undefined;
      const compaction = { ...boundary, type: 'compaction', summary: contentText(message.content) } as TranscriptEvent;
      return this.#put(compaction, line);
    }
    if (line.agentId !== MODEL_CALLS)
      this.#putAll(decodeUserContent(message.content, marks, this.#context.imageData), line);
  }

  #addSystemLine(record: JsonObject, line: Line): void {
    const { subtype, content, fallbackModel, compactMetadata } = LINES.system.parse(record);
    if (subtype === 'compact_boundary') {
      this.#replies.close();
      const { trigger, preTokens: tokensBefore, postTokens: tokensAfter } = compactMetadata ?? {};
      const details = trigger === undefined ? undefined : { trigger };
      this.#state.compaction = this.#place({ type: 'compaction', tokensBefore, tokensAfter, details }, line);
    } else if (subtype === 'model_fallback' && fallbackModel !== undefined) {
      this.#put({ type: 'model_change', provider: 'anthropic', model: fallbackModel }, line);
    } else if (subtype === 'local_command' && content !== undefined) {
      this.#putAll([decodeWords([{ type: 'text', text: content }])], line);
    } else {
      if (subtype === 'turn_duration') this.#replies.close();
      this.#put({ type: 'custom', customType: subtype ?? 'system', data: record }, line);
    }
  }

  #addAttachment(attachment: JsonObject, line: Line): void {
    if (attachment.type === 'model_call') {
      const { source, sent, came } = ATTACHMENTS.model_call.parse(attachment);
      this.#state.sentModel = sent?.model ?? this.#state.sentModel;
      const calls = sideCall(
        source === 'compact' ? 'compaction' : source,
        this.#state.sentModel,
        came?.requestId,
        came?.usage,
      );
      for (const call of calls) this.#replies.addSideCall(this.#place(call, line));
      return;
    }
    if (attachment.type === 'prompt_snapshot') this.#noteHost(attachment, line);
    const queued = attachment.type === 'queued_command' ? ATTACHMENTS.queued_command.parse(attachment) : undefined;
    if (queued?.commandMode === 'prompt')
      this.#put(decodeWords(decodeBlocks(queued.prompt, this.#context.imageData)), line);
    else this.#put({ type: 'custom', customType: asText(attachment.type) ?? 'attachment', data: attachment }, line);
  }

  #noteHost(snapshot: JsonObject, line: Line): void {
    const host = hostOf(ATTACHMENTS.prompt_snapshot.parse(snapshot).systemPrompt?.join('\n') ?? '');
    if (!host || this.#state.host === (host.sessionId ?? '')) return;
    this.#state.host = host.sessionId ?? '';
    this.#put({ type: 'custom', customType: HOST, data: defined(host) }, { ...line, uuid: `${line.uuid}:host` });
  }

  /** The last event has the line's own id. */
  #putAll(events: TranscriptEvent[], line: Line): void {
    // Going back to an earlier prompt starts a branch. Other lines branch too, but only because tools ran at once.
    const { lastUuid } = this.#state;
    const isBranch = lastUuid !== undefined && line.parentUuid !== lastUuid && events[0]?.type !== 'tool_result';
    for (const [at, stored] of events.entries()) {
      const event = this.#place(stored.type === 'message' ? this.#readPrompt(stored, line) : stored, line);
      if (event.id !== undefined && at < events.length - 1) event.id += `:${at + 1}`;
      if (at === 0 && isBranch && !event.side && events.at(-1)!.type === 'message') event.parentId = line.parentUuid;
      this.#replies.put(event);
    }
  }

  /** A prompt ends the reply before it. */
  #readPrompt(prompt: MessageEvent, { isSidechain }: Line): TranscriptEvent {
    const { blocks } = prompt;
    const text = blocks[0]?.type === 'text' ? blocks[0].text : '';
    this.#replies.close();
    if (text.startsWith(INTERRUPTED)) {
      return this.#state.wasAborted
        ? { type: 'custom_message', customType: 'context', blocks, display: false }
        : noticeOf('aborted', text);
    }
    this.#state.wasAborted = false;
    if (text === '/clear' && prompt.origin === 'command') disownEarlyTitle(this.#state.titles);
    if (isSidechain && prompt.role === 'user') prompt.origin ??= 'subagent';
    return prompt;
  }

  #put(event: TranscriptEvent, line: Line): void {
    this.#replies.put(this.#place(event, line));
  }

  #place<Event extends TranscriptEvent>(event: Event, line: Line): Event {
    const { session } = this.#state;
    event.id = line.uuid;
    event.timestamp = isoTime(readTime(line.timestamp));
    if (!session || session.agentId !== undefined || line.agentId === MODEL_CALLS) return event;
    // Before sub-agents had files of their own, their lines lay among the session's.
    if (line.isSidechain) event.side = true;
    const origin = line.forkedFrom?.sessionId ?? line.requestSessionId ?? line.sessionId;
    if (origin !== undefined && origin !== session.id) {
      event.copiedFrom = origin;
      disownEarlyTitle(this.#state.titles);
    }
    return event;
  }

  #giveCompaction(): void {
    const { compaction } = this.#state;
    this.#state.compaction = undefined;
    if (compaction) this.#emit(compaction);
  }

  #giveTitle(): void {
    const event = takeTitle(this.#state.titles);
    if (event) this.#replies.put(event);
  }
}
