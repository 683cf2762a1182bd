// From the lines of a rollout to events. Most things are stored twice, as an item and as an event, and are given once.
import type { Usage } from '../../events.js';
import { project } from '../../fields/project.js';
import { isJsonObject, isSameText, startsWith, stringOf, type Text } from '../../fields/span.js';
import { asObject, asText, tryParse, type JsonObject } from '../../json-fields.js';
import { newMessage, newNotice, type LazyBlock, type LazyEvent, type LazyMessage } from '../../lazy-events.js';
import { isoTime, readTime } from '../../rules/time.js';
import type { Emit } from '../../stage.js';
import { stamp, type FormatContext, type FormatCore, type Reading } from '../format.js';
import { HOST, ORIGINATOR } from '../openclaw/native-runs.js';
import { decodeContent, modelBlocks, splitPrompt, taskOf, textBlocks } from './content.js';
import { countedCall, readTokens } from './counting.js';
import { LINE_TYPES, PAYLOAD, RUN, SESSION_META, SILENT_EVENTS, type Line, type Payload, type Run } from './fields.js';
import { endsCopy } from './fork-copy.js';
import { Replies } from './replies.js';
import type { CodexState } from './state.js';
import { decodeOutput, decodeScriptCall, diffOf, refusedPatchIn, SCRIPT_CALL } from './tools.js';

/** More patches than one reply makes. */
const MAX_DIFFS = 64;

export class CodexDecoder implements FormatCore<CodexState, Line> {
  readonly #emit: Emit<LazyEvent>;
  readonly #reading: Reading;
  #state: CodexState;
  #replies: Replies;
  /** The one that is being decoded. */
  #line!: Line;

  constructor(emit: Emit<LazyEvent>, state: CodexState | undefined, context: FormatContext) {
    this.#emit = emit;
    this.#reading = context;
    this.#state = state ?? emptyState();
    this.#replies = new Replies(emit, this.#state.replies);
  }

  write(line: Line): void {
    this.#line = line;
    const { type, payload } = line;
    const state = this.#state;
    state.lines++;
    if (!payload || !isJsonObject(payload.self)) return this.#addBare(line);
    if (type === 'session_meta') return this.#addHeader(payload.self);
    if (state.copy && endsCopy(state.copy, state.id ?? '', payload, this.#line.timestamp)) state.copy = undefined;
    if (type === 'turn_context') state.model = payload.model || state.model;
    // The thread's first own count can repeat the copy's last.
    if (state.copy && payload.type === 'token_count') countedCall(state.counting, payload);
    if (state.copy) return;

    if (type === 'response_item') this.#addItem(payload);
    else if (type === 'event_msg') this.#addEvent(payload);
    else if (type === 'token_usage_record') this.#addUsageRecord(payload);
    else if (type === 'compacted') this.#endReplyWith({ type: 'compaction', summary: payload.message || undefined });
    else if (!LINE_TYPES.has(type)) this.#passOn(type);
  }

  release(isAbandoned: boolean): void {
    const { open } = this.#replies;
    const awaitsUsage = open?.usage === undefined && !this.#state.isBare;
    const hasEnded = open?.blocks.at(-1)?.type === 'text' && !awaitsUsage;
    if (isAbandoned || hasEnded || (this.#state.isBare && this.#state.replies.isAnswered)) this.finish();
  }

  finish(): void {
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
    if (before.copy && id !== undefined && id === before.copy.ancestor) return void (before.copy.ancestor = forkedFrom);
    if (id !== undefined && id === before.id && started === before.started) return;

    this.finish();
    const subagent = meta.source?.subagent;
    const spawnedBy = meta.parent_thread_id ?? subagent?.thread_spawn?.parent_thread_id;
    const state = (this.#state = Object.assign(emptyState(), {
      id,
      started,
      provider: meta.model_provider || 'openai',
    }));
    state.idPrefix = (started ?? 0).toString(36);
    state.isSubagent = subagent !== undefined || spawnedBy !== undefined;
    state.counting.mayRepeatBase = meta.history_base !== undefined;
    if (forkedFrom !== undefined && !meta.history_base) state.copy = { ancestor: forkedFrom };
    this.#replies = new Replies(this.#emit, state.replies);

    const parentSession = spawnedBy ?? forkedFrom;
    this.#emit({
      type: 'session',
      sessionId: id,
      timestamp: isoTime(started),
      cwd: stringOf(meta.cwd),
      parentSession,
      writerVersion: meta.cli_version,
    });
    if (meta.originator === ORIGINATOR) this.#put({ type: 'custom', customType: HOST, data: {} });
  }

