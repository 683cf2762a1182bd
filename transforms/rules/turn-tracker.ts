// Builds the `turn` events of one session as its events go by.
import type { MessageEvent, TranscriptEvent, TurnEvent, UsageEvent } from '../events.js';
import { promptWords } from './prompt-words.js';
import { defined } from '../json-fields.js';
import { forgetContext, isOnContext, noteContext, type ContextState } from './cache-misses.js';
import { clip } from './clip.js';
import { RepeatedCalls, type RepeatedCallsState } from './repeated-calls.js';
import { readTime } from './time.js';
import { beginsTurn, countTool, isPrompt, newRun, updateProgress, noteRun, type Run } from './turns.js';
import { addCall, addSpend, callsPricedBy, coversTurn, emptyTotals, isCall, isUnmetered, roundCost } from './usage.js';

const PROMPT_LENGTH = 160;

export interface TurnsState extends ContextState {
  count: number;
  turn?: TurnEvent | undefined;
  run?: Run | undefined;
  repeats?: RepeatedCallsState | undefined;
  /** A sum has come for the turn, so its replies need no tokens of their own. */
  isCovered: boolean;
}

export class TurnTracker {
  /** The turn in progress, which is mutated as it goes on. */
  turn: TurnEvent | undefined;
  #run: Run;
  #count: number;
  readonly #repeats: RepeatedCalls;
  readonly #context: ContextState;
  #isCovered: boolean;
  readonly #onTurn: (turn: TurnEvent) => void;

  constructor(onTurn: (turn: TurnEvent) => void, state?: TurnsState) {
    this.#onTurn = onTurn;
    this.turn = state?.turn;
    this.#run = state?.run ?? newRun();
    this.#count = state?.count ?? 0;
    this.#repeats = new RepeatedCalls(state?.repeats);
    this.#context = { cache: state?.cache ?? { context: 0, hasCache: false }, missHistory: state?.missHistory ?? '' };
    this.#isCovered = state?.isCovered ?? false;
  }

  write(event: TranscriptEvent): void {
    if (event.type === 'reset') {
      this.close();
      forgetContext(this.#context);
    } else if (beginsTurn(event, this.turn && this.#run)) {
      this.close();
      this.#run = newRun();
      this.turn = openTurn(event, ++this.#count);
      if (isPrompt(event)) this.#isCovered = false;
    }
    if (this.turn && !('duplicate' in event && event.duplicate)) this.#add(this.turn, event);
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
    const repeats = this.turn && this.#repeats.state();
    return structuredClone({
      count: this.#count,
      turn: this.turn,
      run: this.turn && defined(this.#run),
      repeats,
      ...this.#context,
      isCovered: this.#isCovered,
    });
  }

  #add(turn: TurnEvent, event: TranscriptEvent): void {
    const repeated = this.#repeats.follow(event);
    if (repeated && repeated.times > (turn.repeated?.times ?? 0)) turn.repeated = repeated;
    if (isOnContext(event)) noteContext(turn, this.#context, event.usage);
    noteRun(this.#run, event);
    updateProgress(turn, readTime(turn.timestamp), event);

    if (event.type === 'message')
      for (const block of event.blocks) if (block.type === 'tool_use') countTool(turn, block.name);
    if (event.type === 'message' && event.role === 'assistant') {
      if (isUnmetered(event) && !this.#isCovered) turn.usage.unmeteredCalls++;
      this.#addSpend(turn, event, isCall(event.usage));
    } else if (event.type === 'tool_result' && event.isError) {
      turn.toolErrors++;
    } else if (event.type === 'usage') {
      if (!event.call) turn.usage.unpricedCalls -= callsPricedBy(event.pricedCalls, turn.usage.unpricedCalls);
      if (isUnmetered(event)) turn.usage.unmeteredCalls++;
      else this.#addSpend(turn, event, event.call === true);
    }
  }

  #addSpend({ usage: totals }: TurnEvent, event: MessageEvent | UsageEvent, isOneCall: boolean): void {
    if (event.usage) (isOneCall ? addCall : addSpend)(totals, event.usage);
    if (!coversTurn(event)) return;
    this.#isCovered = true;
    totals.unmeteredCalls = 0;
  }
}

/** What a turn says of its prompt. */
export function describePrompt(prompt: MessageEvent): Pick<TurnEvent, 'prompt' | 'origin' | 'sender'> {
  return { prompt: clip(promptWords(prompt), PROMPT_LENGTH), origin: prompt.origin, sender: prompt.sender };
}

function openTurn(first: TranscriptEvent, number: number): TurnEvent {
  return {
    type: 'turn',
    sessionId: first.sessionId,
    number,
    timestamp: first.timestamp,
    promptId: first.id,
    ...(isPrompt(first) && describePrompt(first)),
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
