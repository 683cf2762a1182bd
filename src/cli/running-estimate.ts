// The estimate that `show` and `tail` give people beside a recorded cost.
import type { ModelTotals } from '../../transforms/events.js';
import { isCall } from '../../transforms/rules/usage.js';
import type { Estimate, ViewEvent } from '../render/view.js';
import { figuresOfRuns, type EstimateOptions } from '../reports/usage/call-figures.js';
import type { Estimator } from '../prices/estimator.js';
import type { StoredSession } from '../store/sessions/stored-session.js';

export class RunningEstimate {
  readonly #options: EstimateOptions;
  #estimator: Estimator | undefined;
  /** The estimates of the replies since the last summary. */
  #replies: number[] = [];

  constructor(options: EstimateOptions) {
    this.#options = options;
  }

  /** Adds an estimate to each unpriced reply, and to the summary. That of a `whole` session is the store's. */
  async follow(events: ViewEvent[], whole?: StoredSession): Promise<void> {
    for (const event of events) {
      if (
        (event.type === 'message' || (event.type === 'usage' && event.call)) &&
        isCall(event.usage) &&
        event.usage.cost === undefined &&
        !event.duplicate
      ) {
        const estimatedCost = (await this.#load())?.(
          event.usage,
          event,
          Date.parse(event.timestamp ?? '') || undefined,
        );
        if (estimatedCost === undefined) continue;
        event.estimate = { estimatedCost, estimatedCalls: 1 };
        this.#replies.push(estimatedCost);
      } else if (event.type === 'summary' && event.usage.unpricedCalls > 0) {
        // Calls that a later sum has priced come first.
        const own = this.#replies.splice(0).slice(-event.usage.unpricedCalls);
        const { estimatedCost, estimatedCalls } = whole
          ? figuresOfRuns(whole.usage.runs(), await this.#load())
          : { estimatedCost: own.reduce((sum, cost) => sum + cost, 0), estimatedCalls: own.length };
        event.estimate = { estimatedCost, estimatedCalls };
      }
    }
  }

  /** From totals alone, as a tail has them: each model's unpriced calls are taken to be of its average size. */
  async ofTotals(models: ModelTotals[]): Promise<Estimate> {
    const estimate = { estimatedCost: 0, estimatedCalls: 0 };
    for (const totals of models.filter(({ unpricedCalls }) => unpricedCalls > 0)) {
      const average = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: 0 };
      for (const kind of Object.keys(average) as (keyof typeof average)[]) average[kind] = totals[kind] / totals.calls;
      const cost = (await this.#load())?.(average, totals, undefined);
      if (cost === undefined) continue;
      estimate.estimatedCost += cost * totals.unpricedCalls;
      estimate.estimatedCalls += totals.unpricedCalls;
    }
    return estimate;
  }

  async #load(): Promise<Estimator | undefined> {
    const { estimate, prices } = this.#options;
    if (estimate) this.#estimator ??= (await import('../prices/estimator.js')).createEstimator(prices);
    return this.#estimator;
  }
}
