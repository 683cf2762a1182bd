import { defineStage, type StageFactory } from '../define-stage.js';
import type { ModelTotals, SummaryEvent } from '../events.js';
import { stringOf } from '../fields/span.js';
import { defined } from '../json-fields.js';
import type { LazyEvent, LazyMessage, LazyUsage } from '../lazy-events.js';
import { modelKey } from '../rules/call-set.js';
import { Repeats, type RepeatsState } from '../rules/repeats.js';
import { headerStartsNewSession, isEntry, type ModelName } from '../rules/session-facts.js';
import { isoTime } from '../rules/time.js';
import { ToolPairing } from '../rules/tool-pairing.js';
import {
  addCall,
  addSpend,
  callsPricedBy,
  coversTurn,
  emptyTotals,
  hasFigures,
  isUnmetered,
  NO_TOKENS,
  primaryModel,
  roundCost,
  sumTotals,
} from '../rules/usage.js';
import type { Emit, Stage } from '../stage.js';
import { accumulatorState, type AccumulatorState } from '../state-schemas.js';

/** Counts each model call once, and closes each session with a `summary`. */
export const accumulateUsage: StageFactory = defineStage({
  name: 'accumulateUsage',
  stateSchema: accumulatorState,
  create: (emit, state) => createAccumulator(emit as Emit<LazyEvent>, state),
});

export function createAccumulator(emit: Emit<LazyEvent>, state?: AccumulatorState): Stage<LazyEvent, AccumulatorState> {
  let tally = new Tally(state && structuredClone(state));

  function finish(): void {
    const summary = tally.summary();
    tally = new Tally();
    if (summary) emit(summary);
  }

  return {
    write(event) {
      if (event.type === 'session' && tally.endsAtHeader) finish();
      // A summary from an earlier stage would be given twice.
      if (event.type !== 'summary') emit(tally.add(event));
    },
    finish,
    state: () => tally.state(),
  };
}

type Counts = Omit<AccumulatorState, 'models' | 'repeatedCalls' | keyof RepeatsState>;

const NOTHING_COUNTED: Counts = {
  hasEntry: false,
  hasHeader: false,
  hasReply: false,
  messages: 0,
  toolCalls: 0,
  toolResults: 0,
  toolErrors: 0,
  orphanResults: 0,
  diagnostics: 0,
};

/** The running figures of one session. */
class Tally {
  readonly #counts: Counts;
  readonly #models: Map<number, ModelTotals>;
  readonly #repeats: Repeats;
  /** For each open call of a `duplicate` message, its id. */
  readonly #repeatedCalls = new ToolPairing<string>();

  constructor(state: AccumulatorState = { ...NOTHING_COUNTED, models: [], calls: '' }) {
    const { models, repeatedCalls = [], calls, responses, others, lastPrompt, ...counts } = state;
    this.#counts = counts;
    this.#models = new Map(models.map((totals) => [modelKey(totals.provider, totals.model), totals]));
    this.#repeats = new Repeats({ calls, responses, others, lastPrompt });
    for (const id of repeatedCalls) this.#repeatedCalls.open(id, id);
  }

