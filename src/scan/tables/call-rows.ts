// The model calls of a transcript as rows of numbers, which are cheap to keep, store and send between threads.
// ../assembly/calls.ts reads them too.
import type { Usage } from '../../../transforms/events.js';
import type { ServedBy } from '../../../transforms/rules/session-facts.js';
import { SERVICE_TIERS } from '../../../transforms/rules/usage.js';

// oxfmt-ignore
export const COLUMNS = {
  time: 0, input: 1, output: 2, cacheRead: 3, cacheWrite: 4, cost: 5, tag: 6, kind: 7, callTime: 8, response: 9,
  cacheWrite1h: 10, promptTokens: 11, turn: 12, billing: 13,
} as const;

export const CALL_WIDTH = 14;

/** In place of a cost or of `promptTokens`. A call with no time has 0. */
export const UNSET = -1;

/**
 * A `sideCall` is not on the session's own context, nor is what a tool spent. A kind of 0 or more is spend that is no
 * call itself, and prices that many earlier calls.
 */
export const KINDS = { call: -1, toolCall: -2, unmetered: -3, sideCall: -4 } as const;

/** What a row's `model` stands for. With the branch in it, calls on two branches are never summed as one run. */
export interface CallModel extends ServedBy {
  gitBranch?: string | undefined;
}

const MODELS_SPAN = 2 ** 24;

/** What calls must share to be added up as one run. */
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

const IN_US = 8;
const ONE_SEARCH = 16;

/** A call's tier, region and searches in one number, since few calls have any. */
export function billingOf({ serviceTier, inferenceGeo, webSearches = 0 }: Usage): number {
  const tier = serviceTier === undefined ? 0 : SERVICE_TIERS.indexOf(serviceTier) + 1;
  return tier + (inferenceGeo === 'us' ? IN_US : 0) + Math.floor(webSearches) * ONE_SEARCH;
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
  serviceTier: string | undefined = undefined;
  inferenceGeo: string | undefined = undefined;
  webSearches = 0;
  /** An index into the source's list of models. */
  model = 0;
  isHeartbeat = false;
  /** How many resets came before it. */
  conversation = 0;
  kind: number = KINDS.call;
  /** What `responseOf` gave. */
  response = 0;
  /** Which row of its table it is. */
  row = 0;

  get isCall(): boolean {
    return this.kind < 0 && this.kind !== KINDS.unmetered;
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
    const billing = rows[at + COLUMNS.billing]!;
    this.serviceTier = billing % IN_US === 0 ? undefined : SERVICE_TIERS[(billing % IN_US) - 1];
    this.inferenceGeo = billing & IN_US ? 'us' : undefined;
    this.webSearches = Math.floor(billing / ONE_SEARCH);
    const { model, isHeartbeat, conversation } = readTag(rows[at + COLUMNS.tag]!);
    this.model = model;
    this.isHeartbeat = isHeartbeat;
    this.conversation = conversation;
    this.kind = rows[at + COLUMNS.kind]!;
    this.response = rows[at + COLUMNS.response]!;
    this.row = index;
    return this;
  }
}
