// Which alerts have been reported, so that each is reported once although every look at the store finds it again.
import * as z from 'zod/mini';
import { restoreState, toCheckpoint, type Checkpoint } from '../../../transforms/checkpoint.js';
import { asObject } from '../../../transforms/json-fields.js';
import { DAY_MS } from '../../../transforms/rules/time.js';
import type { Alert } from './alerts.js';

const CHECKPOINT_NAME = 'alerts';

const undeliveredSchema = z.object({
  alert: z.custom<Alert>((value) => Array.isArray(asObject(value)?.causes)),
  foundAt: z.number(),
  needsPrinting: z.boolean(),
  needsCommand: z.boolean(),
});

/** An alert is kept whole until it is delivered, since its trouble may be over before it could be found again. */
export type Undelivered = z.infer<typeof undeliveredSchema>;

/** Each cause, when it was last found, and the undelivered alert whose first cause it is. */
const stateSchema = z.array(z.tuple([z.string(), z.number(), z.optional(undeliveredSchema)]));

/** A cause that has not been found for this long is forgotten. It outlasts the longest period of a budget. */
const MEMORY_MS = 35 * DAY_MS;

export class ReportedAlerts {
  /** When each cause was last found. */
  readonly #causes = new Map<string, number>();
  readonly #undelivered = new Map<string, Undelivered>();

  constructor(checkpoint?: Checkpoint) {
    for (const [cause, time, undelivered] of restoreState(CHECKPOINT_NAME, stateSchema, checkpoint) ?? []) {
      this.#causes.set(cause, time);
      if (undelivered) this.#undelivered.set(cause, undelivered);
    }
  }

  /** Oldest first. Clear the flags of one as it is delivered. */
  undelivered(): Undelivered[] {
    this.#dropDelivered();
    return [...this.#undelivered.values()];
  }

  /** Notes the alerts. Those that share no cause with an earlier one are undelivered, as `mask` gives them. */
  add(alerts: Alert[], needsCommand: boolean, mask: (alert: Alert) => Alert): void {
    const now = Date.now();
    for (const alert of alerts.filter(({ causes }) => !causes.some((cause) => this.#causes.has(cause)))) {
      this.#undelivered.set(alert.causes[0]!, { alert: mask(alert), foundAt: now, needsPrinting: true, needsCommand });
    }
    for (const { causes } of alerts) for (const cause of causes) this.#causes.set(cause, now);
    for (const [cause, time] of this.#causes) {
      if (time < now - MEMORY_MS && !this.#undelivered.has(cause)) this.#causes.delete(cause);
    }
  }

  checkpoint(): Checkpoint {
    this.#dropDelivered();
    const state = [...this.#causes].map(([cause, time]) =>
      this.#undelivered.has(cause) ? [cause, time, this.#undelivered.get(cause)] : [cause, time],
    );
    return toCheckpoint(CHECKPOINT_NAME, state);
  }

  #dropDelivered(): void {
    for (const [cause, { needsPrinting, needsCommand }] of this.#undelivered) {
      if (!needsPrinting && !needsCommand) this.#undelivered.delete(cause);
    }
  }
}
