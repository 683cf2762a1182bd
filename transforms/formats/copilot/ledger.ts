// Counts each request once, from the best that there is: its own record, its row of the database, a share of its run's
// totals, or the output that its reply recorded.
import type { LazyEvent, LazyText } from '../../index.js';
import { ownTimeOf, Requests } from './requests.js';
import { shareOut, uncountedIn, type Era } from './shutdown.js';
import { addTo, noSpend, tokensIn, usageOf } from './spend.js';
import type { CopilotState, Request, RunState, Spend, UnmeteredReply } from './state.js';

type UsageEvent = Extract<LazyEvent, { type: 'usage' }>;

/** A reply is stored this soon after its request has ended, if at all. */
const REPLY_MS = 5000;

export class Ledger {
  readonly requests: Requests;
  readonly #emit: (event: LazyEvent) => void;
  readonly #run: RunState;

  /** Works on `state` in place. */
  constructor(emit: (event: LazyEvent) => void, state: CopilotState) {
    this.#emit = emit;
    this.#run = state.run;
    this.requests = new Requests(state.requests);
  }

  /** The request that a reply answers. Without one, the reply waits for its run's totals. */
  meter(parent: string | undefined, time: number | undefined): Request | undefined {
    const request = this.requests.takeForReply(parent, time ?? Infinity);
    if (request) this.#count(request);
    return request;
  }

  addUnmetered(parent: string | undefined, time: number | undefined, model?: string, output?: number): void {
    this.#run.unmetered.push({ number: ++this.#run.replies, time, parent, model, output, isGiven: undefined });
  }

  /** The agent's latest reply that waits for the totals. */
  lastUnmetered(parent: string | undefined): UnmeteredReply | undefined {
    return this.#run.unmetered.findLast((reply) => reply.parent === parent);
  }

  addCompaction(request: Request, id: string): void {
    const { spend, time, parent } = request;
    if (tokensIn(spend) === 0) return;
    this.requests.dropRowOf(spend, time);
    addTo(this.#run.compactions, { ...noSpend(spend.model), nanoCredits: spend.nanoCredits });
    this.#emit({ ...callOf('compaction', id, time, spend, parent, id), messageTimestamp: ownTimeOf(request) });
  }

  /** The database can lag behind the log, so a row may be that of a reply which has been given. */
  addRow(row: Request): void {
    if (this.requests.wasRecorded(row)) return;
    if (this.#takeReplyOf(row)) this.#giveRequest(row);
    else this.requests.add(row);
  }

  /** Gives the requests up to this time that no reply has taken. */
  flushRequests(until = Infinity): void {
    for (const request of this.requests.takeUntil(until)) {
      if (this.#takeReplyOf(request) || !request.isCopied) this.#giveRequest(request);
    }
  }

  addShutdown(totals: Spend[], era: Era, id: string, time: number | undefined): void {
    this.flushRequests(time);
    const run = this.#run;
    const { unmetered } = run;
    const lastTime = unmetered.at(-1)?.time ?? time;
    const shares = shareOut(uncountedIn(totals, run, era), unmetered);
    for (const [at, { spend, reply }] of shares.entries()) {
      if (reply?.isGiven) spend.output = Math.max(0, spend.output - (reply.output ?? 0));
      // Shares can be equal in all else.
      const name = `${id}:${at}`;
      const share = callOf('share', name, reply?.time ?? lastTime, spend, reply?.parent, name);
      if (reply?.isGiven && reply.output) share.call = false;
      if (tokensIn(spend) > 0) this.#emit(share);
    }
    // The totals know best how many requests there were.
    if (shares.length > 0 && !run.isShared) unmetered.length = 0;
    run.metered = [];
    run.hasMetered = undefined;
    run.lastTotals = totals;
    run.lastCompactions = run.compactions.map((sum) => ({ ...sum }));
  }

  addResume(time: number | undefined, isShared: boolean): void {
    this.flushRequests(time);
    this.#run.isShared = isShared;
    if (isShared) return;
    this.giveUnmetered();
    this.#run.unmetered = [];
    this.#run.metered = [];
  }

  /** Gives what is known of the replies whose run has no totals. If those come after all, they add only the rest. */
  giveUnmetered(): void {
    const replies = this.#run.unmetered.filter(({ isGiven }) => !isGiven);
    for (const reply of replies) {
      const { number, time, model, output = 0, parent } = reply;
      const id = `reply:${number}`;
      reply.isGiven = true;
      this.#emit(callOf('reply', id, time, { ...noSpend(model), output }, parent, id));
    }
    // Those with no tokens at all are a gap of their own.
    const partial = replies.filter(({ output }) => output);
    const last = partial.at(-1);
    if (!last) return;
    const [id, data] = [`partial:${last.number}`, { calls: partial.length }];
    this.#emit({ type: 'custom', id, timestamp: last.time, customType: 'partial-usage', data });
  }

  /** A fork that was made during a run copies replies whose totals only its origin will get. Returns how many. */
  endCopy(time: number | undefined): number {
    this.flushRequests(time);
    this.#run.metered = [];
    return this.#run.unmetered.splice(0).length;
  }

  /** Returns whether one was waiting for the totals. */
  #takeReplyOf({ time, parent, isCompaction }: Request): boolean {
    const { unmetered } = this.#run;
    const at = unmetered.findIndex((reply) => reply.parent === parent && Math.abs((reply.time ?? 0) - time) < REPLY_MS);
    return at >= 0 && !isCompaction && unmetered.splice(at, 1).length > 0;
  }

  #giveRequest(request: Request): void {
    const { spend, time, parent, responseId, isCompaction } = request;
    if (tokensIn(spend) === 0) return;
    if (!isCompaction) this.#count(request);
    const id = `request:${time}:${tokensIn(spend)}`;
    const call = callOf(isCompaction ? 'compaction' : 'request', id, time, spend, parent, responseId);
    this.#emit({ ...call, messageTimestamp: ownTimeOf(request) });
  }

  #count({ spend }: Request): void {
    addTo(this.#run.metered, spend);
    this.#run.hasMetered = true;
  }
}

function callOf(
  kind: string,
  id: string,
  time: number | undefined,
  spend: Spend,
  parentToolUseId: string | undefined,
  responseId?: LazyText,
): UsageEvent {
  const [timestamp, { model }, usage] = [time || undefined, spend, usageOf(spend)];
  return { type: 'usage', id, timestamp, parentToolUseId, model, usage, pricedCalls: 0, call: true, kind, responseId };
}
