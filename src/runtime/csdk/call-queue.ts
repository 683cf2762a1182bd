// The SDK starts a tool as soon as its block ends, and answers some calls itself. Pi starts none until the reply is
// whole, and then takes them in order. This queue restores Pi's order: a call runs once the reply that makes it is
// stored, the call before it has ended, and the SDK has said what is to be done with it.
import { failure, type Call, type Outcome, type ToolRunner } from '../tools/runner.js';
import type { AgentTool } from '../tools/tool.js';
import { deferred, type Deferred } from '../waiting.js';

type Job = (call: Call) => Outcome | Promise<Outcome>;

class Slot {
  call: Call | undefined;
  readonly job: Deferred<Job> = deferred();
  /** What the SDK says came of the call. */
  readonly reported: Deferred<Outcome> = deferred();
  readonly outcome: Deferred<Outcome> = deferred();
}

export class CallQueue {
  readonly #tools: ToolRunner;
  readonly #slots = new Map<string, Slot>();
  #last: Promise<unknown> = Promise.resolve();
  #openCalls = 0;

  constructor(tools: ToolRunner) {
    this.#tools = tools;
  }

  /** Whether the SDK still awaits a result, and so cannot call the model. */
  get isBusy(): boolean {
    return this.#openCalls > 0;
  }

  /** Whether the SDK has asked for a call whose reply is not stored yet. */
  get isAskedEarly(): boolean {
    return [...this.#slots.values()].some(({ call }) => !call);
  }

  /** The reply that makes this call is whole. A sub-agent's calls run within the call that started it. */
  announce(call: Call): void {
    const slot = this.#slotOf(call.id);
    slot.call = call;
    this.#openCalls++;
    const run = async () => {
      slot.outcome.resolve(await (await slot.job.promise)(call));
      this.#openCalls--;
    };
    if (call.parentToolUseId === undefined) this.#last = this.#last.then(run);
    else void run();
  }

  /** The SDK asks for one of the host's tools to be run. */
  run(id: string): Promise<Outcome> {
    return this.#claim(id, (call) => this.#tools.run(call));
  }

  /** The SDK asks whether it may run a tool of its own. Resolves to the arguments to use, or to the refusal. */
  admit(id: string): Promise<{ params: Record<string, unknown> } | Outcome> {
    const admitted = deferred<{ params: Record<string, unknown> }>();
    const { reported } = this.#slotOf(id);
    const execute: AgentTool['execute'] = (_id, params) => {
      admitted.resolve({ params });
      return reported.promise;
    };
    const job: Job = (call) => this.#tools.run(call, { name: call.name, description: '', parameters: {}, execute });
    return Promise.race([admitted.promise, this.#claim(id, job)]);
  }

  /** A result on the SDK's stream. It counts only for a call that the SDK never asked about. */
  report(id: string, outcome: Outcome): void {
    this.#slotOf(id).reported.resolve(outcome);
    const isUnknownTool = /No such tool/.test(JSON.stringify(outcome.isError && outcome.content));
    const tools = this.#tools;
    void this.#claim(id, (call) =>
      isUnknownTool && !tools.find(call.name) ? tools.run(call) : tools.report(call, outcome),
    );
  }

  /** The SDK has moved on, so what it has not asked for by now is never run. Resolves when every call has ended. */
  drain(): Promise<void> {
    return this.#close([...this.#slots]);
  }

  /** The same, but for the calls of a reply that is about to be announced. */
  drainAnnounced(): Promise<void> {
    return this.#close([...this.#slots].filter(([, { call }]) => call));
  }

  async #close(entries: [string, Slot][]): Promise<void> {
    const slots = entries.map(([, slot]) => slot);
    for (const [id] of entries) this.#slots.delete(id);
    for (const { call, job, reported, outcome } of slots) {
      const dropped = failure(call?.name ?? '', 'The run moved on before this call had a result.');
      job.resolve((announced) => this.#tools.report(announced));
      reported.resolve(dropped);
      if (!call) outcome.resolve(dropped);
    }
    await Promise.all(slots.map(({ outcome }) => outcome.promise));
  }

  /** The first claim decides, so no call runs twice. */
  #claim(id: string, job: Job): Promise<Outcome> {
    const slot = this.#slotOf(id);
    slot.job.resolve(job);
    return slot.outcome.promise;
  }

  #slotOf(id: string): Slot {
    let slot = this.#slots.get(id);
    if (!slot) this.#slots.set(id, (slot = new Slot()));
    return slot;
  }
}
