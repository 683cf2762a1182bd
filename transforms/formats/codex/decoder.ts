// From the lines of a rollout to events. Most things are stored twice, as an item and as an event, and are given once.
import type { Block, MessageEvent, TranscriptEvent, Usage } from '../../events.js';
import { asObject, asText, defined, isObject, tryParse, type JsonObject } from '../../json-fields.js';
import { isoTime, readTime } from '../../rules/time.js';
import type { Emit } from '../../stage.js';
import type { FormatContext, FormatCore } from '../format.js';
import { HOST, ORIGINATOR } from '../openclaw/native-runs.js';
import { decodeContent, modelBlocks, splitPrompt, taskOf } from './content.js';
import { countedCall, readTokens } from './counting.js';
import { endsCopy } from './fork-copy.js';
import { Replies } from './replies.js';
import { itemFields, LINE_TYPES, sessionMeta, SILENT_EVENTS, subagentSource, toolRun, usageRecord } from './schemas.js';
import type { CodexState } from './state.js';
import { decodeOutput, decodeScriptCall, diffOf, refusedPatchIn, SCRIPT_CALL } from './tools.js';

/** More patches than one reply makes. */
const MAX_DIFFS = 64;

export class CodexDecoder implements FormatCore<CodexState> {
  readonly #emit: Emit<TranscriptEvent>;
  readonly #keepsImages: boolean;
  #state: CodexState;
  #replies: Replies;
  /** The line that is being decoded. */
  #record: JsonObject = {};

  constructor(emit: Emit<TranscriptEvent>, state: CodexState | undefined, { imageData }: FormatContext) {
    this.#emit = (event) => emit(defined(event));
    this.#keepsImages = imageData;
    this.#state = state ?? emptyState();
    this.#replies = new Replies(this.#emit, this.#state.replies);
  }

  write(record: JsonObject): void {
    this.#record = record;
    const { type, payload } = record;
    const state = this.#state;
    state.lines++;
    if (!isObject(payload)) return this.#addBare(record);
    if (type === 'session_meta') return this.#addHeader(payload);
    if (state.copy && endsCopy(state.copy, state.id ?? '', payload, readTime(record.timestamp))) state.copy = undefined;
    if (type === 'turn_context') state.model = asText(payload.model) ?? state.model;
    // The thread's first own count can repeat the copy's last.
    if (state.copy && payload.type === 'token_count') countedCall(state.counting, payload);
    if (state.copy) return;

    if (type === 'response_item') this.#addItem(payload);
    else if (type === 'event_msg') this.#addEvent(payload);
    else if (type === 'token_usage_record') this.#addUsageRecord(payload);
    else if (type === 'compacted') this.#endReplyWith({ type: 'compaction', summary: asText(payload.message) });
    else if (!LINE_TYPES.has(type)) this.#passOn(asText(type));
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

  #addBare(record: JsonObject): void {
    if (record.type !== undefined) return this.#addItem(record);
    if (record.record_type !== undefined) return;
    this.#addHeader(record);
    this.#state.isBare = true;
  }

