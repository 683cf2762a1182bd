// From the lines of a log to events. A log has no header, so this also tells where each session begins.
import { build, project } from '../../fields/project.js';
import { isJsonObject, isSameText, isText, stringOf } from '../../fields/span.js';
import { asObject, defined, type JsonObject } from '../../json-fields.js';
import { newNotice, type LazyEvent, type LazyMessage } from '../../lazy-events.js';
import { contentText } from '../../rules/content.js';
import { RUNNING_TOTAL } from '../../rules/session-facts.js';
import { isoTime, readTime } from '../../rules/time.js';
import type { Emit } from '../../stage.js';
import { stamp, type FormatContext, type FormatCore } from '../format.js';
import { blocksOf } from '../openclaw/blocks.js';
import { HOST, hostOf } from '../openclaw/native-runs.js';
import { usageOf } from '../stored-usage.js';
import { adviceOf, decodeReply, sideCall } from './assistant-lines.js';
import {
  ATTACHMENTS,
  BOOKKEEPING,
  COST_STATE,
  isConversation,
  MODEL_CALLS,
  MODEL_USAGE,
  SYSTEM_LINES,
  type Line,
  type Message,
} from './fields.js';
import { Replies } from './replies.js';
import { sessionBegunBy } from './sessions.js';
import type { ClaudeCodeState } from './state.js';
import { disownEarlyTitle, keepEarlyTitle, noteTitle, noTitles, takeTitle } from './titles.js';
import { decodeUserContent, decodeWords, INTERRUPTED, markedText } from './user-lines.js';

export class ClaudeCodeDecoder implements FormatCore<ClaudeCodeState, Line> {
  readonly #emit: Emit<LazyEvent>;
  readonly #context: FormatContext;
  readonly #state: ClaudeCodeState;
  readonly #replies: Replies;

  constructor(emit: Emit<LazyEvent>, state: ClaudeCodeState | undefined, context: FormatContext) {
    this.#emit = emit;
    this.#context = context;
    this.#state = state ?? emptyState();
    this.#replies = new Replies(emit, this.#state.replies);
  }

  write(line: Line): void {
    const { type, message } = line;
    if (!isConversation(type)) {
      if (BOOKKEEPING.has(type)) return this.#noteBookkeeping(line);
      return this.#put({ type: 'unknown', kind: type || undefined, entry: line.self as JsonObject }, line);
    }
    if ((type === 'user' || type === 'assistant') && !message) {
      return this.#context.report('invalid-entry', 'The entry has no message, and was skipped.');
    }

    this.#enter(line);
    if (!line.isCompactSummary) this.#giveCompaction();
    if (type === 'assistant') this.#addReply(line, message!);
    else if (type === 'user') this.#addUserLine(line, message!);
    else if (type === 'system') this.#addSystemLine(line);
    else this.#addAttachment(line);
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

  #enter(line: Line): void {
    const state = this.#state;
    const session = sessionBegunBy(line, state);
    state.queued = undefined;
    if (!session) return;

    this.finish();
    state.session = session;
    state.lastUuid = state.lastTotal = state.host = state.wasAborted = undefined;
    state.replies.closed = [];
    if (state.titles.sessionId !== session.id) state.titles = noTitles(session.id);
    const { id: sessionId, started, parentId: parentSession } = session;
    this.#emit({ type: 'session', sessionId, timestamp: isoTime(started), cwd: stringOf(line.cwd), parentSession });
  }

