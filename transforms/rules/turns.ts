// The one rule for where a turn begins and how it ended. A turn is a prompt and all that follows, up to the next prompt
// or a reset.
import type { MessageEvent, TranscriptEvent, TurnEvent, Usage, UsageEvent } from '../events.js';
import { promptWords, turnFailureIn } from '../formats/openclaw/turn-entries.js';
import { asObject, asText, defined, tryParse } from '../json-fields.js';
import { contextOf, isOnContext, keepsMissing, noteCacheUse, noteMiss, type CacheState } from './cache-misses.js';
import { clip } from './clip.js';
import { RepeatedCalls, type RepeatedCallsState } from './repeated-calls.js';
import { PLAIN_TEXTS } from './texts.js';
import { readTime } from './time.js';
import { addCall, addSpend, callsPricedBy, coversTurn, emptyTotals, isCall, isUnmetered, roundCost } from './usage.js';

const PROMPT_LENGTH = 160;
const ERROR_LENGTH = 300;

/** A run that its user stopped is recorded as an error with no more to say than this. */
const ABORTED = /^(?:(?:this operation|the operation|request) was )?aborted[\W\d]*$/i;

export function isPrompt<Event extends TranscriptEvent>(
  event: Event,
): event is Event & MessageEvent & { role: 'user' } {
  return event.type === 'message' && event.role === 'user' && event.parentToolUseId === undefined && !event.duplicate;
}

/** Work or spend with no prompt before it, as at the start of a trimmed transcript, is a turn too. */
export function beginsTurn(event: TranscriptEvent, isInTurn: boolean): boolean {
  if (isPrompt(event)) return true;
  if (isInTurn) return false;
  if (event.type === 'usage') return !event.duplicate;
  if (turnFailureIn(event) !== undefined) return true;
  if (event.type !== 'message' || event.role !== 'assistant' || event.duplicate) return false;
  return (
    !event.synthetic ||
    event.stopReason === 'error' ||
    Boolean(event.usage?.cost) ||
    isCall(event.usage) ||
    event.blocks.some(({ type }) => type === 'tool_use')
  );
}

/** Says where in its session each event lies. */
export class TurnCounter {
  /** How many have begun. */
  turns = 0;
  /** The current one's number, or 0 outside any. */
  turn = 0;
  conversation = 1;
  isHeartbeat = false;

  write(event: TranscriptEvent): void {
    if (event.type === 'reset') {
      this.conversation++;
      this.turn = 0;
    } else if (beginsTurn(event, this.turn > 0)) {
      this.turn = ++this.turns;
      this.isHeartbeat = isPrompt(event) && event.origin === 'heartbeat';
    }
  }
}

export interface TurnsState {
  count: number;
  turn?: TurnEvent | undefined;
  repeats?: RepeatedCallsState | undefined;
  cache: CacheState;
  missHistory: string;
  /** A sum has come for the turn, so its replies need no tokens of their own. */
  isCovered: boolean;
}

/** Follows the events of one session. */
export class TurnTracker {
  /** The turn in progress, which is mutated as it goes on. */
  turn: TurnEvent | undefined;
  #count: number;
  readonly #repeats: RepeatedCalls;
  readonly #cache: CacheState;
  #missHistory: string;
  #isCovered: boolean;
  readonly #onTurn: (turn: TurnEvent) => void;

  constructor(onTurn: (turn: TurnEvent) => void, state?: TurnsState, texts = PLAIN_TEXTS) {
    this.#onTurn = onTurn;
    this.turn = state?.turn;
    this.#count = state?.count ?? 0;
    this.#repeats = new RepeatedCalls(texts, state?.repeats);
    this.#cache = state?.cache ?? { context: 0, hasCache: false };
    this.#missHistory = state?.missHistory ?? '';
    this.#isCovered = state?.isCovered ?? false;
  }

  write(event: TranscriptEvent): void {
    if (event.type === 'reset') {
      this.close();
      this.#cache.context = 0;
      this.#missHistory = '';
    } else if (beginsTurn(event, this.turn !== undefined)) {
      this.close();
      this.turn = openTurn(event, ++this.#count);
      if (isPrompt(event)) this.#isCovered = false;
    }
    if (this.turn) this.#add(this.turn, event);
  }

  /** Ends the turn in progress, if there is one. */
  close(): void {
    const { turn } = this;
    if (!turn) return;
    this.turn = undefined;
    this.#repeats.clear();
    this.#onTurn(defined({ ...turn, usage: roundCost(turn.usage) }));
  }

  state(): TurnsState {
    return structuredClone({
      count: this.#count,
      turn: this.turn,
      repeats: this.turn && this.#repeats.state(),
      cache: this.#cache,
      missHistory: this.#missHistory,
      isCovered: this.#isCovered,
    });
  }

  #add(turn: TurnEvent, event: TranscriptEvent): void {
    if ('duplicate' in event && event.duplicate) return;
    const repeated = this.#repeats.follow(event);
    if (repeated && repeated.times > (turn.repeated?.times ?? 0)) turn.repeated = repeated;
    if (isOnContext(event)) this.#addContext(turn, event.usage);
    const failure = turnFailureIn(event);
    if (failure !== undefined) {
      if (turn.outcome !== 'aborted') fail(turn, failure);
      extend(turn, event);
    } else if (event.type === 'message' && event.role === 'assistant') {
      this.#addReply(turn, event);
    } else if (event.type === 'tool_result') {
      if (event.isError) turn.toolErrors++;
      extend(turn, event);
    } else if (event.type === 'usage') {
      if (!event.call) turn.usage.unpricedCalls -= callsPricedBy(event.pricedCalls, turn.usage.unpricedCalls);
      this.#addSpend(turn, event, event.call === true);
    } else if (event.type === 'compaction' && event.parentToolUseId === undefined) {
      turn.compactions++;
    }
  }

