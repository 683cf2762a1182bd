// From a session's records to events. What Gemini CLI later edits or removes stays as it first was: it was paid for.
import type { FormatContext, FormatCore, LazyBlock, LazyEvent, LazyMessage, LazyText } from '../../index.js';
import { blocksOf, readPrompt, textOf } from './content.js';
import { NOTICES, type Message, type Record } from './fields.js';
import { Replies } from './replies.js';
import { emptyState, type GeminiState } from './state.js';

const SESSION_CONTEXT = '<session_context>';
const SNAPSHOT = /^(?:\s*(?:```\w*\s*)?|\s*<scratchpad>[^]*<\/scratchpad>\s*)<state_snapshot>/;
/** Older releases store a tool's image so, as if it were a prompt. */
const DESCRIBED_RESPONSE = '[Function Response: ';
/** What Gemini CLI says to a model that has stopped early. */
const NUDGES = ['System: Please continue.', '[System: '];
const IMPORTED = /^Imported session from (?:.*[\\/])?(?:session-[\dT-]+-(?=\w{8}\.))?(.+?)(?:\.jsonl?)?$/;
const API_ERROR = /^\[API Error: ([^]*?)\]?(?:\n[^\]]*)?$/;
const CANCELLED = /^(?:Request cancelled|User cancelled the request)\b/;
/** `/compress` leaves a notice with no text. */
const COMPRESSED = /^(?:$|IMPORTANT: This conversation (?:approached|exceeded)|Context compressed from)/;
const NO_REPLY = 'The request got no reply, and Gemini CLI did not log why.';

/** History is stored again in one go. */
const RESTATING_MS = 1000;

export class GeminiDecoder implements FormatCore<GeminiState, Record> {
  readonly #emit: (event: LazyEvent) => void;
  readonly #context: FormatContext;
  readonly #state: GeminiState;
  readonly #replies: Replies;
  readonly #seen: Set<number>;

  constructor(emit: (event: LazyEvent) => void, state: GeminiState | undefined, context: FormatContext) {
    this.#emit = emit;
    this.#context = context;
    this.#state = Object.assign(emptyState(), state);
    this.#seen = new Set(this.#state.seen);
    this.#replies = new Replies((event, message) => this.#put(event, message), this.#state, context);
  }

  write(record: Record): void {
    const { $set, $patch, $rewindTo } = record;
    if ($set) {
      if ($set.messages) this.#addHistory($set.messages);
      if ($set.summary) this.#addSummary($set.summary);
    } else if ($patch) {
      this.#state.restatedAt = undefined;
      for (const { self: id } of $patch.removeIds ?? []) if (this.#context.isText(id)) this.#noteRemoved(id);
    } else if ($rewindTo !== undefined) {
      this.#rewind($rewindTo);
    } else if (record.projectHash === undefined) {
      this.#addMessage(record);
    } else {
      this.#addHeader(record);
    }
  }

  release(isAbandoned: boolean): void {
    if (isAbandoned) this.finish();
  }

  finish(): void {
    this.#replies.close();
    this.#giveFailure();
  }

  state(): GeminiState {
    return this.#state;
  }

  /** A resume can store the header again, with a new time. */
  #addHeader({ sessionId: id, startTime: started, kind, summary, messageCount }: Record): void {
    const sessionId = this.#context.stringOf(id);
    if (sessionId !== this.#state.sessionId) {
      this.finish();
      this.#seen.clear();
      Object.assign(this.#state, emptyState(), { sessionId, started, isSubagent: kind === 'subagent' });
      this.#emit({ type: 'session', sessionId, timestamp: started });
    }
    // Only a fork's header has counts, and its summary is its origin's.
    if (summary && messageCount === undefined) this.#addSummary(summary);
  }

  /** A generated title; or a sub-agent's answer, which ends its turn. */
  #addSummary(summary: LazyText): void {
    const state = this.#state;
    const hash = this.#context.hashOf(summary);
    if (hash === state.summary) return;
    state.summary = hash;
    const id = `summary-${hash}`;
    if (!state.isSubagent)
      return this.#emit({ type: 'session_info', id, name: this.#context.stringOf(summary), side: true });
    this.#replies.close();
    this.#emit({ type: 'message', id, role: 'assistant', blocks: [{ type: 'text', text: summary }], synthetic: true });
  }

  #addHistory(messages: Message[]): void {
    for (const message of messages) this.#addMessage(message);
    this.#state.restatedAt = undefined;
  }

  #noteRemoved(id: LazyText): void {
    const { unanswered } = this.#state;
    if (unanswered && this.#context.isSameText(unanswered.id, id)) unanswered.isRemoved = true;
  }

  #rewind(id: LazyText): void {
    const state = this.#state;
    const hash = this.#context.hashOf(id);
    this.#noteRemoved(id);
    const prompt = state.prompts.findLast(([other]) => other === hash);
    if (prompt) state.rewoundTo = prompt[1];
  }

  #addMessage(message: Message): void {
    const { id, type } = message;
    if (!id) return this.#context.report('invalid-entry', 'The message has no id, and was skipped.');
    const hash = this.#context.hashOf(id);
    if (this.#seen.has(hash)) return type === 'gemini' ? this.#replies.update(message, hash) : undefined;
    this.#seen.add(hash);
    this.#state.seen.push(hash);
    this.#replies.close();

    if (NOTICES.has(type)) return this.#addNotice(message);
    if (this.#isRestated(message)) return;
    this.#giveFailure();
    if (type === 'user') return this.#addUserMessage(message, hash);
    this.#state.unanswered = undefined;
    if (type === 'gemini') this.#replies.add(message);
    else this.#put({ type: 'unknown', kind: type || undefined, entry: message.self as {} }, message);
  }

  /** A compaction or a trim of old outputs stores the messages that it keeps again, with new ids and no tokens. */
  #isRestated({ timestamp = 0, model, tokens }: Message): boolean {
    const state = this.#state;
    if (state.restatedAt === undefined) return false;
    const isRestated = model === undefined && !tokens && Math.abs(timestamp - state.restatedAt) < RESTATING_MS;
    state.restatedAt = isRestated ? timestamp : undefined;
    return isRestated;
  }

  #addUserMessage(message: Message, hash: number): void {
    const [state, context] = [this.#state, this.#context];
    const { content = [], timestamp } = message;
    if (content.some(({ functionResponse }) => functionResponse)) return this.#replies.addResponses(message, content);
    const start = textOf(content[0], context) ?? '';
    if (context.startsWith(start, DESCRIBED_RESPONSE)) return;
    const isSnapshot = context.includes(start, '<state_snapshot>') && SNAPSHOT.test(context.stringOf(start));
    const beginsHistory = context.startsWith(start, SESSION_CONTEXT);
    const beginsAgain = isSnapshot || (beginsHistory && state.prompts.length > 0);
    if (isSnapshot || beginsHistory) state.storesHistory = true;
    // A fork has only the messages that were kept.
    if (beginsAgain && !this.#isCopied(message)) state.restatedAt = timestamp;
    if (isSnapshot) return this.#addCompaction(message, start);
    if (beginsAgain) return;

    const { words, added } = readPrompt(message, context);
    if (words.length === 0) return added.length > 0 ? this.#putContext(added, message.id, message) : undefined;
    const prompt: LazyMessage = { type: 'message', role: 'user', blocks: words, messageTimestamp: timestamp };
    if (NUDGES.some((nudge) => context.startsWith(start, nudge))) prompt.origin = 'system';
    else if (state.isSubagent) prompt.origin = 'subagent';
    prompt.parentId = state.rewoundTo;
    state.prompts.push([hash, state.rewoundTo === undefined ? (state.lastId ?? null) : state.rewoundTo]);
    state.rewoundTo = state.reply = undefined;
    state.openCalls.length = 0;
    state.unanswered = { id: message.id!, time: timestamp };
    this.#put(prompt, message);
    if (added.length > 0) this.#putContext(added, `${context.stringOf(message.id)}:context`, message);
  }

  #addCompaction(message: Message, summary: LazyText | undefined): void {
    this.#state.unanswered = undefined;
    this.#put({ type: 'compaction', summary }, message);
    if (this.#isCopied(message)) return;
    const [id, usage] = [`${this.#context.stringOf(message.id)}:usage`, this.#context.readUsage({})!];
    this.#put({ type: 'usage', id, usage, pricedCalls: 0, call: true, kind: 'compaction' }, message);
  }

  #addNotice(message: Message): void {
    const state = this.#state;
    const blocks = blocksOf(message.content, this.#context);
    const text = this.#context.stringOf(textOf(message.content?.[0], this.#context) ?? '');
    const isCompaction = message.type === 'info' && !state.storesHistory && COMPRESSED.test(text);
    if (isCompaction && (text !== '' || blocks.length === 0)) return this.#addCompaction(message, undefined);
    if (blocks.length === 0) return;
    if (this.#context.startsWith(message.id!, 'import-')) state.origin = IMPORTED.exec(text)?.[1];
    const error = message.type === 'error' ? API_ERROR.exec(text)?.[1] : undefined;
    if (error !== undefined) this.#endTurn('error', error, message);
    else if (CANCELLED.test(text)) this.#endTurn('aborted', text, message);
    else this.#put({ type: 'custom_message', customType: message.type, blocks, display: true }, message);
  }

  /** Without its terminal interface, all that Gemini CLI stores of a failed request is that it took the prompt back. */
  #giveFailure(): void {
    const { unanswered } = this.#state;
    if (!unanswered?.isRemoved) return;
    this.#endTurn('error', NO_REPLY, {
      id: `${this.#context.stringOf(unanswered.id)}:error`,
      timestamp: unanswered.time,
    });
  }

  /** The turn stays on the active branch, although it is taken out of the model's history. */
  #endTurn(stopReason: 'error' | 'aborted', errorMessage: string, message: Place): void {
    this.#state.rewoundTo = this.#state.unanswered = undefined;
    this.#put({ type: 'message', role: 'assistant', blocks: [], stopReason, errorMessage, synthetic: true }, message);
  }

  #putContext(blocks: LazyBlock[], id: LazyText | undefined, message: Message): void {
    this.#put({ type: 'custom_message', id, customType: 'context', blocks, display: false }, message);
  }

  #put(event: LazyEvent, message: Place): void {
    this.#state.lastId = event.id ??= message.id;
    event.timestamp ??= message.timestamp;
    if (this.#isCopied(message)) event.copiedFrom = this.#state.origin;
    this.#emit(event);
  }

  #isCopied({ timestamp = Infinity }: Place): boolean {
    const { origin, started = 0 } = this.#state;
    return origin !== undefined && timestamp < started;
  }
}

type Place = Pick<Message, 'id' | 'timestamp'>;
