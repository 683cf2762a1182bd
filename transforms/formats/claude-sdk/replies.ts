// The SDK sends a reply one block at a time, and starts a tool as soon as its block ends. This joins the blocks, and
// holds back what follows from a reply until the reply is whole.
import type { EventOf, LiveEvent, Usage } from '../../events.js';
import { asObject, asText, defined, type JsonObject } from '../../json-fields.js';
import { NO_TOKENS } from '../../rules/usage.js';
import type { Emit } from '../../stage.js';
import { readUsage } from '../stored-usage.js';
import { storedStopReason, timeOf } from './content.js';
import { messageEntry, replyFields } from './pi-entries.js';
import type { SdkDraft, SdkEntry, SdkState } from './state.js';

/** How many finished replies are remembered, so that a late block does not count its call again. */
const MAX_CLOSED_IDS = 64;

export class Replies {
  readonly #emit: Emit<SdkEntry | LiveEvent>;
  readonly #count: (model: string | undefined, usage: Usage) => void;
  readonly #state: SdkState['replies'];

  /** Works on `state` in place. */
  constructor(
    emit: Emit<SdkEntry | LiveEvent>,
    count: (model: string | undefined, usage: Usage) => void,
    state: SdkState['replies'],
  ) {
    this.#emit = emit;
    this.#count = count;
    this.#state = state;
  }

  get isStreaming(): boolean {
    const draft = this.#draftOf(undefined);
    return draft?.stream !== undefined && !draft.isInDoubt;
  }

  /** Takes a raw event of the Messages API. */
  addEvent(event: JsonObject, envelope: JsonObject, parent: string | undefined): void {
    if (event.type === 'message_start') {
      const previous = this.#draftOf(parent);
      // Asked again with no word in between. The `supersedes` that confirms it comes after the new reply's deltas.
      if (previous?.isInDoubt) this.#withdraw(previous);
      this.#open(asObject(event.message) ?? {}, parent).stream = { index: 0, text: '' };
      return this.#delta(parent, 'start');
    }
    const draft = this.#draftOf(parent);
    if (!draft?.stream) return;
    const delta = asObject(event.delta) ?? {};
    if (event.type === 'content_block_start') {
      draft.stream = { index: Number(event.index) || 0, text: '' };
    } else if (event.type === 'content_block_delta') {
      draft.stream.text += asText(delta.text) ?? '';
      if (asText(delta.text)) this.#delta(parent, 'text', asText(delta.text));
      if (asText(delta.thinking)) this.#delta(parent, 'thinking', asText(delta.thinking));
    } else if (event.type === 'message_delta') {
      draft.stopReason ??= asText(delta.stop_reason);
      for (const [key, count] of Object.entries(asObject(event.usage) ?? {}))
        draft.usage[key] = count ?? draft.usage[key];
    } else if (event.type === 'message_stop') {
      const from = asObject(envelope.abandoned_blocks)?.from_block_index;
      if (typeof from === 'number') draft.blocks = draft.blocks.filter(({ index }) => index < from);
      if (from === 0 && draft.stopReason !== 'aborted') draft.stopReason = undefined;
      if (mayBeRetracted(draft)) draft.isInDoubt = true;
      else this.#close(draft);
    }
  }

  /** Takes an `assistant` message, whose content is already in stored form. */
  addBlocks(blocks: JsonObject[], envelope: JsonObject, parent: string | undefined): void {
    const message = asObject(envelope.message) ?? {};
    const open = this.#draftOf(parent);
    const draft = open && open.responseId === asText(message.id) ? open : this.#open(message, parent);
    draft.id ??= asText(envelope.uuid);
    draft.ended = timeOf(envelope);
    draft.started ??= this.#ownTime(draft.ended);
    for (const block of blocks)
      draft.blocks.push({ index: draft.stream?.index ?? 0, block, uuid: asText(envelope.uuid) });
    if (asText(message.stop_reason)) draft.usage = { ...draft.usage, ...asObject(message.usage) };
    draft.stopReason = envelope.aborted === true ? 'aborted' : (asText(message.stop_reason) ?? draft.stopReason);
    if (!draft.stream?.text) return;
    draft.stream.text = '';
    // Not at `content_block_stop`, which an abandoned block gets too.
    if (draft.stopReason !== 'aborted') this.#delta(parent, 'text_end');
  }

  /** The SDK has taken these messages back. Those that were given already stay: their tools may have run. */
  retract(uuids: unknown[]): void {
    for (const draft of this.#state.drafts) {
      const kept = draft.blocks.filter(({ uuid }) => !uuids.includes(uuid));
      draft.held = draft.held.filter(({ entry }) => !uuids.includes(entry.id));
      if (kept.length > 0) draft.blocks = kept;
      else if (draft.blocks.length > 0) this.#withdraw(draft);
    }
  }