  #noteBookkeeping(line: Line): void {
    const state = this.#state;
    const { type, sessionId } = line;
    if (type === 'api-request') {
      this.#replies.noteRequest();
    } else if (type === 'queue-operation') {
      const time = line.timestamp;
      if (sessionId && time && state.queued?.sessionId !== sessionId) state.queued = { sessionId, time };
    } else if (type === 'custom-title' || type === 'ai-title') {
      const hasBegun = state.session !== undefined && sessionId === state.session.id;
      if (state.titles.sessionId !== sessionId) state.titles = noTitles(sessionId);
      noteTitle(state.titles, line, hasBegun);
      if (hasBegun) this.#giveTitle();
    } else if (type === 'cost-state' && sessionId === state.session?.id) {
      this.#addRunningTotal(line);
    }
  }

  #addRunningTotal(line: Line): void {
    const { startTime, totalCostUSD: cost, modelUsage } = build(COST_STATE, line.self);
    const counts = Object.values(asObject(modelUsage) ?? {}).flatMap((usage) =>
      Object.values(build(MODEL_USAGE, usage)),
    );
    const totalTokens = counts.reduce((sum: number, count = 0) => sum + count, 0);
    this.finish();
    const data = defined({ totalTokens, cost, since: isoTime(readTime(startTime)) });
    // The same sum is stored again each time that the session is left.
    const id = `total-${totalTokens}`;
    if (id !== this.#state.lastTotal) this.#emit({ type: 'custom', id, customType: RUNNING_TOTAL, data });
    this.#state.lastTotal = id;
  }

  #addReply(line: Line, message: Message): void {
    const reply = this.#place(decodeReply(line, message, this.#context.imageData), line);
    reply.messageTimestamp = reply.timestamp;
    if (reply.copiedFrom === undefined && !reply.synthetic) {
      keepEarlyTitle(this.#state.titles);
      this.#giveTitle();
    }
    this.#state.wasAborted = reply.stopReason === 'aborted';
    this.#replies.add(reply);
    adviceOf(message)?.forEach((advice) =>
      this.#replies.addSideCall({ ...this.#place(advice, line), id: advice.responseId }),
    );
  }

  #addUserLine(line: Line, { content = [] }: Message): void {
    if (line.isCompactSummary) {
      const { compaction: boundary } = this.#state;
      this.#state.compaction = undefined;
      const summary = contentText(blocksOf(content, false));
      this.#put({ ...boundary, type: 'compaction', summary } as LazyEvent, line);
    } else if (line.agentId !== MODEL_CALLS) {
      this.#putAll(decodeUserContent(content, line, this.#context), line);
    }
  }

  #addSystemLine(line: Line): void {
    const { subtype, self } = line;
    if (subtype === 'compact_boundary') {
      this.#replies.close();
      const { trigger, preTokens, postTokens } = build(SYSTEM_LINES[subtype], self).compactMetadata ?? {};
      const details = trigger === undefined ? undefined : { trigger };
      this.#state.compaction = this.#place(
        { type: 'compaction', tokensBefore: preTokens, tokensAfter: postTokens, details },
        line,
      );
      return;
    }
    const model = subtype === 'model_fallback' ? build(SYSTEM_LINES[subtype], self).fallbackModel : undefined;
    if (model) return this.#put({ type: 'model_change', provider: 'anthropic', model }, line);
    const text = subtype === 'local_command' ? build(SYSTEM_LINES[subtype], self).content : undefined;
    if (text !== undefined) return this.#putAll([decodeWords([{ type: 'text', text }])], line);
    if (subtype === 'turn_duration') this.#replies.close();
    this.#putCustom(subtype ?? 'system', self, line);
  }

  #addAttachment(line: Line): void {
    const { type, self } = line.attachment ?? {};
    if (type === 'model_call') {
      const { source, sent, came } = project(ATTACHMENTS[type], self);
      const model = (this.#state.sentModel = sent?.model || this.#state.sentModel);
      const call = sideCall(source === 'compact' ? 'compaction' : source, model, came?.requestId, usageOf(came?.usage));
      if (call) this.#replies.addSideCall(this.#place(call, line));
      return;
    }
    if (type === 'prompt_snapshot') this.#noteHost(project(ATTACHMENTS[type], self).systemPrompt, line);
    const queued = type === 'queued_command' ? project(ATTACHMENTS[type], self) : undefined;
    if (queued?.commandMode === 'prompt')
      this.#put(decodeWords(blocksOf(queued.prompt, this.#context.imageData)), line);
    else this.#putCustom(type || 'attachment', isJsonObject(self) ? self : {}, line);
  }

  #noteHost(systemPrompt: unknown, line: Line): void {
    const host = hostOf(systemPrompt);
    if (!host || this.#state.host === (host.sessionId ?? '')) return;
    this.#state.host = host.sessionId ?? '';
    this.#putCustom(HOST, defined(host), { ...line, uuid: `${stringOf(line.uuid)}:host` });
  }

  /** The last event has the line's own id. */
  #putAll(events: LazyEvent[], line: Line): void {
    for (let at = 0; at < events.length; at++) {
      const stored = events[at]!;
      const event = this.#place(stored.type === 'message' ? this.#readPrompt(stored, line) : stored, line);
      if (event.id !== undefined && at < events.length - 1) event.id = `${stringOf(event.id)}:${at + 1}`;
      // Going back to an earlier prompt starts a branch. Other lines branch too, but only because tools ran at once.
      const mayBranch = at === 0 && stored.type !== 'tool_result' && !event.side && events.at(-1)!.type === 'message';
      if (mayBranch) event.parentId = this.#branchedFrom(line);
      this.#replies.put(event);
    }
  }

  #branchedFrom({ parentUuid }: Line): LazyEvent['parentId'] {
    const { lastUuid } = this.#state;
    if (lastUuid === undefined || (parentUuid !== null && !isText(parentUuid))) return undefined;
    return isSameText(parentUuid, lastUuid) ? undefined : parentUuid;
  }

  /** A prompt ends the reply before it. */
  #readPrompt(prompt: LazyMessage, { isSidechain }: Line): LazyEvent {
    const { blocks } = prompt;
    const text = markedText(blocks[0], '[/');
    this.#replies.close();
    if (text.startsWith(INTERRUPTED)) {
      return this.#state.wasAborted
        ? { type: 'custom_message', customType: 'context', blocks, display: false }
        : newNotice('aborted', text);
    }
    this.#state.wasAborted = false;
    if (text === '/clear' && prompt.origin === 'command') disownEarlyTitle(this.#state.titles);
    if (isSidechain && prompt.role === 'user') prompt.origin ??= 'subagent';
    return prompt;
  }

  #putCustom(customType: string, data: unknown, line: Line): void {
    this.#put({ type: 'custom', customType, data, id: undefined, timestamp: undefined }, line);
  }

  #put(event: LazyEvent, line: Line): void {
    this.#replies.put(this.#place(event, line));
  }

  #place<Event extends LazyEvent>(event: Event, line: Line): Event {
    const { session } = this.#state;
    event.id = line.uuid;
    event.timestamp = stamp(line.timestamp, this.#context);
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

/** With every field that most lines set, so that its layout never changes. */
function emptyState(): ClaudeCodeState {
  // oxfmt-ignore
  return {
    titles: noTitles(), replies: { unanswered: 0, held: [], closed: [], open: undefined }, queued: undefined,
    compaction: undefined, session: undefined, wasAborted: undefined, host: undefined, lastTotal: undefined,
    lastUuid: undefined,
  };
}