  get endsAtHeader(): boolean {
    return headerStartsNewSession(this.#counts);
  }

  /** Returns the event, marked if the session already holds it. */
  add(event: LazyEvent): LazyEvent {
    const counts = this.#counts;
    if (event.type === 'diagnostic') counts.diagnostics++;
    if (!isEntry(event)) return event;
    this.#noteEntry(event);
    if (event.type === 'message') return this.#addMessage(event);
    if (event.type === 'usage') return this.#addSpend(event);
    if (event.type === 'session') counts.hasHeader = true;
    if (event.type === 'tool_result') {
      if (this.#repeatedCalls.close(event.toolUseId) !== undefined) return { ...event, duplicate: true };
      counts.toolResults++;
      if (event.isError) counts.toolErrors++;
      if (event.linked === false) counts.orphanResults++;
    }
    return event;
  }

  summary(): SummaryEvent | undefined {
    const counts = this.#counts;
    if (!counts.hasEntry) return undefined;
    const models = [...this.#models.values()].filter(hasFigures);
    return defined({
      type: 'summary',
      sessionId: counts.sessionId,
      cwd: counts.cwd,
      version: counts.version,
      title: counts.title || undefined,
      firstTimestamp: counts.firstTimestamp,
      lastTimestamp: counts.lastTimestamp,
      primaryModel: primaryModel(models) ?? counts.lastModel,
      messages: counts.messages,
      toolCalls: counts.toolCalls,
      toolResults: counts.toolResults,
      toolErrors: counts.toolErrors,
      unansweredCalls: Math.max(0, counts.toolCalls - counts.toolResults + counts.orphanResults),
      orphanResults: counts.orphanResults,
      diagnostics: counts.diagnostics,
      usage: sumTotals(models),
      models: models.map(roundCost),
    });
  }

  state(): AccumulatorState {
    const repeatedCalls = this.#repeatedCalls.size > 0 ? this.#repeatedCalls.waiting() : undefined;
    return {
      ...structuredClone({ ...this.#counts, models: [...this.#models.values()] }),
      ...this.#repeats.state(),
      repeatedCalls,
    };
  }

  #noteEntry({ sessionId, cwd, version, title, timestamp: time }: LazyEvent): void {
    const timestamp = typeof time === 'number' ? isoTime(time) : time;
    const counts = this.#counts;
    counts.hasEntry = true;
    counts.sessionId = sessionId ?? counts.sessionId;
    counts.cwd = cwd ?? counts.cwd;
    counts.version = version ?? counts.version;
    counts.title = title ?? counts.title;
    if (timestamp === undefined) return;
    if (counts.firstTimestamp === undefined || timestamp < counts.firstTimestamp) counts.firstTimestamp = timestamp;
    if (counts.lastTimestamp === undefined || timestamp > counts.lastTimestamp) counts.lastTimestamp = timestamp;
  }

  #addMessage(message: LazyMessage): LazyMessage {
    const counts = this.#counts;
    const isSpoken = message.role === 'user' || message.role === 'assistant';
    if (message.role === 'assistant') counts.hasReply = true;
    if (isSpoken && !this.#repeats.add(message)) {
      this.#repeatedCalls.follow(message, ({ id }) => stringOf(id));
      return { ...message, duplicate: true };
    }
    for (const block of message.blocks) {
      if (block.type !== 'tool_use') continue;
      counts.toolCalls++;
      // The id is in use again.
      this.#repeatedCalls.close(block.id);
    }
    if (isSpoken) counts.messages++;
    if (message.role === 'user') counts.turn = undefined;
    if (message.role === 'assistant') this.#addReply(message);
    return message;
  }

  #addReply(reply: LazyMessage): void {
    const counts = this.#counts;
    const key = modelKey(reply.provider, reply.model);
    const { usage = NO_TOKENS } = reply;
    if (!reply.synthetic) counts.lastModel = reply.model ?? counts.lastModel;
    if (usage.totalTokens > 0) addCall(this.#totalsOf(key, reply), usage);
    else if (usage.cost) addSpend(this.#totalsOf(key, reply), usage);
    if (coversTurn(reply)) this.#coverTurn();
    const { turn = [] } = counts;
    if (!isUnmetered(reply) || turn === 'covered') return;
    this.#totalsOf(key, reply).unmeteredCalls++;
    (counts.turn = turn).push(key);
  }

  #addSpend(spend: LazyUsage): LazyUsage {
    if (!this.#repeats.add(spend)) return { ...spend, duplicate: true };
    const totals = this.#totalsOf(modelKey(spend.provider, spend.model), spend);
    if (!spend.call) totals.unpricedCalls -= callsPricedBy(spend.pricedCalls, totals.unpricedCalls);
    if (isUnmetered(spend)) totals.unmeteredCalls++;
    else (spend.call ? addCall : addSpend)(totals, spend.usage);
    if (coversTurn(spend)) this.#coverTurn();
    return spend;
  }

  #coverTurn(): void {
    const { turn = [] } = this.#counts;
    for (const key of turn === 'covered' ? [] : turn) {
      const totals = this.#models.get(key);
      if (totals) totals.unmeteredCalls--;
    }
    this.#counts.turn = 'covered';
  }

  #totalsOf(key: number, { provider, model }: ModelName): ModelTotals {
    let totals = this.#models.get(key);
    if (!totals) this.#models.set(key, (totals = defined({ provider, model, ...emptyTotals() })));
    return totals;
  }
}