  /** Gives an entry as soon as the reply that it follows from is whole. */
  put(output: SdkEntry): void {
    const holder = this.#draftOf(output.parentToolUseId) ?? this.#callerOf(output.parentToolUseId);
    if (holder) holder.held.push(output);
    else this.#emit(output);
  }

  /** Something shows that this agent's reply is over. One that is streaming will say so itself. */
  settle(parent: string | undefined): void {
    const draft = this.#draftOf(parent);
    if (draft && (!draft.stream || draft.isInDoubt)) this.#close(draft);
  }

  settleAll(): void {
    for (const draft of this.#state.drafts) this.settle(draft.parentToolUseId);
  }

  /** Without partial events, only the turn's result has the real output count and stop reason of its last reply. */
  completeLast(stopReason: string | undefined, outputTokens: unknown): void {
    const draft = this.#draftOf(undefined);
    if (!draft || draft.stream || draft.stopReason !== undefined) return;
    if (!hasToolCall(draft)) draft.stopReason = stopReason;
    if (outputTokens) draft.usage.output_tokens = outputTokens;
  }

  /** Nothing more will come, so a reply that is still streaming was stopped. */
  closeAll(): void {
    for (let draft; (draft = this.#state.drafts[0]);) {
      if (draft.stream) draft.stopReason ??= 'aborted';
      if (draft.stream?.text) draft.blocks.push({ index: 0, block: { type: 'text', text: draft.stream.text } });
      this.#close(draft);
    }
  }

  #open(message: JsonObject, parent: string | undefined): SdkDraft {
    const previous = this.#draftOf(parent);
    if (previous) this.#close(previous);
    const caller = this.#callerOf(parent);
    if (caller) this.settle(caller.parentToolUseId);
    const draft: SdkDraft = {
      parentToolUseId: parent,
      responseId: asText(message.id),
      model: asText(message.model),
      blocks: [],
      usage: { ...asObject(message.usage) },
      held: [],
    };
    this.#state.drafts.push(draft);
    return draft;
  }

  /** Its tokens are not lost: the turn's result reports them. */
  #withdraw(draft: SdkDraft): void {
    const held = draft.held.filter(({ entry }) => asObject(entry.message)?.role !== 'toolResult');
    this.#close(Object.assign(draft, { blocks: [], stopReason: undefined, held }));
  }

  #close(draft: SdkDraft): void {
    const { parentToolUseId, id, responseId, model } = draft;
    this.#state.drafts = this.#state.drafts.filter((other) => other !== draft);
    if (draft.blocks.length === 0 && draft.stopReason === undefined) {
      if (draft.stream) this.#delta(parentToolUseId, 'discard');
    } else {
      const usage = this.#isCounted(draft) ? NO_TOKENS : (readUsage(draft.usage) ?? NO_TOKENS);
      this.#count(model, usage);
      const content = draft.blocks.map(({ block }) => block);
      const stopReason = storedStopReason(draft.stopReason ?? (hasToolCall(draft) ? 'tool_use' : 'end_turn'));
      const message = { ...replyFields(model, content, usage), responseId, stopReason, timestamp: draft.started };
      this.put({ type: 'entry', entry: messageEntry({ id, time: draft.ended }, message), parentToolUseId });
    }
    for (const output of draft.held) this.put(output);
  }

  /** Calls with the same time and counts are taken for copies, and sub-agents started together can have both. */
  #ownTime(time: number | undefined): number | undefined {
    const { lastStarted = 0 } = this.#state;
    if (time === undefined) return undefined;
    return (this.#state.lastStarted = time <= lastStarted && time > lastStarted - 1000 ? lastStarted + 1 : time);
  }

  #isCounted({ responseId, stream }: SdkDraft): boolean {
    const { closedIds } = this.#state;
    if (responseId === undefined) return false;
    if (!stream && closedIds.includes(responseId)) return true;
    if (closedIds.push(responseId) > MAX_CLOSED_IDS) closedIds.shift();
    return false;
  }

  #draftOf(parent: string | undefined): SdkDraft | undefined {
    return this.#state.drafts.find((draft) => draft.parentToolUseId === parent);
  }

  #callerOf(parent: string | undefined): SdkDraft | undefined {
    if (parent === undefined) return undefined;
    return this.#state.drafts.find(({ blocks }) => blocks.some(({ block }) => block.id === parent));
  }

  #delta(parentToolUseId: string | undefined, phase: EventOf<'delta'>['phase'], text?: string): void {
    this.#emit(defined({ type: 'delta', phase, text, parentToolUseId }));
  }
}

/** A refusal, or a call that could not be parsed. */
function mayBeRetracted(draft: SdkDraft): boolean {
  return draft.stopReason === 'refusal' || (draft.stopReason === 'tool_use' && !hasToolCall(draft));
}

function hasToolCall(draft: SdkDraft): boolean {
  return draft.blocks.some(({ block }) => block.type === 'toolCall');
}
