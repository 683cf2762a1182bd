// From the Claude Agent SDK's messages to what Pi would have stored, with the live events in between.
import type { EventOf, LiveEvent, SessionEvent } from '../../events.js';
import { asObject, asText, defined, type JsonObject } from '../../json-fields.js';
import { contentBlocks, contentText } from '../../rules/content.js';
import { isoTime } from '../../rules/time.js';
import type { Emit } from '../../stage.js';
import { bareToolName, describeApiError, resultDetails, storedBlocks, timeOf } from './content.js';
import { entryOf, messageEntry, replyFields, SDK_PROVIDER, spendEntry, type EntryPlace } from './pi-entries.js';
import { Replies } from './replies.js';
import { sdkKindOf, type SdkKind } from './schemas.js';
import type { SdkEntry, SdkState } from './state.js';
import { countReply, settleTurn } from './turn-spend.js';

export type SdkOutput = SdkEntry | LiveEvent | SessionEvent;

export interface TranslatorOptions {
  state?: SdkState | undefined;
  /** For a host that knows its tools' real names. */
  toolName?: (sdkName: string) => string;
}

/** The SDK's name for the model of a message that it wrote itself. */
const NO_MODEL = '<synthetic>';

/** User messages that the SDK writes without flagging them. */
const UNFLAGGED_NOTICE = /^(?:\[Request interrupted by user|<local-command-|<task-notification>)/;

export class SdkTranslator {
  readonly #emit: Emit<SdkOutput>;
  readonly #toolName: (sdkName: string) => string;
  #state!: SdkState;
  #replies!: Replies;

  readonly #readers: Record<SdkKind, (message: JsonObject, parent: string | undefined) => void> = {
    stream_event: (message, parent) => this.#replies.addEvent(asObject(message.event) ?? {}, message, parent),
    assistant: (message, parent) => this.#readAssistant(message, parent),
    user: (message, parent) => this.#readUser(message, parent),
    tool_progress: (message, parent) => this.#readHeartbeat(message, parent),
    result: (message) => this.#readResult(message),
    'system/init': (message) => this.#readInit(message),
    'system/status': (message) => this.#readStatus(message),
    'system/compact_boundary': (message) => this.#readBoundary(message),
    'system/model_fallback': (message) => this.#readFallback(message),
    'system/model_refusal_fallback': (message) => message.scope !== 'local' && this.#readFallback(message),
    'system/api_retry': (message) => this.#readRetry(message),
    // An estimate, sent with each delta.
    'system/thinking_tokens': () => {},
  };

  constructor(emit: Emit<SdkOutput>, { state, toolName }: TranslatorOptions = {}) {
    this.#emit = emit;
    this.#toolName = toolName ?? ((name) => bareToolName(name, this.#state.servers));
    this.#restore(structuredClone(state));
  }

  /** Whether the main agent is in the middle of a streamed reply. */
  get isStreaming(): boolean {
    return this.#replies.isStreaming;
  }

  /** Returns false for a kind of message that it does not know. */
  write(message: JsonObject): boolean {
    const kind = sdkKindOf(message);
    if (!kind) return false;
    this.#enterSession(message);
    if (message.type !== 'user') this.#endCompaction();
    const retracted = message.supersedes ?? message.retracted_message_uuids;
    if (Array.isArray(retracted)) this.#replies.retract(retracted);
    this.#readers[kind](message, asText(message.parent_tool_use_id));
    return true;
  }

  /** For a caller who knows that the replies which were not streamed are whole. */
  settle(): void {
    this.#replies.settleAll();
  }

  finish(): void {
    this.#endCompaction();
    this.#replies.closeAll();
  }

  state(): SdkState {
    return structuredClone(this.#state);
  }

  #restore(saved?: SdkState): void {
    const state = (this.#state = saved ?? {
      servers: [],
      isCompacting: false,
      hasFailed: false,
      replies: { drafts: [], closedIds: [] },
      ledger: { counted: [], hasHiddenCalls: false },
    });
    this.#replies = new Replies(this.#emit, (model, usage) => countReply(state.ledger, model, usage), state.replies);
  }

  /** `init` comes once a turn, and not at all where a resume fails, so it is the id that marks a session. */
  #enterSession(message: JsonObject): void {
    const sessionId = asText(message.session_id);
    if (sessionId === undefined || sessionId === this.#state.sessionId) return;
    this.finish();
    this.#restore();
    this.#state.sessionId = sessionId;
    const place = { sessionId, id: sessionId, timestamp: isoTime(timeOf(message)), cwd: asText(message.cwd) };
    this.#emit(defined({ type: 'session', ...place, provider: SDK_PROVIDER, model: asText(message.model) }));
  }

  #readInit(message: JsonObject): void {
    this.#replies.settle(undefined);
    this.#state.servers = contentBlocks(message.mcp_servers).flatMap((server) => asText(asObject(server)?.name) ?? []);
    // Ids need only differ within a turn: another process may have resumed the session.
    this.#state.replies.closedIds = [];
    this.#progress({ phase: 'start' });
  }

  #readAssistant(message: JsonObject, parent: string | undefined): void {
    const isError = message.is_api_error_message === true || asText(message.error) !== undefined;
    if (parent === undefined) this.#state.hasFailed = isError;
    else this.#state.ledger.hasHiddenCalls = true;
    if (isError) {
      this.#replies.settle(parent);
      return this.#putFailure(message, describeApiError(message), parent);
    }
    const blocks = storedBlocks(asObject(message.message)?.content).map((block) =>
      block.type === 'toolCall' ? { ...block, name: this.#toolName(asText(block.name) ?? '') } : block,
    );
    this.#replies.addBlocks(blocks, message, parent);
  }

  #readUser(message: JsonObject, parent: string | undefined): void {
    const blocks = storedBlocks(asObject(message.message)?.content);
    const content = blocks.filter((block) => block.type !== 'tool_result');
    const text = contentText(content);
    if (this.#state.boundary && message.isSynthetic === true) return this.#endCompaction(text);
    this.#endCompaction();
    for (const block of blocks) if (block.type === 'tool_result') this.#readToolResult(block, message, parent);
    if (content.length === 0) return;
    this.#replies.settle(parent);
    const isNotice = message.isSynthetic === true || UNFLAGGED_NOTICE.test(text);
    const provenance = isNotice ? { kind: 'internal_system' } : undefined;
    this.#put(messageEntry(placeOf(message), { role: 'user', content, provenance }), parent);
  }

  #readToolResult(block: JsonObject, message: JsonObject, parent: string | undefined): void {
    const toolCallId = asText(block.tool_use_id);
    // If the call started a sub-agent, that has had its say.
    if (toolCallId !== undefined) this.#replies.settle(toolCallId);
    const content = storedBlocks(block.content);
    const result = { toolCallId, content, details: resultDetails(message, content), isError: block.is_error === true };
    this.#put(messageEntry(placeOf(message), { role: 'toolResult', ...result }), parent);
  }

  /** A heartbeat's own id is made up; the call's is in the place of a parent. */
  #readHeartbeat(message: JsonObject, parent: string | undefined): void {
    const toolUseId = (message.heartbeat === true ? parent : asText(message.tool_use_id)) ?? '';
    this.#replies.settle(undefined);
    const toolName = this.#toolName(asText(message.tool_name) ?? '');
    const details = defined({ elapsedSeconds: message.elapsed_time_seconds });
    this.#emit({ type: 'tool_progress', phase: 'update', toolUseId, toolName, details });
  }

  #readStatus(message: JsonObject): void {
    const state = this.#state;
    if (message.status === 'compacting' && !state.isCompacting) {
      this.#replies.settle(undefined);
      state.isCompacting = state.ledger.hasHiddenCalls = true;
      this.#progress({ phase: 'compaction_start' });
    } else if (message.compact_result === 'failed') {
      state.isCompacting = false;
      const error = `The compaction failed: ${asText(message.compact_error) ?? 'no reason given'}`;
      this.#progress({ phase: 'compaction_end', willRetry: false, error });
    }
  }

  /** The summary is in the next message. */
  #readBoundary(message: JsonObject): void {
    this.#readStatus({ status: 'compacting' });
    this.#state.boundary = message;
  }

  #endCompaction(summary?: string): void {
    const { boundary } = this.#state;
    if (!boundary) return;
    this.#state.boundary = undefined;
    this.#state.isCompacting = false;
    const { trigger, pre_tokens, post_tokens, preserved_segment } = asObject(boundary.compact_metadata) ?? {};
    const firstKeptEntryId = asObject(preserved_segment)?.head_uuid;
    const fields = { summary, firstKeptEntryId, tokensBefore: pre_tokens, tokensAfter: post_tokens };
    this.#put(entryOf('compaction', placeOf(boundary), fields));
    this.#progress({ phase: 'compaction_end', willRetry: trigger !== 'manual' });
  }

  #readFallback(message: JsonObject): void {
    this.#replies.settle(undefined);
    this.#put(entryOf('model_change', placeOf(message), { provider: SDK_PROVIDER, modelId: message.fallback_model }));
  }

  #readRetry({ error_status: status, error }: JsonObject): void {
    this.#progress({ phase: 'retry', error: [status, error].filter(isPrintable).join(' ') });
  }

  #readResult(result: JsonObject): void {
    const state = this.#state;
    const aborted = asText(result.terminal_reason)?.startsWith('aborted') || undefined;
    const hasFailed = !aborted && (result.is_error === true || result.subtype !== 'success');
    const error = hasFailed ? describeFailure(result) : undefined;
    const isOnlyCall = !state.ledger.counted.some(({ calls }) => calls > 0);
    this.#replies.completeLast(asText(result.stop_reason), isOnlyCall && asObject(result.usage)?.output_tokens);
    this.#replies.closeAll();
    if (error !== undefined && !state.hasFailed) this.#putFailure(result, error);
    for (const spend of settleTurn(state.ledger, result)) this.#put(spendEntry({ time: timeOf(result) }, spend));
    state.hasFailed = state.isCompacting = false;
    this.#progress({ phase: 'end', error, aborted });
  }

  /** As in Pi, an error is a reply with no content: its text is not the model's. */
  #putFailure(message: JsonObject, errorMessage: string, parent?: string): void {
    const reply = { ...replyFields(NO_MODEL, []), stopReason: 'error', errorMessage };
    this.#put(messageEntry(placeOf(message), reply), parent);
  }

  #put(entry: JsonObject, parentToolUseId?: string): void {
    this.#replies.put({ type: 'entry', entry, parentToolUseId });
  }

  #progress(fields: Omit<EventOf<'run_progress'>, 'type'>): void {
    this.#emit(defined({ type: 'run_progress', ...fields }));
  }
}

function placeOf(message: JsonObject): EntryPlace {
  return { id: asText(message.uuid), time: timeOf(message) };
}

function describeFailure({ errors, result, subtype }: JsonObject): string {
  return contentText(errors) || (asText(result) ?? `The turn ended with ${asText(subtype)}.`);
}

function isPrintable(value: unknown): value is string | number {
  return typeof value === 'string' || typeof value === 'number';
}