  #addHeader(payload: JsonObject): void {
    const {
      id,
      cwd,
      model_provider: provider = 'openai',
      forked_from_id: forkedFrom,
      ...meta
    } = sessionMeta.parse(payload);
    const started = readTime(meta.timestamp) ?? readTime(this.#record.timestamp);
    const before = this.#state;
    if (before.copy && id !== undefined && id === before.copy.ancestor) return void (before.copy.ancestor = forkedFrom);
    if (id !== undefined && id === before.id && started === before.started) return;

    this.finish();
    const subagent = meta.source?.subagent;
    const spawnedBy = meta.parent_thread_id ?? subagentSource.parse(subagent).thread_spawn?.parent_thread_id;
    const state = (this.#state = { ...emptyState(), id, started, provider });
    state.idPrefix = (started ?? 0).toString(36);
    state.isSubagent = subagent !== undefined || spawnedBy !== undefined;
    state.counting.mayRepeatBase = meta.history_base !== undefined;
    if (forkedFrom !== undefined && !meta.history_base) state.copy = { ancestor: forkedFrom };
    this.#replies = new Replies(this.#emit, state.replies);
    const parentSession = spawnedBy ?? forkedFrom;
    this.#emit({ type: 'session', sessionId: id, timestamp: isoTime(started), cwd, parentSession });
    if (meta.originator === ORIGINATOR) this.#put({ type: 'custom', customType: HOST, data: {} });
  }

  #addItem(payload: JsonObject): void {
    const state = this.#state;
    const item = itemFields.parse(payload);
    const blocks = modelBlocks(item);
    if (blocks) {
      state.unpairedPrompt = state.counting.mayRepeatBase = undefined;
      this.#replies.add(this.#replyOf(blocks));
    } else if (item.type === 'message') {
      const content = decodeContent(item.content, this.#keepsImages);
      if (item.role === 'user') this.#addPrompt(content, 'item');
      else this.#addContext(content);
    } else if (item.type?.endsWith('_call_output')) {
      const at = state.diffs.findIndex(({ callId }) => callId === item.call_id);
      const diff = at < 0 ? undefined : state.diffs.splice(at, 1)[0]!.diff;
      const result = decodeOutput(item, diff, this.#keepsImages);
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

  #addEvent(event: JsonObject): void {
    switch (event.type) {
      case 'token_count':
        return this.#addUsage(countedCall(this.#state.counting, event));
      case 'item_completed':
        return this.#addCompletedItem(asObject(event.item) ?? {});
      case 'patch_apply_end':
        return this.#addToolRun({ ...event, type: 'FileChange', id: event.call_id });
      case 'user_message':
        return this.#addPrompt(decodeContent(event.message), 'event');
      case 'task_started':
        this.#state.unpairedPrompt = undefined;
        return this.#replies.end();
      case 'task_complete':
        return isObject(event.error) ? this.#endTurn('error', describeError(event.error)) : this.#replies.end();
      case 'error':
        return this.#endTurn('error', describeError(event));
      case 'turn_aborted':
        return this.#endTurn('aborted', asText(event.reason));
      case 'thread_name_updated':
        return this.#put({ type: 'session_info', name: asText(event.thread_name) });
      case 'thread_rolled_back':
        return this.#endReplyWith({ type: 'custom', customType: event.type, data: event });
      default:
        if (!SILENT_EVENTS.has(event.type)) this.#passOn(asText(event.type));
    }
  }

  #addCompletedItem(item: JsonObject): void {
    if (item.type === 'UserMessage') this.#addPrompt(decodeContent(item.content, this.#keepsImages), 'event');
    else if (item.type === 'FileChange' || asText(item.id)?.startsWith(SCRIPT_CALL)) this.#addToolRun(item);
  }

  #addToolRun(stored: JsonObject): void {
    const run = toolRun.parse(stored);
    const { id: callId = '', duration } = run;
    if (!callId.startsWith(SCRIPT_CALL)) {
      const { diffs } = this.#state;
      const diff = diffOf(run);
      if (diff !== undefined && diffs.push({ callId, diff }) > MAX_DIFFS) diffs.shift();
      return;
    }
    const events = decodeScriptCall(run, this.#keepsImages);
    if (!events) return this.#passOn(run.type);
    const [call, result] = events.map((event) => this.#place(event));
    // Only its end has a line.
    const began =
      (readTime(result!.timestamp) ?? 0) - Math.round(duration ? duration.secs * 1e3 + duration.nanos / 1e6 : 0);
    call!.timestamp = isoTime(began > 0 ? readTime(began) : undefined);
    this.#replies.putScripted(events);
  }

  #addPrompt(blocks: Block[], storedAs: 'item' | 'event'): void {
    const state = this.#state;
    const { context, words } = splitPrompt(blocks, storedAs === 'event');
    const isRepeat = words.length > 0 && state.unpairedPrompt !== undefined && state.unpairedPrompt !== storedAs;
    if (isRepeat) return void (state.unpairedPrompt = undefined);
    if (context.length > 0) this.#addContext(context);
    if (words.length === 0) return;
    state.unpairedPrompt = storedAs;
    this.#endReplyWith(this.#promptOf(words));
  }

  #addContext(blocks: Block[]): void {
    this.#put({
      type: 'custom_message',
      id: `${this.#lineId()}:context`,
      customType: 'context',
      blocks,
      display: false,
    });
  }

  #addUsageRecord(payload: JsonObject): void {
    const { usage, response_id: responseId, model } = usageRecord.parse(payload);
    this.#state.counting.hasRecord = true;
    this.#addUsage(readTokens(usage), responseId, model);
    // A record never comes before its reply.
    this.#replies.close();
  }

  #addUsage(usage: Usage | undefined, responseId?: string, model = this.#state.model): void {
    if (!usage) return;
    const call = this.#replyOf([]);
    call.model = model;
    call.responseId = responseId;
    call.usage = usage;
    this.#replies.addUsage(call);
  }

  /** A reply that was cut short says so itself. */
  #endTurn(stopReason: 'error' | 'aborted', errorMessage: string | undefined): void {
    const { open } = this.#replies;
    if (open && !open.usage && !this.#state.replies.isAnswered) {
      open.errorMessage = errorMessage;
      return this.#replies.end(stopReason);
    }
    this.#endReplyWith({ type: 'message', role: 'assistant', blocks: [], stopReason, errorMessage, synthetic: true });
  }

  #replyOf(blocks: Block[]): MessageEvent {
    const { provider, model } = this.#state;
    const timestamp = isoTime(readTime(this.#record.timestamp));
    return {
      type: 'message',
      id: this.#lineId(),
      timestamp,
      messageTimestamp: timestamp,
      role: 'assistant',
      blocks,
      provider,
      model,
    };
  }

  #promptOf(blocks: Block[]): MessageEvent {
    return { type: 'message', role: 'user', blocks, origin: this.#state.isSubagent ? 'subagent' : undefined };
  }

  #passOn(kind: string | undefined): void {
    this.#put({ type: 'unknown', kind, entry: this.#record });
  }

  #endReplyWith(event: TranscriptEvent): void {
    this.#replies.end();
    this.#put(event);
  }

  #put(event: TranscriptEvent): void {
    this.#replies.put(this.#place(event));
  }

  #place<Event extends TranscriptEvent>(event: Event): Event {
    event.id ??= this.#lineId();
    event.timestamp = isoTime(readTime(this.#record.timestamp));
    return event;
  }

  /** Few items have ids of their own. A thread that goes on in a second file has a new start, so its ids differ. */
  #lineId(): string {
    return `${this.#state.idPrefix}-${this.#state.lines}`;
  }
}

function emptyState(): CodexState {
  return { idPrefix: '0', lines: 0, diffs: [], counting: {}, replies: { held: [], scripted: [] } };
}

/** The message can be the server's whole answer, as JSON. */
function describeError({ message }: JsonObject): string | undefined {
  const text = asText(message);
  return asText(asObject(asObject(text && tryParse(text))?.error)?.message) ?? text;
}
