// Which alerts have been reported, so that each is reported once although every look at the store finds it again.
import * as z from 'zod/mini';
import { restoreState, toCheckpoint, type Checkpoint } from '../../../transforms/checkpoint.js';
import { DAY_MS } from '../../../transforms/rules/time.js';
import type { Alert } from './alerts.js';

const CHECKPOINT_NAME = 'alerts';
const stateSchema = z.array(z.tuple([z.string(), z.number()]));

/** A cause that has not been found for this long is forgotten. It outlasts the longest period of a budget. */
const MEMORY_MS = 35 * DAY_MS;

export class ReportedAlerts {
  /** When each cause was last found. */
  readonly #causes: Map<string, number>;

  constructor(checkpoint?: Checkpoint) {
    this.#causes = new Map(restoreState(CHECKPOINT_NAME, stateSchema, checkpoint));
  }

  /** Notes the alerts, and returns those that share no cause with an earlier one. */
  add(alerts: Alert[]): Alert[] {
    const now = Date.now();
    const fresh = alerts.filter(({ causes }) => !causes.some((cause) => this.#causes.has(cause)));
    for (const { causes } of alerts) for (const cause of causes) this.#causes.set(cause, now);
    for (const [cause, time] of this.#causes) if (time < now - MEMORY_MS) this.#causes.delete(cause);
    return fresh;
  }

  checkpoint(): Checkpoint {
    return toCheckpoint(CHECKPOINT_NAME, [...this.#causes]);
  }
}
