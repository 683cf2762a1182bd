// From the lines of a rollout to events. Most things are stored twice, as an item and as an event, and are given once.
import type { Usage } from '../../events.js';
import { project } from '../../fields/project.js';
import { isJsonObject, stringOf, type Text } from '../../fields/span.js';
import { asObject, asText, defined, tryParse, type JsonObject } from '../../json-fields.js';
import { newMessage, newNotice, type LazyBlock, type LazyEvent, type LazyMessage } from '../../lazy-events.js';
import { SKIPPED_COPY } from '../../rules/session-facts.js';
import { isoTime } from '../../rules/time.js';
import { asServiceTier } from '../../rules/usage.js';
import { splitPrompt } from '../../rules/wrappers.js';
import type { Emit } from '../../stage.js';
import { stamp, type FormatContext, type FormatCore, type Reading } from '../format.js';
import { HOST, ORIGINATOR } from '../openclaw/native-runs.js';
import { decodeContent, modelBlocks, taskOf, textBlocks } from './content.js';
import { countedCall, readTokens } from './counting.js';
import { PAYLOAD, SESSION_META, SETTINGS, type Line, type Payload, type Run } from './fields.js';
import { copyAfter, placeOf, takesHeader } from './fork-copy.js';
import { limitEvents, noteLimits } from './limits.js';
import { LINE_TYPES, SKIPPED_EVENTS, SKIPPED_ITEMS, SKIPPED_REALTIME, SKIPPED_TURN_ITEMS } from './record-types.js';
import { Replies } from './replies.js';
import type { CodexState, CopyState } from './state.js';
import { ToolCalls, type Place } from './tool-calls.js';

const SPEECH = { text: 'text' } as const;
/** Older releases store no error, only the turn's end. */
const NO_REPLY = 'The turn ended before any reply.';

export class CodexDecoder implements FormatCore<CodexState, Line> {
  readonly #emit: Emit<LazyEvent>;
  readonly #reading: Reading;
  #state: CodexState;
  #replies: Replies;
  #tools: ToolCalls;
  readonly #here: Place = { id: () => this.#lineId(), time: () => this.#line.timestamp };
  /** The one that is being decoded. */
  #line!: Line;

  constructor(emit: Emit<LazyEvent>, state: CodexState | undefined, context: FormatContext) {
    this.#emit = emit;
    this.#reading = context;
    this.#state = state ?? emptyState();
    this.#replies = new Replies(emit, this.#state.replies);
    this.#tools = new ToolCalls(this.#state, this.#replies, context, this.#here);
  }