  #addReply(turn: TurnEvent, reply: MessageEvent): void {
    const toolCalls = turn.toolCalls;
    for (const block of reply.blocks) if (block.type === 'tool_use') countTool(turn, block.name);
    if (isUnmetered(reply) && !this.#isCovered) turn.usage.unmeteredCalls++;
    this.#addSpend(turn, reply, isCall(reply.usage));
    // A note or a mirror can be added hours after the turn has ended.
    if (reply.synthetic && turn.outcome !== 'unfinished') return;
    extend(turn, reply);
    // A sub-agent has its own context, and its reply does not end the turn.
    if (reply.parentToolUseId !== undefined) return;
    if (!reply.synthetic) turn.model = reply.model ?? turn.model;
    if (reply.stopReason === 'error') return fail(turn, reply.errorMessage ?? '');
    const goesOn = turn.toolCalls > toolCalls || reply.stopReason === 'toolUse';
    turn.outcome = reply.stopReason === 'aborted' ? 'aborted' : goesOn ? 'unfinished' : 'done';
    turn.error = undefined;
  }

  #addSpend({ usage: totals }: TurnEvent, event: MessageEvent | UsageEvent, isOneCall: boolean): void {
    if (event.usage) (isOneCall ? addCall : addSpend)(totals, event.usage);
    if (!coversTurn(event)) return;
    this.#isCovered = true;
    totals.unmeteredCalls = 0;
  }

  #addContext(turn: TurnEvent, usage: Usage): void {
    const context = contextOf(usage);
    if (context === 0) return;
    turn.contextStart ??= context;
    turn.contextEnd = context;
    turn.contextPeak = Math.max(turn.contextPeak ?? 0, context);
    const missed = noteCacheUse(this.#cache, usage);
    this.#missHistory = noteMiss(this.#missHistory, missed);
    if (missed === 0) return;
    turn.cacheMisses++;
    turn.missedTokens += missed;
    if (keepsMissing(this.#missHistory)) turn.keepsMissing = true;
  }
}

function openTurn(first: TranscriptEvent, number: number): TurnEvent {
  const prompt = isPrompt(first) ? first : undefined;
  return {
    type: 'turn',
    sessionId: first.sessionId,
    number,
    timestamp: first.timestamp,
    promptId: first.id,
    prompt: prompt && clip(promptWords(prompt), PROMPT_LENGTH),
    origin: prompt?.origin,
    sender: prompt?.sender,
    outcome: 'unfinished',
    durationMs: 0,
    toolCalls: 0,
    toolErrors: 0,
    tools: [],
    usage: emptyTotals(),
    compactions: 0,
    cacheMisses: 0,
    missedTokens: 0,
  };
}

function countTool(turn: TurnEvent, name: string): void {
  turn.toolCalls++;
  const tool = turn.tools.find((other) => other.name === name);
  if (tool) tool.calls++;
  else turn.tools.push({ name, calls: 1 });
}

function extend(turn: TurnEvent, { timestamp }: TranscriptEvent): void {
  const durationMs = (readTime(timestamp) ?? Number.NaN) - (readTime(turn.timestamp) ?? Number.NaN);
  if (durationMs > turn.durationMs) turn.durationMs = durationMs;
}

function fail(turn: TurnEvent, error: string): void {
  const isAborted = ABORTED.test(error);
  turn.outcome = isAborted ? 'aborted' : 'error';
  turn.error = isAborted ? undefined : clip(reasonIn(error), ERROR_LENGTH) || turn.error;
}

/** A provider's error is often a status and a JSON body, of which only the message is worth reading. */
function reasonIn(error: string): string {
  const start = error.indexOf('{');
  const body = start < 0 ? undefined : asObject(tryParse(error.slice(start)));
  const message = asText(asObject(body?.error)?.message) ?? asText(body?.message);
  return message === undefined ? error : error.slice(0, start) + message;
}
