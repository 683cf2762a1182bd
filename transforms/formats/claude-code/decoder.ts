// From the lines of a log to events. A log has no header, so this also tells where each session begins.
import { build, project } from '../../fields/project.js';
import { isJsonObject, isSameText, isText, keyOf, stringOf } from '../../fields/span.js';
import { defined, type JsonObject } from '../../json-fields.js';
import { newMessage, newNotice, type LazyEvent, type LazyMessage } from '../../lazy-events.js';
import { contentText } from '../../rules/content.js';
import { RUNNING_TOTAL } from '../../rules/session-facts.js';
import { isoTime } from '../../rules/time.js';
import type { Emit } from '../../stage.js';
import { stamp, type FormatContext, type FormatCore } from '../format.js';
import { HOST, hostOf } from '../openclaw/native-runs.js';
import { usageOf } from '../stored-usage.js';
import { decodeReply } from './assistant-lines.js';
import { decodeContent, isUnknown, passOn, storedTypeOf } from './content.js';
import { ATTACHMENTS, HOST_ROW, MODEL_CALLS, SYSTEM_LINES, WRITER, type Line, type Message } from './fields.js';
import { History } from './history.js';
import { followAgent, noteAgentCalls } from './inline-agents.js';
import { ATTACHMENT_TYPES, BOOKKEEPING, isConversation, OPAQUE_BLOCKS, SYSTEM_TYPES } from './record-types.js';
import { originalOf, Replies } from './replies.js';
import { readRunningTotal } from './running-total.js';
import { sessionBegunBy } from './sessions.js';
import { listedCalls, mayListCalls, sideCall } from './side-calls.js';
import type { ClaudeCodeState } from './state.js';
import { discardEarlyTitle, keepEarlyTitle, noteTitle, noTitles, takeTitle } from './titles.js';
import { decodeResult } from './tool-results.js';
import { contextOf, decodeUserContent, decodeWords, hasForkNote, INTERRUPTED, markedText } from './user-lines.js';

export class ClaudeCodeDecoder implements FormatCore<ClaudeCodeState, Line> {
  readonly #emit: Emit<LazyEvent>;
  readonly #context: FormatContext;
  readonly #state: ClaudeCodeState;
  readonly #history: History;
  readonly #replies: Replies;
  /** The call that started the sub-agent whose line this is, where that lies among its session's. */
  #agentCall: string | undefined;

  constructor(emit: Emit<LazyEvent>, state: ClaudeCodeState | undefined, context: FormatContext) {
    this.#emit = emit;
    this.#context = context;
    this.#state = state ?? emptyState();
    this.#history = this.#state.history = new History(state?.history as string | undefined);
    this.#replies = new Replies(emit, this.#state.replies, this.#history);
  }

