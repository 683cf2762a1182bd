// The estimate that the pipe, `show` and `tail` give people beside a recorded cost.
import type { MessageEvent, UsageEvent } from '../../../transforms/events.js';
import { modelKey } from '../../../transforms/rules/call-set.js';
import { timeOf } from '../../../transforms/rules/time.js';
import { callsPricedBy, isCall } from '../../../transforms/rules/usage.js';
import type { Estimator } from '../../prices/estimator.js';
import type { Estimate, ViewEvent, ViewFields } from '../../render/view.js';
import { figuresOfRuns, withLoggedRates, type EstimateOptions } from '../../reports/usage/call-figures.js';
import type { UsageFigures } from '../../reports/usage/usage.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';

/** The session of the store that events come from, or one of its conversations, from 1. */
export interface Origin {
  stored: StoredSession;
  conversation?: number | undefined;
  /** The events are only some of its turns. */
  isPartial?: boolean;
}

export class RunningEstimate {
  readonly #options: EstimateOptions;
  #estimator: Estimator | undefined;
  /** By model, the estimates of the unpriced calls since the last summary. Undefined for one with no price. */
  readonly #unpriced = new Map<number, (number | undefined)[]>();

  constructor(options: EstimateOptions) {
    this.#options = options;
  }

  /** Adds an estimate to each unpriced call, and to the summary. That of a whole origin is the store's. */
  async follow(events: ViewEvent[], origin?: Origin): Promise<void> {
    for (const event of events) {
      if (event.type === 'summary') {
        if (event.usage.unpricedCalls > 0)
          event.estimate = origin && !origin.isPartial ? await this.figuresOf(origin) : this.#sum();
        this.#unpriced.clear();
      } else if ((event.type === 'message' || event.type === 'usage') && !event.duplicate) {
        await this.#add(event, origin?.stored);
      }
    }
  }

  /** As the reports give them. */
  async figuresOf({ stored, conversation }: Origin): Promise<UsageFigures> {
    const runs = stored.usage.runs().filter((run) => !conversation || run.conversation === conversation - 1);
    return figuresOfRuns(runs, await this.#load());
  }

  async #add(event: (MessageEvent | UsageEvent) & ViewFields, stored: StoredSession | undefined): Promise<void> {
    const { usage } = event;
    if (!usage) return;
    const key = modelKey(event.provider, event.model);
    const unpriced = this.#unpriced.get(key) ?? this.#unpriced.set(key, []).get(key)!;
    if (event.type === 'usage' && !event.call) {
      unpriced.length -= callsPricedBy(event.pricedCalls, unpriced.length);
    } else if (isCall(usage) && usage.cost === undefined) {
      const listed = await this.#load();
      const estimator = listed && stored ? withLoggedRates(listed, stored) : listed;
      const estimatedCost = estimator?.(usage, event, timeOf(event.messageTimestamp ?? event.timestamp));
      unpriced.push(estimatedCost);
      if (estimatedCost !== undefined) event.estimate = { estimatedCost, estimatedCalls: 1 };
    }
  }

  #sum(): Estimate {
    const costs = [...this.#unpriced.values()].flat().filter((cost) => cost !== undefined);
    return { estimatedCost: costs.reduce((sum, cost) => sum + cost, 0), estimatedCalls: costs.length };
  }

  async #load(): Promise<Estimator | undefined> {
    const { estimate, prices } = this.#options;
    if (estimate) this.#estimator ??= (await import('../../prices/estimator.js')).createEstimator(prices);
    return this.#estimator;
  }
}
