// Fills the table of model calls.
import type { LazyEvent, LazyMessage, LazyUsage } from '../../../transforms/lazy-events.js';
import { isOnContext } from '../../../transforms/rules/cache-misses.js';
import { ownTimeOf, responseOf } from '../../../transforms/rules/repeats.js';
import type { ServedBy } from '../../../transforms/rules/session-facts.js';
import { timeOf } from '../../../transforms/rules/time.js';
import { coversTurn, isCall, isUnmetered, NO_TOKENS, TOOL_SPEND } from '../../../transforms/rules/usage.js';
import { billingOf, CALL_WIDTH, COLUMNS, KINDS, tagOf, UNSET, type CallModel } from './call-rows.js';
import { Rows } from './rows.js';

/** Plain JSON. */
export interface CallsState {
  count: number;
  isInHeartbeat: boolean;
  /** The rows of this turn's unmetered replies; null once a sum for the turn has come. */
  unmetered: number[] | null;
  /** A call of this session has no response id. */
  lacksResponse: boolean;
  /** Each change of git branch in this session, with its time. Empty is no branch. */
  branches: [time: number, name: string][];
}

const COUNTS = ['input', 'output', 'cacheRead', 'cacheWrite'] as const;

export class CallTable {
  readonly rows: Rows;
  readonly #models: CallModel[];
  readonly #state: CallsState;
  #lastModel = 0;

  /** Adds to `models` in place. */
  constructor(models: CallModel[], earlier?: Float64Array, state?: CallsState) {
    this.rows = new Rows(CALL_WIDTH, earlier, state?.count);
    this.#models = models;
    this.#state = state ?? { count: 0, isInHeartbeat: false, unmetered: [], lacksResponse: false, branches: [] };
    // The end of the earlier scan may have covered them.
    this.#setKinds(KINDS.unmetered);
  }

  beginSession(): void {
    this.beginTurn(false);
    this.#state.branches = [];
  }

  /** Takes an event's `gitBranch`. Git names no branch `HEAD`: that is what it answers where there is none. */
  noteBranch({ type, gitBranch, timestamp }: LazyEvent): void {
    if (gitBranch === undefined) return;
    const { branches } = this.#state;
    const name = gitBranch === 'HEAD' ? '' : gitBranch;
    // A header's branch also holds for what is older than it, such as a fork's copy.
    if (name !== branches.at(-1)?.[1]) branches.push([type === 'session' ? 0 : (timeOf(timestamp) ?? 0), name]);
  }

  beginTurn(isHeartbeat: boolean): void {
    this.#state.isInHeartbeat = isHeartbeat;
    if (this.#state.unmetered?.length !== 0) this.#state.unmetered = [];
  }

  /** Takes a reply or spend that is new to its session. Returns whether it is a model call. */
  add(event: LazyMessage | LazyUsage, conversation: number, turn: number): boolean {
    const kind = this.#kindOf(event);
    if (kind !== undefined) this.#addRow(event, kind, conversation, turn);
    if (coversTurn(event)) {
      this.#setKinds(0);
      this.#state.unmetered = null;
    }
    return kind !== undefined && kind < 0 && kind !== KINDS.unmetered;
  }

  /** A call stored with no response id takes that of its first copy to have one, as it does in `CallSet`. */
  noteCopy(reply: LazyMessage, firstRow: number): void {
    const response = this.#state.lacksResponse && isCall(reply.usage) && responseOf(reply);
    if (!response) return;
    const { numbers, count } = this.rows;
    const [time, usage] = [ownTimeOf(reply), reply.usage!];
    // Where times are whole seconds, several calls share one.
    const isOriginal = (at: number): boolean =>
      numbers[at + COLUMNS.callTime] === time && COUNTS.every((name) => numbers[at + COLUMNS[name]] === usage[name]);
    let row = count - 1;
    while (row >= firstRow && !isOriginal(row * CALL_WIDTH)) row--;
    if (row >= firstRow) numbers[row * CALL_WIDTH + COLUMNS.response] ||= response;
  }

  state(): CallsState {
    return { ...this.#state, count: this.rows.count };
  }

  /** Undefined for a reply that needs no row. */
  #kindOf(event: LazyMessage | LazyUsage): number | undefined {
    if (event.type === 'usage' && !event.call) return event.pricedCalls;
    if (event.type === 'usage' && isUnmetered(event)) return KINDS.unmetered;
    if (event.type === 'usage' && event.kind === TOOL_SPEND) return KINDS.toolCall;
    if (event.type === 'usage' || isCall(event.usage)) return isOnContext(event) ? KINDS.call : KINDS.sideCall;
    if (isUnmetered(event) && this.#state.unmetered?.push(this.rows.count)) return KINDS.unmetered;
    return (event as LazyMessage).usage?.cost ? 0 : undefined;
  }

  #addRow(event: LazyMessage | LazyUsage, kind: number, conversation: number, turn: number): void {
    const usage = event.usage ?? NO_TOKENS;
    const response = responseOf(event);
    const at = this.rows.add();
    const { numbers } = this.rows;
    numbers[at + COLUMNS.time] = timeOf(event.timestamp) ?? 0;
    numbers[at + COLUMNS.input] = usage.input;
    numbers[at + COLUMNS.output] = usage.output;
    numbers[at + COLUMNS.cacheRead] = usage.cacheRead;
    numbers[at + COLUMNS.cacheWrite] = usage.cacheWrite;
    numbers[at + COLUMNS.cost] = usage.cost ?? UNSET;
    numbers[at + COLUMNS.tag] = tagOf(
      this.#indexOf(event, this.#branchOf(event)),
      this.#state.isInHeartbeat,
      conversation,
    );
    numbers[at + COLUMNS.kind] = kind;
    numbers[at + COLUMNS.callTime] = ownTimeOf(event) ?? 0;
    numbers[at + COLUMNS.response] = response;
    numbers[at + COLUMNS.cacheWrite1h] = usage.cacheWrite1h ?? 0;
    numbers[at + COLUMNS.promptTokens] = usage.promptTokens ?? UNSET;
    numbers[at + COLUMNS.turn] = turn;
    numbers[at + COLUMNS.billing] = billingOf(usage);
    if (response === 0) this.#state.lacksResponse = true;
  }

  #setKinds(kind: number): void {
    for (const row of this.#state.unmetered ?? []) this.rows.numbers[row * CALL_WIDTH + COLUMNS.kind] = kind;
  }

  /** Spend can be logged after the branch has changed, and then goes by its own time. */
  #branchOf(event: LazyMessage | LazyUsage): string | undefined {
    const { branches } = this.#state;
    const time = event.type === 'usage' && event.gitBranch === undefined ? timeOf(event.timestamp) : undefined;
    const change = time === undefined ? branches.at(-1) : branches.findLast(([since]) => since <= time);
    return change?.[1] || undefined;
  }

  #indexOf(name: ServedBy, gitBranch: string | undefined): number {
    const models = this.#models;
    if (models.length > 0 && isSameModel(models[this.#lastModel]!, name, gitBranch)) return this.#lastModel;
    const { provider, model, responseModel, api } = name;
    const known = models.findLastIndex((other) => isSameModel(other, name, gitBranch));
    return (this.#lastModel = known >= 0 ? known : models.push({ provider, model, responseModel, api, gitBranch }) - 1);
  }
}

function isSameModel(a: CallModel, b: ServedBy, gitBranch: string | undefined): boolean {
  return (
    a.gitBranch === gitBranch &&
    a.model === b.model &&
    a.provider === b.provider &&
    a.responseModel === b.responseModel &&
    a.api === b.api
  );
}