  #addItem(item: Payload): void {
    const state = this.#state;
    const blocks = modelBlocks(item);
    if (blocks) {
      state.unpairedPrompt = state.counting.mayRepeatBase = undefined;
      this.#replies.add(this.#replyOf(blocks));
    } else if (item.type === 'message') {
      const content = decodeContent(item.content, this.#reading.imageData);
      if (item.role === 'user') this.#addPrompt(content, 'item');
      else this.#addContext(content);
    } else if (item.type?.endsWith('_call_output')) {
      const at = state.diffs.findIndex(({ callId }) => isSameText(callId, item.call_id));
      const diff = at < 0 ? undefined : state.diffs.splice(at, 1)[0]!.diff;
      const result = decodeOutput(item, diff, this.#reading.imageData);
      const refused = refusedPatchIn(result);
      if (refused) this.#addToolRun(refused);
      this.#replies.putOutput(this.#place(result));
    } else if (item.type === 'agent_message') {
      const task = taskOf(item);
      const note = { type: 'custom_message', customType: 'agent message' } as const;
      if (task !== undefined) this.#endReplyWith(this.#promptOf([{ type: 'text', text: task }]));
      else this.#put({ ...note, blocks: decodeContent(item.content).filter(({ type }) => type === 'text') });
    } else if (item.type !== 'additional_tools') {
      this.#passOn(item.type);
    }
  }

  #addEvent(event: Payload): void {
    switch (event.type) {
      case 'token_count':
        return this.#addUsage(countedCall(this.#state.counting, event));
      case 'item_completed':
        return this.#addCompletedItem(event.item);
      case 'patch_apply_end':
        return this.#addToolRun({ ...project(RUN, event.self), type: 'FileChange', id: event.call_id });
      case 'user_message':
        return this.#addPrompt(textBlocks(event.message), 'event');
      case 'task_started':
        this.#state.unpairedPrompt = undefined;
        return this.#replies.end();
      case 'task_complete':
        return event.error ? this.#endTurn('error', describeError(event.error.message)) : this.#replies.end();
      case 'error':
        return this.#endTurn('error', describeError(event.message));
      case 'turn_aborted':
        return this.#endTurn('aborted', asText(stringOf(event.reason)));
      case 'thread_name_updated':
        return this.#put({ type: 'session_info', name: asText(stringOf(event.thread_name)) });
      case 'thread_rolled_back':
        return this.#endReplyWith({ type: 'custom', customType: event.type, data: event.self });
      default:
        if (!SILENT_EVENTS.has(event.type)) this.#passOn(event.type);
    }
  }

  #addCompletedItem(item: Run | undefined): void {
    if (item?.type === 'UserMessage') this.#addPrompt(decodeContent(item.content, this.#reading.imageData), 'event');
    else if (item && (item.type === 'FileChange' || startsWith(item.id ?? '', SCRIPT_CALL))) this.#addToolRun(item);
  }

  #addToolRun(run: Run): void {
    const { id = '', duration } = run;
    if (!startsWith(id, SCRIPT_CALL)) {
      const { diffs } = this.#state;
      const diff = diffOf(run, this.#reading);
      if (diff !== undefined && diffs.push({ callId: stringOf(id), diff }) > MAX_DIFFS) diffs.shift();
      return;
    }
    const events = decodeScriptCall(run, this.#reading);
    if (!events) return this.#passOn(run.type);
    this.#place(events[1]);
    // Only its end has a line.
    const began = (this.#line.timestamp ?? 0) - Math.round((duration?.secs ?? 0) * 1e3 + (duration?.nanos ?? 0) / 1e6);
    events[0].timestamp = stamp(began > 0 ? readTime(began) : undefined, this.#reading);
    this.#replies.putScripted(events);
  }

  #addPrompt(blocks: LazyBlock[], storedAs: 'item' | 'event'): void {
    const state = this.#state;
    const { context, words } = splitPrompt(blocks, storedAs === 'event');
    const isRepeat = words.length > 0 && state.unpairedPrompt !== undefined && state.unpairedPrompt !== storedAs;
    if (isRepeat) return void (state.unpairedPrompt = undefined);
    if (context.length > 0) this.#addContext(context);
    if (words.length === 0) return;
    state.unpairedPrompt = storedAs;
    this.#endReplyWith(this.#promptOf(words));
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
    const call = this.#replyOf([]);
    call.model = model || this.#state.model;
    call.responseId = responseId;
    call.usage = usage;
    this.#replies.addUsage(call);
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

  #promptOf(blocks: LazyBlock[]): LazyMessage {
    const prompt = newMessage('user', blocks);
    if (this.#state.isSubagent) prompt.origin = 'subagent';
    return prompt;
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
    replies: { held: [], scripted: [], open: undefined, isAnswered: undefined }, id: undefined, started: undefined,
    provider: undefined, model: undefined, isSubagent: undefined, copy: undefined, unpairedPrompt: undefined,
  };
}

/** The message can be the server's whole answer, as JSON. */
function describeError(message: Text | undefined): string | undefined {
  const text = asText(stringOf(message));
  return asText(asObject(asObject(text && tryParse(text))?.error)?.message) ?? text;
}