  write(line: Line): void {
    const { type, message } = line;
    this.#agentCall = undefined;
    if (!isConversation(type)) {
      if (BOOKKEEPING.has(type)) return this.#noteBookkeeping(line);
      return this.#put(this.#unknown(type || undefined, line.self, line), line);
    }
    if ((type === 'user' || type === 'assistant') && !message) {
      return this.#context.report('invalid-entry', 'The entry has no message, and was skipped.');
    }

    this.#enter(line);
    const state = this.#state;
    // A script's call may have been stored as a `host-row`, at another time.
    if (line.uuid !== undefined && !this.#history.addLine(line.uuid, line.isVirtual ? undefined : line.timestamp))
      return this.#addRepeat(line);
    if (line.isSidechain && state.session?.agentId === undefined && line.agentId !== MODEL_CALLS)
      this.#agentCall = followAgent(state.agents ?? [], line);
    if (!line.isCompactSummary) this.#giveCompaction();
    if (type === 'assistant') this.#addReply(line, message!);
    else if (type === 'user') this.#addUserLine(line, message!);
    else if (type === 'system') this.#addSystemLine(line);
    else this.#addAttachment(line);
    state.lastUuid = line.uuid;
  }

  release(isAbandoned: boolean): void {
    if (isAbandoned) this.finish();
    else if (this.#replies.looksWhole) this.#replies.close();
  }

  finish(): void {
    this.#replies.close();
    this.#giveCompaction();
    if (this.#state.retry?.isLast) this.#giveFailure();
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
    this.#giveFailure();
    state.session = session;
    state.lastUuid = state.lastTotal = state.host = state.wasAborted = state.agents = undefined;
    state.replies.closed = [];
    this.#history.clear();
    if (state.titles.sessionId !== session.id) state.titles = noTitles(session.id);
    const { id: sessionId, started, parentId: parentSession } = session;
    const { cwd, version } = project(WRITER, line.self);
    this.#emit({
      type: 'session',
      sessionId,
      timestamp: isoTime(started),
      cwd: stringOf(cwd),
      gitBranch: line.gitBranch,
      parentSession,
      writerVersion: version,
    });
  }

  /** A line that is stored again is not new, and whatever follows from it starts no branch. */
  #addRepeat(line: Line): void {
    const { type, message, requestId } = line;
    this.#state.lastUuid = line.uuid;
    if (type !== 'assistant' || line.isUnmetered) return;
    const reply = decodeReply(line, message!, this.#context)[0] as LazyMessage;
    this.#replies.addRepeat(this.#place(reply, line), requestId ? keyOf(requestId) : undefined);
  }

  #noteBookkeeping(line: Line): void {
    const state = this.#state;
    const { type, sessionId } = line;
    if (type === 'api-request') {
      this.#replies.noteRequest();
    } else if (type === 'progress') {
      // It repeats what a tool or a sub-agent has done so far, usage included, but other lines may name it as their parent.
      if (line.uuid !== undefined) this.#history.add('progress', line.uuid);
    } else if (type === 'host-row') {
      this.#addScriptCall(line);
    } else if (sessionId === undefined) {
      return;
    } else if (type === 'queue-operation') {
      const time = line.timestamp;
      if (time && state.queued?.sessionId !== sessionId) state.queued = { sessionId, time };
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
    const data = readRunningTotal(line.self);
    this.finish();
    this.#giveFailure();
    // The same sum is stored again each time that the session is left.
    const id = `total-${data.totalTokens}`;
    if (id !== this.#state.lastTotal) this.#emit({ type: 'custom', id, customType: RUNNING_TOTAL, data });
    this.#state.lastTotal = id;
  }

  #addScriptCall(line: Line): void {
    const { rowUuid: uuid, withheld, block: [block] = [] } = project(HOST_ROW, line.self);
    if (withheld || !block || uuid === undefined || !this.#history.addLine(uuid, undefined)) return;
    const event =
      block.type === 'tool_result'
        ? decodeResult(block, undefined, this.#context)
        : Object.assign(newMessage('assistant', decodeContent([block], this.#context)), { synthetic: true });
    this.#replies.putAfterReply(this.#place(event, { ...line, uuid }));
  }

  #addReply(line: Line, message: Message): void {
    const state = this.#state;
    const events = decodeReply(line, message, this.#context);
    const request = line.requestId ? keyOf(line.requestId) : undefined;
    const first = events[0] as LazyMessage;
    const replyId = first.continues ? originalOf(first.responseId!) : first.responseId;
    // A cut copy lists the calls of its original.
    const isCounted = first.synthetic || (first.continues && this.#history.has('call', replyId!));
    for (let at = 0; at < events.length; at++) {
      const event = this.#placeAmong(events[at]!, at, events.length, line);
      if (event.type === 'tool_result') {
        this.#replies.addServerResult(event);
        continue;
      }
      event.messageTimestamp = event.timestamp;
      event.gitBranch = line.gitBranch;
      if (event.copiedFrom === undefined && !event.synthetic) {
        keepEarlyTitle(state.titles);
        this.#giveTitle();
      }
      state.wasAborted = event.stopReason === 'aborted';
      if (!event.side) state.awaitsReply = state.retry = undefined;
      if (this.#agentCall === undefined) noteAgentCalls((state.agents ??= []), event);
      this.#replies.add(event, request);
      if (event.blocks.some(isUnknown)) this.#noteUnknownBlocks(event, line);
    }
    if (!isCounted && mayListCalls(message)) this.#addListedCalls(line, message, replyId);
  }

  #addListedCalls(line: Line, message: Message, replyId: LazyMessage['responseId']): void {
    const { calls, unknown } = listedCalls(message, replyId, this.#replies.blocks);
    for (const call of calls)
      this.#replies.addSideCall({ ...this.#place(call, line), id: call.responseId, gitBranch: line.gitBranch });
    for (const { id, kind, entry } of unknown)
      if (this.#history.addLine(id, undefined)) this.#replies.putAfterReply(this.#unknown(kind, entry, line));
  }

  #noteUnknownBlocks({ blocks }: LazyMessage, line: Line): void {
    for (const block of blocks.filter(isUnknown)) {
      const type = storedTypeOf(block);
      if (type && !OPAQUE_BLOCKS.has(type))
        this.#replies.putAfterReply(this.#unknown(`content/${type}`, block.block, line));
    }
  }

  #addUserLine(line: Line, { content = [] }: Message): void {
    if (line.isCompactSummary) {
      const { compaction: boundary } = this.#state;
      this.#state.compaction = undefined;
      const summary = contentText(decodeContent(content, this.#context));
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
    if (subtype === 'api_error') this.#noteRetry(line);
    this.#putCustom(subtype ?? 'system', self, line);
    if (subtype && !SYSTEM_TYPES.has(subtype)) this.#replies.put(this.#unknown(`system/${subtype}`, self, line));
  }

  /** Such a line can be stored after the reply that a later try got. */
  #noteRetry(line: Line): void {
    if (!this.#state.awaitsReply) return;
    const { error, retryAttempt = 0, maxRetries = Infinity } = build(SYSTEM_LINES.api_error, line.self);
    const failure = this.#place(newNotice('error', error?.status ? `API Error: ${error.status}` : 'API Error'), line);
    failure.id &&= `${stringOf(failure.id)}:failure`;
    if (!failure.side) this.#state.retry = { failure, isLast: retryAttempt >= maxRetries };
  }

  #giveFailure(): void {
    const { retry } = this.#state;
    if (!retry) return;
    this.#state.awaitsReply = this.#state.retry = undefined;
    this.#replies.close();
    this.#emit(retry.failure);
  }

  #addAttachment(line: Line): void {
    const { type, self } = line.attachment ?? {};
    if (type === 'model_call') {
      const { source, sent, came } = project(ATTACHMENTS[type], self);
      const model = (this.#state.sentModel = sent?.model || this.#state.sentModel);
      const call = sideCall(source === 'compact' ? 'compaction' : source, model, came?.requestId, usageOf(came?.usage));
      if (call) this.#replies.addSideCall({ ...this.#place(call, line), gitBranch: line.gitBranch });
      return;
    }
    if (type === 'prompt_snapshot') this.#noteHost(project(ATTACHMENTS[type], self).systemPrompt, line);
    const queued = type === 'queued_command' ? project(ATTACHMENTS[type], self) : undefined;
    if (queued?.prompt?.length && (queued.commandMode ?? 'prompt') === 'prompt')
      return this.#putAll(decodeUserContent(queued.prompt, queued, this.#context), line, false);
    this.#putCustom(type || 'attachment', isJsonObject(self) ? self : {}, line);
    if (type && !ATTACHMENT_TYPES.has(type)) this.#replies.put(this.#unknown(`attachment/${type}`, self, line));
  }

  #noteHost(systemPrompt: unknown, line: Line): void {
    const host = hostOf(systemPrompt);
    if (!host || this.#state.host === (host.sessionId ?? '')) return;
    this.#state.host = host.sessionId ?? '';
    this.#putCustom(HOST, defined(host), { ...line, uuid: `${stringOf(line.uuid)}:host` });
  }

  #putAll(events: LazyEvent[], line: Line, canBranch = true): void {
    for (let at = 0; at < events.length; at++) {
      const stored = events[at]!;
      const read = stored.type === 'message' ? this.#readPrompt(stored, line) : stored;
      const event = this.#placeAmong(read, at, events.length, line);
      // Going back to an earlier prompt starts a branch. Other lines branch too, but only because tools ran at once.
      const mayBranch = at === 0 && stored.type !== 'tool_result' && !event.side && events.at(-1)!.type === 'message';
      if (mayBranch && canBranch) event.parentId = this.#branchedFrom(line);
      const { agentId, parentId } = this.#state.session!;
      if (agentId !== undefined && event.type === 'custom_message' && hasForkNote(event.blocks))
        event.copiedFrom = parentId;
      if (!event.side && (event.type === 'tool_result' || (event.type === 'message' && event.role === 'user')))
        this.#state.awaitsReply = true;
      this.#replies.put(event);
      if (event.type === 'message') this.#noteUnknownBlocks(event, line);
    }
  }

  #branchedFrom({ parentUuid }: Line): LazyEvent['parentId'] {
    const { lastUuid } = this.#state;
    if (lastUuid === undefined || (parentUuid !== null && !isText(parentUuid))) return undefined;
    if (isSameText(parentUuid, lastUuid)) return undefined;
    // A resumed session can take a stale line of progress for its last.
    return parentUuid !== null && this.#history.has('progress', parentUuid) ? undefined : parentUuid;
  }

  /** A prompt ends the reply before it. */
  #readPrompt(prompt: LazyMessage, { isSidechain }: Line): LazyEvent {
    const state = this.#state;
    const { blocks } = prompt;
    const text = markedText(blocks[0], '[/');
    this.#replies.close();
    if (INTERRUPTED.test(text)) {
      state.awaitsReply = state.retry = undefined;
      return state.wasAborted ? contextOf(blocks) : newNotice('aborted', text);
    }
    if (!isSidechain || state.session?.agentId !== undefined) this.#giveFailure();
    state.wasAborted = false;
    if (text === '/clear' && prompt.origin === 'command') discardEarlyTitle(state.titles);
    if (isSidechain) {
      if (prompt.role === 'user') prompt.origin ??= 'subagent';
      return prompt;
    }
    state.agents = undefined;
    // Another agent's words are a task only where they open the session. Later ones must not make it a sub-agent.
    if (prompt.origin === 'subagent' && state.replies.closed.length > 0) prompt.origin = 'system';
    return prompt;
  }

  #unknown(kind: string | undefined, stored: unknown, line: Line): LazyEvent {
    const { version } = project(WRITER, line.self);
    return { type: 'unknown', kind, entry: passOn(stored, this.#context) as JsonObject, writerVersion: version };
  }

  #putCustom(customType: string, stored: unknown, line: Line): void {
    const data = passOn(stored, this.#context);
    this.#put({ type: 'custom', customType, data, id: undefined, timestamp: undefined }, line);
  }

  #put(event: LazyEvent, line: Line): void {
    this.#replies.put(this.#place(event, line));
  }

  /** The last of a line's events has the line's own id. */
  #placeAmong<Event extends LazyEvent>(event: Event, at: number, count: number, line: Line): Event {
    this.#place(event, line);
    if (event.id !== undefined && at < count - 1) event.id = `${stringOf(event.id)}:${at + 1}`;
    return event;
  }

  #place<Event extends LazyEvent>(event: Event, line: Line): Event {
    const { session } = this.#state;
    event.id = line.uuid;
    event.timestamp = stamp(line.timestamp, this.#context);
    if (!session || session.agentId !== undefined || line.agentId === MODEL_CALLS) return event;
    if (line.isSidechain) event.side = true;
    if (this.#agentCall !== undefined) event.parentToolUseId = this.#agentCall;
    const origin = line.forkedFrom?.sessionId ?? line.requestSessionId ?? line.sessionId;
    if (origin !== undefined && origin !== session.id) {
      event.copiedFrom = origin;
      discardEarlyTitle(this.#state.titles);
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
    titles: noTitles(), queued: undefined, history: undefined, agents: undefined,
    replies: { unanswered: 0, held: [], closed: [], open: undefined, request: undefined, endsInResult: undefined },
    compaction: undefined, session: undefined, wasAborted: undefined, host: undefined, lastTotal: undefined,
    lastUuid: undefined, awaitsReply: undefined, retry: undefined,
  };
}
