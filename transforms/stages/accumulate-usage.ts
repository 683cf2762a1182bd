import { defineStage, type StageFactory } from '../define-stage.js';
import type { MessageEvent, ModelTotals, SummaryEvent, TranscriptEvent, UsageEvent } from '../events.js';
import { defined } from '../json-fields.js';
import { CallSet, modelKey } from '../rules/call-set.js';
import { headerStartsNewSession, isEntry, type ModelName } from '../rules/session-facts.js';
import { readTime } from '../rules/time.js';
import {
  addCall,
  addSpend,
  callsPricedBy,
  emptyTotals,
  isCall,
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
  create: createAccumulator,
});

export function createAccumulator(
  emit: Emit<TranscriptEvent>,
  state?: AccumulatorState,
): Stage<TranscriptEvent, AccumulatorState> {
  let tally = new Tally(state);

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

type Counts = Omit<AccumulatorState, 'models' | 'calls'>;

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
  readonly #calls: CallSet;

  constructor({ models, calls, ...counts }: AccumulatorState = { ...NOTHING_COUNTED, models: [], calls: '' }) {
    this.#counts = counts;
    this.#models = new Map(models.map((totals) => [modelKey(totals.provider, totals.model), { ...totals }]));
    this.#calls = CallSet.unpack(calls);
  }

  get endsAtHeader(): boolean {
    return headerStartsNewSession(this.#counts);
  }

  /** Returns the event, marked if it repeats a call. */
  add(event: TranscriptEvent): TranscriptEvent {
    const counts = this.#counts;
    if (event.type === 'diagnostic') counts.diagnostics++;
    if (!isEntry(event)) return event;
    this.#noteEntry(event);
    if (event.type === 'message') return this.#addMessage(event);
    if (event.type === 'usage') return this.#addSpend(event);
    if (event.type === 'session') counts.hasHeader = true;
    if (event.type === 'tool_result') {
      counts.toolResults++;
      if (event.isError) counts.toolErrors++;
      if (event.linked === false) counts.orphanResults++;
    }
    return event;
  }

  summary(): SummaryEvent | undefined {
    const counts = this.#counts;
    if (!counts.hasEntry) return undefined;
    const models = [...this.#models.values()];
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
    return { ...this.#counts, models: structuredClone([...this.#models.values()]), calls: this.#calls.pack() };
  }

  #noteEntry({ sessionId, cwd, version, title, timestamp }: TranscriptEvent): void {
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

  #addMessage(message: MessageEvent): MessageEvent {
    const counts = this.#counts;
    for (const block of message.blocks) if (block.type === 'tool_use') counts.toolCalls++;
    if (message.role === 'user') counts.messages++;
    if (message.role !== 'assistant') return message;
    counts.messages++;
    counts.hasReply = true;
    if (!message.synthetic) counts.lastModel = message.model ?? counts.lastModel;
    if (!isCall(message.usage)) return message;
    const key = modelKey(message.provider, message.model);
    const time = readTime(message.messageTimestamp ?? message.timestamp);
    if (!this.#calls.addCall(time, key, message.usage)) return { ...message, duplicate: true };
    addCall(this.#totalsOf(key, message), message.usage);
    return message;
  }

  #addSpend(spend: UsageEvent): UsageEvent {
    const key = modelKey(spend.provider, spend.model);
    if (!this.#calls.addSpend(readTime(spend.timestamp), key, spend.usage)) return { ...spend, duplicate: true };
    const totals = this.#totalsOf(key, spend);
    addSpend(totals, spend.usage);
    totals.unpricedCalls -= callsPricedBy(spend.pricedCalls, totals.unpricedCalls);
    return spend;
  }

  #totalsOf(key: number, { provider, model }: ModelName): ModelTotals {
    let totals = this.#models.get(key);
    if (!totals) this.#models.set(key, (totals = defined({ provider, model, ...emptyTotals() })));
    return totals;
  }
}
