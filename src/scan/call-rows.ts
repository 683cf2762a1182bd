// The model calls of a transcript as rows of numbers, which are cheap to keep, store and send between threads.
// assembly/calls.ts reads them too.
import type { MessageEvent, Usage, UsageEvent } from '../../transforms/events.js';
import { ownTimeOf, responseOf } from '../../transforms/rules/repeats.js';
import { readTime } from '../../transforms/rules/time.js';
import { NO_TOKENS } from '../../transforms/rules/usage.js';

// oxfmt-ignore
export const COLUMNS = {
  time: 0, input: 1, output: 2, cacheRead: 3, cacheWrite: 4, cost: 5, tag: 6, kind: 7, callTime: 8, response: 9,
  cacheWrite1h: 10, promptTokens: 11,
} as const;

export const CALL_WIDTH = 12;

/** In place of a cost or of `promptTokens`. A call with no time has 0. */
export const UNSET = -1;

/** A kind of 0 or more is spend that is no call itself, and prices that many earlier calls. */
export const KINDS = { call: -1, toolCall: -2, unmetered: -3 } as const;

const MODELS_SPAN = 2 ** 24;

/** What neighbouring calls must share to be added up as one run. */
export function tagOf(model: number, isHeartbeat: boolean, conversation: number): number {
  return (conversation * MODELS_SPAN + model) * 2 + Number(isHeartbeat);
}

export function readTag(tag: number): { model: number; isHeartbeat: boolean; conversation: number } {
  return {
    model: Math.floor(tag / 2) % MODELS_SPAN,
    isHeartbeat: tag % 2 === 1,
    conversation: Math.floor(tag / 2 / MODELS_SPAN),
  };
}

/** One row, unpacked. A single object is reused from row to row. */
export class Call implements Usage {
  /** Of its entry, which is the clock that every filter and view goes by. */
  time: number | undefined = undefined;
  /** The message's own time, which its copies keep. */
  callTime: number | undefined = undefined;
  input = 0;
  output = 0;
  cacheRead = 0;
  cacheWrite = 0;
  totalTokens = 0;
  cost: number | undefined = undefined;
  cacheWrite1h = 0;
  promptTokens: number | undefined = undefined;
  /** An index into the digest's models. */
  model = 0;
  isHeartbeat = false;
  /** How many resets came before it. */
  conversation = 0;
  kind: number = KINDS.call;
  /** What `responseOf` gave. */
  response = 0;

  get isCall(): boolean {
    return this.kind === KINDS.call || this.kind === KINDS.toolCall;
  }

  read(rows: Float64Array, index: number): this {
    const at = index * CALL_WIDTH;
    this.time = rows[at + COLUMNS.time] || undefined;
    this.callTime = rows[at + COLUMNS.callTime] || undefined;
    this.input = rows[at + COLUMNS.input]!;
    this.output = rows[at + COLUMNS.output]!;
    this.cacheRead = rows[at + COLUMNS.cacheRead]!;
    this.cacheWrite = rows[at + COLUMNS.cacheWrite]!;
    this.totalTokens = this.input + this.output + this.cacheRead + this.cacheWrite;
    this.cost = rows[at + COLUMNS.cost] === UNSET ? undefined : rows[at + COLUMNS.cost];
    this.cacheWrite1h = rows[at + COLUMNS.cacheWrite1h]!;
    this.promptTokens = rows[at + COLUMNS.promptTokens] === UNSET ? undefined : rows[at + COLUMNS.promptTokens];
    ({
      model: this.model,
      isHeartbeat: this.isHeartbeat,
      conversation: this.conversation,
    } = readTag(rows[at + COLUMNS.tag]!));
    this.kind = rows[at + COLUMNS.kind]!;
    this.response = rows[at + COLUMNS.response]!;
    return this;
  }
}

/** Room that a finished digest left, since allocating it anew for every file shows in a profile. */
let spare: Float64Array | undefined;

export class CallRows {
  count = 0;
  #rows: Float64Array = spare ?? new Float64Array(1024 * CALL_WIDTH);

  constructor(earlier?: Float64Array) {
    spare = undefined;
    if (!earlier) return;
    this.reserve(earlier.length / CALL_WIDTH).set(earlier);
    this.count = earlier.length / CALL_WIDTH;
  }

  /** The rows, with room for so many more after `count`. */
  reserve(more: number): Float64Array {
    if ((this.count + more) * CALL_WIDTH > this.#rows.length) {
      const full = this.#rows;
      this.#rows = new Float64Array((this.count + more) * CALL_WIDTH * 2);
      this.#rows.set(full);
    }
    return this.#rows;
  }

  add(event: MessageEvent | UsageEvent, tag: number, kind: number): void {
    const {
      input,
      output,
      cacheRead,
      cacheWrite,
      cost = UNSET,
      cacheWrite1h = 0,
      promptTokens = UNSET,
    } = event.usage ?? NO_TOKENS;
    const [time = 0, callTime = 0] = [readTime(event.timestamp), ownTimeOf(event)];
    // oxfmt-ignore
    const row = [
      time, input, output, cacheRead, cacheWrite, cost, tag, kind, callTime, responseOf(event), cacheWrite1h, promptTokens,
    ];
    this.reserve(1).set(row, this.count++ * CALL_WIDTH);
  }

  setResponse(row: number, response: number): void {
    this.#rows[row * CALL_WIDTH + COLUMNS.response] = response;
  }

  /** A sum has come for the turn that began at this row, so its replies are not unmetered after all. */
  cover(from: number): void {
    for (let at = from * CALL_WIDTH + COLUMNS.kind; at < this.count * CALL_WIDTH; at += CALL_WIDTH) {
      if (this.#rows[at] === KINDS.unmetered) this.#rows[at] = 0;
    }
  }

  /** No row can be added afterwards. */
  finish(): Float64Array {
    spare = this.#rows;
    return this.#rows.slice(0, this.count * CALL_WIDTH);
  }
}