  write(line: Line): void {
    this.#line = line;
    const { type, payload } = line;
    const state = this.#state;
    state.lines++;
    if (!payload || !isJsonObject(payload.self)) return this.#addBare(line);
    if (type === 'session_meta') return this.#addHeader(payload.self);
    if (type === 'turn_context') state.model = payload.model || state.model;
    else if (payload.type === 'thread_settings_applied')
      state.serviceTier = asServiceTier(project(SETTINGS, payload.self).thread_settings?.service_tier);
    if (state.copy && this.#skipsCopied(state.copy, payload)) return;

    if (type === 'response_item') this.#addItem(payload);
    else if (type === 'event_msg') this.#addEvent(payload);
    else if (type === 'token_usage_record') this.#addUsageRecord(payload);
    else if (type === 'compacted') this.#endReplyWith({ type: 'compaction', summary: payload.message || undefined });
    else if (type === 'inter_agent_communication') this.#addAgentMessage(payload);
    else if (type === 'realtime_item') this.#addRealtime(payload);
    else if (!LINE_TYPES.has(type)) this.#passOn(type);
  }

  release(isAbandoned: boolean): void {
    const { open } = this.#replies;
    const awaitsUsage = open?.usage === undefined && !this.#state.isBare;
    const hasEnded = open?.blocks.at(-1)?.type === 'text' && !awaitsUsage;
    if (isAbandoned || hasEnded || (this.#state.isBare && this.#state.replies.isAnswered)) this.finish();
  }

  finish(): void {
    this.#tellOfCopy();
    this.#replies.end();
  }

  state(): CodexState {
    return this.#state;
  }

  #addBare(line: Line): void {
    if (line.type !== undefined) return this.#addItem(project(PAYLOAD, line.self));
    if (line.record_type !== undefined) return;
    this.#addHeader(line.self);
    this.#state.isBare = true;
  }

  #addHeader(stored: unknown): void {
    const meta = project(SESSION_META, stored);
    const { id, forked_from_id: forkedFrom } = meta;
    const started = meta.timestamp ?? this.#line.timestamp;
    const before = this.#state;
    if (id !== undefined && id === before.id && started === before.started) return this.#noteBranch(meta.git?.branch);
    if (id !== before.id && takesHeader(before, meta, this.#line.timestamp)) return;

    this.finish();
    const subagent = meta.source?.subagent;
    const spawnedBy = meta.parent_thread_id ?? subagent?.thread_spawn?.parent_thread_id;
    const state = (this.#state = Object.assign(emptyState(), {
      id,
      started,
      headerTime: this.#line.timestamp,
      provider: meta.model_provider || 'openai',
      gitBranch: meta.git?.branch,
    }));
    state.idPrefix = (started ?? 0).toString(36);
    state.isSubagent = subagent !== undefined || spawnedBy !== undefined;
    state.counting.mayRepeatBase = meta.history_base !== undefined;
    state.copy = copyAfter(meta, spawnedBy);
    this.#replies = new Replies(this.#emit, state.replies);
    this.#tools = new ToolCalls(state, this.#replies, this.#reading, this.#here);

    const parentSession = spawnedBy ?? forkedFrom;
    this.#emit({
      type: 'session',
      sessionId: id,
      timestamp: isoTime(started),
      cwd: stringOf(meta.cwd),
      gitBranch: state.gitBranch,
      parentSession,
      writerVersion: meta.cli_version,
    });
    if (meta.originator === ORIGINATOR) this.#put({ type: 'custom', customType: HOST, data: {} });
  }

  /** The header is stored again when the thread's metadata changes. */
  #noteBranch(gitBranch: string | undefined): void {
    if (gitBranch === undefined || gitBranch === this.#state.gitBranch) return;
    this.#state.gitBranch = gitBranch;
    this.#put({ type: 'custom', customType: 'git-branch', gitBranch });
  }

  /** Returns whether the line is the parent's. */
  #skipsCopied(copy: CopyState, payload: Payload): boolean {
    const state = this.#state;
    const place = placeOf(state, copy, this.#line, payload);
    if (place === 'copied') {
      // The thread's first own count can repeat the copy's last, so the copy's are followed too.
      const isRecord = this.#line.type === 'token_usage_record';
      const usage = isRecord ? readTokens(payload.usage) : countedCall(state.counting, payload);
      if (isRecord) state.counting.hasRecord = true;
      if (payload.rate_limits) noteLimits(state, payload.rate_limits, 0, false);
      if (usage) [copy.calls, copy.totalTokens] = [(copy.calls ?? 0) + 1, (copy.totalTokens ?? 0) + usage.totalTokens];
      return true;
    }
    if (copy.calls) state.counting.hasRecord = false;
    this.#tellOfCopy();
    if (place === 'over') state.copy = undefined;
    return false;
  }

  #tellOfCopy(): void {
    const { copy } = this.#state;
    if (!copy?.calls) return;
    const data = defined({ from: copy.parent, calls: copy.calls, totalTokens: copy.totalTokens });
    copy.calls = copy.totalTokens = undefined;
    this.#replies.put({ type: 'custom', id: `${this.#lineId()}:copy`, customType: SKIPPED_COPY, data });
  }

  #addItem(item: Payload): void {
    const blocks = modelBlocks(item);
    if (blocks) {
      this.#noteAnswer();
      this.#tools.noteCall(item);
      this.#replies.add(this.#replyOf(blocks));
    } else if (item.type === 'message') {
      const content = decodeContent(item.content, this.#reading.imageData);
      if (item.role === 'user') this.#addPrompt(content, 'item');
      else this.#addContext(content);
    } else if (this.#tools.addHostedItem(item)) {
      this.#noteAnswer();
    } else if (isOutput(item)) {
      this.#tools.addOutput(item);
    } else if (item.type === 'agent_message') {
      this.#addAgentMessage(item);
    } else if (!SKIPPED_ITEMS.has(item.type)) {
      this.#passOn(item.type);
    }
  }

  #noteAnswer(): void {
    const state = this.#state;
    state.unpairedPrompt = state.counting.mayRepeatBase = undefined;
    state.turn &&= 'answered';
  }

  #addAgentMessage(message: Payload): void {
    const task = taskOf(message);
    if (task !== undefined) return this.#beginTurn([{ type: 'text', text: task }]);
    const blocks = decodeContent(message.content).filter(({ type }) => type === 'text');
    this.#put({ type: 'custom_message', customType: 'agent message', blocks });
  }

  #addRealtime({ type, role, self }: Payload): void {
    const blocks = type === 'transcript_segment' ? textBlocks(project(SPEECH, self).text) : undefined;
    if (blocks) this.#put({ type: 'custom_message', customType: `${role ?? 'other'} speech`, blocks });
    else if (!SKIPPED_REALTIME.has(type)) this.#passOn(type ?? this.#line.type);
  }

  #addEvent(event: Payload): void {
    switch (event.type) {
      case 'token_count':
        return this.#addCount(event);
      case 'item_completed':
        return this.#addCompletedItem(event.item ?? {});
      case 'user_message':
        return this.#addPrompt(textBlocks(event.message), 'event');
      case 'task_started':
      case 'turn_started':
        this.#state.unpairedPrompt = undefined;
        if (this.#state.turn !== 'prompted') this.#state.turn = 'started';
        this.#tools.beginTurn();
        return this.#replies.end();
      case 'task_complete':
      case 'turn_complete':
        if (event.error) this.#fail(describeError(event.error.message));
        else if (this.#state.turn === 'prompted') this.#fail(NO_REPLY);
        this.#state.turn = undefined;
        return this.#replies.end();
      case 'error':
        return this.#fail(describeError(event.message));
      case 'turn_aborted':
        this.#state.turn = undefined;
        return this.#endTurn('aborted', asText(stringOf(event.reason)));
      case 'thread_name_updated':
        return this.#put({ type: 'session_info', name: asText(stringOf(event.thread_name)) });
      case 'thread_rolled_back':
        return this.#endReplyWith({ type: 'custom', customType: event.type, data: event.self });
      default:
        if (!SKIPPED_EVENTS.has(event.type) && !this.#tools.addEvent(event)) this.#passOn(event.type);
    }
  }

  #addCount(event: Payload): void {
    const { counting } = this.#state;
    const { total, mayRepeatBase } = counting;
    this.#addUsage(countedCall(counting, event));
    const { rate_limits: limits, info } = event;
    const { timestamp: time } = this.#line;
    const isInherited = mayRepeatBase && info !== undefined;
    if (!limits || !noteLimits(this.#state, limits, time ?? 0, counting.total !== total) || isInherited) return;
    for (const limit of limitEvents(limits, time)) {
      limit.timestamp = stamp(time, this.#reading);
      this.#replies.putAside(limit);
    }
  }

  #addCompletedItem(item: Run): void {
    if (item.type === 'UserMessage') this.#addPrompt(decodeContent(item.content, this.#reading.imageData), 'event');
    else if (!SKIPPED_TURN_ITEMS.has(item.type) && !this.#tools.addCompleted(item))
      this.#passOn((item.type === 'Extension' && item.kind) || item.type || 'item_completed');
  }

  /** What Codex adds is stored only as an item, so an item that is all in tags is a prompt only if an event repeats it. */
  #addPrompt(blocks: LazyBlock[], storedAs: 'item' | 'event'): void {
    const state = this.#state;
    const { context, words, isRelayed } = splitPrompt(blocks, storedAs === 'item' ? 'program' : undefined);
    if (isRelayed && storedAs === 'item') return this.#addContext(blocks);
    const isRepeat = words.length > 0 && state.unpairedPrompt !== undefined && state.unpairedPrompt !== storedAs;
    if (isRepeat) return void (state.unpairedPrompt = undefined);
    if (context.length > 0) this.#addContext(context);
    if (words.length === 0) return;
    state.unpairedPrompt = storedAs;
    this.#beginTurn(words, isRelayed ? 'subagent' : undefined);
  }

  #beginTurn(words: LazyBlock[], origin?: LazyMessage['origin']): void {
    const state = this.#state;
    const prompt = newMessage('user', words);
    prompt.origin = origin ?? (state.isSubagent ? 'subagent' : undefined);
    // Words that steer a turn can be stored just as it ends.
    if (state.turn !== 'answered') state.turn = 'prompted';
    this.#endReplyWith(prompt);
  }

  #addContext(blocks: LazyBlock[]): void {
    this.#put({
      type: 'custom_message',
      id: `${this.#lineId()}:context`,
      customType: 'context',
      blocks,
      display: false,
    });
  }

  #addUsageRecord({ usage, response_id: responseId, model }: Payload): void {
    this.#state.counting.hasRecord = true;
    this.#addUsage(readTokens(usage), responseId, model);
    // A record never comes before its reply.
    this.#replies.close();
  }

  #addUsage(usage: Usage | undefined, responseId?: Text, model?: string): void {
    if (!usage) return;
    const state = this.#state;
    state.turn &&= 'answered';
    if (state.serviceTier) usage.serviceTier = state.serviceTier;
    if (state.webSearches) usage.webSearches = state.webSearches;
    state.webSearches = undefined;
    const call = this.#replyOf([]);
    call.model = model || state.model;
    call.responseId = responseId;
    call.usage = usage;
    this.#replies.addUsage(call);
  }

  /** An error can be stored twice: as it happens, and at the turn's end. */
  #fail(errorMessage: string | undefined): void {
    const state = this.#state;
    if (state.turn === 'failed') return;
    // A run that no one prompted, such as a goal's, would otherwise be lost in the turn before it, which ended well.
    if (state.turn === 'started') this.#beginTurn([], 'system');
    state.turn &&= 'failed';
    this.#endTurn('error', errorMessage);
  }

  /** A reply that was cut short says so itself. */
  #endTurn(stopReason: 'error' | 'aborted', errorMessage: string | undefined): void {
    const { open } = this.#replies;
    if (!open || open.usage || this.#state.replies.isAnswered)
      return this.#endReplyWith(newNotice(stopReason, errorMessage));
    open.errorMessage = errorMessage;
    this.#replies.end(stopReason);
  }

  #replyOf(blocks: LazyBlock[]): LazyMessage {
    const reply = this.#place(newMessage('assistant', blocks));
    reply.messageTimestamp = reply.timestamp;
    reply.provider = this.#state.provider;
    reply.model = this.#state.model;
    return reply;
  }

  #passOn(kind: string | undefined): void {
    this.#put({ type: 'unknown', kind: kind || undefined, entry: this.#line.self as JsonObject });
  }

  #endReplyWith(event: LazyEvent): void {
    this.#replies.end();
    this.#put(event);
  }

  #put(event: LazyEvent): void {
    this.#replies.put(this.#place(event));
  }

  #place<Event extends LazyEvent>(event: Event): Event {
    event.id ??= this.#lineId();
    event.timestamp = stamp(this.#line.timestamp, this.#reading);
    return event;
  }

  /** Few items have ids of their own. A thread that goes on in a second file has a new start, so its ids differ. */
  #lineId(): string {
    return `${this.#state.idPrefix}-${this.#state.lines}`;
  }
}

/** With every field that most lines set, so that its layout never changes. */
function emptyState(): CodexState {
  // oxfmt-ignore
  return {
    idPrefix: '0', lines: 0, diffs: [], counting: { mayRepeatBase: undefined, total: undefined, hasRecord: undefined },
    replies: { held: [], scripted: [], open: undefined, isAnswered: undefined, unsettled: undefined }, id: undefined,
    started: undefined, headerTime: undefined, ended: undefined, hosted: undefined, turn: undefined,
    provider: undefined, model: undefined, isSubagent: undefined, copy: undefined, unpairedPrompt: undefined,
    serviceTier: undefined, webSearches: undefined, limits: undefined,
  };
}

function isOutput({ type }: Payload): boolean {
  return (
    type === 'function_call_output' ||
    type === 'custom_tool_call_output' ||
    type === 'tool_search_output' ||
    type === 'local_shell_call_output'
  );
}

/** The message can be the server's whole answer, as JSON. */
function describeError(message: Text | undefined): string | undefined {
  const text = asText(stringOf(message));
  return asText(asObject(asObject(text && tryParse(text))?.error)?.message) ?? text;
}
